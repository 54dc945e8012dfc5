"""Ground truth of a wipe. Only scorers and demonstrators may read it."""

import cv2
import numpy as np

from calamari_core.poses import Array, Pose, invert, transform
from calamari_core.tool import Tool
from calamari_sim.scene import Scene

WIPE_FORCE = 2.0  # N that the tool must press with,
WIPE_SLIDE = 0.003  # and m that it must slide over a speck, to make a pass.
_PAD_GAP = 0.001  # m; a part of the pad that is higher misses the speck.
_MIN_STEP = 0.0005  # m; smaller moves are left to add up, so that trembling does not wipe.
_LIFTED = 0.01  # m; lifting this high ends a pass, as does sliding off the speck.
_AREA_CELL = 0.001  # m


class WipeTruth:
    def __init__(self, scene: Scene, tool: Tool) -> None:
        self._tool, self._origin = tool, scene.table_bounds[0]
        specks = scene.specks
        self.specks = scene.table.to_base(
            np.insert(specks.positions, 2, scene.table_height, axis=1)
        )
        self._table = scene.table
        self.wanted, self._table_height = specks.wanted, scene.table_height
        self.path = 0.0  # m slid in contact
        self._passes, self._passes_left = specks.passes, specks.passes.copy()
        self._slid = np.zeros(len(self.specks))  # In the present pass.
        self._last_pose: Pose | None = None
        self._outline = np.pad(tool.outline, ((0, 0), (0, 1)))
        cells = np.ptp(scene.table_bounds, axis=0) / _AREA_CELL
        self._touched = np.zeros(cells[::-1].astype(int), np.uint8)

    @property
    def remaining(self) -> Array:
        """Which specks (N,) are still there."""
        return self._passes_left > 0

    @property
    def area(self) -> float:
        return cv2.countNonZero(self._touched) * _AREA_CELL**2

    def restore(self) -> None:
        self._passes_left = self._passes.copy()

    def update(self, base_from_pad: Pose, table_force: float) -> None:
        """Account for the pad's motion, given the normal force (N) between it and the table."""
        if table_force <= 0:
            self._last_pose = None
            if self._table.to_layout(base_from_pad[:3, 3])[2] > self._table_height + _LIFTED:
                self._slid[:] = 0
            return
        outline = transform(base_from_pad, self._outline)
        if self._last_pose is not None:
            if np.abs(outline - transform(self._last_pose, self._outline)).max() < _MIN_STEP:
                return
            self.path += float(np.linalg.norm((invert(self._last_pose) @ base_from_pad)[:2, 3]))
            if table_force >= WIPE_FORCE:
                now = transform(invert(base_from_pad), self.specks)
                before = transform(invert(self._last_pose), self.specks)
                covered = self._tool.covers(now[:, :2])
                steps = (now[:, 2] > -_PAD_GAP) * np.linalg.norm((now - before)[:, :2], axis=1)
                counted = self._slid >= WIPE_SLIDE
                self._slid = covered * (self._slid + steps)
                self._passes_left -= (self._slid >= WIPE_SLIDE) & ~counted
        self._last_pose = base_from_pad
        cells = np.rint((self._table.to_layout(outline)[:, :2] - self._origin) / _AREA_CELL).astype(
            np.int32
        )
        cv2.fillConvexPoly(self._touched, cells, (1,))

    @property
    def removed(self) -> float:
        """The share of the wanted specks that are gone; 1 if there were none."""
        return 1 - float(self.remaining[self.wanted].sum() / max(self.wanted.sum(), 1))

    @property
    def kept(self) -> float:
        """The share of the other specks that are still there; 1 if there were none."""
        return 1 - float((~self.remaining[~self.wanted]).sum() / max((~self.wanted).sum(), 1))
