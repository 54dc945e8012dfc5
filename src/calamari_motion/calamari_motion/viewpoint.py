"""Where to put the arm so that the camera sees what it hides."""

import itertools

import numpy as np

from calamari_core.cell import Workspace
from calamari_core.grid import SurfaceGrid
from calamari_core.memory import LOOK_MARGIN
from calamari_core.poses import Array, Pose, make_pose, planar_pose
from calamari_core.protocols import ArmState, Prediction
from calamari_motion.kinematics import TOOL_LEAD, Kinematics

_STEPS = np.arange(-0.42, 0.43, 0.07)
_SHIFTS = np.array(sorted(itertools.product(_STEPS, _STEPS, (0, 0.07, 0.14)), key=np.linalg.norm))
_SLACK = 0.015  # m; the arm stops a little short, and its elbow may differ from the plan.
_MIN_RADIUS = 0.33  # m from the base's axis; nearer, the hand meets the shoulder.
_NEARLY_STRAIGHT, _MAX_WRIST_ROLL = 0.4, 0.7  # rad at joints 6 and 5; such a wrist stalls.
_MIN_LEVERAGE = 0.72  # With less, as at full stretch, joint friction can stall a path.


def pose_to_look_from(
    start: Pose, state: ArmState, view: Prediction, kinematics: Kinematics, workspace: Workspace
) -> Pose | None:
    """The TCP pose nearest to `start` that uncovers the most of `view.unseen`.

    None if no pose helps.
    """
    if not len(view.unseen):
        return None
    # On a bent surface they lie below its plane, so follow each line of sight to that.
    surface, eye = view.base_from_surface, view.viewpoint
    sights = view.unseen - eye
    unseen = (
        eye
        + sights * ((surface[:3, 3] - eye) @ surface[:3, 2] / (sights @ surface[:3, 2]))[:, None]
    )
    grid = SurfaceGrid.around(surface, unseen, cell=0.005)

    def hidden(joints: Array) -> int:
        shadow = grid.shadow(kinematics.bodies(joints), view.viewpoint, LOOK_MARGIN + _SLACK)
        return int(grid.sample(shadow, unseen).sum())

    best, fewest = None, hidden(state.joints)
    for shift in _SHIFTS @ view.base_from_surface[:3, :3].T:
        if fewest == 0:
            break
        pose = planar_pose(*shift) @ start
        joints = joints_after(start, pose, state, kinematics, workspace)
        # A longer trip has to earn its time.
        if joints is not None and (count := hidden(joints)) < 0.8 * fewest:
            best, fewest = pose, count
    return best


def joints_after(
    start: Pose, end: Pose, state: ArmState, kinematics: Kinematics, workspace: Workspace
) -> Array | None:
    """The joints after a straight move; None unless the arm makes it easily."""
    if not workspace.contains(end[:3, 3]) or _closest_to_base(start, end) < _MIN_RADIUS:
        return None
    halfway = make_pose((start + end)[:3, 3] / 2, start[:3, :3])
    if not all(map(kinematics.clears_the_base, (halfway, end))):
        return None
    if (joints := kinematics.inverse(end, state.joints, settle=workspace.leans)) is None:
        return None
    now, then = (kinematics.leverage(q, *TOOL_LEAD) for q in (state.joints, joints))
    is_straight = min(abs(q[5] - np.pi) for q in (joints, state.joints)) < _NEARLY_STRAIGHT
    rolls = is_straight and abs(joints[4] - state.joints[4]) > _MAX_WRIST_ROLL
    return None if rolls or then < min(_MIN_LEVERAGE, 0.9 * now) else joints


def poses_at_the_sides(start: Pose, workspace: Workspace) -> list[list[Pose]]:
    """For each end of the work surface, places over it at the present height and yaw."""
    xs = np.interp((0.33, 0.15, 0.55, 0.75), (0, 1), workspace.surface_x)
    return [
        [make_pose((x, 0.9 * y, start[2, 3]), start[:3, :3]) for x in xs]
        for y in workspace.surface_y
    ]


def _closest_to_base(start: Pose, end: Pose) -> float:
    """How near the straight line comes to the base's axis, once it has left the start."""
    line = np.linspace(start[:2, 3], end[:2, 3], 5)[2:]
    return float(np.linalg.norm(line, axis=1).min())
