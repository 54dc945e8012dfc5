"""Getting from anywhere onto the surface: travel to just above it, tare, and land by touch."""

import numpy as np

from calamari_core.cell import Workspace
from calamari_core.contact import ContactPatch
from calamari_core.errors import CalamariError, Code
from calamari_core.poses import Pose, invert, planar_pose, transform, wrap, yaw_of
from calamari_core.protocols import COMMAND_PERIOD, Arm, ArmState
from calamari_core.tool import Tool
from calamari_motion.kinematics import Kinematics
from calamari_motion.travel import path_over

HOVER_HEIGHT = 0.025  # m; also how far below the seen surface the tool feels for it.
LANDING_SPEED = 0.01  # m/s
TOUCH_FORCE = 2.0  # N
_LEAD_IN = 0.02  # m; landing short of the goal makes the tool slide over it.


def pressing_force(state: ArmState, goal: ContactPatch) -> float:
    return -float(state.wrench[:3] @ goal.normal)


def reachable_face_pose(
    goal: ContactPatch, state: ArmState, tool: Tool, kinematics: Kinematics, workspace: Workspace
) -> Pose:
    """The goal's pose, or its half-turn twin: whichever the arm gets to with less turning."""
    yaw = yaw_of(invert(goal.pose) @ tool.face_at(state.base_from_tcp).pose)
    for turn in sorted((0, np.pi), key=lambda turn: abs(wrap(yaw - turn))):
        base_from_face = goal.pose @ planar_pose(0, 0, 0, turn)
        tcp = base_from_face @ tool.face_from_tcp
        joints = kinematics.inverse(tcp, state.joints) if workspace.contains(tcp[:3, 3]) else None
        if joints is not None:
            return base_from_face
    raise CalamariError(
        Code.UNREACHABLE,
        f"The goal at {goal.center.round(3).tolist()} m is outside the workspace or the arm's "
        "reach. Move the work nearer to the middle of the workspace.",
    )


def land(arm: Arm, tool: Tool, goal: ContactPatch, base_from_face: Pose) -> ArmState:
    """Touch down beside `base_from_face`. The stream of targets is left open."""
    start = arm.state().base_from_target
    # Land on the side of the robot's base, where there is reach to spare.
    side = np.copysign(_LEAD_IN, transform(invert(base_from_face), np.zeros(3))[0])

    def above(height: float) -> Pose:
        return base_from_face @ planar_pose(side, 0, height) @ tool.face_from_tcp

    arm.follow_path(path_over(start, above(HOVER_HEIGHT), goal.pose, tool))
    arm.tare()
    for height in np.arange(HOVER_HEIGHT, -HOVER_HEIGHT - 0.01, -LANDING_SPEED * COMMAND_PERIOD):
        state = arm.command(above(height))
        if pressing_force(state, goal) > TOUCH_FORCE:
            return state
    raise CalamariError(
        Code.SURFACE_NOT_FOUND,
        f"The tool felt no surface within {HOVER_HEIGHT} m of the goal. Check the camera's "
        "calibration and the tool's `grasp_offset`.",
    )
