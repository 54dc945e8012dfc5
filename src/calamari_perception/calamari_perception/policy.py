"""From a frame and an instruction to the next contact goal."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
import torch
from safetensors.torch import load_file

from calamari_core.camera import Frame
from calamari_core.cell import Workspace
from calamari_core.errors import CalamariError, Code, bad_input
from calamari_core.grid import SurfaceGrid
from calamari_core.poses import Array
from calamari_core.protocols import Prediction, Query
from calamari_perception.features import Features, Observer, vector_patch
from calamari_perception.heatmaps import Clip
from calamari_perception.network import GoalNetwork, best_goal
from calamari_perception.weights_file import SHIPPED_WEIGHTS, read_metadata

_REMEMBERED_EPISODES = 4


@dataclass(frozen=True, eq=False)
class Explanation:
    """What lay behind a prediction. Maps cover `grid`, at any resolution."""

    grid: SurfaceGrid
    visible: Array  # Where the bare surface shows.
    word_maps: dict[str, Array]
    goal_mask: Array

    def in_image(self, raster: Array, frame: Frame) -> Array:
        """A map with values from 0 to 1, as the camera sees it."""
        full = cv2.resize(raster.astype(np.float32), self.grid.shape[::-1])
        return self.grid.to_image(full, frame.camera)

    def over(self, frame: Frame, heat: Array) -> Array:
        """The frame, tinted by a map (scaled to its peak) where the bare surface shows."""
        levels = (255 * self.in_image(heat / max(heat.max(), 1e-6), frame)).astype(np.uint8)
        tint = cv2.applyColorMap(levels, cv2.COLORMAP_TURBO)[..., ::-1]
        share = 0.5 * self.in_image(self.visible, frame)[..., None]
        return np.asarray(frame.color * (1 - share) + tint * share, dtype=np.uint8)


class ContactPolicy:
    """Implements `FramePolicy`. With no workspace, it works on all the surface in view."""

    def __init__(
        self,
        workspace: Workspace | None,
        weights: Path = SHIPPED_WEIGHTS,
        device: Literal["cpu", "cuda"] = "cpu",
    ) -> None:
        if device == "cuda" and not torch.cuda.is_available():
            raise CalamariError(Code.NOT_READY, "No CUDA device was found. Predict on `cpu`.")
        self._workspace, self._device = workspace, device
        self._network = _load_network(weights).to(device)
        self._clip = Clip(device)
        self._episodes: OrderedDict[tuple[str, str], Observer] = OrderedDict()
        self.explanation: Explanation | None = None  # Of the latest prediction.

    @torch.inference_mode()
    def predict(self, frame: Frame, robot: Sequence[Array], query: Query) -> Prediction:
        words = self._clip.text(query.instruction).words
        observer = self._observer(frame, query)
        features = observer.observe(frame, robot, query)
        vector = best_goal(self._network(Features(*(f[None].to(self._device) for f in features))))
        memory = observer.memory
        goal = None if vector is None else vector_patch(vector, memory.grid)
        self.explanation = Explanation(
            memory.grid,
            memory.visible,
            dict(zip(words, features.word_maps.numpy(), strict=True)),
            memory.grid.mask([goal] if goal else []),
        )
        return memory.prediction(goal)

    def _observer(self, frame: Frame, query: Query) -> Observer:
        key = (query.episode, query.instruction)
        observer = self._episodes.pop(key, None) or Observer(self._clip, frame, self._workspace)
        if query.episode:
            self._episodes[key] = observer
            if len(self._episodes) > _REMEMBERED_EPISODES:
                self._episodes.popitem(last=False)
        return observer


def _load_network(path: Path) -> GoalNetwork:
    read_metadata(path)
    network, weights = GoalNetwork(), load_file(path)
    shapes = [{k: v.shape for k, v in state.items()} for state in (weights, network.state_dict())]
    if shapes[0] != shapes[1] or not all(value.isfinite().all() for value in weights.values()):
        raise bad_input(f"The weights in {path} are damaged. Train them again.")
    network.load_state_dict(weights)
    return network.eval()
