"""Stands things up and stacks them. After every move it looks again, and believes only that."""

import numpy as np

from calamari_core.cell import Workspace
from calamari_core.errors import CalamariError, Code, bad_input
from calamari_core.hand import MAX_OPENING, SLIP, HandCommand
from calamari_core.poses import Array
from calamari_core.protocols import Arm, halting_on_failure
from calamari_core.reorientation import Request, telling_words
from calamari_core.standing import UP, Objective, PoseRanker, StablePose, require_confidence
from calamari_core.survey import Errand, Locator, MovePlanner, Survey, Thing
from calamari_motion.clearance import Clearance, Situation
from calamari_motion.kinematics import Kinematics
from calamari_motion.routes import Router
from calamari_tasks.pick_and_place import PickAndPlace, Step
from calamari_tasks.settings import Handling
from calamari_tasks.tops import top_of

_MAX_TOWER, _MAX_MISSES = 6, 3
_MIN_TOP = 0.004  # m; the radius of level surface that a load needs.
_AS_TALL = 0.03, 0.003  # Share of a height, and m, by which two measurements of it may differ.
_SAME_PLACE = 0.03  # m
_SURE = 0.7
_SHORT = 0.7  # Share of the height that was aimed at, below which an object has not stood up.
_AFTER_A_FALL = 0.2  # Share of its confidence that a pose keeps.


class Reorienter:
    """Serves one request at a time. `step`, `moves` and `mass` tell how far it is."""

    def __init__(
        self,
        arm: Arm,
        locator: Locator,
        ranker: PoseRanker,
        planner: MovePlanner,
        workspace: Workspace,
        handling: Handling,
    ) -> None:
        self._arm, self._locator, self._ranker, self._planner = arm, locator, ranker, planner
        self._workspace, self._tries = workspace, handling.tries
        self._kinematics = Kinematics(None)
        self._mover = PickAndPlace(arm, handling, lambda step: setattr(self, "step", step))
        self._survey: Survey
        self.reset()

    def reset(self) -> None:
        self.step, self.moves, self._mover.mass = Step.LOOKING, 0, 0.0
        self._misses = self._left_lying = 0
        self._tallest_hope = 0.0  # m; the tallest pose that was aimed at.

    @property
    def mass(self) -> float:
        return self._mover.mass

    def execute(self, request: Request) -> str:
        """Do it, and say what was done. Raises on any failure."""
        self.reset()
        if request.tower and (request.thing or request.onto):
            raise bad_input("A tower takes every object. Leave out `object` and `onto`.")
        if request.onto and not telling_words(request.onto):
            raise bad_input("`onto` names nothing. Give a colour or a noun.")
        telling_words(request.thing)
        if (state := self._arm.state()).opening is None:
            raise CalamariError(Code.NOT_READY, "No gripper reports its opening. Start its driver.")
        if state.holds_something:
            raise CalamariError(
                Code.NOT_READY,
                "The hand may be holding something. Take it, and open the hand with /bridge/grip.",
            )
        with halting_on_failure(self._arm):
            if state.opening < MAX_OPENING - SLIP:  # Only open fingers are masked out of depth.
                self._arm.grip(HandCommand(MAX_OPENING))
            if request.tower:
                return self._build_tower(request.objective)
            base = self._find(request.onto) if request.onto else None
            place = self._find(request.thing)
            if base is not None:
                self._require_level_top(base, place)
            place = self._stand(place, request.objective)
            if base is not None:
                self._stack(place, base, request.objective)
                return "The object stands on the other."
        height = top_of(self._at(place).points).height
        if request.objective == "tallest" and height < _SHORT * self._tallest_hope:
            raise CalamariError(
                Code.NOT_STANDING,
                f"The object rests {100 * height:.1f} cm tall, but did not stand in its pose of "
                f"{100 * self._tallest_hope:.1f} cm. Set it by hand.",
            )
        return f"The object {'now' if self.moves else 'already'} stands {100 * height:.1f} cm tall."

    def _build_tower(self, objective: Objective) -> str:
        self._look("")
        places = [thing.place for thing in self._survey.things]
        if not 2 <= len(places) <= _MAX_TOWER:
            raise CalamariError(
                Code.TARGET_NOT_FOUND,
                f"A tower takes 2 to {_MAX_TOWER} objects, and the cameras see {len(places)}. Lay "
                "them apart on the table.",
            )
        # Standing, each shows the cameras its top, and stacking it then needs no turn.
        places = [self._stand_if_possible(place, objective) for place in places]
        base, *others = sorted(places, key=lambda place: -top_of(self._at(place).points).radius)
        for lower, upper in zip([base, *others], others, strict=False):
            self._require_level_top(lower, upper)
        for place in others:
            self._stack(place, base, objective)
        height = top_of(self._at(base).points).height
        lying = f" {self._left_lying} could not be stood up first." if self._left_lying else ""
        return f"A tower of {len(places)} stands {100 * height:.1f} cm tall.{lying}"

    def _stand_if_possible(self, place: Array, objective: Objective) -> Array:
        """A piece that is not touched rests well enough to be stacked as it lies."""
        moves = self.moves
        try:
            return self._stand(place, objective)
        except CalamariError as error:
            if self.moves > moves or error.code not in (Code.NO_STABLE_POSE, Code.NO_GRASP):
                raise
        self._left_lying += 1
        return place

    def _stand(self, place: Array, objective: Objective) -> Array:
        """Stand up the thing at `place` (2,), and return where it then is."""
        tried: list[StablePose] = []
        expected = None
        for tries in range(self._tries + 1):
            thing = self._at(place)
            poses, height = self._ranker.rank(thing.views, objective), top_of(thing.points).height
            # Standing by itself outweighs any prediction, unless a surely better pose has shown.
            could_be_taller = poses[0].confidence > _SURE and poses[0].height > 1.04 * height
            as_planned = expected is not None and _is_as_tall(height, expected)
            if as_planned and not (objective == "tallest" and could_be_taller):
                return thing.place
            if require_confidence(poses[0]).is_present_pose:
                return thing.place
            if tries < self._tries:
                best = _next_to_try(poses, tried)
                span = np.ptp(np.percentile(thing.points @ best.contact_normal, (1, 99)))
                self._tallest_hope = max(self._tallest_hope, min(best.height, span))
                place, expected = self._move(place, best, None)
                tried += [best] if expected else []
        raise self._gave_up("stand")

    def _stack(self, place: Array, base: Array, objective: Objective) -> None:
        standing = top_of(self._at(place).points).height
        for _ in range(self._tries):
            thing, top = self._at(place), top_of(self._at(base).points)
            seen = self._ranker.rank(thing.views, "tallest")[0]
            as_it_is = StablePose(-UP, thing.points[:0], seen.center, 0, 0, 1)
            place, _ = self._move(place, as_it_is, top.point)
            height = top_of(self._at(base).points).height
            if _is_as_tall(height - top.height, standing):
                return
            if not _is_as_tall(height, top.height) or self._at(place) is self._at(base):
                break  # It fell against the other, or brought that down too.
            if not _is_as_tall(top_of(self._at(place).points).height, standing):
                place = self._stand(place, objective)
        raise self._gave_up("stay on the other")

    def _move(
        self, place: Array, pose: StablePose, onto: Array | None
    ) -> tuple[Array, float | None]:
        """Where the thing is afterwards, and the height that it should have if it is done."""
        self.step, before = Step.PLANNING, self._survey
        index = before.things.index(self._at(place))
        move = self._planner.plan(Errand(before, index, pose, self._arm.state().joints, onto))
        self.moves += 1
        moved = self._mover.carry_out(move)
        self._misses = 0 if moved else self._misses + 1
        if self._misses == _MAX_MISSES:
            raise CalamariError(
                Code.NO_GRASP,
                f"The hand missed or lost the object {_MAX_MISSES} times in a row. Turn it by "
                "hand, or add a camera.",
            )
        self._look("")
        # It is the thing that is left over, once each of the others has been found again.
        left_over = [thing.place for thing in self._survey.things]
        for other in (thing.place for thing in before.things if thing is not before.things[index]):
            gaps = [np.linalg.norm(each - other) for each in left_over]
            if gaps and min(gaps) < 2 * _SAME_PLACE:
                left_over.pop(int(np.argmin(gaps)))
        if onto is None and not left_over:
            raise CalamariError(
                Code.TARGET_NOT_FOUND,
                "The object is out of view, or lies against another. Put it back on its own.",
            )
        left_at = move.top[:2] if moved else place
        nearest = min(left_over, key=lambda each: np.linalg.norm(each - left_at), default=left_at)
        return nearest, float(move.top[2]) if moved and not move.is_regrasp else None

    def _require_level_top(self, base: Array, load: Array) -> None:
        if self._at(base) is self._at(load):
            raise CalamariError(
                Code.AMBIGUOUS_TARGET, "Both descriptions fit the same object. Name two objects."
            )
        if top_of(self._at(base).points).radius < _MIN_TOP:
            raise CalamariError(
                Code.NO_LEVEL_TOP,
                "An object that should carry another has no level top. Choose a different one.",
            )

    def _find(self, description: str) -> Array:
        survey = self._look(description)
        if survey.named is None and len(survey.things) > 1:
            raise CalamariError(
                Code.AMBIGUOUS_TARGET,
                f'There are {len(survey.things)} objects on the table. Name one, as in "red mug".',
            )
        return survey.things[survey.named or 0].place

    def _move_aside(self, survey: Survey) -> None:
        self.step, state = Step.MOVING_ASIDE, self._arm.state()
        clearance = Clearance(survey.base_from_table, survey.obstacles(), None)
        sights = np.array([top_of(thing.points).point for thing in survey.things])
        leg = Router(self._kinematics, self._workspace, clearance).park(
            state.joints, state.base_from_tcp, survey, sights, Situation()
        )
        if leg is None:
            raise CalamariError(
                Code.VIEW_BLOCKED,
                "The arm hides an object, and has no clear way out. Take the object away, or "
                "raise the hand with /bridge/follow_path.",
            )
        self._arm.follow_path(leg.poses)

    def _look(self, description: str) -> Survey:
        """Words that fit nothing raise before the arm moves aside."""
        self.step = Step.LOOKING
        if (survey := self._locator.locate(description)).arm_in_the_way:
            self._move_aside(survey)
            self.step = Step.LOOKING
            if (survey := self._locator.locate(description)).arm_in_the_way:
                raise CalamariError(
                    Code.VIEW_BLOCKED, "The arm hides an object wherever it goes. Move the camera."
                )
        self._survey = survey
        return survey

    def _at(self, place: Array) -> Thing:
        thing = min(self._survey.things, key=lambda thing: np.linalg.norm(thing.place - place))
        if np.linalg.norm(thing.points[:, :2] - place, axis=1).min() > 2 * _SAME_PLACE:
            raise CalamariError(
                Code.TARGET_NOT_FOUND, "An object is no longer where it was. Send the goal again."
            )
        return thing

    def _gave_up(self, what: str) -> CalamariError:
        return CalamariError(
            Code.NOT_STANDING,
            f"The object did not {what}, after {self.moves} moves. It may be unevenly weighted, or "
            "too slippery. Set it by hand.",
        )


def _next_to_try(poses: list[StablePose], fallen: list[StablePose]) -> StablePose:
    """After a fall the faces cannot be told apart by direction, but by height and balance."""

    def merit(pose: StablePose) -> float:
        falls = sum(
            _is_as_tall(pose.height, other.height)
            and _is_as_tall(pose.center_height, other.center_height)
            for other in fallen
        )
        is_rival = not pose.is_present_pose and pose.height > 0.9 * poses[0].height
        return float(is_rival * pose.confidence * _AFTER_A_FALL**falls)

    return max(poses, key=merit) if fallen else poses[0]


def _is_as_tall(measured: float, expected: float) -> bool:
    return abs(measured - expected) < _AS_TALL[0] * expected + _AS_TALL[1]
