"""The paper's policy. It always gives a goal: it has no way to stop or to decline."""

from collections import deque
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor

from calamari_core.camera import Frame
from calamari_core.cell import Workspace
from calamari_core.poses import Array
from calamari_core.protocols import Prediction, Query
from calamari_core.weights_file import check_weights, load_weights
from calamari_perception.features import HISTORY
from calamari_perception.paper.network import HeatmapEncoder, PaperNetwork
from calamari_perception.paper.relevancy import SIDE, CropCount, RelevancyClip
from calamari_perception.paper.view import WorkspaceView


class PaperPolicy:
    """Implements `FramePolicy`, for one episode at a time."""

    def __init__(self, workspace: Workspace, weights: Path) -> None:
        self._workspace = workspace
        self._network = load_weights(PaperNetwork(), weights, "paper contact goal")
        trained_with = check_weights(weights, "paper contact goal").get("crops")
        crops: CropCount = 408 if trained_with == "408" else 35
        self._clip, self._encode = RelevancyClip(crops), HeatmapEncoder()
        self._episode = ""
        self._history: deque[Tensor] = deque(maxlen=HISTORY)

    @torch.no_grad()
    def predict(self, frame: Frame, robot: Sequence[Array], query: Query) -> Prediction:
        if not query.episode or query.episode != self._episode:
            self._episode, self._view = query.episode, WorkspaceView(frame, robot, self._workspace)
            self._history.clear()
        text = self._clip.text(query.instruction)
        features = self._encode(self._clip.heatmaps(self._view.image(frame.color), text))
        self._history.extend([features] * (1 if self._history else HISTORY))
        mask = self._network(text.embeddings[None], torch.stack(list(self._history))[None])[0]
        goal = self._view.patch(cv2.resize(mask.numpy(), (SIDE, SIDE)))
        surface = self._view.base_from_surface
        return Prediction(goal, "", surface, frame.camera.position, np.empty((0, 3)))
