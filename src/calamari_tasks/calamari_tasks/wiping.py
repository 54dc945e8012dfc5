"""One spell of wiping. It keeps a goal in hand, so that the tool flows through the one before."""

import dataclasses
from collections.abc import Callable, Iterator

import numpy as np

from calamari_core.contact import LONGEST_SLIDE, ContactPatch, sweep
from calamari_core.errors import CalamariError, Code
from calamari_core.poses import Array
from calamari_core.protocols import Arm, ContactPlanner, Course, Prediction
from calamari_core.task import Task
from calamari_core.tool import Tool
from calamari_motion.reach import Reach

_ROOMY = 0.04  # m
Ask = Callable[[list[ContactPatch]], Callable[[], Prediction]]  # Given what is about to be wiped.


@dataclasses.dataclass
class Wiper:
    arm: Arm
    planner: ContactPlanner
    reach: Reach
    tool: Tool
    ask: Ask

    def approach(self, goal: ContactPatch, obstacles: Array, is_exact: bool) -> ContactPatch | None:
        """Go to above a patch that covers the goal, and return it. None if there is no such way."""
        state = self.arm.state()
        for fit in self.reach.fits(goal, state, obstacles, is_exact):
            if not len(obstacles):
                return fit  # The planner's own travel will do.
            if path := self.reach.approach([fit], state, obstacles):
                self.arm.follow_path(path)
                return fit
        return None

    def wipe(
        self, first: ContactPatch, course: Course, task: Task, most: int
    ) -> Iterator[list[ContactPatch]]:
        """Land on `first`, and slide on while there is a way; yields what each goal touched."""
        goal: ContactPatch | None = first
        face = self.tool.touch_at(first.pose @ self.tool.face_from_tcp, first.curvature)
        upcoming, is_exact = self.ask([face]), task.skill == "cover"
        for left in range(most, 0, -1):
            if goal is None:
                return
            planned = sweep(face, goal)
            then = self._next(upcoming(), planned[-1], course, is_exact) if left > 1 else None
            if then:
                upcoming = self.ask(planned + sweep(planned[-1], then))
            # Beside an obstacle, only the exact place both covers the mark and keeps clear.
            has_room = self.reach.gap(goal, course.obstacles) > _ROOMY
            onward = course._replace(then=then if has_room and not is_exact else None)
            try:
                lands_on_it = is_exact and goal is first
                touched = self.planner.reach(goal, task.force, lands_on_it, True, onward)
            except CalamariError as error:
                if error.code is not Code.BLOCKED or has_room:
                    raise
                self.arm.state()  # A fault is another matter.
                yield []  # The planner would go no nearer to an obstacle. A new landing may.
                return
            yield touched
            face, goal = touched[-1], then
            if goal is None and left > 1:
                # That assumed a perfect stroke. Asking again is far quicker than a new landing.
                goal = self._next(self.ask([face])(), face, course, is_exact)
                if goal:
                    upcoming = self.ask(sweep(face, goal))

    def _next(
        self, view: Prediction, face: ContactPatch, course: Course, is_exact: bool
    ) -> ContactPatch | None:
        """The predicted goal as the tool can take it, if it can slide there from `face`."""
        if (
            view.goal is None
            or np.linalg.norm(view.goal.center - face.center) > 1.2 * LONGEST_SLIDE
        ):
            return None
        fits = self.reach.fits(view.goal, self.arm.state(), course.obstacles, is_exact)
        return next(
            (fit for fit in fits if self.reach.can_slide(face, fit, course.obstacles)), None
        )
