"""A folder of meshes, with the contact normals that count as right for each."""

from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import trimesh
from pydantic import BaseModel, Field, RootModel

from calamari_core.clouds import MAX_SIZE, MIN_SIZE
from calamari_core.errors import bad_input
from calamari_core.mesh_files import MESH_SUFFIXES, load_mesh
from calamari_core.poses import Array
from calamari_core.settings import Position, load_yaml
from calamari_sim.shapes.household import household_objects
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
    if folder == Path("household") and not folder.is_dir():
        return [_with_computed_labels(*named) for named in household_objects().items()]
    paths = sorted(path for path in folder.glob("*") if path.suffix.lower() in MESH_SUFFIXES)
    if not paths:
        raise bad_input(f"{folder} holds no meshes. Give a folder of STL, OBJ, PLY or GLB files.")
    labels: dict[str, _Label] = {}
    if (path := folder / "labels.json").exists():
        labels = load_yaml(RootModel[dict[str, _Label]], path, "labels file").root
    return [_labelled(path, labels.get(path.stem)) for path in paths]


def _labelled(path: Path, label: _Label | None) -> LabelledObject:
    mesh = load_mesh(path, "mesh")
    if not MIN_SIZE <= (size := mesh.extents.max()) <= MAX_SIZE:
        raise bad_input(
            f"The mesh {path} is {size:.3g} m across; the limits are {MIN_SIZE} and {MAX_SIZE} m. "
            "Save it in metres."
        )
    if not mesh.is_volume:
        mesh.fix_normals()
    if not 0 < mesh.volume <= 1.001 * mesh.convex_hull.volume:
        raise bad_input(f"The mesh {path} encloses no volume, so it has no mass. Close its holes.")
    if label:
        given = (np.array(each) for each in (label.normals, label.normals_stable or label.normals))
        return LabelledObject(path.stem, mesh, *map(trimesh.unitize, given))
    return _with_computed_labels(path.stem, mesh)


def _with_computed_labels(name: str, mesh: trimesh.Trimesh) -> LabelledObject:
    faces = stable_faces(mesh)
    if not len(faces.normals):
        raise bad_input(f"The mesh {name} has no face to stand on. Take it out of the folder.")
    return LabelledObject(name, mesh, *[faces.normals[faces.tallest]] * 2)
