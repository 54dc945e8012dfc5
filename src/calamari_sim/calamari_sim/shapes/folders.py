"""A folder of solids."""

from pathlib import Path

import trimesh

from calamari_core.clouds import MAX_SIZE, MIN_SIZE
from calamari_core.errors import bad_input
from calamari_core.mesh_files import MESH_SUFFIXES, load_mesh
from calamari_sim.shapes.household import household_objects


def load_meshes(folder: Path) -> dict[str, trimesh.Trimesh]:
    """By name. `household` stands for the generated everyday objects."""
    if folder == Path("household") and not folder.is_dir():
        return household_objects()
    paths = sorted(path for path in folder.glob("*") if path.suffix.lower() in MESH_SUFFIXES)
    if not paths:
        raise bad_input(f"{folder} holds no meshes. Give a folder of STL, OBJ, PLY or GLB files.")
    stems = [path.stem for path in paths]
    return {path.stem if stems.count(path.stem) == 1 else path.name: _solid(path) for path in paths}


def _solid(path: Path) -> trimesh.Trimesh:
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
    return mesh
