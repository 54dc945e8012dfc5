"""A folder of meshes, with the contact normals that count as right for each."""

from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import trimesh
from pydantic import BaseModel, Field, RootModel

from calamari_core.errors import bad_input
from calamari_core.poses import Array
from calamari_core.settings import Position, load_yaml
from calamari_sim.shapes.folders import load_meshes
from calamari_sim.shapes.stability import stable_faces

Normals = Annotated[list[Position], Field(min_length=1)]


class _Label(BaseModel):
    normals: Normals
    normals_stable: Normals | None = None


class LabelledObject(NamedTuple):
    name: str
    mesh: trimesh.Trimesh
    normals: Array  # (N, 3) outward, as the labeller gave them
    normals_stable: Array  # (M, 3) with the faces that are as good

    @property
    def lowest_height(self) -> float:
        return float(np.ptp(self.mesh.vertices @ self.normals_stable.T, axis=0).min())


def load_objects(folder: Path) -> list[LabelledObject]:
    """An object that `labels.json` does not name gets its tallest stable faces."""
    labels: dict[str, _Label] = {}
    if (path := folder / "labels.json").exists():
        labels = load_yaml(RootModel[dict[str, _Label]], path, "labels file").root
    return [_labelled(name, mesh, labels.get(name)) for name, mesh in load_meshes(folder).items()]


def _labelled(name: str, mesh: trimesh.Trimesh, label: _Label | None) -> LabelledObject:
    if label:
        given = (np.array(each) for each in (label.normals, label.normals_stable or label.normals))
        return LabelledObject(name, mesh, *map(trimesh.unitize, given))
    faces = stable_faces(mesh)
    if not len(faces.normals):
        raise bad_input(f"The mesh {name} has no face to stand on. Take it out of the folder.")
    return LabelledObject(name, mesh, *[faces.normals[faces.tallest]] * 2)
