"""Carries out one planned move by feel: grip, weigh, carry, and set down on touch."""

from collections.abc import Callable
from enum import StrEnum

import numpy as np

from calamari_core.errors import CalamariError, Code
from calamari_core.hand import MAX_OPENING, HandCommand
from calamari_core.poses import Pose, difference, planar_pose
from calamari_core.protocols import Arm, ArmState
from calamari_core.survey import Move
from calamari_motion.glide import glide, mean_wrench
from calamari_tasks.settings import Handling

_GRAVITY = 9.81  # m/s^2
_APPROACH_SPEED, _LIFT_SPEED, _TOUCH_SPEED = 0.025, 0.02, 0.005  # m/s
_BUMP, _TOUCH = 4.0, 1.5  # N
_FEELING_RANGE = 0.012  # m above and below where the surface should be
_WIDTH_ERROR, _SLIP = 0.015, 0.006  # m
_STRAY, _OFF_TARGET = (0.04, 0.2), (0.005, 0.05)  # m and rad
_WEIGHING_TIME = 0.3  # s


class Step(StrEnum):
    LOOKING = "looking"
    PLANNING = "planning"
    PICKING = "picking"
    CARRYING = "carrying"
    PLACING = "placing"
    MOVING_ASIDE = "moving_aside"


class PickAndPlace:
    def __init__(self, arm: Arm, handling: Handling, announce: Callable[[Step], None]) -> None:
        self._arm, self._handling, self._announce = arm, handling, announce
        self.mass = 0.0  # kg, of the last thing lifted

    def carry_out(self, move: Move) -> bool:
        """Whether the thing was moved. If not, the hand is open and back where it began."""
        arm, start = self._arm, self._arm.state().base_from_tcp
        self.mass = 0.0
        if not _is_near(start, move.approach[0], _STRAY):
            raise CalamariError(
                Code.BUSY, "Another client moved the arm while this move was planned. Stop it."
            )
        self._announce(Step.PICKING)
        arm.grip(HandCommand(MAX_OPENING))
        arm.tare()
        arm.follow_path(move.approach)
        arm.tare()
        if not (self._grip(move) and self._lift(move)):
            self._let_go(move.approach[-1], [*move.approach[::-1], start])
            if self.mass > self._handling.max_mass:
                raise CalamariError(
                    Code.TOO_HEAVY,
                    f"The object weighs over {self._handling.max_mass:g} kg, so it was put back. "
                    "Move it by hand.",
                )
            return False
        self._announce(Step.CARRYING)
        arm.follow_path(move.carry)
        self._announce(Step.PLACING)
        self._set_down(move.release)
        self._announce(Step.MOVING_ASIDE)
        self._let_go(move.leave[0], move.leave[1:])
        return True

    def _grip(self, move: Move) -> bool:
        bumped = glide(self._arm, move.grasp, _APPROACH_SPEED, _is_bumping)
        if bumped or not _is_near(self._arm.state().base_from_tcp, move.grasp, _OFF_TARGET):
            return False
        width = self._arm.grip(HandCommand(0, self._handling.grip_force))
        return self._arm.state().holds_something and abs(width - move.width) < _WIDTH_ERROR

    def _lift(self, move: Move) -> bool:
        """Whether it hangs in the hand. If it is too heavy, or slips, it is down again."""
        arm, limit = self._arm, self._handling.max_mass * _GRAVITY
        gripped = arm.state()
        stalled = glide(arm, move.carry[0], _LIFT_SPEED, lambda state: state.wrench[2] > limit + 2)
        self.mass = max(self._load(), (limit + 2) * stalled, 0) / _GRAVITY
        slipped = (gripped.opening or 0) - (arm.state().opening or 0) > _SLIP
        if slipped or self.mass > self._handling.max_mass:
            glide(arm, gripped.base_from_tcp, _TOUCH_SPEED, lambda state: state.wrench[2] < -_TOUCH)
            arm.halt()  # If it never rose, the target is still pulling.
            return False
        return True

    def _set_down(self, release: Pose) -> None:
        arm = self._arm
        unloaded = self._load() - self.mass * _GRAVITY  # The wrench's bias drifts with the pose.

        def is_down(state: ArmState) -> bool:
            return bool(state.wrench[2] < unloaded - _TOUCH)

        above, below = (planar_pose(0, 0, sign * _FEELING_RANGE) @ release for sign in (1, -1))
        if glide(arm, above, _LIFT_SPEED, is_down) or glide(arm, below, _TOUCH_SPEED, is_down):
            return
        if arm.state().holds_something:
            raise CalamariError(
                Code.SURFACE_NOT_FOUND,
                "The object touched nothing where it should be set down, so the hand still holds "
                "it. Take it, open the hand with /bridge/grip, and check the cameras' calibration.",
            )

    def _let_go(self, back: Pose, path: list[Pose]) -> None:
        arm = self._arm
        arm.grip(HandCommand(MAX_OPENING))
        limit = float(np.linalg.norm(arm.state().wrench[:3])) + _BUMP  # It may start out touching.
        if glide(arm, back, _APPROACH_SPEED, lambda state: _is_bumping(state, limit)):
            raise CalamariError(Code.BLOCKED, "The open hand is caught on something. Free it.")
        arm.follow_path(path)

    def _load(self) -> float:
        """The mean upward force (N) of the hand, while the arm holds still."""
        return float(mean_wrench(self._arm, _WEIGHING_TIME)[2])


def _is_bumping(state: ArmState, limit: float = _BUMP) -> bool:
    return bool(np.linalg.norm(state.wrench[:3]) > limit)


def _is_near(pose: Pose, other: Pose, tolerance: tuple[float, float]) -> bool:
    return bool((np.linalg.norm(difference(pose, other), axis=1) < tolerance).all())
