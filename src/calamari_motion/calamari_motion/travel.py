"""Paths through the free space above a surface. They return poses of the TCP."""

from calamari_core.poses import Pose, invert, planar_pose, transform
from calamari_core.tool import Tool

TRAVEL_HEIGHT = 0.08  # m between the tool and the surface, when it moves sideways.


def at_travel_height(base_from_tcp: Pose, base_from_surface: Pose, tool: Tool) -> Pose:
    """The same pose, raised along the surface's normal if it is below the travel height."""
    corners = transform(invert(base_from_surface), tool.face_at(base_from_tcp).corners)
    rise = max(TRAVEL_HEIGHT - corners[:, 2].min(), 0)
    return planar_pose(*(rise * base_from_surface[:3, 2])) @ base_from_tcp


def path_over(start: Pose, end: Pose, base_from_surface: Pose, tool: Tool) -> list[Pose]:
    """Up to the travel height, across, and down."""
    raised = [at_travel_height(pose, base_from_surface, tool) for pose in (start, end)]
    return [*raised, end]
