"""Rigid transforms as 4x4 matrices. `a_from_b` maps points in frame b to frame a."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.transform import Rotation

Array = NDArray[Any]
Pose = NDArray[np.float64]


def make_pose(position: ArrayLike = (0, 0, 0), rotation: ArrayLike | None = None) -> Pose:
    pose = np.eye(4)
    pose[:3, 3] = position
    if rotation is not None:
        pose[:3, :3] = rotation
    return pose


def planar_pose(x: float, y: float, z: float = 0.0, yaw: float = 0.0) -> Pose:
    cos, sin = np.cos(yaw), np.sin(yaw)
    return np.array([[cos, -sin, 0, x], [sin, cos, 0, y], [0, 0, 1, z], [0, 0, 0, 1.0]])


def pose_on_plane(origin: ArrayLike, normal: Array) -> Pose:
    """A frame with z along `normal`, and x as near to the parent's x (else y) as it can be."""
    z = normal / np.linalg.norm(normal)
    hint = np.eye(3)[int(abs(z[0]) > 0.9)]
    x = hint - z * (hint @ z)
    x /= np.linalg.norm(x)
    return make_pose(origin, np.column_stack([x, np.cross(z, x), z]))


def looking_along(eye: ArrayLike, forward: Array) -> Pose:
    """An upright camera's optical frame: x level and to the right, z along `forward`."""
    z = forward / np.linalg.norm(forward)
    right = np.cross(z, (0, 0, 1))
    right /= np.linalg.norm(right)
    return make_pose(eye, np.column_stack([right, np.cross(z, right), z]))


def pose_from_quaternion(position: ArrayLike, xyzw: ArrayLike) -> Pose:
    """NaN, which `is_rigid` refuses, unless the quaternion is near to unit length."""
    if not abs(np.linalg.norm(xyzw) - 1) < 0.05:
        return np.full((4, 4), np.nan)
    return make_pose(position, Rotation.from_quat(xyzw).as_matrix())


def quaternion_of(pose: Pose) -> Array:
    """(x, y, z, w), as ROS orders it."""
    return np.asarray(Rotation.from_matrix(pose[:3, :3]).as_quat())


def invert(a_from_b: Pose) -> Pose:
    rotation = a_from_b[:3, :3].T
    return make_pose(-rotation @ a_from_b[:3, 3], rotation)


def transform(a_from_b: Pose, points: Array) -> Array:
    """Map points (..., 3) from frame b to frame a."""
    return np.asarray(points @ a_from_b[:3, :3].T + a_from_b[:3, 3])


def yaw_of(pose: Pose) -> float:
    return float(np.arctan2(pose[1, 0], pose[0, 0]))


def tilt_of(base_from_tcp: Pose) -> float:
    """How far (rad) the hand leans from straight down."""
    return float(np.arccos(np.clip(-base_from_tcp[2, 2], -1, 1)))


def wrap(angle: float, period: float = 2 * np.pi) -> float:
    """The equivalent angle nearest to zero. A rectangle's yaw has a period of pi."""
    return float((angle + period / 2) % period - period / 2)


def rotation_matrix(rotation_vector: ArrayLike) -> Array:
    return cv2.Rodrigues(np.asarray(rotation_vector, dtype=float))[0]


def difference(start: Pose, end: Pose) -> tuple[Array, Array]:
    """The translation (m) and rotation vector (rad) from `start` to `end`, in the parent frame."""
    return end[:3, 3] - start[:3, 3], cv2.Rodrigues(end[:3, :3] @ start[:3, :3].T)[0].ravel()


def limit_norm(vector: Array, limit: float) -> Array:
    norm = float(np.linalg.norm(vector))
    return vector if norm <= limit else vector * (limit / norm)


def step_towards(start: Pose, end: Pose, distance: float, angle: float) -> Pose:
    """The pose nearest to `end` within `distance` (m) and `angle` (rad) of `start`."""
    shift, turn = difference(start, end)
    rotation = end[:3, :3]
    if np.linalg.norm(turn) > angle:
        rotation = rotation_matrix(limit_norm(turn, angle)) @ start[:3, :3]
    return make_pose(start[:3, 3] + limit_norm(shift, distance), rotation)


def is_rigid(pose: Array, tolerance: float = 1e-3) -> bool:
    """Whether a 4x4 matrix is finite, and a rotation with a translation."""
    if not np.isfinite(pose).all():
        return False
    rotation = pose[:3, :3]
    error = max(np.abs(rotation @ rotation.T - np.eye(3)).max(), *np.abs(pose[3] - (0, 0, 0, 1)))
    return bool(error < tolerance and np.linalg.det(rotation) > 0)
