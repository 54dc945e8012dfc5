"""Shows the board to the camera, from poses around the one that the user chose."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np
from tqdm import tqdm

from calamari_core.camera import Frame
from calamari_core.cell import Workspace
from calamari_core.errors import CalamariError, Code
from calamari_core.poses import Pose, make_pose, rotation_matrix, tilt_of
from calamari_core.protocols import Arm
from calamari_motion.glide import settle
from calamari_motion.kinematics import Kinematics
from calamari_tasks.commissioning.hand_eye import BoardView, find_board

REACH, TURN = 0.08, 0.35  # m and rad from the start, at most on each axis
_RING = np.arange(8) * np.pi / 4


def show_board(
    arm: Arm, look: Callable[[], Sequence[Frame]], workspace: Workspace, square: float
) -> list[BoardView]:
    """The views in which the board was found. The arm ends where it began."""

    def view() -> BoardView | None:
        pose = settle(arm).base_from_tcp
        return find_board(look(), pose, square)

    state, kinematics = arm.state(), Kinematics(None)
    if (first := view()) is None:
        raise CalamariError(
            Code.TARGET_NOT_FOUND,
            "The camera does not see the board. Guide the arm until all of it is in view.",
        )
    views = [first]
    for pose in tqdm(_poses_around(state.base_from_tcp), "Showing the board", unit="pose"):
        is_allowed = workspace.contains(pose[:3, 3]) and tilt_of(pose) < workspace.tilt
        if is_allowed and kinematics.inverse(pose, state.joints) is not None:
            arm.follow_path([pose])
            views += filter(None, [view()])
    arm.follow_path([state.base_from_tcp])
    return views


def _poses_around(start: Pose) -> list[Pose]:
    """Two rings in the TCP's frame, the second further back, on which the hand leans every way."""
    poses = []
    for back, angle in itertools.product((0, 1), _RING):
        cos, sin = np.cos(angle), np.sin(angle)
        turn = TURN * (1 - 2 * back) * np.array([-0.7 * sin, 0.7 * cos, np.cos(2 * angle)])
        shift = REACH * np.array([cos, sin, -back])
        poses.append(start @ make_pose(shift, rotation_matrix(turn)))
    return poses
