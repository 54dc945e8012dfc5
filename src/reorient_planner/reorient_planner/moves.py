"""Plans one pick and place: a grasp, a spot, and paths that the arm can follow."""

import itertools
from collections.abc import Iterator

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from calamari_core.cell import Workspace
from calamari_core.errors import CalamariError, Code
from calamari_core.hand import FINGER, MAX_OPENING
from calamari_core.poses import Array, Pose, difference, invert, make_pose, planar_pose, transform
from calamari_core.standing import UP
from calamari_core.survey import Errand, Move
from calamari_motion.clearance import Clearance, Situation
from calamari_motion.kinematics import Kinematics
from calamari_motion.routes import TILT_RESERVE, Leg, Router
from reorient_planner.grasps import MAX_WIDTH, Grasp, find_grasps, narrowest_level_width
from reorient_planner.resting import resting_normals
from reorient_planner.surface_points import all_around

_MAX_GRASPS, _MAX_HOLDS, _MAX_RELEASES, _MAX_SPOTS = 250, 40, 5, 3  # That are tried
_HOVER = 0.04  # m over the grasp and the release, where the slow lines end
_BACK_OFF = 0.028  # m between the fingertips and the thing, before and after
_NOISE = 0.012  # m
_MAX_LEAN, _LEAN_SHARE = 0.5, 0.5  # rad, and share of its tipping margin
_ELBOW_ROOM = 0.08  # m around a spot, for the next grasp
_EASY_REACH = np.array([[0.44, -0.22], [0.58, 0.22]])  # m, in the base frame
_YAWS = np.arange(12) * np.pi / 6
_HALF_TURN = planar_pose(0, 0, 0, np.pi)


class PickAndPlacePlanner:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._kinematics = workspace, Kinematics(None)

    def plan(self, errand: Errand) -> Move:
        search = _Search(errand, self._kinematics, self._workspace)
        for normal in search.goals():
            if move := search.move_onto(normal, is_regrasp=False):
                return move
        for normal in search.stepping_stones():
            if move := search.move_onto(normal, is_regrasp=True):
                return move
        raise search.explain()


class _Search:
    def __init__(self, errand: Errand, kinematics: Kinematics, workspace: Workspace) -> None:
        survey, self._errand, self._workspace = errand.survey, errand, workspace
        self._center, self._table = errand.pose.center, survey.base_from_table
        self._points = all_around(survey.things[errand.thing].views, self._center)
        self._obstacles = survey.obstacles(but=errand.thing)
        if (onto := errand.onto) is not None:  # Noise must not raise the top that it will stand on.
            base = min(survey.things, key=lambda thing: np.linalg.norm(thing.place - onto[:2]))
            is_base = KDTree(base.points).query(self._obstacles, distance_upper_bound=1e-9)[0] == 0
            is_top = is_base & (self._obstacles[:, 2] < onto[2] + _NOISE)
            self._obstacles[is_top, 2] = self._obstacles[is_top, 2].clip(max=onto[2] - 0.001)
        clearance = Clearance(self._table, self._obstacles, self._points)
        self._router = Router(kinematics, workspace, clearance)
        self._start = kinematics.forward(errand.joints)
        self._max_tilt = workspace.tilt - 1.5 * TILT_RESERVE
        self._found_a_grasp = False

    def goals(self) -> Iterator[Array]:
        """The face itself; then a lean that saves turning, from which it settles onto that face."""
        pose = self._errand.pose
        yield pose.contact_normal
        turn = Rotation.from_matrix(pose.rotation_onto(UP))
        if (lean := min(_LEAN_SHARE * pose.margin, _MAX_LEAN)) < turn.magnitude() / 2:
            yield np.asarray((turn ** (lean / turn.magnitude())).apply(pose.contact_normal))

    def move_onto(self, normal: Array, is_regrasp: bool) -> Move | None:
        onto = None if is_regrasp else self._errand.onto
        spots = [np.array(onto)] if onto is not None else self._free_spots(normal)
        holds = itertools.islice(self._holds(normal), _MAX_HOLDS)
        moves = (self._complete(*hold, normal, spots, is_regrasp) for hold in holds)
        return next(filter(None, moves), None)

    def _holds(self, normal: Array) -> Iterator[tuple[Grasp, Pose]]:
        """Grasps, each with a `base_from_tcp` for it that the arm can take."""
        grasps = find_grasps(self._points, self._center, normal, self._max_tilt)
        at_rest = Situation(self._table, close=True)
        for grasp in itertools.islice(grasps, _MAX_GRASPS):
            self._found_a_grasp = True
            pose = self._table @ grasp.table_from_tcp
            for hold in sorted((pose, pose @ _HALF_TURN), key=lambda p: _turn(self._start, p)):
                if self._router.reach(self._errand.joints, hold, at_rest) is not None:
                    yield grasp, hold

    def stepping_stones(self) -> Iterator[Array]:
        """Faces to lay it on, from which one more grasp can finish. The present one is last."""
        goal = self._errand.pose.contact_normal
        stands = self._errand.pose.is_present_pose
        for normal in [] if stands else resting_normals(self._points, self._center):
            if (
                0.4 < np.arccos(np.clip(normal @ goal, -1, 1)) < 2 * self._max_tilt
                and normal[2] > -0.9
            ):
                laid = self._laid(normal, 0, np.zeros(3))
                there = (transform(laid, self._points), transform(laid, self._center))
                if next(find_grasps(*there, laid[:3, :3] @ goal, self._max_tilt), None):
                    yield normal
        if self._found_a_grasp:
            yield -UP  # Turned about, or on another spot, it may be easier to reach.

    def explain(self) -> CalamariError:
        if self._found_a_grasp:
            return CalamariError(
                Code.UNREACHABLE,
                "No clear path within the arm's reach picks the object up and sets it down. Move "
                "it nearer to the middle of the table, and away from other things.",
            )
        if (width := narrowest_level_width(self._points)) > MAX_WIDTH:
            cause = f"is {1000 * width:.0f} mm wide, and the hand opens to {1000 * MAX_OPENING:.0f}"
        else:
            cause = "offers no two opposite faces that the hand could hold through the whole turn"
        return CalamariError(Code.NO_GRASP, f"As it lies, the object {cause}. Turn it by hand.")

    def _complete(
        self, grasp: Grasp, hold: Pose, normal: Array, spots: list[Array], is_regrasp: bool
    ) -> Move | None:
        router, tcp_from_load = self._router, invert(hold) @ self._table
        front = transform(tcp_from_load, self._points)
        front = front[np.abs(front[:, 0]) < FINGER[1, 0] + _BACK_OFF]
        back = planar_pose(0, 0, front[:, 2].min() - FINGER[1, 2] - _BACK_OFF)
        lifted = planar_pose(0, 0, _HOVER) @ hold
        approach = router.across(
            self._errand.joints, self._start, hold @ back, Situation(self._table)
        )
        inward = approach and router.line(
            approach.joints, [hold @ back, hold], Situation(self._table, close=True)
        )
        lift = inward and router.line(
            inward.joints, [hold, lifted], Situation(None, tcp_from_load, close=True)
        )
        if not (approach and lift):
            return None
        face = normal if is_regrasp else self._errand.pose.contact_normal
        for laid in itertools.islice(
            self._releases(lift, tcp_from_load, normal, spots), _MAX_RELEASES
        ):
            release = self._table @ laid @ invert(tcp_from_load)
            top = transform(laid, self._center)
            top[2] = transform(laid, self._points)[:, 2].min() + np.ptp(self._points @ face)
            if legs := self._put_down(lift, release, back, tcp_from_load, top):
                return Move(approach.poses, hold, grasp.width, *legs, top, is_regrasp)
        return None

    def _releases(
        self, lift: Leg, tcp_from_load: Pose, normal: Array, spots: list[Array]
    ) -> Iterator[Pose]:
        """`table_from_load` where the arm can let go, with the least turning first."""
        to_tcp, held = invert(tcp_from_load), Situation(None, tcp_from_load, close=True)
        for spot in spots:
            choices = [self._laid(normal, yaw, spot) for yaw in _YAWS]
            choices.sort(key=lambda laid: _turn(lift.poses[-1], self._table @ laid @ to_tcp))
            for laid in choices[:7]:
                if self._router.reach(lift.joints, self._table @ laid @ to_tcp, held) is not None:
                    yield laid

    def _put_down(
        self, lift: Leg, release: Pose, back: Pose, tcp_from_load: Pose, top: Array
    ) -> tuple[list[Pose], Pose, list[Pose]] | None:
        """The way there, the release, and the way out of the cameras' sight."""
        router, above, away = self._router, planar_pose(0, 0, _HOVER) @ release, release @ back
        placed, survey = release @ tcp_from_load, self._errand.survey
        carry = router.across(lift.joints, lift.poses[-1], above, Situation(None, tcp_from_load))
        down = carry and router.line(
            carry.joints, [above, release], Situation(None, tcp_from_load, close=True)
        )
        out = down and router.line(down.joints, [release, away], Situation(placed, close=True))
        feet = [(*thing.place, 0) for thing in survey.things]
        sights = np.array([top, top * (1, 1, 0), *feet])
        leave = out and router.park(out.joints, away, survey, sights, Situation(placed))
        return (
            ([lift.poses[-1], *carry.poses], release, [away, *leave.poses])
            if carry and leave
            else None
        )

    def _laid(self, normal: Array, yaw: float, spot: Array) -> Pose:
        """`table_from_load`: on that face, with its centre of mass over the spot (3,)."""
        turn = Rotation.align_vectors(-UP, normal)[0].as_matrix()
        depth = (self._points @ normal).max() - self._center @ normal
        return planar_pose(spot[0], spot[1], spot[2] + depth, yaw) @ make_pose(
            -turn @ self._center, turn
        )

    def _free_spots(self, normal: Array) -> list[Array]:
        """Places (3,) on the table with room around them, the nearest first."""
        bounds = self._workspace.surface_bounds[:, :2]
        low, high = np.clip(_EASY_REACH, bounds[0] + 0.05, bounds[1] - 0.05)
        sides = np.linspace(low, high, 12).T
        spots = [(x, y, self._table[2, 3]) for x, y in itertools.product(sides[0, ::2], sides[1])]
        grid = transform(invert(self._table), np.array(spots)) * (1, 1, 0)
        footprint = transform(self._laid(normal, 0, np.zeros(3)), self._points)[:, :2]
        room = KDTree(self._obstacles[::4, :2]).query(grid[:, :2])[0]
        room -= np.linalg.norm(footprint, axis=1).max()
        costs = np.linalg.norm(grid - self._center, axis=1) + 10 * (_ELBOW_ROOM - room).clip(0)
        kept: list[Array] = []
        for index in np.argsort(costs):
            if room[index] > 0.02 and all(np.linalg.norm(grid[index] - k) > 0.1 for k in kept):
                kept.append(grid[index])
        return kept[:_MAX_SPOTS]


def _turn(start: Pose, end: Pose) -> float:
    return float(np.linalg.norm(difference(start, end)[1]))
