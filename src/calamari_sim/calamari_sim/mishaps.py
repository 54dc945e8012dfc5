"""What can go wrong in the simulated world, and a trace of what the arm then did."""

import time
from collections import deque
from typing import Literal

import mujoco
import numpy as np

from calamari_core.poses import Array
from calamari_sim.simulator import Simulator
from calamari_sim.world import INTRUDER_RADIUS

Part = Literal["tool", "hand", "elbow"]
_BODIES: dict[Part, str] = {"tool": "pad", "hand": "hand", "elbow": "fr3_link4"}
_AWAY = (0, 0, 5)
_GAP = 0.003  # m before the part
_MOVING = 0.006  # m/s


class Mishaps:
    def __init__(self, simulator: Simulator) -> None:
        self._simulator = simulator
        self.trace: deque[tuple[float, ...]] = deque(maxlen=30_000)
        self.arm_is_silent = self.camera_is_silent = False
        self.clock_error = 0.0  # s

    def record(self) -> None:
        """Steady time, the TCP's position, and the peak force since the last call."""
        simulator = self._simulator
        position = simulator.reading.base_from_tcp[:3, 3]
        self.trace.append((time.monotonic(), *position, simulator.recent_peak))

    def reset(self) -> None:
        """A clock stays where it jumped to."""
        self.arm_is_silent = self.camera_is_silent = False
        simulator = self._simulator
        simulator.data.mocap_pos[0] = _AWAY
        simulator.grip.hand_back()

    def block(self, part: Part) -> bool:
        """Put a rigid ball, which no camera sees, just ahead of a part. False if that is still."""
        model, data = self._simulator.model, self._simulator.data
        body = model.body(_BODIES[part]).id
        geom = next(g for g in np.flatnonzero(model.geom_bodyid == body) if model.geom_contype[g])
        motion = np.zeros(6)
        mujoco.mj_objectVelocity(model, data, mujoco.mjtObj.mjOBJ_GEOM, geom, motion, 0)
        if (speed := np.linalg.norm(motion[3:])) < _MOVING:
            return False
        ahead, probe = motion[3:] / speed, model.geom("intruder").id
        for distance in np.arange(INTRUDER_RADIUS, 0.4, 0.002):
            data.mocap_pos[0] = data.geom_xpos[geom] + distance * ahead
            mujoco.mj_kinematics(model, data)
            gaps = {
                g: mujoco.mj_geomDistance(model, data, probe, g, 0.05, None)
                for g in self._arm_geoms
            }
            if min(gaps.values()) > _GAP:
                if gaps[geom] < 3 * _GAP:
                    return True
                break
        data.mocap_pos[0] = _AWAY  # Another part would meet it first.
        return False

    @property
    def _arm_geoms(self) -> Array:
        model = self._simulator.model
        is_arm = model.body_rootid[model.geom_bodyid] == model.body("base").id
        return np.flatnonzero(is_arm & (model.geom_contype > 0))
