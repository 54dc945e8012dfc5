"""Ground truth of how hard the tool pressed while it slid. Only scorers may read it."""

import numpy as np

from calamari_core.poses import Array
from calamari_sim.table import Table

_BAND = 2.0  # N
_SLIDING = 0.008  # m; less may be the tool settling as it lands or lifts.
_DOWN = 0.01  # m over the table, below which a spell of contact lasts


class PressureTruth:
    """Landing and lifting do not count, but a pause or a hop between two slides does."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._forces: list[float] = []
        self._since_sliding: list[float] | None = None
        self._marked_at: Array | None = None

    def update(self, pad: Array, force: Array) -> None:
        """Take in the pad's position, and the mean force (3,) on the arm over one period."""
        surface = self._table.surface
        x, y, height = surface.places_of(pad)
        if height > _DOWN or (self._marked_at is None and not force.any()):
            self._since_sliding = self._marked_at = None
            return
        place = np.array([x, y])
        if self._since_sliding is not None:
            self._since_sliding.append(float(force @ surface.pose_at(x, y)[:3, 2]))
        if self._marked_at is None:
            self._marked_at = place
        elif force.any() and np.linalg.norm(place - self._marked_at) > _SLIDING:
            self._forces += self._since_sliding or []
            self._marked_at, self._since_sliding = place, []

    def share_near(self, target: float) -> float:
        """Of the time spent sliding, in which the force was within 2 N of the target."""
        errors = np.abs(np.array(self._forces) - target)
        return float(np.mean(errors <= _BAND)) if self._forces else 1.0
