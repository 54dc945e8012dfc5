"""What stands on the surface, pixel by pixel, in the surface's frame."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.spatial import KDTree

from calamari_core.bends import unrolled
from calamari_core.camera import Frame, depth_noise
from calamari_core.contact import ContactPatch
from calamari_core.masks import grow
from calamari_core.poses import Array, Pose, invert, transform
from calamari_core.surface import MOUNT, robot_pixels

_WORKING_WIDTH = 640  # pixels
_SMOOTHING = 2.5  # pixels; it lets a 3 cm wall stand out from the depth's noise.
_MIN_HEIGHT = 0.011  # m
_ROBOT_MARGIN = 0.015  # m
_STRAY_MARGIN = 0.035  # m; with a poor calibration, the arm must still not pass for an obstacle.
_OBSTACLE_HEIGHT, _OBSTACLE_REACH, _OBSTACLE_CELL = 0.02, 1.2, 0.015  # m
_BASE_COLUMN = (MOUNT / 2, MOUNT / 2, 0.45)  # m; the elbow can be right above it.
_NONE = np.empty((0, 3))
_MAX_BEND = 1.2  # rad round a bent surface; what lies further is beneath it.
_THIN_HEIGHT = 0.04  # m
_MIN_OBSTACLE_PIXELS = 4  # In a cell; fewer are stray readings.


class Relief:
    """Rasters are at the camera's resolution, or a fraction of it for a large image."""

    def __init__(
        self, frame: Frame, base_from_surface: Pose, robot: Sequence[Array], curvature: float = 0.0
    ) -> None:
        camera, self._surface = frame.camera, ContactPatch(base_from_surface, 0, 0, curvature)
        stride = max(1, round(camera.width / _WORKING_WIDTH))
        self._camera, self._stride = camera, stride
        self.color, depth = frame.color[::stride, ::stride], frame.depth[::stride, ::stride]
        surface_from_camera = invert(base_from_surface) @ camera.base_from_camera
        self.eye = surface_from_camera[:3, 3]
        self._rays = (camera.rays(stride) @ surface_from_camera[:3, :3].T).astype(np.float32)
        self.points = self.eye.astype(np.float32) + self._rays * depth[..., None]
        typical_depth = np.median(depth[::8, ::8][depth[::8, ::8] > 0]) if depth.any() else 1.0
        self.pixel = float(typical_depth * stride / camera.matrix[0, 0])  # m
        # The base is masked by its depth, not its outline: things can stand in front of it.
        arm = [body for body in robot if (np.abs(body.mean(axis=0)) > _BASE_COLUMN).any()]
        silhouette = robot_pixels(camera, base_from_surface, arm, stride, curvature)
        if camera.calibrated:
            from_base = np.abs(transform(base_from_surface, self.points)[..., :2]).max(axis=-1)
            silhouette |= (depth > 0) & (from_base < MOUNT)
        self.points = unrolled(self.points, curvature)
        self.robot = grow(silhouette, _ROBOT_MARGIN / self.pixel)
        self._near_robot = grow(silhouette, _STRAY_MARGIN / self.pixel)
        self.known = (depth > 0) & ~self.robot

        def smoothed(mask: Array) -> Array:
            weighted = np.dstack([self.points[..., 2] * mask, mask]).astype(np.float32)
            total, weight = cv2.split(cv2.GaussianBlur(weighted, (0, 0), _SMOOTHING))
            return np.asarray(total / np.maximum(weight, 0.2))

        noise = depth_noise(depth) * np.abs(self._rays[..., 2])
        self.sunken = self.known & (self.points[..., 2] < -0.1)  # Beyond the table's edge.
        self.sunken |= self.known & (np.abs(self.points[..., 1]) * curvature > _MAX_BEND)
        height = smoothed(self.known & ~self.sunken)
        self.raised = self.known & ~self.sunken & (height > np.maximum(_MIN_HEIGHT, 2.2 * noise))
        self._solid = self.raised & (height > np.maximum(_OBSTACLE_HEIGHT, 4 * noise))
        # Smoothing loses what is thin, such as a mug's handle, but that is too high to be noise.
        self._solid |= (
            self.known & ~self.sunken & (self.points[..., 2] > np.maximum(_THIN_HEIGHT, 7 * noise))
        )

    def on_surface(self, u: Array, v: Array) -> Array:
        """Where the rays through pixels meet the surface, (N, 2)."""
        rays = self._rays[v, u]
        return np.asarray(self.eye[:2] - self.eye[2] * rays[:, :2] / rays[:, 2:].clip(max=-0.01))

    def hides(self, points: Array) -> Array:
        """Which base-frame points (N, 3) lie outside the picture, behind the robot, or near it."""
        pixels = (self._camera.project(points) / self._stride).clip(-1, self.robot.shape[::-1])
        u, v = pixels.astype(int).T + 1
        return np.asarray(np.pad(self._near_robot, 1, constant_values=True)[v, u])

    def obstacles(self, known: Array = _NONE) -> Array:
        """The top (N, 3) of each small column of raised things, in the base frame.

        Of the tops that were `known` before, it keeps those that are now hidden.
        """
        points = self.points[self._solid & ~self._near_robot & (self.points[..., 2] > _MIN_HEIGHT)]
        points = points[np.abs(points).max(axis=1) < _OBSTACLE_REACH]
        return np.vstack([known[self.hides(known)], self._surface.points_at(_column_tops(points))])


def _column_tops(points: Array) -> Array:
    """Each is as high as its column's highest point, and as far out as its outermost."""
    cells = np.floor(points[:, :2] / _OBSTACLE_CELL)
    _, first, column, counts = np.unique(
        cells @ (1, 1000), return_index=True, return_inverse=True, return_counts=True
    )
    is_solid = counts >= _MIN_OBSTACLE_PIXELS
    if not is_solid.any():
        return _NONE
    middles = cells[first]
    around = KDTree(middles[is_solid]).query_ball_point(middles[is_solid], 2.3)
    outward = np.zeros_like(middles)
    outward[is_solid] = middles[is_solid] - [middles[is_solid][near].mean(0) for near in around]
    order = np.lexsort(((points[:, :2] * outward[column]).sum(axis=1), column))
    ends = np.cumsum(counts)
    heights = np.maximum.reduceat(points[order, 2], ends - counts)
    return np.column_stack([points[order[ends - 1], :2], heights])[is_solid]
