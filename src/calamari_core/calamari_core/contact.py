"""Contact patches: the language between seeing and moving."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from calamari_core.bends import rolled, rolled_pose, unrolled, unrolled_pose
from calamari_core.poses import Array, Pose, invert, transform, wrap

LONGEST_SLIDE = 0.2  # m; further marks are another patch, and the surface between them is clean.
_CORNERS = np.array([[1, 1, 0], [-1, 1, 0], [-1, -1, 0], [1, -1, 0]]) / 2


@dataclass(frozen=True, eq=False)
class ContactPatch:
    """A rectangle on a surface. Its x axis runs along its length, z out of the surface."""

    pose: Pose
    length: float
    width: float
    curvature: float = 0.0  # 1/m of the surface, which bends away across the patch's width.

    @property
    def center(self) -> Array:
        return self.pose[:3, 3]

    @property
    def normal(self) -> Array:
        return self.pose[:3, 2]

    @property
    def corners(self) -> Array:
        """(4, 3), anticlockwise about the normal."""
        return self.points_at(_CORNERS * (self.length, self.width, 0))

    @property
    def edges(self) -> Array:
        """(8, 3): the two ends of each side."""
        return self.corners[[0, 1, 1, 2, 2, 3, 3, 0]]

    def pose_at(self, x: float, y: float, z: float = 0.0, yaw: float = 0.0) -> Pose:
        """The pose that lies so far along the surface from the patch, and so high above it."""
        return self.pose @ rolled_pose(np.array([x, y, z, yaw]), self.curvature)

    def place_of(self, pose: Pose) -> Array:
        """The inverse of `pose_at`."""
        return unrolled_pose(invert(self.pose) @ pose, self.curvature)

    def points_at(self, places: Array) -> Array:
        """As `pose_at`, for points (..., 3)."""
        return transform(self.pose, rolled(places, self.curvature))

    def places_of(self, points: Array) -> Array:
        return unrolled(transform(invert(self.pose), points), self.curvature)

    def covers(self, point: Array) -> bool:
        return bool((2 * np.abs(self.places_of(point)[:2]) < (self.length, self.width)).all())

    def at(self, pose: Pose) -> "ContactPatch":
        return dataclasses.replace(self, pose=pose)

    def moved(self, new_from_old: Pose) -> "ContactPatch":
        return self.at(new_from_old @ self.pose)


def sweep(start: ContactPatch, end: ContactPatch, spacing: float = 0.005) -> list[ContactPatch]:
    """The patches that `start` covers as it slides straight to `end`, turning the short way."""
    x, y, _, yaw = end.place_of(start.pose)
    yaw = wrap(yaw, np.pi)
    steps = int((np.hypot(x, y) + abs(yaw) * start.length / 2) / spacing) + 2
    return [
        start.at(end.pose_at(x * left, y * left, 0, yaw * left))
        for left in np.linspace(1, 0, steps)
    ]
