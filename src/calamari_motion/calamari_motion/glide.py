"""Short, slow, straight moves that end on their goal or on a touch; and feeling while still."""

from collections.abc import Callable

import numpy as np

from calamari_core.errors import CalamariError, Code
from calamari_core.poses import (
    Array,
    Pose,
    difference,
    limit_norm,
    make_pose,
    planar_pose,
    rotation_matrix,
    step_towards,
)
from calamari_core.protocols import COMMAND_PERIOD, Arm, ArmState

_GAIN = 1.8  # 1/s
_MAX_LEAD, _MAX_TWIST = 0.014, 0.045  # m and rad; within the bridge's own.
_TURN_RATE = 0.1  # rad/s
_BRAKING, _CREEP = 2.0, 0.004  # 1/s and m/s
_EXACT, _SQUARE = 0.001, 0.006  # m and rad
_SETTLING_TIME = 1.5  # s
_TOUCH_SPEED, _TOUCH = 0.008, 2.0  # m/s and N
_MAX_GIVE = 0.01  # m


def glide(arm: Arm, goal: Pose, speed: float, until: Callable[[ArmState], bool]) -> bool:
    """Whether `until` ended it early. Either way, the arm keeps its last target.

    Joint friction would leave the hand 6 mm and 0.03 rad off, so the target leads by as much.
    """
    state = arm.state()
    wanted, waited = state.base_from_tcp, 0.0
    lead, twist = difference(wanted, state.base_from_target)
    while waited < _SETTLING_TIME and not until(state):
        left, turn_left = map(np.linalg.norm, difference(wanted, goal))
        pace = min(speed, _CREEP + _BRAKING * float(left))
        wanted = step_towards(wanted, goal, pace * COMMAND_PERIOD, _TURN_RATE * COMMAND_PERIOD)
        shift, turn = difference(state.base_from_tcp, wanted)
        if left + turn_left < 1e-6:
            waited += COMMAND_PERIOD
            if np.linalg.norm(shift) < _EXACT and np.linalg.norm(turn) < _SQUARE:
                break
        lead = limit_norm(lead + _GAIN * COMMAND_PERIOD * shift, _MAX_LEAD)
        twist = limit_norm(twist + _GAIN * COMMAND_PERIOD * turn, _MAX_TWIST)
        state = arm.command(
            make_pose(wanted[:3, 3] + lead, rotation_matrix(twist) @ wanted[:3, :3])
        )
    arm.keep()
    return until(state)


def touch(arm: Arm, start: Pose, reach: float) -> Pose:
    """Feel along the TCP's z for up to `reach` (m), come back, and return the pose at the touch."""
    settle(arm)
    arm.tare()
    ahead, passed = start[:3, 2], list[ArmState]()

    def is_touching(state: ArmState) -> bool:
        passed.append(state)
        return bool(state.wrench[:3] @ ahead > _TOUCH)

    has_touched = glide(arm, start @ planar_pose(0, 0, reach), _TOUCH_SPEED, is_touching)
    arm.follow_path([start])
    if not has_touched:
        raise CalamariError(
            Code.SURFACE_NOT_FOUND,
            f"The hand felt nothing within {reach:g} m. Start nearer to the surface, facing it.",
        )
    return _first_contact(passed, ahead)


def _first_contact(passed: list[ArmState], ahead: Array) -> Pose:
    """A soft pad gives by millimetres before it is felt. Find where the force began to rise."""
    depths = np.array([state.base_from_tcp[:3, 3] @ ahead for state in passed])
    near = np.flatnonzero(depths > depths[-1] - 2 * _MAX_GIVE)
    depths, forces = depths[near], np.array([passed[i].wrench[:3] @ ahead for i in near])

    def misfit(onset: float) -> float:
        line = np.column_stack([np.ones(len(depths)), (depths - onset).clip(0)])
        return float(np.square(line @ np.linalg.lstsq(line, forces)[0] - forces).sum())

    onset = min(depths[-1] - np.linspace(1e-4, _MAX_GIVE, 100), key=misfit)
    nearest = passed[near[np.abs(depths - onset).argmin()]].base_from_tcp
    return make_pose(nearest[:3, 3] + ahead * (onset - nearest[:3, 3] @ ahead), nearest[:3, :3])


def settle(arm: Arm) -> ArmState:
    mean_wrench(arm, 0.2)
    return arm.state()


def mean_wrench(arm: Arm, duration: float) -> Array:
    """Hold still for twice the duration (s), and average (6,) over the second half."""
    target, count = arm.state().base_from_target, round(duration / COMMAND_PERIOD)
    wrenches = [arm.command(target).wrench for _ in range(2 * count)]
    arm.keep()
    return np.asarray(np.mean(wrenches[count:], axis=0))
