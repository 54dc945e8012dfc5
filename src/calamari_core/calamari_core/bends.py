"""Surfaces that bend like a drum: away from the tool, about an axis along their x.

Such a surface unrolls with no stretching. Unrolled coordinates are x, the arc along y, and the
height. A curvature (1/m) of zero is a plane, where they are the frame's own coordinates.
"""

import numpy as np

from calamari_core.poses import Array, Pose, make_pose, planar_pose, rotation_matrix, yaw_of

_FLAT, MAX_CURVATURE = 1e-6, 5.0  # 1/m; a longer radius would swamp a float.


def unrolled(points: Array, curvature: float) -> Array:
    """Points (..., 3) of the surface's frame, in unrolled coordinates."""
    if curvature < _FLAT:
        return points
    radius = 1 / curvature
    x, y, z = points[..., 0], points[..., 1], points[..., 2] + radius
    return np.stack([x, radius * np.arctan2(y, z), np.hypot(y, z) - radius], axis=-1)


def rolled(flat: Array, curvature: float) -> Array:
    """The inverse of `unrolled`."""
    if curvature < _FLAT:
        return flat
    angle, reach = flat[..., 1] * curvature, flat[..., 2] + 1 / curvature
    return np.stack(
        [flat[..., 0], reach * np.sin(angle), reach * np.cos(angle) - 1 / curvature], -1
    )


def rolled_pose(place: Array, curvature: float) -> Pose:
    """In the surface's frame, the pose along the normal at an unrolled (x, y, z, yaw)."""
    lean = rotation_matrix((-place[1] * curvature, 0, 0))
    return make_pose(rolled(place[:3], curvature), lean) @ planar_pose(0, 0, 0, place[3])


def unrolled_pose(pose: Pose, curvature: float) -> Array:
    """The inverse of `rolled_pose`. A lean from the normal is dropped."""
    flat = unrolled(pose[:3, 3], curvature)
    return np.append(flat, yaw_of(rotation_matrix((flat[1] * curvature, 0, 0)) @ pose[:3, :3]))


def above_surface(body: Array) -> Array:
    """A convex body (N, 3), in unrolled coordinates, less its part below the surface."""
    top = body[body[:, 2].argmax()]
    if top[2] <= 0:
        return body[:0]
    shares = top[2] / np.maximum(top[2] - body[:, 2:], top[2])
    return np.asarray(top + shares * (body - top))
