"""A dustpan's shape: a floor, a back wall, and two side walls that slope down to the lip."""

from dataclasses import dataclass

import numpy as np

from calamari_core.contact import ContactPatch
from calamari_core.poses import Array, Pose, invert, planar_pose, transform

RAMP = 0.03  # m from the lip's edge to the level floor; what lies beyond is in the pan.
_RIM_POINTS = 25  # a wall
_CORNERS = np.array([[side, *back] for side in (-0.5, 0.5) for back in ((0, 0), (1, 0), (1, 1))])


@dataclass(frozen=True, eq=False)
class Dustpan:
    """Its frame is at the middle of the lip: x along the lip, y into the pan, z up."""

    pose: Pose
    opening: float
    depth: float
    height: float

    @classmethod
    def on(cls, floor: ContactPatch, height: float) -> "Dustpan":
        return cls(floor.pose @ planar_pose(0, -floor.width / 2), floor.length, floor.width, height)

    @property
    def floor(self) -> ContactPatch:
        return ContactPatch(self.pose @ planar_pose(0, self.depth / 2), self.opening, self.depth)

    @property
    def corners(self) -> Array:
        """(6, 3): the lip, back and top corner of one side wall, then of the other."""
        return transform(self.pose, _CORNERS * (self.opening, self.depth, self.height))

    @property
    def rim(self) -> Array:
        """Points (N, 3) along the top of its walls."""
        path = self.corners[[0, 2, 5, 3]]
        return np.linspace(path[:-1], path[1:], _RIM_POINTS).reshape(-1, 3)

    def local(self, points: Array) -> Array:
        return transform(invert(self.pose), points)

    def covers(self, points: Array, margin: float = 0.0) -> Array:
        """Which points (..., 3) are over its floor, widened by `margin` (m)."""
        offsets = np.abs(self.local(points)[..., :2] - (0, self.depth / 2))
        return np.asarray((offsets <= np.array([self.opening, self.depth]) / 2 + margin).all(-1))

    def moved(self, new_from_old: Pose) -> "Dustpan":
        return Dustpan(new_from_old @ self.pose, self.opening, self.depth, self.height)
