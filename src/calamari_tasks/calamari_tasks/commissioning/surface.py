"""Finds a flat surface by touching it three times."""

import numpy as np

from calamari_core.poses import Array, invert, planar_pose, transform
from calamari_core.protocols import Arm
from calamari_core.tool import FINGERTIP_REACH, Tool
from calamari_motion.glide import touch

FEELING_RANGE = 0.2  # m
_FINGERTIPS = np.array([[0, 0, FINGERTIP_REACH - 0.0025]])


def touch_corners(arm: Arm, tool: Tool | None, along_x: float, along_y: float) -> Array:
    """Three corners (3, 3): ahead of the hand, then so far (m) along its x, and then its y."""
    start, touches = arm.state().base_from_tcp, []
    stops = [start @ planar_pose(x, y) for x, y in ((0, 0), (along_x, 0), (along_x, along_y))]
    for stop in stops:
        arm.follow_path([stop])
        touches.append(touch(arm, stop, FEELING_RANGE))
    arm.follow_path(stops[::-1])
    outline = transform(invert(tool.tool_from_tcp), tool.parts[0]) if tool else _FINGERTIPS
    normal = start[:3, 2]
    for _ in range(3):  # Which edge of the tool touched depends on the plane, and that on the edge.
        tips = np.array([max(transform(pose, outline), key=normal.dot) for pose in touches])
        across = np.cross(*np.diff(tips, axis=0))
        normal = across * np.sign(across @ normal) / np.linalg.norm(across)
    tcps = np.array([pose[:3, 3] for pose in touches])
    return np.asarray(tcps + np.outer((tips - tcps) @ normal, normal))
