"""Contact planes that geometry suggests. Each is an outward normal."""

import numpy as np
from scipy.spatial import ConvexHull

from calamari_core.poses import Array
from reorient_planner.surface_points import Surface

PROPOSALS = 24
_SPREAD = 0.13  # rad over which hull facets count as one face
_APART, _DUPLICATE = 0.33, 0.2  # rad
_DOWN = np.array([[0, 0, -1.0]])


def propose(surface: Surface) -> Array:
    """(PROPOSALS, 3). The first is the face that it rests on now, which no camera sees."""
    points = surface.points
    hull = ConvexHull(points, qhull_options="QJ")
    facets, corners = hull.equations[:, :3], points[hull.simplices]
    areas = np.linalg.norm(np.cross(*(corners[:, 1:] - corners[:, :1]).swapaxes(0, 1)), axis=1)

    def pull(normals: Array) -> Array:
        return np.asarray(np.exp((normals @ facets.T - 1) / _SPREAD**2) * areas @ facets)

    peaks = pull(facets)
    for _ in range(2):
        peaks = pull(peaks / np.linalg.norm(peaks, axis=1, keepdims=True))
    strength = np.linalg.norm(peaks, axis=1)
    peaks = (peaks / strength[:, None])[np.argsort(-strength)]

    # A small flat at an end barely shows on the hull, but it lies on an axis of the shape.
    axes = np.linalg.eigh(np.cov(points.T))[1].T
    reach = points - surface.centers[0]
    ends = reach[np.argsort(-np.linalg.norm(reach, axis=1))]
    ends = thinned(ends / np.linalg.norm(ends, axis=1, keepdims=True), 1.0, 2)
    faces = thinned(peaks, _APART, PROPOSALS)
    ranked = np.vstack([_DOWN, faces[:10], axes[::-1], -axes[::-1], ends, faces[10:]])
    return np.resize(thinned(ranked, _DUPLICATE, PROPOSALS), (PROPOSALS, 3))


def thinned(normals: Array, angle: float, count: int) -> Array:
    """Up to `count` of them, in order, leaving out those within `angle` of an earlier one."""
    kept: list[Array] = []
    while len(normals) and len(kept) < count:
        kept.append(normals[0])
        normals = normals[normals @ normals[0] < np.cos(angle)]
    return np.array(kept)
