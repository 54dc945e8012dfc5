"""Whether the arm can bring its tool to a contact goal."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from calamari_core.cell import Workspace
from calamari_core.contact import ContactPatch, sweep
from calamari_core.errors import CalamariError, Code
from calamari_core.poses import Array, Pose, invert, planar_pose, transform, wrap, yaw_of
from calamari_core.protocols import ArmState
from calamari_core.tool import Tool
from calamari_motion.clearance import Clearance, Situation
from calamari_motion.footprint import ARM_ABOVE_WRIST, MARGIN, body_boxes, least_gaps
from calamari_motion.kinematics import Kinematics
from calamari_motion.travel import at_travel_height, hand_meets, path_clear_of

_NOTHING = np.empty((0, 3))
_OVERLAP = 0.008  # m that the tool's edge must reach past a goal's centre.
_SHARES = np.linspace(-1, 1, 7)
_SLACK, _NEARBY = 0.002, 0.25  # m
_MAX_FITS, _OTHER_FIT = 16, (0.03, 0.6)  # How many are tried; m and rad between them
_EASY_RADIUS = (0.36, 0.68)  # m from the base's axis. A stretched arm follows 1 cm less exactly.


class Reach:
    def __init__(self, tool: Tool, kinematics: Kinematics, workspace: Workspace) -> None:
        self._tool, self._kinematics, self._workspace = tool, kinematics, workspace
        self._boxes = body_boxes(tool)

    def face_pose(self, goal: ContactPatch, state: ArmState) -> Pose:
        """The goal's pose, or its half-turn twin: whichever the arm gets to with less turning."""
        if (pose := self._face_pose(goal, state)) is None:
            raise CalamariError(
                Code.UNREACHABLE,
                f"The goal at {goal.center.round(3).tolist()} m is outside the workspace or the "
                "arm's reach. Move the work nearer to the middle of the workspace.",
            )
        return pose

    def approach(
        self, stroke: Sequence[ContactPatch], state: ArmState, obstacles: Array
    ) -> list[Pose] | None:
        """A path to above a stroke's start, with the tool turned so that all of it is in reach."""
        tool, surface = self._tool, stroke[0].pose
        clearance = self._arm_clearance(surface, obstacles)
        choices = [
            [goal.pose @ turn @ tool.face_from_tcp for goal in stroke]
            for turn in self._turns(stroke[0], state)
        ]
        for poses in sorted(choices, key=_awkwardness):
            if any(hand_meets(obstacles, *leg) for leg in itertools.pairwise(poses)):
                continue
            lifted = at_travel_height(poses[-1], surface, tool)
            for stops in _ways_round(state.base_from_target, poses[0], surface):
                legs = itertools.pairwise(stops)
                path = [p for leg in legs for p in path_clear_of(obstacles, *leg, surface, tool)]
                if self.can_follow([*path, *poses, lifted], state, clearance):
                    return path
        return None

    def can_follow(
        self, path: Sequence[Pose], state: ArmState, clearance: Clearance | None = None
    ) -> bool:
        joints = state.joints
        for pose in path:
            if not (
                self._workspace.contains(pose[:3, 3]) and self._kinematics.clears_the_base(pose)
            ):
                return False
            if (reached := self._kinematics.inverse(pose, joints)) is None:
                return False
            if clearance and not clearance.is_clear(reached, pose, Situation(close=True)):
                return False
            joints = reached
        return True

    def fits(
        self, goal: ContactPatch, state: ArmState, obstacles: Array, is_exact: bool = False
    ) -> Iterator[ContactPatch]:
        """Patches that cover the goal's centre and are clear and in reach, the nearest first.

        If `is_exact`, they only turn about that centre.
        """
        face = self._tool.touch_at(np.eye(4), goal.curvature)
        room = np.maximum(np.array([face.length, face.width]) / 2 - _OVERLAP, 0) * (not is_exact)
        yaws = np.arange(-6, 6) * np.pi / 12 if not goal.curvature else np.zeros(1)
        along, across, yaw = (
            g.ravel() for g in np.meshgrid(_SHARES * room[0], _SHARES * room[1], yaws)
        )
        offsets = (along + 1j * across) * np.exp(1j * yaw)
        places = np.column_stack([offsets.real, offsets.imag, 0 * yaw, yaw])
        # A mark near the tool's edge is easily missed, whichever edge that is.
        edginess = np.maximum(np.abs(along) / (room[0] + 1e-6), np.abs(across) / (room[1] + 1e-6))
        places = places[np.argsort(edginess + 3 * np.abs(offsets) + 0.3 * np.abs(yaw))]
        places = places[self._gaps(goal, places, obstacles) > MARGIN + _SLACK]
        for _ in range(_MAX_FITS):
            if not len(places):
                return
            moved = goal.at(goal.pose_at(*places[0]))
            if self._face_pose(moved, state, obstacles) is not None:
                yield moved
            apart = np.abs(places - places[0])  # The next must differ enough to be worth a try.
            places = places[
                (np.hypot(*apart.T[:2]) > _OTHER_FIT[0]) | (apart[:, 3] > _OTHER_FIT[1])
            ]

    def gap(self, goal: ContactPatch, obstacles: Array) -> float:
        """From the tool, hand and wrist at the goal to the nearest obstacle, in m."""
        return float(self._gaps(goal, np.zeros((1, 4)), obstacles)[0])

    def can_slide(self, start: ContactPatch, goal: ContactPatch, obstacles: Array) -> bool:
        places = np.array([goal.place_of(patch.pose) for patch in sweep(start, goal, 0.01)])
        gaps = self._gaps(goal, places, obstacles)
        return bool(gaps.min() > min(gaps[0], MARGIN) - 0.002)

    def _gaps(self, goal: ContactPatch, places: Array, obstacles: Array) -> Array:
        """(N,) to the nearest obstacle, for the tool at places (N, 4), turned either way."""
        tops = goal.places_of(obstacles)
        tops = tops[np.hypot(*tops[:, :2].T) < _NEARBY + np.hypot(*places[:, :2].T).max()]
        twins = (
            least_gaps(places + np.array([0, 0, 0, turn]), tops, self._boxes) for turn in (0, np.pi)
        )
        return np.asarray(np.min([each.min(axis=1, initial=1) for each in twins], axis=0))

    def _arm_clearance(self, surface: Pose, obstacles: Array) -> Clearance | None:
        """Only tall things can meet the arm; the footprint covers the rest."""
        tops = transform(invert(surface), obstacles)
        tall = tops[tops[:, 2] > self._boxes[-1, -1] + ARM_ABOVE_WRIST]
        return Clearance(surface, tall, None, with_table=False) if len(tall) else None

    def _face_pose(
        self, goal: ContactPatch, state: ArmState, obstacles: Array = _NOTHING
    ) -> Pose | None:
        clearance = self._arm_clearance(goal.pose, obstacles)
        for turn in self._turns(goal, state):
            if self.can_follow([goal.pose @ turn @ self._tool.face_from_tcp], state, clearance):
                return goal.pose @ turn
        return None

    def _turns(self, goal: ContactPatch, state: ArmState) -> list[Pose]:
        """No turn and a half turn, the one nearer to the tool's present yaw first."""
        yaw = yaw_of(invert(goal.pose) @ self._tool.face_at(state.base_from_tcp).pose)
        turns = sorted((0, np.pi), key=lambda turn: abs(wrap(yaw - turn)))
        return [planar_pose(0, 0, 0, turn) for turn in turns]


def _ways_round(start: Pose, end: Pose, surface: Pose) -> list[list[Pose]]:
    """The short turn, and the long one, for when the wrist's limit is in the way."""
    first, last = invert(surface) @ start, invert(surface) @ end
    halfway = planar_pose(0, 0, 0, yaw_of(last @ invert(first)) / 2 + np.pi) @ first
    halfway[:3, 3] = (*(first[:2, 3] + last[:2, 3]) / 2, first[2, 3])
    return [[start, end], [start, surface @ halfway, end]]


def _awkwardness(poses: Sequence[Pose]) -> float:
    radii = np.array([np.hypot(*pose[:2, 3]) for pose in poses])
    return float(np.abs(radii - radii.clip(*_EASY_RADIUS)).max())
