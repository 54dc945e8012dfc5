"""A way for an object to stand."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from calamari_core.clouds import View
from calamari_core.errors import CalamariError, Code
from calamari_core.poses import Array, pose_on_plane

Objective = Literal["tallest", "most_stable"]
UP = np.array([0, 0, 1.0])
MIN_CONFIDENCE = 0.3
AS_IT_RESTS = 0.08  # rad; a contact plane this near to the table's is the present one.


@dataclass(frozen=True, eq=False)
class StablePose:
    """In the frame of the views that it was predicted from, whose z = 0 is the table."""

    contact_normal: Array  # (3,) outward
    contact_points: Array  # (N, 3) the seen points that would touch
    center: Array  # (3,) of mass, estimated
    height: float  # m
    margin: float  # rad that it could tilt before it tips
    confidence: float  # That it would stand so, and that no pose serves the objective better.

    @property
    def is_present_pose(self) -> bool:
        return bool(np.array_equal(self.contact_normal, -UP))

    @property
    def center_height(self) -> float:
        return float(((self.contact_points - self.center) @ self.contact_normal).max(initial=0))

    def rotation_onto(self, surface_normal: Array) -> Array:
        """The smallest rotation (3, 3) that lays the contact plane on a surface."""
        turn, _ = Rotation.align_vectors(-surface_normal, self.contact_normal)
        return np.asarray(turn.as_matrix())


class PoseRanker(Protocol):
    def rank(self, views: Sequence[View], objective: Objective = "tallest") -> list[StablePose]:
        """At least one pose, best first, however unlikely: see `require_confidence`."""


def require_confidence(best: StablePose) -> StablePose:
    if best.confidence < MIN_CONFIDENCE:
        raise CalamariError(
            Code.NO_STABLE_POSE,
            f"No pose is likely to stand; the best has a confidence of {best.confidence:.2f}. Add "
            "a view from another side, or move the camera nearer.",
        )
    return best


def tipping_margin(support: Array, normal: Array) -> float:
    """In rad, for points (N, 3) about the centre of mass. Negative if it topples at once."""
    flat = (support @ pose_on_plane((0, 0, 0), normal)[:3, :2]).astype(np.float32)
    inside = cv2.pointPolygonTest(cv2.convexHull(1000 * flat), (0, 0), True) / 1000
    return float(np.arctan2(inside, (support @ normal).max()))
