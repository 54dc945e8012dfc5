"""A dry run: the executive works as ever, on an arm and a planner that only take notes."""

import dataclasses
from collections.abc import Callable, Sequence

import numpy as np

from calamari_core.contact import ContactPatch, sweep
from calamari_core.errors import CalamariError, Code
from calamari_core.hand import HandCommand
from calamari_core.poses import Array, Pose
from calamari_core.protocols import NO_COURSE, ArmState, Course, GoalPredictor, Prediction, Query
from calamari_core.tool import Tool
from calamari_motion.kinematics import Kinematics
from calamari_motion.reach import Reach
from calamari_motion.travel import path_over


class PhantomArm:
    """Implements `Arm`, as far as travel goes. It has no link to the real one."""

    def __init__(self, start: ArmState, kinematics: Kinematics) -> None:
        self._state, self._kinematics = start, kinematics
        self.path = [start.base_from_tcp]

    def state(self) -> ArmState:
        return self._state

    def follow_path(self, poses: Sequence[Pose]) -> None:
        for pose in poses:
            if (joints := self._kinematics.inverse(pose, self._state.joints)) is None:
                raise CalamariError(
                    Code.UNREACHABLE, f"The arm would not reach {pose[:3, 3].round(2).tolist()} m."
                )
            moved = {"base_from_tcp": pose, "base_from_target": pose}
            self._state = dataclasses.replace(self._state, joints=joints, **moved)  # type: ignore[arg-type]
            self.path.append(pose)

    def command(self, target: Pose, stiffness: Array | None = None) -> ArmState:
        self.follow_path([target])
        return self._state

    def grip(self, command: HandCommand) -> float:
        raise CalamariError(Code.DISABLED, "A dry run ends where the fingers would first move.")

    def keep(self) -> None: ...

    def halt(self) -> None: ...

    def tare(self) -> None: ...


class PhantomPlanner:
    """Implements `ContactPlanner`, with straight strokes."""

    def __init__(self, arm: PhantomArm, tool: Tool, reach: Reach) -> None:
        self._arm, self._tool, self._reach = arm, tool, reach
        self.goals: list[ContactPatch] = []
        self._left_at: Pose | None = None

    def reach(
        self,
        goal: ContactPatch,
        force: float,
        press: bool,
        stay_in_contact: bool,
        course: Course = NO_COURSE,
    ) -> list[ContactPatch]:
        tool, state = self._tool, self._arm.state()
        end = self._reach.face_pose(goal, state) @ tool.face_from_tcp
        slides = state.base_from_tcp is self._left_at
        self._arm.follow_path(
            [end] if slides else path_over(state.base_from_tcp, end, goal.pose, tool)
        )
        self._left_at = end
        self.goals.append(goal)
        return sweep(tool.touch_at(state.base_from_tcp if slides else end, goal.curvature), goal)


class AsIfDone:
    """Implements `GoalPredictor`. What the phantom touched counts as clean; it hides nothing."""

    def __init__(self, predictor: GoalPredictor) -> None:
        self._predictor = predictor
        self._done: list[ContactPatch] = []

    def request(self, query: Query) -> Callable[[], Prediction]:
        self._done += query.touched
        query = dataclasses.replace(query, touched=(), skipped=[*query.skipped, *self._done])
        pending = self._predictor.request(query)
        return lambda: dataclasses.replace(pending(), unseen=np.empty((0, 3)))
