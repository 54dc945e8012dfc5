"""Point clouds from PLY, PCD and NPY files."""

from pathlib import Path

import numpy as np

from calamari_core.errors import bad_input
from calamari_core.poses import Array
from calamari_core.settings import require_file

MAX_CLOUD_BYTES = 100_000_000


def load_cloud(path: Path) -> Array:
    """Points (N, 3). Colours and normals are dropped."""
    require_file(path, "cloud", MAX_CLOUD_BYTES)
    read = {".npy": _read_npy, ".ply": _read_ply, ".pcd": _read_pcd}.get(path.suffix.lower())
    if read is None:
        raise bad_input(f"The cloud {path} is of an unknown kind. Give a PLY, PCD or NPY file.")
    try:
        return np.asarray(read(path), float)
    except Exception as error:  # Each parser fails in its own way.
        raise bad_input(f"The cloud {path} cannot be read ({error}). Save it again.") from None


def _read_npy(path: Path) -> Array:
    values = np.load(path)
    if values.ndim < 2 or not 3 <= values.shape[-1] <= 10:
        raise ValueError(f"its shape is {values.shape}; give a row of x, y, z for each point")
    return np.asarray(values[..., :3].reshape(-1, 3))


def _read_ply(path: Path) -> Array:
    import trimesh

    return np.reshape(getattr(trimesh.load(path, process=False), "vertices", ()), (-1, 3))


def _read_pcd(path: Path) -> Array:
    import open3d  # It takes seconds to import.

    with open3d.utility.VerbosityContextManager(open3d.utility.VerbosityLevel.Error):
        points = np.asarray(open3d.io.read_point_cloud(path, "pcd").points)
    if not len(points):
        raise ValueError("it is empty or damaged")
    return points
