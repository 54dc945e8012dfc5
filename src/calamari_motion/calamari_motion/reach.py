"""Whether the arm can bring its tool to a contact goal."""

import numpy as np

from calamari_core.cell import Workspace
from calamari_core.contact import ContactPatch
from calamari_core.errors import CalamariError, Code
from calamari_core.poses import Pose, invert, planar_pose, transform, wrap, yaw_of
from calamari_core.protocols import ArmState
from calamari_core.tool import Tool
from calamari_motion.kinematics import Kinematics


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
        yaw = yaw_of(invert(goal.pose) @ self._tool.face_at(state.base_from_tcp).pose)
        for turn in sorted((0, np.pi), key=lambda turn: abs(wrap(yaw - turn))):
            base_from_face = goal.pose @ planar_pose(0, 0, 0, turn)
            tcp = base_from_face @ self._tool.face_from_tcp
            joints = self._kinematics.inverse(tcp, state.joints)
            if joints is not None and self._workspace.contains(tcp[:3, 3]):
                return base_from_face
        return None
