"""The square, workspace-masked camera image in which the paper sees and predicts."""

import itertools
from collections.abc import Sequence

import cv2
import numpy as np

from calamari_core.camera import Frame
from calamari_core.cell import Workspace
from calamari_core.contact import ContactPatch
from calamari_core.masks import fill_hulls
from calamari_core.poses import Array, invert, planar_pose, transform
from calamari_core.surface import fit_surface, robot_pixels
from calamari_perception.paper.relevancy import SIDE

_MASK_HEIGHT = 0.1  # m of the space above the surface that stays in the image
_MIN_HEIGHT = 0.012  # m; a lower reading is the table and its noise.
_MIN_SIDE = 0.005  # m


class WorkspaceView:
    """For one episode. Its first frame, less the robot, is the paper's nominal depth."""

    def __init__(self, first: Frame, robot: Sequence[Array], workspace: Workspace) -> None:
        self.base_from_surface = surface = fit_surface(first, workspace.surface_bounds)
        self._camera = camera = first.camera
        self._depth = first.depth * ~robot_pixels(camera, surface, robot, 1)
        heights = (surface[2, 3], surface[2, 3] + _MASK_HEIGHT)
        box = itertools.product(workspace.surface_x, workspace.surface_y, heights)
        corners = camera.project(np.array(list(box)))
        self._scale = SIDE / np.ptp(corners, axis=0).max()
        self._shift = (SIDE - self._scale * (corners.min(axis=0) + corners.max(axis=0))) / 2
        self._inside = fill_hulls((SIDE, SIDE), [corners * self._scale + self._shift])

    def image(self, color: Array) -> Array:
        """(SIDE, SIDE, 3), black outside the workspace."""
        warp = np.column_stack([self._scale * np.eye(2), self._shift])
        smooth = cv2.GaussianBlur(color, (0, 0), 0.35 / min(self._scale, 1))
        return np.asarray(cv2.warpAffine(smooth, warp, (SIDE, SIDE)) * self._inside[..., None])

    def mask(self, patch: ContactPatch) -> Array:
        pixels = self._camera.project(patch.corners) * self._scale + self._shift
        return fill_hulls((SIDE, SIDE), [pixels])

    def patch(self, likelihood: Array) -> ContactPatch:
        """The rectangle around the largest cluster of a predicted mask, on the nominal depth."""
        likelihood = np.where(self._inside, likelihood - min(likelihood.max(), 0), -np.inf)
        mask = likelihood >= min(0.5, 0.8 * likelihood.max())
        _, labels = cv2.connectedComponents(mask.astype(np.uint8))
        rows, columns = np.nonzero(labels == np.bincount(labels[mask]).argmax())
        pixels = (np.column_stack([columns, rows]) - self._shift) / self._scale

        camera = self._camera
        surface_from_camera = invert(self.base_from_surface) @ camera.base_from_camera
        rays = np.column_stack([pixels, np.ones(len(pixels))]) @ np.linalg.inv(camera.matrix).T
        u, v = np.rint(pixels.clip(0, (camera.width - 1, camera.height - 1))).astype(int).T
        depth = self._depth[v, u]
        heights = transform(surface_from_camera, rays * depth[:, None])[depth > 0, 2]
        height = float(np.median(heights)) if len(heights) else 0.0
        height *= height > _MIN_HEIGHT

        eye, rays = surface_from_camera[:3, 3], rays @ surface_from_camera[:3, :3].T
        points = (eye + rays * (height - eye[2]) / rays[:, 2:])[:, :2]
        # An even rectangle's variance along a side is a twelfth of that side squared.
        variances, axes = np.linalg.eigh(np.cov(points.T, bias=True))
        width, length = np.sqrt((12 * variances).clip(_MIN_SIDE**2))
        x, y = points.mean(axis=0)
        pose = planar_pose(x, y, height, np.arctan2(axes[1, 1], axes[0, 1]))
        return ContactPatch(self.base_from_surface @ pose, length, width)
