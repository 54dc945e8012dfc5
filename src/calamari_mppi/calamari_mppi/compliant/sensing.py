"""What camera and wrench show of a bending tool, in the frame of its unbent contact face."""

from typing import NamedTuple

import numpy as np

from calamari_core.camera import Frame
from calamari_core.cell import inside
from calamari_core.poses import Array, Pose, invert, transform
from calamari_core.protocols import ArmReading
from calamari_core.tool import Tool

CLOUD_POINTS = 96
_REACH = np.array([0.015, 0.045])  # m that the head may bend, along and across its face
_ABOVE_SURFACE = 0.012  # m; lower points are the surface's noise, or debris.


class Sensed(NamedTuple):
    cloud: Array  # (N, 3) m, of the head; at most CLOUD_POINTS, and none if it is hidden.
    wrench: Array  # (6,) about the face's middle


def sense(tool: Tool, reading: ArmReading, frame: Frame | None, surface: Pose) -> Sensed:
    base_from_face = reading.base_from_tcp @ tool.tcp_from_face
    force, lever = reading.wrench[:3], (reading.base_from_tcp - base_from_face)[:3, 3]
    wrench = np.array([force, reading.wrench[3:] + np.cross(lever, force)]) @ base_from_face[:3, :3]
    cloud = (
        np.empty((0, 3)) if frame is None else _head_points(tool, frame, base_from_face, surface)
    )
    return Sensed(cloud, wrench.ravel())


def _head_points(tool: Tool, frame: Frame, base_from_face: Pose, surface: Pose) -> Array:
    half, camera = np.array([tool.face.length, tool.face.width]) / 2 + _REACH, frame.camera
    box = np.array([[*-half, 0], [*half, tool.parts[0][:, 2].max()]])
    corners = np.stack(np.meshgrid(*box.T), axis=-1).reshape(-1, 3)
    pixels = camera.project(transform(base_from_face, corners))
    low, high = np.clip([pixels.min(0), pixels.max(0)], 0, (camera.width, camera.height)).astype(
        int
    )
    stride = max(1, int(high[0] - low[0]) // 64)
    v, u = np.mgrid[low[1] : high[1] : stride, low[0] : high[0] : stride].reshape(2, -1)
    rays = np.column_stack([u, v, np.ones_like(u)]) @ np.linalg.inv(camera.matrix).T
    points = transform(camera.base_from_camera, rays * frame.depth[v, u, None])
    local = transform(invert(base_from_face), points)
    local = local[inside(box, local) & (transform(invert(surface), points)[:, 2] > _ABOVE_SURFACE)]
    return np.asarray(local[np.random.default_rng(0).permutation(len(local))[:CLOUD_POINTS]])
