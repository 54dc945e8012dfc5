"""Whether the arm can bring its tool to a contact goal."""

import itertools
from collections.abc import Sequence

import numpy as np

from calamari_core.cell import Workspace
from calamari_core.contact import ContactPatch
from calamari_core.errors import CalamariError, Code
from calamari_core.poses import Array, Pose, invert, planar_pose, transform, wrap, yaw_of
from calamari_core.protocols import ArmState
from calamari_core.tool import Tool
from calamari_motion.kinematics import Kinematics
from calamari_motion.travel import at_travel_height, hand_meets, path_clear_of

_EASY_RADIUS = (0.36, 0.68)  # m from the base's axis. A stretched arm follows 1 cm less exactly.


class Reach:
    def __init__(self, tool: Tool, kinematics: Kinematics, workspace: Workspace) -> None:
        self._tool, self._kinematics, self._workspace = tool, kinematics, workspace

    def face_pose(self, goal: ContactPatch, state: ArmState) -> Pose:
        """The goal's pose, or its half-turn twin: whichever the arm gets to with less turning."""
        if (pose := self._face_pose(goal, state)) is None:
            raise CalamariError(
                Code.UNREACHABLE,
                f"The goal at {goal.center.round(3).tolist()} m is outside the workspace or the "
                "arm's reach. Move the work nearer to the middle of the workspace.",
            )
        return pose

    def approach(
        self, stroke: Sequence[ContactPatch], state: ArmState, obstacles: Array
    ) -> list[Pose] | None:
        """A path to above a stroke's start, with the tool turned so that all of it is in reach."""
        tool, surface = self._tool, stroke[0].pose
        choices = [
            [goal.pose @ turn @ tool.face_from_tcp for goal in stroke]
            for turn in self._turns(stroke[0], state)
        ]
        for poses in sorted(choices, key=_awkwardness):
            if any(hand_meets(obstacles, *leg) for leg in itertools.pairwise(poses)):
                continue
            lifted = at_travel_height(poses[-1], surface, tool)
            for stops in _ways_round(state.base_from_target, poses[0]):
                legs = itertools.pairwise(stops)
                path = [p for leg in legs for p in path_clear_of(obstacles, *leg, surface, tool)]
                if self.can_follow([*path, *poses, lifted], state):
                    return path
        return None

    def can_follow(self, path: Sequence[Pose], state: ArmState) -> bool:
        joints = state.joints
        for pose in path:
            if not (
                self._workspace.contains(pose[:3, 3]) and self._kinematics.clears_the_base(pose)
            ):
                return False
            if (reached := self._kinematics.inverse(pose, joints)) is None:
                return False
            joints = reached
        return True

    def nudged(self, goal: ContactPatch, state: ArmState) -> ContactPatch:
        """The goal, moved into reach if the tool would still cover its centre from there."""
        inwards = transform(invert(goal.pose), self._workspace.surface_bounds.mean(axis=0))[:2]
        inwards /= max(float(np.linalg.norm(inwards)), 1e-9)
        for distance in np.linspace(0, 0.45 * self._tool.face.width, 4):
            pose = goal.pose @ planar_pose(*(distance * inwards))
            moved = ContactPatch(pose, goal.length, goal.width)
            if self._face_pose(moved, state) is not None:
                return moved
        return goal

    def _face_pose(self, goal: ContactPatch, state: ArmState) -> Pose | None:
        for turn in self._turns(goal, state):
            if self.can_follow([goal.pose @ turn @ self._tool.face_from_tcp], state):
                return goal.pose @ turn
        return None

    def _turns(self, goal: ContactPatch, state: ArmState) -> list[Pose]:
        """No turn and a half turn, the one nearer to the tool's present yaw first."""
        yaw = yaw_of(invert(goal.pose) @ self._tool.face_at(state.base_from_tcp).pose)
        turns = sorted((0, np.pi), key=lambda turn: abs(wrap(yaw - turn)))
        return [planar_pose(0, 0, 0, turn) for turn in turns]


def _ways_round(start: Pose, end: Pose) -> list[list[Pose]]:
    """The short turn, and the long one, for when the wrist's limit is in the way."""
    halfway = planar_pose(0, 0, 0, yaw_of(end @ invert(start)) / 2 + np.pi) @ start
    halfway[:3, 3] = (*(start[:2, 3] + end[:2, 3]) / 2, start[2, 3])
    return [[start, end], [start, halfway, end]]


def _awkwardness(poses: Sequence[Pose]) -> float:
    radii = np.array([np.hypot(*pose[:2, 3]) for pose in poses])
    return float(np.abs(radii - radii.clip(*_EASY_RADIUS)).max())
