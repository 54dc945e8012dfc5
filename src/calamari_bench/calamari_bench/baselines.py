"""Methods to compare with: blind policies, and the paper's Algorithm 1 that runs any baseline."""

import uuid
from collections.abc import Iterator, Sequence

import numpy as np

from calamari_core.camera import Frame
from calamari_core.cell import Workspace
from calamari_core.contact import ContactPatch
from calamari_core.errors import CalamariError, Code
from calamari_core.poses import Array, Pose, invert, planar_pose, transform
from calamari_core.protocols import ContactPlanner, GoalPredictor, Prediction, Query
from calamari_core.surface import fit_surface
from calamari_core.task import Task

Goals = Iterator[tuple[float, float, float]]  # Base x, y and yaw.
PAPER_GOAL_LIMITS = {"wipe": 20, "sweep": 3, "push": 1}


class PaperExecutive:
    """Reaches a goal, then looks for the next. It never lifts, and never decides to stop."""

    def __init__(self, predictor: GoalPredictor, planner: ContactPlanner, task: Task) -> None:
        self._predictor, self._planner, self._task = predictor, planner, task
        self.goals = 0

    def execute(self, instruction: str) -> str:
        query, task = Query(instruction, episode=uuid.uuid4().hex), self._task
        while self.goals < PAPER_GOAL_LIMITS[task.skill]:
            if (goal := self._predictor.request(query)().goal) is None:
                break
            self.goals += 1
            try:
                self._planner.reach(goal, task.force, task.skill == "push", stay_in_contact=True)
            except CalamariError as error:
                if error.code is not Code.UNREACHABLE:  # That costs a goal, not the episode.
                    raise
        raise CalamariError(Code.GOAL_LIMIT, f"Stopped after {self.goals} contact goals.")


class BlindPolicy:
    """Implements `FramePolicy`, for one episode. It uses depth to find the table, and no more."""

    def __init__(self, goals: Goals, face: ContactPatch, workspace: Workspace) -> None:
        self._goals, self._face, self._workspace = goals, face, workspace
        self._surface: Pose | None = None

    def predict(self, frame: Frame, robot: Sequence[Array], query: Query) -> Prediction:
        if self._surface is None:
            self._surface = fit_surface(frame, self._workspace.surface_bounds, robot=robot)
        goal, surface = None, self._surface
        if planned := next(self._goals, None):
            x, y, _ = transform(invert(surface), np.array([*planned[:2], surface[2, 3]]))
            pose = surface @ planar_pose(x, y, 0, planned[2])
            goal = ContactPatch(pose, self._face.length, self._face.width)
        return Prediction(goal, "", surface, frame.camera.position, np.empty((0, 3)))


def raster_goals(bounds: Array, face: ContactPatch) -> Goals:
    """Lanes along y, wide edge first, starting with the one nearest the middle of `bounds`."""
    (x_low, y_low), (x_high, y_high) = bounds + np.outer((1, -1), (face.length, face.width)) / 2
    lanes = np.linspace(x_low, x_high, int(np.ceil((x_high - x_low) / face.length)) + 1)
    for index, x in enumerate(sorted(lanes, key=lambda x: abs(x - lanes.mean()))):
        for y in (y_low, y_high)[:: -1 if index % 2 else 1]:
            yield x, y, 0.0


def random_goals(bounds: Array, face: ContactPatch, seed: int) -> Goals:
    rng = np.random.default_rng([seed, 3])
    while True:
        x, y = rng.uniform(bounds[0] + face.width / 2, bounds[1] - face.width / 2)
        yield x, y, rng.uniform(-np.pi / 2, np.pi / 2)
