"""Paths for the bare hand that the arm can follow, checked against all that the cameras saw."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from calamari_core.cell import Workspace
from calamari_core.hand import HAND_TORQUE
from calamari_core.poses import (
    Array,
    Pose,
    make_pose,
    planar_pose,
    tilt_of,
    transform,
)
from calamari_core.survey import Survey
from calamari_motion.clearance import Clearance, Situation
from calamari_motion.kinematics import Kinematics
from calamari_motion.travel import poses_between

TILT_RESERVE = 0.07  # rad; a target leads the hand.
_REACH_OF_LOAD = 0.2  # m from the TCP
_LIMIT_ROOM = 0.08  # rad, beyond the kinematics' own margin
_LEAD = (15.0, 0.87 * HAND_TORQUE)  # N and N m with which the bridge's target surely pulls
_MIN_LEVERAGE = 0.83  # With less, as near a singularity, joint friction can stall the arm.
_MAX_JOINT_STEP = 0.35  # rad between two close poses; more is the arm flipping over.
_RISES = (0.0, 0.05, 0.11, 0.2, 0.3)  # m
_PARKING_RADIUS, _PARKING_HEIGHT = 0.35, 0.36  # m from the base's axis, and over the table
_BEARINGS = (0.0, 0.5, -0.5, 0.9, -0.9)  # rad
_OUT_OF_SIGHT = 0.07  # m between the arm and a camera's line to a thing


class Leg(NamedTuple):
    poses: list[Pose]  # So close together that the bridge follows the line that was checked.
    joints: Array  # (7,) at its end


def parking_pose(bearing: float, level: float) -> Pose:
    """Drawn in and raised, with the last joint in the middle of its range."""
    down = make_pose((_PARKING_RADIUS, 0, level + _PARKING_HEIGHT), np.diag([1.0, -1, -1]))
    return planar_pose(0, 0, 0, bearing) @ down @ planar_pose(0, 0, 0, -np.pi / 4)


class Router:
    def __init__(self, kinematics: Kinematics, workspace: Workspace, clearance: Clearance) -> None:
        self._kinematics, self._workspace, self._clearance = kinematics, workspace, clearance

    def reach(self, joints: Array, pose: Pose, situation: Situation) -> Array | None:
        """The joints at one pose, if it is allowed and clear. The way there is not checked."""
        workspace = self._workspace
        if not workspace.contains(pose[:3, 3]) or tilt_of(pose) > workspace.tilt - TILT_RESERVE:
            return None
        reached = self._kinematics.inverse(pose, joints, settle=True)
        if reached is None or self._kinematics.limit_room(reached) < _LIMIT_ROOM:
            return None
        if self._kinematics.leverage(reached, *_LEAD) < _MIN_LEVERAGE:
            return None
        return reached if self._clearance.is_clear(reached, pose, situation) else None

    def line(self, joints: Array, stops: Sequence[Pose], situation: Situation) -> Leg | None:
        """From the first of `stops`, where the arm is, straight through the others."""
        legs = itertools.pairwise(stops)
        poses = [pose for leg in legs for pose in poses_between(*leg, _REACH_OF_LOAD)[1:]]
        for pose in poses:
            reached = self.reach(joints, pose, situation)
            if reached is None or np.abs(reached - joints).max() > _MAX_JOINT_STEP:
                return None
            joints = reached
        return Leg(poses, joints)

    def across(self, joints: Array, start: Pose, end: Pose, situation: Situation) -> Leg | None:
        """Straight if that is clear, and else over the top, as low as will do."""
        higher = max(start[2, 3], end[2, 3])
        ways = [[start, end], [start, planar_pose(0, 0, _RISES[2]) @ end, end]]
        for rise in _RISES:
            over = (planar_pose(0, 0, higher + rise - pose[2, 3]) @ pose for pose in (start, end))
            ways.append([start, *over, end])
        # The shortest turn can pass through a straight wrist. Turning somewhere else avoids it.
        middle = np.append(np.mean([start[:2, 3], end[:2, 3]], axis=0), higher + _RISES[1])
        turned = (make_pose(middle, pose[:3, :3]) for pose in (start, end))
        ways.append([start, *turned, planar_pose(0, 0, _RISES[1]) @ end, end])
        yawed = make_pose(
            middle, Rotation.align_vectors(start[:3, 2], end[:3, 2])[0].as_matrix() @ end[:3, :3]
        )
        ways.append([start, yawed, planar_pose(0, 0, _RISES[1]) @ end, end])
        if self.reach(joints, end, situation) is None:
            return None
        return next(filter(None, (self.line(joints, way, situation) for way in ways)), None)

    def park(
        self, joints: Array, start: Pose, survey: Survey, sights: Array, situation: Situation
    ) -> Leg | None:
        """To where the arm hides least of `sights` (N, 3), which are in the table's frame."""
        eyes, sights = (transform(survey.base_from_table, p) for p in (survey.viewpoints, sights))
        lines = np.linspace(sights[:, None], eyes, 30).reshape(30, -1, 3)  # (steps, lines, 3)
        choices = []
        for bearing in _BEARINGS:
            pose = parking_pose(bearing, survey.base_from_table[2, 3])
            pose[2, 3] = min(max(pose[2, 3], sights[:, 2].max() + 0.1), self._workspace.z[1])
            if (parked := self.reach(joints, pose, situation)) is not None:
                arm = np.vstack([body[::6] for body in self._kinematics.bodies(parked)])
                gaps = np.linalg.norm(lines[..., None, :] - arm, axis=-1).min(axis=(0, 2))
                choices.append(((gaps < _OUT_OF_SIGHT).sum(), abs(bearing), pose))
        choices.sort(key=lambda choice: choice[:2])
        legs = (self.across(joints, start, pose, situation) for *_, pose in choices)
        return next(filter(None, legs), None)
