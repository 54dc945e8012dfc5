"""A raster laid on the surface: the top-down view in which goals are predicted."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from calamari_core.bends import above_surface
from calamari_core.camera import Camera
from calamari_core.contact import ContactPatch
from calamari_core.masks import fill_hulls, grow
from calamari_core.poses import Array, Pose, invert, planar_pose, transform

_BELOW_BEND = 0.2  # m
_FINER = 4


@dataclass(frozen=True, eq=False)
class SurfaceGrid:
    """Columns run along the grid frame's x, rows along its y. Cell (0, 0) is at its origin."""

    base_from_grid: Pose
    shape: tuple[int, int]
    cell: float  # m
    curvature: float = 0.0  # 1/m; the surface bends away along the grid's y, and is unrolled.

    @classmethod
    def around(
        cls, base_from_surface: Pose, points: Array, cell: float, curvature: float = 0.0
    ) -> "SurfaceGrid":
        """The grid that spans base-frame points (N, 3), with sides of a multiple of 16 cells."""
        surface = ContactPatch(base_from_surface, 0, 0, curvature)
        local = surface.places_of(points)[:, :2]
        counts = 16 * np.maximum(np.ceil(np.ptp(local, axis=0) / cell / 16 - 0.05), 1).astype(int)
        x, y = (local.min(axis=0) + local.max(axis=0) - (counts - 1) * cell) / 2
        return cls(surface.pose_at(x, y), (int(counts[1]), int(counts[0])), cell, curvature)

    @cached_property
    def origin(self) -> ContactPatch:
        return ContactPatch(self.base_from_grid, 0, 0, self.curvature)

    @cached_property
    def middle(self) -> Pose:
        """Its tangent plane stands for the surface, and is nowhere below it."""
        return self.origin.pose_at(*(np.array(self.shape[::-1]) * self.cell / 2))

    @cached_property
    def points(self) -> Array:
        """Base-frame centres (rows, columns, 3) of all cells."""
        return self.to_points(np.ones(self.shape, bool)).reshape(*self.shape, 3)

    def to_cells(self, points: Array) -> Array:
        """Fractional (column, row) of base-frame points (..., 3)."""
        return self.origin.places_of(points)[..., :2] / self.cell

    def to_points(self, mask: Array) -> Array:
        """Base-frame centres (N, 3) of the cells that are set."""
        rows, columns = np.nonzero(mask)
        local = np.column_stack([columns, rows, np.zeros_like(rows)]) * self.cell
        return self.origin.points_at(local)

    def sample(self, mask: Array, points: Array) -> Array:
        """The mask's value under each point (N, 3); False outside the grid."""
        columns, rows = np.rint(self.to_cells(points)).astype(int).T + 1
        padded = np.pad(mask, 1)
        return np.asarray(
            padded[rows.clip(0, self.shape[0] + 1), columns.clip(0, self.shape[1] + 1)]
        )

    def mask(self, patches: Iterable[ContactPatch]) -> Array:
        return fill_hulls(self.shape, (self.to_cells(patch.corners) for patch in patches))

    def coverage(self, polygons: Iterable[Array]) -> Array:
        """The share of each cell within convex polygons (N, 3). A `mask` adds half a cell."""
        corners = (_FINER * (self.to_cells(polygon) + 0.5) - 0.5 for polygon in polygons)
        fine = fill_hulls([_FINER * side for side in self.shape], corners).astype(np.float32)
        return cv2.resize(fine, self.shape[::-1], interpolation=cv2.INTER_AREA)

    def shadow(self, bodies: Iterable[Array], viewpoint: Array, margin: float) -> Array:
        """The cells within `margin` (m) of being hidden by convex bodies, each (N, 3)."""
        if self.curvature:
            return self._shadow_on_bend(bodies, viewpoint, margin)
        grid_from_base = invert(self.base_from_grid)
        eye = transform(grid_from_base, viewpoint)
        border = int(margin / self.cell) + 1  # Shadows just outside the grid reach into it.

        def cast(body: Array) -> Array:
            local = above_surface(transform(grid_from_base, body))
            # What is level with the eye or above it hides only the far distance.
            stretch = eye[2] / np.maximum(eye[2] - local[:, 2:], 0.02 * eye[2])
            return np.asarray((eye[:2] + (local[:, :2] - eye[:2]) * stretch) / self.cell + border)

        shadow = fill_hulls([side + 2 * border for side in self.shape], map(cast, bodies))
        return grow(shadow, margin / self.cell)[border:-border, border:-border]

    def _shadow_on_bend(self, bodies: Iterable[Array], viewpoint: Array, margin: float) -> Array:
        """The shadow on a plane beneath the bend, looked up along each cell's line of sight."""
        floor = self.middle @ planar_pose(0, 0, -_BELOW_BEND)
        eye, local = (transform(invert(floor), each) for each in (viewpoint, self.points))
        cast = transform(floor, eye + (local - eye) * eye[2] / (eye[2] - local[..., 2:])).reshape(
            -1, 3
        )
        plane = SurfaceGrid.around(floor, cast, 2 * self.cell)
        return plane.sample(plane.shadow(bodies, viewpoint, 1.2 * margin), cast).reshape(self.shape)

    def pixels_from_cells(self, camera: Camera) -> Array:
        """The homography (3, 3) from (column, row) to the camera's (u, v)."""
        camera_from_grid = invert(camera.base_from_camera) @ self.base_from_grid
        return np.asarray(camera.matrix @ camera_from_grid[:3, [0, 1, 3]] * (*[self.cell] * 2, 1))

    def rectify(self, image: Array, camera: Camera) -> Array:
        """A camera image as seen from above; zero where the camera does not see the grid."""
        if self.curvature:
            pixels = camera.project(self.points).astype(np.float32)
            u, v = cv2.split(cv2.resize(pixels, None, fx=2, fy=2))
            fine = cv2.remap(image, u, v, cv2.INTER_LINEAR)
            return cv2.resize(fine, self.shape[::-1], interpolation=cv2.INTER_AREA)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        # Twice as fine, then averaged: a sharp camera must not alias small marks away.
        halve = np.array([[0.5, 0, -0.25], [0, 0.5, -0.25], [0, 0, 1]])
        size = self.shape[::-1]
        homography = self.pixels_from_cells(camera) @ halve
        fine = cv2.warpPerspective(image, homography, (2 * size[0], 2 * size[1]), flags=flags)
        return cv2.resize(fine, size, interpolation=cv2.INTER_AREA)

    def to_image(self, raster: Array, camera: Camera) -> Array:
        """The inverse of `rectify`."""
        size = (camera.width, camera.height)
        if self.curvature:  # Each cell goes to its pixel, and a closing fills the gaps between.
            u, v = np.rint(camera.project(self.points)).astype(int).clip(-1, size).T + 1
            image = np.zeros((size[1] + 2, size[0] + 2), raster.dtype)
            image[v, u] = raster.T
            return cv2.morphologyEx(image[1:-1, 1:-1], cv2.MORPH_CLOSE, np.ones((5, 5)))
        return cv2.warpPerspective(raster, self.pixels_from_cells(camera), size)
