"""Paths through the free space above a surface. They return poses of the TCP."""

import numpy as np
from scipy.ndimage import maximum_filter1d

from calamari_core.cell import inside
from calamari_core.poses import (
    Array,
    Pose,
    difference,
    invert,
    planar_pose,
    step_towards,
    transform,
)
from calamari_core.tool import Tool

TRAVEL_HEIGHT = 0.08  # m between the tool and the surface, when it moves sideways.
_MARGIN = 0.02  # m between the tool and an obstacle
_HAND = np.array([[-0.035, -0.105, -0.11], [0.035, 0.105, -0.037]])  # m, in the TCP's frame


def at_travel_height(base_from_tcp: Pose, base_from_surface: Pose, tool: Tool) -> Pose:
    """The same pose, raised along the surface's normal if it is below the travel height."""
    corners = transform(invert(base_from_surface), tool.face_at(base_from_tcp).corners)
    rise = max(TRAVEL_HEIGHT - corners[:, 2].min(), 0)
    return planar_pose(*(rise * base_from_surface[:3, 2])) @ base_from_tcp


def path_over(start: Pose, end: Pose, base_from_surface: Pose, tool: Tool) -> list[Pose]:
    """Up to the travel height, across, and down."""
    raised = [at_travel_height(pose, base_from_surface, tool) for pose in (start, end)]
    return [*raised, end]


def path_clear_of(
    obstacles: Array, start: Pose, end: Pose, base_from_surface: Pose, tool: Tool
) -> list[Pose]:
    """Up, and across to above `end`, rising where tool or hand would meet obstacles (N, 3)."""
    start, end = (at_travel_height(pose, base_from_surface, tool) for pose in (start, end))
    vertices = transform(invert(tool.tool_from_tcp), np.vstack(tool.parts))
    boxes = np.array([[vertices.min(axis=0), vertices.max(axis=0)], _HAND])
    poses = poses_between(start, end, radius=np.linalg.norm(boxes[..., :2], axis=-1).max())
    needed = [max(_rise(obstacles, pose, box) for box in boxes) for pose in poses]
    rises = maximum_filter1d(needed, 3)
    # Never down and up again: that would only cost time.
    rises = np.minimum(np.maximum.accumulate(rises), np.maximum.accumulate(rises[::-1])[::-1])
    up = base_from_surface[:3, 2]
    return [planar_pose(*(lift * up)) @ pose for lift, pose in zip(rises, poses, strict=True)]


def hand_meets(obstacles: Array, start: Pose, end: Pose) -> bool:
    """Whether the hand, which is wider than most tools, would hit something on this line."""
    return any(_rise(obstacles, pose, _HAND) for pose in poses_between(start, end, _HAND[1, 1]))


def poses_between(start: Pose, end: Pose, radius: float) -> list[Pose]:
    """Poses so close that no point within `radius` (m) of the TCP jumps over the margin."""
    shift, turn = (float(np.linalg.norm(part)) for part in difference(start, end))
    shares = np.linspace(0, 1, int((shift + turn * radius) / _MARGIN) + 2)
    return [step_towards(start, end, share * shift, share * turn) for share in shares]


def _rise(obstacles: Array, base_from_tcp: Pose, box: Array) -> float:
    """How far (m) a box (2, 3) in the TCP's frame, whose z points down, must rise to be clear."""
    local = transform(invert(base_from_tcp), obstacles)
    beneath = inside(box[:, :2] + np.array([[-_MARGIN], [_MARGIN]]), local[:, :2])
    return max(float(box[1, 2] + _MARGIN - local[beneath, 2].min(initial=np.inf)), 0)
