"""One episode of a taught task: look until the first touch, then cover what was found."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from calamari_core.camera import Frame
from calamari_core.cell import Workspace
from calamari_core.cover_plan import CoverPlan
from calamari_core.memory import SurfaceMemory
from calamari_core.poses import Array
from calamari_core.protocols import Prediction, Query
from calamari_core.relief import Relief
from calamari_perception.explanation import Explanation
from calamari_perception.taught import Taught


class Coverer:
    """What the tool leaves changes the surface's looks, so later frames are not read."""

    def __init__(
        self, taught: Taught, first: Frame, robot: Sequence[Array], workspace: Workspace | None
    ) -> None:
        self._taught, self._memory = taught, SurfaceMemory(first, workspace, robot)
        self._tops: Array = np.empty((0, 3))
        self._has_begun = False
        self._plan: CoverPlan
        self.explanation: Explanation

    def predict(self, frame: Frame, robot: Sequence[Array], query: Query) -> Prediction:
        memory, grid = self._memory, self._memory.grid
        self._has_begun |= bool(query.planned or query.touched or query.skipped)
        if not (self._has_begun and memory.seen.any()):
            if memory.can_use(frame, query):
                self._tops = Relief(frame, grid.middle, robot, grid.curvature).obstacles(self._tops)
            memory.update(frame, robot, Query(""))
            chances = self._taught.chances(memory) * memory.seen
            self._plan = CoverPlan(grid, chances > 0.5, self._taught.lesson.face)
            self.explanation = Explanation(grid, memory.seen, {self._taught.lesson.name: chances})
        prediction = memory.prediction(self._plan.goal(query), "cover")
        unseen = prediction.unseen[: 0 if self._has_begun else None]
        return dataclasses.replace(prediction, unseen=unseen, obstacles=self._tops)
