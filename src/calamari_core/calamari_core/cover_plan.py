"""Hands out the goals that cover a region, as an episode's queries report progress."""

import cv2
import numpy as np

from calamari_core.contact import ContactPatch
from calamari_core.covering import centres_for, cover, leg_to
from calamari_core.grid import SurfaceGrid
from calamari_core.masks import grow
from calamari_core.poses import Array
from calamari_core.protocols import Query

_REACHED = 0.008  # m
_TOUCH_UPS, _LEAST_GAP = 8, 6  # How many gaps are gone back to, and their least size in cells.


class CoverPlan:
    def __init__(self, grid: SurfaceGrid, region: Array, face: tuple[float, float]) -> None:
        """`face` is the tool's length and width, in m."""
        self._grid, self._face, in_cells = grid, face, np.array(face) / grid.cell
        self._centres = centres_for(region, in_cells)
        self._path = cover(self._centres, in_cells)
        self._left = ~grow(~region, 1.5) & grow(self._centres, in_cells.min() / 2)
        self._next, self._touch_ups = 0, 0

    def goal(self, query: Query) -> ContactPatch | None:
        """None when all is covered, or when the stroke in progress must end first."""
        self._left &= ~self._grid.mask([*query.touched, *query.skipped])
        latest = [*query.planned[-1:], *query.skipped]
        while self._next < len(self._path) or self._add_touch_up(query):
            cell, lands = self._path[self._next]
            pose = self._grid.origin.pose_at(*cell * self._grid.cell)
            goal = ContactPatch(pose, *self._face, self._grid.curvature)
            if not any(np.linalg.norm(each.center - goal.center) < _REACHED for each in latest):
                return None if lands and query.planned else goal
            self._next += 1
        return None

    def _add_touch_up(self, query: Query) -> bool:
        left = self._left & ~self._grid.mask(query.planned)
        _, gaps, sizes, middles = cv2.connectedComponentsWithStats(left.astype(np.uint8))
        areas = sizes[1:, cv2.CC_STAT_AREA]
        if self._touch_ups == _TOUCH_UPS or areas.max(initial=0) < _LEAST_GAP:
            return False
        self._touch_ups += 1
        cells = np.argwhere(gaps == 1 + areas.argmax())[:, ::-1]
        target = cells[np.linalg.norm(cells - middles[1 + areas.argmax()], axis=1).argmin()]
        allowed = np.argwhere(self._centres)[:, ::-1].astype(float)
        cell = allowed[np.linalg.norm(allowed - target, axis=1).argmin()]
        if not (leg := leg_to(cell, self._path[-1].cell, self._centres)):
            self._left &= gaps != 1 + areas.argmax()
            return self._add_touch_up(query)
        self._path += leg
        return True
