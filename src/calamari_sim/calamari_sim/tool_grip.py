"""The fingers around a tool. The tool is either held fast or gone; it never slides in them."""

import mujoco
import numpy as np

from calamari_core.hand import FINGER_SPEED, MAX_OPENING, HandCommand
from calamari_core.protocols import BRIDGE_PERIOD
from calamari_core.tool import Tool
from calamari_motion.kinematics import finger_opening

_GRAVITY = 9.81  # m/s^2
_OUT_OF_THE_WAY = np.array([0, 0, -0.25])  # m, up inside the wrist


class ToolGrip:
    """Fingers that close again get the tool back, as if someone held it ready."""

    def __init__(self, model: mujoco.MjModel, tool: Tool) -> None:
        self._body = model.body("tool")
        self._held_at, self._mass = self._body.pos.copy(), tool.spec.mass
        self._width = self.opening = finger_opening(tool)
        self.command = HandCommand(0, 1)
        self.is_dropped = False
        self.declared_mass = tool.spec.mass  # What the arm was told that it carries.

    def hand_back(self) -> None:
        self.is_dropped, self.opening = False, self._width

    def update(self, data: mujoco.MjData) -> None:
        least = 0 if self.is_dropped else self._width
        goal = np.clip(0 if self.command.force else self.command.opening, least, MAX_OPENING)
        travel = FINGER_SPEED * BRIDGE_PERIOD
        self.opening = float(np.clip(goal, self.opening - travel, self.opening + travel))
        is_held = not self.is_dropped and self.opening <= self._width
        self._body.pos = self._held_at + (not is_held) * _OUT_OF_THE_WAY
        data.xfrc_applied[self._body.id, 2] = (self.declared_mass - is_held * self._mass) * _GRAVITY
