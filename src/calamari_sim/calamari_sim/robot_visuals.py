"""Light copies of the arm's visual meshes, so that software rendering keeps up."""

import functools
from pathlib import Path
from tempfile import NamedTemporaryFile

import mujoco
import numpy as np

from calamari_core.cache import cache_dir
from calamari_core.poses import Array
from calamari_core.robot_files import asset_dir
from calamari_motion.model import arm_spec

_FACE_SHARE, _MIN_FACES = 0.08, 300


def lighten_visuals(spec: mujoco.MjSpec) -> None:
    meshes = _light_meshes()
    for mesh in spec.meshes:
        if f"{mesh.file}:faces" in meshes:
            mesh.uservert = meshes[f"{mesh.file}:vertices"].ravel()
            mesh.userface = meshes[f"{mesh.file}:faces"].ravel()
            mesh.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
            mesh.file = ""


@functools.cache
def _light_meshes() -> dict[str, Array]:
    cached = cache_dir() / f"fr3_visuals_{_FACE_SHARE}_{_MIN_FACES}.npz"
    if not cached.exists():
        with NamedTemporaryFile(dir=cached.parent, delete=False) as file:
            np.savez(file, **_decimate())  # type: ignore[arg-type]
        Path(file.name).replace(cached)
    with np.load(cached) as arrays:
        return dict(arrays)


def _decimate() -> dict[str, Array]:
    import trimesh  # Slow to import, and needed once.

    arrays = {}
    for file in (mesh.file for mesh in arm_spec(0).meshes if mesh.file.endswith("_vis.obj")):
        mesh = trimesh.load_mesh(asset_dir() / "meshes" / file)
        mesh.merge_vertices(merge_tex=True, merge_norm=True)
        if len(mesh.faces) > _MIN_FACES:
            count = max(_MIN_FACES, int(_FACE_SHARE * len(mesh.faces)))
            mesh = mesh.simplify_quadric_decimation(face_count=count)
        arrays[f"{file}:vertices"], arrays[f"{file}:faces"] = mesh.vertices, mesh.faces
    return arrays
