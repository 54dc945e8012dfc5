"""Keeps the decisions of an episode as key frames."""

import dataclasses
from collections.abc import Sequence

from calamari_core.camera import Frame
from calamari_core.contact import ContactPatch
from calamari_core.poses import Array
from calamari_core.protocols import (
    NO_COURSE,
    ContactPlanner,
    Course,
    FramePolicy,
    Prediction,
    Query,
)
from calamari_episodes.episode import KeyFrame
from calamari_sim.renderer import Renderer
from calamari_sim.simulator import Simulator


class PredictionRecorder:
    """Implements `FramePolicy` by passing each query on, and keeping it with its answer."""

    def __init__(self, policy: FramePolicy, simulator: Simulator, record: list[KeyFrame]) -> None:
        self._policy, self._simulator, self._record = policy, simulator, record

    def predict(self, frame: Frame, robot: Sequence[Array], query: Query) -> Prediction:
        prediction, now = self._policy.predict(frame, robot, query), self._simulator.reading
        self._record.append(KeyFrame(now.stamp, frame, now.joints, query, prediction.goal))
        return prediction


class WaypointRecorder:
    """Implements `ContactPlanner`, keeping the paper's key frames: one before each waypoint."""

    def __init__(
        self,
        planner: ContactPlanner,
        simulator: Simulator,
        camera: Renderer,
        record: list[KeyFrame],
    ) -> None:
        self._planner, self._simulator = planner, simulator
        self._camera, self._record = camera, record
        self._start = self._look()  # Later, the tool already hovers over its first waypoint.

    def reach(
        self,
        goal: ContactPatch,
        force: float,
        press: bool,
        stay_in_contact: bool,
        course: Course = NO_COURSE,
    ) -> list[ContactPatch]:
        key = self._look() if self._record else self._start
        self._record.append(dataclasses.replace(key, goal=goal))
        return self._planner.reach(goal, force, press, stay_in_contact, course)

    def _look(self) -> KeyFrame:
        simulator, now = self._simulator, self._simulator.reading
        frame = self._camera.render(simulator.data.qpos, simulator.specks_left)
        return KeyFrame(now.stamp, frame, now.joints, Query(""), None)
