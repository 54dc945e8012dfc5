"""One spell of wiping. It keeps a goal in hand, so that the tool flows through the one before."""

import dataclasses
from collections.abc import Callable, Iterator

import numpy as np

from calamari_core.contact import ContactPatch, sweep
from calamari_core.protocols import Arm, ContactPlanner, Course, Prediction
from calamari_core.task import Task
from calamari_core.tool import Tool
from calamari_motion.reach import Reach

_LONGEST_SLIDE = 0.22  # m; further marks are another patch, and the table between them is clean.

Ask = Callable[[list[ContactPatch]], Callable[[], Prediction]]  # Given what is about to be wiped.


@dataclasses.dataclass
class Wiper:
    arm: Arm
    planner: ContactPlanner
    reach: Reach
    tool: Tool
    ask: Ask

    def wipe(
        self, first: ContactPatch, course: Course, task: Task, most: int
    ) -> Iterator[list[ContactPatch]]:
        """Land on `first`, and slide on while there is a way; yields what each goal touched."""
        goal: ContactPatch | None = first
        face = self.tool.touch_at(first.pose @ self.tool.face_from_tcp, first.curvature)
        upcoming = self.ask([face])
        for left in range(most, 0, -1):
            if goal is None:
                return
            planned = sweep(face, goal)
            then = self._next(upcoming(), planned[-1], course) if left > 1 else None
            if then:
                upcoming = self.ask(planned + sweep(planned[-1], then))
            # Beside an obstacle, only the exact place both covers the mark and keeps clear.
            flows = then and self.reach.has_room(goal, course.obstacles)
            onward = course._replace(then=then if flows else None)
            touched = self.planner.reach(goal, task.force, False, True, onward)
            yield touched
            face, goal = touched[-1], then
            if goal is None and left > 1:
                # That assumed a perfect stroke. Asking again is far quicker than a new landing.
                goal = self._next(self.ask([face])(), face, course)
                if goal:
                    upcoming = self.ask(sweep(face, goal))

    def _next(self, view: Prediction, face: ContactPatch, course: Course) -> ContactPatch | None:
        """The predicted goal as the tool can take it, if it can slide there from `face`."""
        goal = view.goal and self.reach.fitted(view.goal, self.arm.state(), course.obstacles)
        if goal is None or np.linalg.norm(goal.center - face.center) > _LONGEST_SLIDE:
            return None
        return goal if self.reach.can_slide(face, goal, course.obstacles) else None
