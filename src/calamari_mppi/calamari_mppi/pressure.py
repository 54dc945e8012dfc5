"""Keeps a sliding tool flat on the surface, and pressing with the task's force."""

import numpy as np

from calamari_core.poses import Array, Pose
from calamari_core.protocols import COMMAND_PERIOD, ArmState
from calamari_core.tool import Tool
from calamari_motion.kinematics import Kinematics

# Of the error, and of its change in a period. Without the second, a hard pad rings at 7 Hz.
_PROPORTION, _DERIVATIVE = 0.43, 0.9
_FORESIGHT = 0.87  # Share of the joints' modelled friction that is countered ahead of time.
_TURNING = 0.009  # rad/s at which a joint's friction is nearly full.
_MIN_SPAN = 0.04  # m; a narrower face cannot feel how it lies.
_LEVELLING, _MAX_LEAN = 0.036, 0.06  # rad/s for each N m, and rad


class Pressure:
    """For one spell of contact."""

    def __init__(self, tool: Tool, kinematics: Kinematics, gain: float, first: ArmState) -> None:
        self._tool, self._kinematics, self._gain = tool, kinematics, gain
        self._error: float | None = None
        self._change = 0.0
        self._friction, self._joints = 0.0, first.joints
        self.lean = np.zeros(3)  # A rotation vector in the face's frame.

    def push(self, state: ArmState, normal: Array, force: float, twist: Array) -> float:
        """How much harder (N) the target should press than it did, before a motion `twist` (6,)."""
        error = force + float(state.wrench[:3] @ normal)
        change = 0 if self._error is None else error - self._error
        # Joint friction does not only drag. Whenever a joint reverses, it also lifts or digs in.
        measured = (state.joints - self._joints) / COMMAND_PERIOD
        friction = -float(
            self._kinematics.drag(state.joints, twist, _TURNING, measured)[:3] @ normal
        )
        ahead = _FORESIGHT * (friction - self._friction)
        self._error, self._friction, self._joints = error, friction, state.joints
        damping, self._change = _DERIVATIVE * (change - self._change), change
        return self._gain * COMMAND_PERIOD * error + _PROPORTION * change + damping + ahead

    def level(self, state: ArmState, base_from_face: Pose) -> None:
        """Give way to the moment about the face's middle, as when the tool is held askew."""
        if self._tool.face.width >= _MIN_SPAN:
            arm = state.base_from_tcp[:3, 3] - base_from_face[:3, 3]
            moment = (state.wrench[3:] + np.cross(arm, state.wrench[:3])) @ base_from_face[:3, :3]
            lean = self.lean - _LEVELLING * COMMAND_PERIOD * moment * (1, 1, 0)
            self.lean = lean.clip(-_MAX_LEAN, _MAX_LEAN)
