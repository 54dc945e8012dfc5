"""Ground truth of a sweep. Only scorers and demonstrators may read it."""

import dataclasses

import mujoco
import numpy as np

from calamari_core.dustpan import RAMP, Dustpan
from calamari_core.poses import Array, make_pose
from calamari_sim.debris import Sweepings

_AT_REST = 0.002  # m/s
_FLOOR_GAP = 0.02  # m; higher than this, a cube is on a wall or on the broom.


class SweepTruth:
    def __init__(self, sweepings: Sweepings, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        self._pan, self._data = sweepings.pan, data
        self._bodies = [model.body(f"debris{index}").id for index in range(len(sweepings.sizes))]
        self._speeds = model.body_dofadr[self._bodies, None] + np.arange(3)

    @property
    def pan(self) -> Dustpan:
        body = self._data.body("pan")
        return dataclasses.replace(self._pan, pose=make_pose(body.xpos, body.xmat.reshape(3, 3)))

    @property
    def positions(self) -> Array:
        return np.asarray(self._data.xpos[self._bodies])

    @property
    def in_pan(self) -> Array:
        """Which cubes (N,) rest on the pan's floor, beyond its ramp."""
        pan, positions = self.pan, self.positions
        _, inward, height = pan.local(positions).T
        resting = np.linalg.norm(self._data.qvel[self._speeds], axis=1) < _AT_REST
        on_floor = (inward > RAMP) & (height > 0) & (height < _FLOOR_GAP)
        return np.asarray(pan.covers(positions) & on_floor & resting)
