"""From a frame and an instruction to the next contact goal."""

import dataclasses
from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np
import torch

from calamari_core.camera import Frame
from calamari_core.cell import Workspace
from calamari_core.contact import LONGEST_SLIDE, ContactPatch, sweep
from calamari_core.devices import require_device
from calamari_core.masks import grow
from calamari_core.poses import Array
from calamari_core.protocols import Prediction, Query
from calamari_perception.coverer import Coverer
from calamari_perception.explanation import Explanation
from calamari_perception.features import STRIDE, Features, vector_patch
from calamari_perception.network import best_goal
from calamari_perception.observer import Observer, Senses
from calamari_perception.shipped import SHIPPED_WEIGHTS
from calamari_perception.taught import Taught, load_policy

_REMEMBERED_EPISODES = 4
_MAX_WIPES = 5  # A mark that is still there after this many does not come off.
_MAX_SWEEPS = 3  # Counted where they aim, since all strokes cross the same place before the pan.
_CORNER = 0.022  # m from a side wall, where no broom gets hold of debris.
_FIRST_TOUCH_LOGIT = 1.2  # Touching a clean table is worse than one stroke too many.
_NEAR_MARK = 10  # grid cells
_OBJECT_CORE = 6  # grid cells; thinner gaps in the bare surface are noise.


class ContactPolicy:
    """Implements `FramePolicy`. With no workspace, it works on all the surface in view."""

    def __init__(
        self,
        workspace: Workspace | None,
        weights: Path = SHIPPED_WEIGHTS,
        device: Literal["cpu", "cuda"] = "cpu",
    ) -> None:
        require_device(device)
        self._workspace, self._device = workspace, device
        network, self._taught = load_policy(weights)
        self.network = network.to(device)
        self.senses = Senses(device)
        self._episodes: OrderedDict[tuple[str, str], Observer | Coverer] = OrderedDict()
        self.explanation: Explanation | None = None  # Of the latest prediction.

    def skill_for(self, instruction: str) -> str:
        """Raises if there is none."""
        return (
            "cover" if self._lesson_for(instruction) else self.senses.reader.read(instruction).skill
        )

    @torch.inference_mode()
    def predict(self, frame: Frame, robot: Sequence[Array], query: Query) -> Prediction:
        observer = self._observer(frame, robot, query)
        if isinstance(observer, Coverer):
            prediction = observer.predict(frame, robot, query)
            self.explanation = observer.explanation
            return prediction
        features, memory = observer.observe(frame, robot, query), observer.memory
        word_maps = dict(zip(observer.text.words, features.word_maps.numpy(), strict=True))
        self.explanation = Explanation(memory.grid, memory.visible, word_maps)

        goal, gave_up = self._goal(features, observer), False
        if goal and (hopeless := _hopeless(observer)).any():
            features.surface[:3, torch.from_numpy(hopeless)] = 0
            goal = self._goal(features, observer)
            gave_up = goal is None
        if goal and _is_in_the_way(observer, goal):
            goal = None  # For this stroke: the executive lifts the tool, and asks again.
        if goal and observer.pans.pan:
            observer.note_aim(goal.center)
        prediction = memory.prediction(goal, observer.intent.skill)
        return dataclasses.replace(
            prediction,
            target=observer.intent.target,
            gave_up=gave_up,
            pan=observer.pans.pan,
            obstacles=observer.obstacles,
        )

    def _goal(self, features: Features, observer: Observer) -> ContactPatch | None:
        if observer.intent.skill == "sweep" and observer.pans.pan is None:
            return None
        maps = self.network(Features(*(part[None].to(self._device) for part in features)))
        if observer.marks:  # Whatever else looks like a mark, aim only at one that was named.
            near = grow(observer.marks.named & ~observer.memory.covered, _NEAR_MARK)
            maps.logits[0, torch.from_numpy(~near[::STRIDE, ::STRIDE])] = -torch.inf
        if (last := observer.memory.last_contact) and observer.intent.skill == "wipe":
            cells = observer.memory.grid.points[::STRIDE, ::STRIDE]  # Finish this patch first.
            far = np.linalg.norm(cells - last.center, axis=-1) > LONGEST_SLIDE
            maps.logits[0, torch.from_numpy(far)] = -torch.inf
        may_be_clean = observer.memory.is_untouched and not observer.intent.target
        vector = best_goal(maps, _FIRST_TOUCH_LOGIT if may_be_clean else 0)
        if vector is None:
            return None
        return vector_patch(vector, observer.memory.grid, observer.target_height)

    def _lesson_for(self, instruction: str) -> Taught | None:
        return next((each for each in self._taught if each.lesson.answers(instruction)), None)

    def _observer(self, frame: Frame, robot: Sequence[Array], query: Query) -> Observer | Coverer:
        key = (query.episode, query.instruction)
        observer = self._episodes.pop(key, None)
        if observer is None and (taught := self._lesson_for(query.instruction)):
            observer = Coverer(taught, frame, robot, self._workspace)
        observer = observer or Observer(
            self.senses, query.instruction, frame, robot, self._workspace
        )
        if query.episode:
            self._episodes[key] = observer
            if len(self._episodes) > _REMEMBERED_EPISODES:
                self._episodes.popitem(last=False)
        return observer


def _hopeless(observer: Observer) -> Array:
    """Cells whose dirt does not come off, or lies beside or behind the dustpan."""
    if (pan := observer.pans.pan) is None:
        return observer.memory.wipes >= _MAX_WIPES
    across, inward, _ = np.moveaxis(pan.local(observer.memory.grid.points), -1, 0)
    cornered = (inward > -_CORNER / 2) & (np.abs(across) > pan.opening / 2 - _CORNER)
    return np.asarray(cornered | (inward > pan.depth) | (observer.attempts >= _MAX_SWEEPS))


def _is_in_the_way(observer: Observer, goal: ContactPatch) -> bool:
    """Whether sliding to the goal would cross an object, unseen table, or marks to be kept."""
    memory = observer.memory
    if memory.last_contact is None:
        return False
    keep_off = ~grow(memory.seen, _OBJECT_CORE)
    if observer.marks:
        keep_off |= observer.marks.others
    stroke = sweep(memory.last_contact, goal)
    between = memory.grid.mask(stroke) & ~grow(memory.grid.mask([stroke[0], stroke[-1]]), 8)
    return bool((between & keep_off).any())
