"""MuJoCo collides convex shapes only, so a solid is cut into some."""

import itertools

import numpy as np
import trimesh
from manifold3d import Manifold, Mesh

from calamari_core.poses import Array

_MAX_PARTS = 14
_TOLERANCE = 0.03  # Share of the solid's hull that the parts may add to its volume.
_SPLITS = (0.5, 0.3, 0.7, 0.15, 0.85)


def convex_parts(mesh: trimesh.Trimesh) -> list[Array]:
    """Vertices (N, 3) of each part. All lie on the solid, so its stable faces stay exact."""
    parts = [Manifold(Mesh(mesh.vertices.astype(np.float32), mesh.faces.astype(np.uint32)))]
    if parts[0].is_empty():  # Not watertight.
        return [np.asarray(mesh.convex_hull.vertices)]
    allowed = _TOLERANCE * parts[0].hull().volume()
    while len(parts) < _MAX_PARTS and sum(excess := [_excess(part) for part in parts]) > allowed:
        worst = parts.pop(int(np.argmax(excess)))
        low, high = np.reshape(worst.bounding_box(), (2, 3))
        cuts = (
            worst.split_by_plane(np.eye(3)[axis], (low + share * (high - low))[axis])
            for share, axis in itertools.product(_SPLITS, range(3))
        )
        # A ring gains nothing from its first cut, so an even cut wins a near tie.
        best = min(cuts, key=lambda halves: sum(_excess(half) ** 1.5 for half in halves))
        parts += [part for half in best for part in half.decompose() if part.volume() > 1e-9]
    return [np.asarray(part.hull().to_mesh().vert_properties[:, :3], float) for part in parts]


def _excess(part: Manifold) -> float:
    return max(float(part.hull().volume() - part.volume()), 0)
