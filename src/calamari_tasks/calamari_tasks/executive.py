"""The paper's Algorithm 1, with prediction overlapping motion and a look before finishing."""

import uuid
from collections.abc import Callable
from enum import StrEnum

from calamari_core.cell import Workspace
from calamari_core.contact import ContactPatch, sweep
from calamari_core.errors import CalamariError, Code
from calamari_core.poses import Pose
from calamari_core.protocols import Arm, ContactPlanner, GoalPredictor, Prediction, Query
from calamari_core.task import Task, instruction_words
from calamari_core.tool import Tool
from calamari_motion.kinematics import Kinematics
from calamari_motion.reach import Reach
from calamari_motion.travel import at_travel_height
from calamari_motion.viewpoint import pose_to_look_from

_MAX_LOOKS = 4  # Moves aside in a row, with no goal between them.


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
        task: Task,
        tool: Tool,
        workspace: Workspace,
    ) -> None:
        task.require_tool(tool)
        self._arm, self._predictor, self._planner = arm, predictor, planner
        self._task, self._tool, self._workspace = task, tool, workspace
        self._kinematics = Kinematics(tool)
        self._reach = Reach(tool, self._kinematics, workspace)
        self._query = Query("")
        self._touched: list[ContactPatch] = []
        self.phase, self.goals = Phase.LOOKING, 0

    def execute(self, instruction: str) -> str:
        """Work until nothing is left to do, and say what was done. Raises on any failure."""
        self.phase, self.goals, self._touched = Phase.LOOKING, 0, []
        instruction_words(instruction)
        self._arm.state()
        self._query = Query(instruction, episode=uuid.uuid4().hex)
        view = self._search()
        while view.goal is not None:
            if self.goals >= self._task.goal_limit:
                raise CalamariError(
                    Code.GOAL_LIMIT,
                    f"Marks remain after {self.goals} contact goals. Send the instruction again, "
                    "or raise the task's `goal_limit`.",
                )
            self._stroke(view.goal)
            view = self._search()
        if not self.goals:
            return "Nothing to do: the surface is clean."
        return f"The surface is clean after {self.goals} contact goals."

    def _stroke(self, first: ContactPatch) -> None:
        """Land, slide from goal to goal for as long as there is one, and lift."""
        self.phase = Phase.REACHING
        goal: ContactPatch | None = first
        face = ContactPatch(first.pose, self._tool.face.length, self._tool.face.width)
        try:
            while goal is not None and self.goals < self._task.goal_limit:
                goal = self._reach.nudged(goal, self._arm.state())
                upcoming = self._request(planned=sweep(face, goal.pose))
                self._touched = self._planner.reach(goal, self._task.force, stay_in_contact=True)
                self.goals += 1
                face, goal = self._touched[-1], upcoming().goal
                if goal is None:
                    # That assumed a perfect stroke. Asking again is far quicker than a new landing.
                    goal = self._request(planned=[face])().goal
        except CalamariError as error:
            # The arm is sound after these, so do not leave the tool on the table.
            if error.code in (Code.UNREACHABLE, Code.SURFACE_NOT_FOUND, Code.BAD_INPUT):
                self._lift(first.pose)
            elif error.code is not Code.BUSY:  # Then the motion is someone else's.
                self._arm.halt()
            raise
        self._lift(first.pose)

    def _search(self) -> Prediction:
        """Look for a goal, moving aside until the arm hides nothing that needs a look."""
        for _ in range(_MAX_LOOKS + 1):
            self.phase = Phase.LOOKING
            view = self._request(planned=[])()
            if view.goal is not None:
                return view
            state = self._arm.state()
            raised = at_travel_height(state.base_from_target, view.base_from_surface, self._tool)
            aside = pose_to_look_from(raised, state, view, self._kinematics, self._workspace)
            if aside is None:
                return view
            self.phase = Phase.MOVING_ASIDE
            self._arm.follow_path([raised, aside])
        raise CalamariError(
            Code.VIEW_BLOCKED,
            "The arm hides part of the surface wherever it goes. Move the camera away from it.",
        )

    def _request(self, planned: list[ContactPatch]) -> Callable[[], Prediction]:
        query = Query(self._query.instruction, self._query.episode, self._touched, planned)
        self._touched = []
        return self._predictor.request(query)

    def _lift(self, base_from_surface: Pose) -> None:
        self.phase = Phase.LIFTING
        now = self._arm.state().base_from_target
        self._arm.follow_path([at_travel_height(now, base_from_surface, self._tool)])
