"""An outline drawn on the table, and the truth about the paint that a tool has left."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import pdist

from calamari_core.grid import SurfaceGrid
from calamari_core.poses import Array, Pose, planar_pose, transform
from calamari_core.tool import Tool
from calamari_sim.scene_file import OutlineRanges
from calamari_sim.specks import PEN_WIDTH, Specks
from calamari_sim.table import Table

DOT_SIZE = 0.008  # m; cameras see paint as squares of this side, up to `_MARGIN` off the outline.
_MARGIN = 0.016  # m
_CELL = 0.001  # m
_PAINTING_FORCE = 2.0  # N
_FOR_EVER = 10**9  # passes


@dataclass(frozen=True, eq=False)
class Canvas:
    corners: Array  # (N, 2) of the convex outline, in the table's layout

    @property
    def dots(self) -> Array:
        """(N, 2): where paint can show."""
        ends = zip(self.corners.min(axis=0), self.corners.max(axis=0), strict=True)
        axes = (np.arange(low - _MARGIN, high + _MARGIN, DOT_SIZE) for low, high in ends)
        return np.dstack(np.meshgrid(*axes)).reshape(-1, 2)

    def line(self, ink: Array) -> Specks:
        """The outline, as marks that never come off."""
        sides = zip(self.corners, np.roll(self.corners, 1, axis=0), strict=True)
        points = np.vstack(
            [np.linspace(a, b, int(1.3 * np.linalg.norm(b - a) / PEN_WIDTH) + 2) for a, b in sides]
        )
        count = len(points)
        colors, passes = np.tile(ink, (count, 1)), np.full(count, _FOR_EVER)
        return Specks(points, PEN_WIDTH, colors, np.zeros(count, bool), passes)


def draw_canvas(ranges: OutlineRanges, rng: Generator) -> Canvas | None:
    """Four to nine corners on an ellipse."""
    if ranges.size is None:
        return None
    count = rng.integers(4, 10)
    angles = 2 * np.pi * (np.arange(count) + rng.uniform(-0.3, 0.3, count) + rng.random()) / count
    corners = np.column_stack([np.cos(angles), rng.uniform(0.6, 1) * np.sin(angles), 0 * angles])
    corners *= rng.uniform(*ranges.size) / pdist(corners).max()
    place = planar_pose(rng.uniform(*ranges.x), rng.uniform(*ranges.y), 0, rng.uniform(0, np.pi))
    return Canvas(transform(place, corners)[:, :2])


class PaintTruth:
    """Paint is left wherever the pad presses with 2 N."""

    def __init__(self, canvas: Canvas, table: Table, bounds: Array, tool: Tool) -> None:
        """`bounds` (2, 2) are the table's, in its layout."""
        self._outline, surface = np.pad(tool.outline, ((0, 0), (0, 1))), table.surface
        self._dots, self.corners, ends = (
            table.to_base(np.insert(points, 2, table.level[2, 3], axis=1))
            for points in (canvas.dots, canvas.corners, bounds)
        )
        self.grid = SurfaceGrid.around(surface.pose, ends, _CELL, surface.curvature)
        self._paint = np.zeros(self.grid.shape, np.uint8)

    @property
    def painted(self) -> Array:
        return self._paint > 0

    @property
    def dots_shown(self) -> Array:
        return self.grid.sample(self.painted, self._dots)

    def update(self, base_from_pad: Pose, table_force: float) -> None:
        if table_force >= _PAINTING_FORCE:
            self._fill(self._paint, transform(base_from_pad, self._outline))

    def score(self) -> float:
        """The intersection over the union of the paint and the outline's inside."""
        inside = self._fill(np.zeros_like(self._paint), self.corners) > 0
        return float((inside & self.painted).sum() / (inside | self.painted).sum())

    def _fill(self, raster: Array, corners: Array) -> Array:
        cells = np.rint(16 * self.grid.to_cells(corners)).astype(np.int32)
        return cv2.fillConvexPoly(raster, cells, (1,), shift=4)
