"""Getting from anywhere onto the surface: travel across, tare, descend, and land by touch."""

import numpy as np

from calamari_core.contact import ContactPatch
from calamari_core.errors import CalamariError, Code
from calamari_core.poses import Array, Pose, invert, limit_norm, planar_pose, transform
from calamari_core.protocols import COMMAND_PERIOD, Arm, ArmState, Course
from calamari_core.tool import Tool
from calamari_motion.footprint import MARGIN, body_boxes, least_gaps
from calamari_motion.travel import path_clear_of, path_over

HOVER_HEIGHT = 0.025  # m; also how far below the seen surface the tool feels for it.
LANDING_SPEED = 0.01  # m/s
TOUCH_FORCE = 2.0  # N
_CENTERING_GAIN, _MAX_DRIFT = 2.0, 0.008  # 1/s and m
_PRESS_DEPTH = 0.012  # m; any lower, and the tool has missed what it should press.
_WRIST, _EASY_RADIUS = 0.21, 0.45  # m behind the TCP; and from the base's axis
_LEAD_IN = 0.025  # m; landing short of the goal makes the tool slide over it.


def pressing_force(state: ArmState, goal: ContactPatch) -> float:
    return -float(state.wrench[:3] @ goal.normal)


def land(
    arm: Arm, tool: Tool, goal: ContactPatch, base_from_face: Pose, press: bool, course: Course
) -> ArmState:
    """Touch down on `base_from_face` to press, else beside it. The stream is left open."""
    start = arm.state().base_from_target
    depth, face = _PRESS_DEPTH if press else HOVER_HEIGHT, goal.at(base_from_face)
    x, y = (0, 0) if press else _lead_in(face, tool, course.obstacles)

    def above(height: float) -> Pose:
        return face.pose_at(x, y, height) @ tool.face_from_tcp

    *across, hover = path_over(start, above(HOVER_HEIGHT), goal.pose, tool)
    if len(course.obstacles):
        across = path_clear_of(course.obstacles, start, hover, goal.pose, tool)
    arm.follow_path(across)
    arm.tare()  # Up here, since a surface that is higher than it looked must not be tared away.
    arm.follow_path([hover])
    drift = np.zeros(3)
    for height in np.arange(HOVER_HEIGHT, -depth - 0.015, -LANDING_SPEED * COMMAND_PERIOD):
        state = arm.command(planar_pose(*drift) @ above(height), course.stiffness)
        # Joint friction would leave the tool 6 mm to one side.
        error = (above(height) - state.base_from_tcp)[:3, 3]
        error -= goal.normal * (error @ goal.normal)
        drift = limit_norm(drift + _CENTERING_GAIN * COMMAND_PERIOD * error, _MAX_DRIFT)
        if pressing_force(state, goal) > TOUCH_FORCE:
            return state
        if transform(invert(goal.pose), tool.face_at(state.base_from_tcp).center)[2] < -depth:
            break
    raise CalamariError(
        Code.SURFACE_NOT_FOUND,
        f"The tool felt no surface within {depth} m of the goal. Check the camera's "
        "calibration and the tool's `grasp_offset`.",
    )


def _lead_in(face: ContactPatch, tool: Tool, obstacles: Array) -> Array:
    """Where (2,) to land: if it is clear, on the side where there is reach to spare."""
    wrist = (face.pose @ tool.face_from_tcp @ planar_pose(0, 0, -_WRIST))[:2, 3]
    easier = wrist * (_EASY_RADIUS / np.linalg.norm(wrist) - 1)
    inward = np.copysign(_LEAD_IN, easier @ face.pose[:2, 0])
    places = np.pad(inward * np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (0, 0)]), ((0, 0), (0, 2)))
    gaps = least_gaps(places, face.places_of(obstacles), body_boxes(tool)).min(axis=1, initial=1)
    return np.asarray(places[gaps.clip(max=2 * MARGIN).argmax(), :2])
