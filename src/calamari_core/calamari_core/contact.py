"""Contact patches: the language between seeing and moving."""

from dataclasses import dataclass

import numpy as np

from calamari_core.poses import Array, Pose, invert, planar_pose, transform, wrap, yaw_of

_CORNERS = np.array([[1, 1, 0], [-1, 1, 0], [-1, -1, 0], [1, -1, 0]]) / 2


@dataclass(frozen=True, eq=False)
class ContactPatch:
    """A rectangle on a surface. Its x axis runs along its length, z out of the surface."""

    pose: Pose
    length: float
    width: float

    @property
    def center(self) -> Array:
        return self.pose[:3, 3]

    @property
    def normal(self) -> Array:
        return self.pose[:3, 2]

    @property
    def corners(self) -> Array:
        """(4, 3), anticlockwise about the normal."""
        return transform(self.pose, _CORNERS * (self.length, self.width, 0))

    @property
    def edges(self) -> Array:
        """(8, 3): the two ends of each side."""
        return self.corners[[0, 1, 1, 2, 2, 3, 3, 0]]

    def moved(self, new_from_old: Pose) -> "ContactPatch":
        return ContactPatch(new_from_old @ self.pose, self.length, self.width)


def sweep(start: ContactPatch, end: Pose, spacing: float = 0.005) -> list[ContactPatch]:
    """The patches that `start` covers as it slides straight to `end`, turning the short way."""
    end_from_start = invert(end) @ start.pose
    x, y = end_from_start[:2, 3]
    yaw = wrap(yaw_of(end_from_start), np.pi)
    steps = int((np.hypot(x, y) + abs(yaw) * start.length / 2) / spacing) + 2
    return [
        ContactPatch(
            end @ planar_pose(x * left, y * left, 0, yaw * left), start.length, start.width
        )
        for left in np.linspace(1, 0, steps)
    ]
