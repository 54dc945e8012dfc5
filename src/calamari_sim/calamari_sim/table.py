"""The work surface. Things are laid out as if it were level, and then it is leaned or bent."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from calamari_core.contact import ContactPatch
from calamari_core.poses import (
    Array,
    Pose,
    invert,
    make_pose,
    planar_pose,
    rotation_matrix,
    transform,
)
from calamari_core.standing import UP
from calamari_sim.scene_file import TableRanges

MIDDLE = np.array([0.52, 0.0, 0.0])  # Of the layout
_RAISED_AT, _BOARD_AT = np.array([0.5, 0, 0.1]), np.array([0.66, 0, 0.42])  # m, over the table
_WRIST_OFFSET = 0.24  # m from the surface, along its normal
_BOARD_SIZE = (0.5, 0.62)  # m


@dataclass(frozen=True, eq=False)
class Table:
    level: Pose  # The surface's middle, in the layout.
    surface: ContactPatch  # Its size counts only if it is not level.
    is_whiteboard: bool

    @property
    def is_level(self) -> bool:
        return np.array_equal(self.level, self.surface.pose)

    @property
    def base_from_layout(self) -> Pose:
        """Without the bend."""
        return self.surface.pose @ invert(self.level)

    def to_base(self, points: Array) -> Array:
        return self.surface.points_at(transform(invert(self.level), points))

    def to_layout(self, points: Array) -> Array:
        return transform(self.level, self.surface.places_of(points))

    def pose_at(self, x: float, y: float, rise: float, yaw: float = 0.0) -> Pose:
        """The base-frame pose along the normal, at a place of the layout."""
        level = ContactPatch(self.level, 0, 0)
        return self.surface.pose_at(
            *level.place_of(planar_pose(x, y, self.level[2, 3] + rise, yaw))
        )


def draw_table(ranges: TableRanges, height: float, rng: Generator) -> Table:
    level = planar_pose(MIDDLE[0], MIDDLE[1], height)
    if ranges.whiteboard:
        upright = make_pose(_BOARD_AT + height * UP, rotation_matrix((0, -np.pi / 2, 0)))
        return Table(level, ContactPatch(upright, *_BOARD_SIZE), True)
    if ranges.is_level:
        return Table(level, ContactPatch(level, 0, 0), False)
    downhill, axis = rng.uniform(0, 2 * np.pi, 2)
    lean = rng.uniform(*ranges.tilt) * np.array([np.cos(downhill), np.sin(downhill), 0])
    pose = make_pose(_RAISED_AT + height * UP, rotation_matrix(lean))
    pose[:2, 3] -= _WRIST_OFFSET * pose[:2, 2]  # It is the wrist that must be within reach.
    if ranges.radius is None:
        return Table(level, ContactPatch(pose, *_BOARD_SIZE), False)
    turn, curvature = planar_pose(0, 0, 0, axis), 1 / rng.uniform(*ranges.radius)
    return Table(level @ turn, ContactPatch(pose @ turn, 0.56, 0.56, curvature), False)
