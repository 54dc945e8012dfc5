"""What stands on the table, and how to move it. Points are in the table's frame."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from calamari_core.clouds import View
from calamari_core.poses import Array, Pose
from calamari_core.standing import StablePose


@dataclass(frozen=True, eq=False)
class Thing:
    views: list[View]

    @property
    def points(self) -> Array:
        return np.vstack([view.points for view in self.views])

    @property
    def place(self) -> Array:
        """The middle (2,) of its footprint."""
        return np.asarray(np.percentile(self.points[:, :2], (2, 98), axis=0).mean(axis=0))


@dataclass(frozen=True, eq=False)
class Survey:
    base_from_table: Pose
    things: list[Thing]  # Those on the work surface.
    clutter: Array  # (N, 3) all else that the arm could hit
    viewpoints: Array  # (V, 3) of the cameras
    arm_in_the_way: bool  # Whether the arm hides part of a thing from every camera that sees it.
    named: int | None = None  # The thing that fits the description, if one was given.

    def obstacles(self, but: int | None = None) -> Array:
        others = (thing.points for index, thing in enumerate(self.things) if index != but)
        return np.vstack([self.clutter, *others])


class Locator(Protocol):
    def locate(self, description: str = "") -> Survey:
        """Look afresh. Raises unless exactly one thing fits a description."""


@dataclass(frozen=True, eq=False)
class Errand:
    survey: Survey
    thing: int
    pose: StablePose
    joints: Array  # (7,) where the arm is
    onto: Array | None = None  # (3,) a point on another thing's top; else the table.


@dataclass(frozen=True, eq=False)
class Move:
    """One pick and place. Poses are `base_from_tcp`."""

    approach: list[Pose]  # Its last pose is straight back from the grasp.
    grasp: Pose
    width: float  # m that the fingers should close to
    carry: list[Pose]  # From just above the grasp to just above the release.
    release: Pose
    leave: list[Pose]  # Its first pose is straight back from the release.
    top: Array  # (3,) table frame: where the thing will be, and how high it will reach
    is_regrasp: bool  # Whether it only lays the thing where another grasp can finish.


class MovePlanner(Protocol):
    def plan(self, errand: Errand) -> Move:
        """Raises if no grasp, or no clear path, does it."""
