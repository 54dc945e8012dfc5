"""Tells a shaking arm from one that follows its targets."""

from collections import deque

import numpy as np

from calamari_core.cell import Limits
from calamari_core.poses import Array, difference
from calamari_core.protocols import ArmReading

_WINDOW = 0.5  # s
_EXCESS = 1.5  # Of what the speed limits allow in that time


class ShakeWatch:
    def __init__(self, limits: Limits) -> None:
        self._most = (
            _EXCESS * _WINDOW * np.array([max(limits.speed, 0.1), max(limits.turn_rate, 0.5)])
        )
        self._steps: deque[tuple[float, Array]] = deque()

    def is_shaking(self, before: ArmReading, now: ArmReading) -> bool:
        """Whether the hand has lately gone much further than it has got."""
        self._steps.append(
            (now.stamp, np.array(difference(before.base_from_tcp, now.base_from_tcp)))
        )
        while not 0 <= now.stamp - self._steps[0][0] < _WINDOW:
            self._steps.popleft()
        steps = np.array([step for _, step in self._steps])
        gone, got = np.linalg.norm(steps, axis=2).sum(0), np.linalg.norm(steps.sum(0), axis=1)
        return bool((gone - got > self._most).any())
