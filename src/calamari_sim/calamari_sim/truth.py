"""Ground truth of a wipe. Only scorers and demonstrators may read it."""

from dataclasses import dataclass

import cv2
import numpy as np

from calamari_core.poses import Array, Pose, invert, transform
from calamari_core.tool import Tool
from calamari_sim.scene import Scene

WIPE_FORCE = 2.0  # N that the tool must press with,
WIPE_SLIDE = 0.003  # and m that it must slide over a speck, to remove it.
_PAD_GAP = 0.001  # m; a part of the pad that is higher misses the speck.
_MIN_STEP = 0.0005  # m; smaller moves are left to add up, so that trembling does not wipe.
_AREA_CELL = 0.001  # m


@dataclass(frozen=True)
class Score:
    score: float  # Share of the specks removed; 1 if there were none.
    peak_force_n: float
    path_m: float  # In contact.
    area_m2: float  # Of the table that the tool touched.


class WipeTruth:
    def __init__(self, scene: Scene, tool: Tool) -> None:
        self._tool, self._origin = tool, scene.table_bounds[0]
        self.specks = np.column_stack(
            [scene.specks, np.full(len(scene.specks), scene.table_height)]
        )
        self.peak_force = 0.0
        self._slid = np.zeros(len(scene.specks))
        self._path = 0.0
        self._last_pose: Pose | None = None
        self._outline = np.pad(tool.outline, ((0, 0), (0, 1)))
        cells = np.ptp(scene.table_bounds, axis=0) / _AREA_CELL
        self._touched = np.zeros(cells[::-1].astype(int), np.uint8)

    @property
    def remaining(self) -> Array:
        """Which specks (N,) are still there."""
        return self._slid < WIPE_SLIDE

    @property
    def area(self) -> float:
        return cv2.countNonZero(self._touched) * _AREA_CELL**2

    def update(self, base_from_pad: Pose, table_force: float) -> None:
        """Account for the pad's motion, given the normal force (N) between it and the table."""
        if table_force <= 0:
            self._last_pose = None
            return
        outline = transform(base_from_pad, self._outline)
        if self._last_pose is not None:
            if np.abs(outline - transform(self._last_pose, self._outline))[:, :2].max() < _MIN_STEP:
                return
            self._path += float(np.linalg.norm((base_from_pad - self._last_pose)[:2, 3]))
            if table_force >= WIPE_FORCE:
                now = transform(invert(base_from_pad), self.specks)
                before = transform(invert(self._last_pose), self.specks)
                under = self._tool.covers(now[:, :2]) & (now[:, 2] > -_PAD_GAP)
                self._slid += under * np.linalg.norm((now - before)[:, :2], axis=1)
        self._last_pose = base_from_pad
        cells = np.rint((outline[:, :2] - self._origin) / _AREA_CELL).astype(np.int32)
        cv2.fillConvexPoly(self._touched, cells, (1,))

    def score(self) -> Score:
        removed = 1 - float(self.remaining.mean()) if len(self.specks) else 1.0
        return Score(removed, self.peak_force, self._path, self.area)
