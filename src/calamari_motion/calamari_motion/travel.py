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
    """Up, and across to above `end`, rising where the tool would meet obstacle points (N, 3)."""
    start, end = (at_travel_height(pose, base_from_surface, tool) for pose in (start, end))
    vertices = transform(invert(tool.tool_from_tcp), np.vstack(tool.parts))  # z points down.
    outline = np.array([vertices.min(axis=0) - _MARGIN, vertices.max(axis=0) + _MARGIN])[:, :2]
    shift, turn = (float(np.linalg.norm(part)) for part in difference(start, end))
    steps = int((shift + turn * np.abs(outline).max()) / _MARGIN) + 2
    poses = [step_towards(start, end, s * shift, s * turn) for s in np.linspace(0, 1, steps)]

    def rise(pose: Pose) -> float:
        local = transform(invert(pose), obstacles)
        highest = local[inside(outline, local[:, :2]), 2].min(initial=np.inf)
        return max(float(vertices[:, 2].max() + _MARGIN - highest), 0)

    rises = maximum_filter1d([rise(pose) for pose in poses], 3)
    # Never down and up again: that would only cost time.
    rises = np.minimum(np.maximum.accumulate(rises), np.maximum.accumulate(rises[::-1])[::-1])
    up = base_from_surface[:3, 2]
    return [planar_pose(*(lift * up)) @ pose for lift, pose in zip(rises, poses, strict=True)]
