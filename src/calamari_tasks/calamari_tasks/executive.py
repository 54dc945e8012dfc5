"""The paper's Algorithm 1, with prediction overlapping motion and a look before finishing."""

import uuid
from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import StrEnum

from calamari_core.cell import Workspace
from calamari_core.contact import ContactPatch
from calamari_core.dustpan import Dustpan
from calamari_core.errors import CalamariError, Code
from calamari_core.memory import UNSEEN_SPACING
from calamari_core.poses import Array, Pose, invert, transform
from calamari_core.protocols import (
    Arm,
    ContactPlanner,
    Course,
    GoalPredictor,
    Prediction,
    Query,
    halting_on_failure,
)
from calamari_core.task import Task, instruction_words, require_target, task_for
from calamari_core.tool import Tool
from calamari_motion.kinematics import Kinematics
from calamari_motion.overview import overview_paths
from calamari_motion.reach import Reach
from calamari_motion.travel import at_travel_height, path_clear_of
from calamari_motion.viewpoint import joints_after, pose_to_look_from, poses_at_the_sides
from calamari_tasks.strokes import strokes_for
from calamari_tasks.wiping import Wiper

_MAX_LOOKS, _MAX_OVERVIEWS = 5, 14  # Moves in a row, for a fixed camera and for one on the hand
_SKIPPED_SIZE = 0.03  # m around a goal that the tool cannot take
_MAX_UNSEEN = 0.002  # m^2 that may stay hidden, mostly in the margin around the arm.
# The arm is sound after these, so the tool is not left on the table.
_HARMLESS = (Code.UNREACHABLE, Code.SURFACE_NOT_FOUND, Code.BAD_INPUT)
_GAVE_UP = {
    "wipe": "Some marks do not come off, however often they are wiped. Clean them by hand.",
    "sweep": "Some dirt does not move, or lies beside or behind the dustpan. Move the pan, or "
    "clean by hand.",
}


class Phase(StrEnum):
    LOOKING = "looking"
    REACHING = "reaching"
    LIFTING = "lifting"
    MOVING_ASIDE = "moving_aside"


class Executive:
    """Carries out one instruction at a time. `phase` and `goals` tell how far it is."""

    def __init__(
        self,
        arm: Arm,
        predictor: GoalPredictor,
        planner: ContactPlanner,
        tasks: Sequence[Task],
        tool: Tool,
        workspace: Workspace,
    ) -> None:
        self._arm, self._predictor, self._planner = arm, predictor, planner
        self._tasks, self._tool, self._workspace = tasks, tool, workspace
        self._kinematics = Kinematics(tool, workspace.leans)
        self._reach = Reach(tool, self._kinematics, workspace)
        self._query = Query("")
        self._wiper = Wiper(arm, planner, self._reach, tool, self._request)
        self._touched: list[ContactPatch] = []
        self._skipped: list[ContactPatch] = []
        self.phase, self.goals = Phase.LOOKING, 0

    def execute(self, instruction: str) -> str:
        """Work until nothing is left to do, and say what was done. Raises on any failure."""
        self.phase, self.goals, self._touched, self._skipped = Phase.LOOKING, 0, [], []
        instruction_words(instruction)
        self._arm.state()
        self._query = Query(instruction, episode=uuid.uuid4().hex)
        view = self._look()
        task = task_for(view.skill, instruction, self._tasks, self._tool)  # Before any motion
        if task.skill == "sweep":
            view = self._find_pan(view)
        # Where there are obstacles, the arm may hide another. A camera on it has seen little yet.
        may_miss = len(view.obstacles) > 0 or view.mount is not None
        view = self._search(
            view, thorough=task.skill == "cover" or (task.skill == "wipe" and may_miss)
        )
        require_target(view)
        while view.goal is not None:
            if self.goals + len(self._skipped) >= task.goal_limit:
                raise CalamariError(
                    Code.GOAL_LIMIT,
                    f"Work remains after {self.goals} contact goals. Send the instruction again, "
                    "or raise the task's `goal_limit`.",
                )
            with halting_on_failure(self._arm):
                self._stroke(view.goal, view, task)
            if task.skill == "push":
                return f"Pressed the {view.target}."
            view = self._search(self._look())
        if self._skipped:
            rest = _GAVE_UP[task.skill] if view.gave_up else "The rest is done."
            raise CalamariError(
                Code.UNREACHABLE,
                f"Marks near {self._skipped[0].center.round(2).tolist()} m are out of reach, or "
                f"too near an obstacle. Clear the way, or clean them by hand. {rest}",
            )
        if view.gave_up:
            raise CalamariError(Code.MARKS_REMAIN, _GAVE_UP[task.skill])
        if task.skill == "cover":
            return f"Covered after {self.goals} contact goals."
        if not self.goals:
            return "Nothing to do: the surface is clean."
        done = f"Nothing {view.target} is left" if view.target else "The surface is clean"
        return f"{done} after {self.goals} contact goals."

    def _stroke(self, first: ContactPatch, view: Prediction, task: Task) -> None:
        """Land, slide from goal to goal for as long as there is one, and lift."""
        self.phase, course = Phase.REACHING, Course(None, view.obstacles, task.stiffness_vector)
        try:
            if task.skill == "push":
                self._planner.reach(first, task.force, True, True, course)
                self.goals += 1
            elif view.pan:
                self._sweep(first, view.pan, view.obstacles, task)
            else:
                self._wipe(first, course, task)
        except CalamariError as error:
            if error.code in _HARMLESS:
                self._lift(first)
            raise
        self._lift(first)

    def _sweep(self, debris: ContactPatch, pan: Dustpan, obstacles: Array, task: Task) -> None:
        state = self._arm.state()
        for stroke in strokes_for(debris.center, pan, self._tool.face, obstacles):
            if path := self._reach.approach(stroke, state, obstacles):
                break
        else:
            raise CalamariError(
                Code.UNREACHABLE,
                f"No stroke from the debris at {debris.center.round(3).tolist()} m to the dustpan "
                "is clear and within reach. Clear the way, or move both nearer to the middle.",
            )
        self._arm.follow_path(path)
        course = Course(stiffness=task.stiffness_vector)  # The pan is to be entered, not avoided.
        for goal in stroke:
            # It lands straight down: a slide to the start could scatter debris or hit the pan.
            landing = goal is stroke[0]
            self._touched += self._planner.reach(goal, task.force, landing, True, course)
            self.goals += 1

    def _wipe(self, first: ContactPatch, course: Course, task: Task) -> None:
        has_wiped = False
        if fit := self._wiper.approach(first, course.obstacles, task.skill == "cover"):
            for touched in self._wiper.wipe(fit, course, task, task.goal_limit - self.goals):
                self._touched += touched
                self.goals += 1
                has_wiped |= bool(touched)
                # A stroke for other marks may pass over one that no goal could be placed on.
                self._skipped = [
                    mark
                    for mark in self._skipped
                    if not any(p.covers(mark.center) for p in touched)
                ]
        if not has_wiped:
            self._skipped.append(replace(first, length=_SKIPPED_SIZE, width=_SKIPPED_SIZE))

    def _look(self) -> Prediction:
        self.phase = Phase.LOOKING
        return self._request(planned=[])()

    def _find_pan(self, view: Prediction) -> Prediction:
        """Look from either side of the table, unless a pan that takes the broom is in view."""
        for side in poses_at_the_sides(self._arm.state().base_from_target, self._workspace):
            if view.pan and view.pan.opening > self._tool.face.length:
                break
            paths, state = (self._path_to(pose, view) for pose in side), self._arm.state()
            if path := next((path for path in paths if self._reach.can_follow(path, state)), None):
                view = self._look_from(path)
        return view

    def _path_to(self, end: Pose, view: Prediction) -> list[Pose]:
        start = self._arm.state().base_from_target
        return path_clear_of(view.obstacles, start, end, view.base_from_surface, self._tool)

    def _look_from(self, path: list[Pose]) -> Prediction:
        self.phase = Phase.MOVING_ASIDE
        self._arm.follow_path(path)
        return self._look()

    def _search(self, view: Prediction, thorough: bool = False) -> Prediction:
        """Move aside until the arm hides nothing that needs a look, or until there is a goal."""
        for _ in range(_MAX_OVERVIEWS if view.mount else _MAX_LOOKS):
            if (view.goal is not None and not thorough) or not (path := self._way_to_see(view)):
                break
            view = self._look_from(path)
        if view.goal is None and (area := len(view.unseen) * UNSEEN_SPACING**2) > _MAX_UNSEEN:
            raise CalamariError(
                Code.VIEW_BLOCKED,
                f"Nothing in view is left to do, but {1e4 * area:.0f} cm^2 of the surface stay "
                "unseen wherever the arm goes. Move the camera, or shrink the workspace's surface.",
            )
        return view

    def _way_to_see(self, view: Prediction) -> list[Pose] | None:
        state, surface = self._arm.state(), view.base_from_surface
        raised = at_travel_height(state.base_from_target, surface, self._tool)
        if view.mount is None:
            aside = pose_to_look_from(raised, state, view, self._kinematics, self._workspace)
            return None if aside is None else self._path_to(aside, view)
        held = [
            transform(invert(state.base_from_tcp), b) for b in self._kinematics.bodies(state.joints)
        ]
        for up, end in overview_paths(raised, view.mount, held, surface, view.unseen):
            is_easy = joints_after(up, end, state, self._kinematics, self._workspace) is not None
            if is_easy and self._reach.can_follow([up], state):
                return path_clear_of(view.obstacles, up, end, surface, self._tool)
        return None

    def _request(self, planned: list[ContactPatch]) -> Callable[[], Prediction]:
        query = Query(
            self._query.instruction, self._query.episode, self._touched, planned, [*self._skipped]
        )
        self._touched = []
        return self._predictor.request(query)

    def _lift(self, first: ContactPatch) -> None:
        self.phase = Phase.LIFTING
        # From where the tool is: its target leads it, perhaps towards an obstacle.
        now = self._arm.state().base_from_tcp
        x, y, *_ = first.place_of(now)
        raised = at_travel_height(now, first.pose_at(x, y), self._tool)
        if (raised != now).any():
            self._arm.halt()
            self._arm.follow_path([raised])
