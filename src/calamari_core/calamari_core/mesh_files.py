"""Meshes, read by trimesh."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from calamari_core.errors import bad_input
from calamari_core.poses import Array
from calamari_core.settings import require_file

if TYPE_CHECKING:
    import trimesh

MESH_SUFFIXES = (".stl", ".obj", ".ply", ".glb")
MAX_MESH_BYTES = 100_000_000


def load_mesh(path: Path, what: str) -> "trimesh.Trimesh":
    import trimesh  # Slow to import, and most tools are boxes.

    require_file(path, what, MAX_MESH_BYTES)
    try:
        mesh = trimesh.load_mesh(path)
        ConvexHull(_spanning(mesh.vertices))
    except Exception as error:  # Each of trimesh's parsers fails in its own way.
        cause = "it has no volume" if isinstance(error, QhullError) else str(error)
        raise bad_input(
            f"The {what} {path} cannot be used ({cause}). Export it as STL, OBJ, PLY or GLB."
        ) from None
    return mesh


def _spanning(vertices: Array) -> Array:
    """Enough to tell a flat mesh from a solid one."""
    ends = np.r_[vertices.argmin(axis=0), vertices.argmax(axis=0)]
    return np.vstack([vertices[ends], vertices[:: 1 + len(vertices) // 5000]])
