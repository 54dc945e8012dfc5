"""The network's inputs, from the surface memory. Training and inference share them."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from calamari_core.camera import Frame
from calamari_core.cell import Workspace
from calamari_core.contact import ContactPatch
from calamari_core.grid import SurfaceGrid
from calamari_core.memory import SurfaceMemory
from calamari_core.poses import Array, invert, planar_pose, yaw_of
from calamari_core.protocols import Query
from calamari_perception.heatmaps import Clip

STRIDE = 4  # Grid cells along the side of one goal cell, which makes it 1 cm.
HISTORY = 4  # Frames that the temporal transformer sees.
THUMBNAIL = 8  # Side of a heatmap as the visual-language transformer sees it.


class Features(NamedTuple):
    """One observation, or a batch of them under a leading dimension."""

    surface: Tensor  # (5, rows, columns): RGB contrast, seen, covered
    word_maps: Tensor  # (words, rows / STRIDE, columns / STRIDE)
    thumbnails: Tensor  # (HISTORY, words, THUMBNAIL^2), oldest first
    text: Tensor  # (1 + words, 512); rows of zeros are padding
    last_contact: Tensor  # (6,) a patch vector; zeros if there is none


def patch_vector(patch: ContactPatch | None, grid: SurfaceGrid) -> Tensor:
    """Column and row (in grid cells), cosine and sine of twice the yaw, length and width (m)."""
    if patch is None:
        return torch.zeros(6)
    angle = 2 * yaw_of(invert(grid.base_from_grid) @ patch.pose)
    shape = (np.cos(angle), np.sin(angle), patch.length, patch.width)
    return torch.tensor([*grid.to_cells(patch.center), *shape], dtype=torch.float32)


def vector_patch(vector: Tensor, grid: SurfaceGrid) -> ContactPatch:
    """The inverse of `patch_vector`. The grid lies on the bare surface, so this de-projects."""
    column, row, cos, sin, length, width = vector.tolist()
    pose = planar_pose(column * grid.cell, row * grid.cell, 0, np.arctan2(sin, cos) / 2)
    return ContactPatch(grid.base_from_grid @ pose, length, width)


class Observer:
    """Turns the frames of one episode into features."""

    def __init__(self, clip: Clip, first: Frame, workspace: Workspace | None) -> None:
        self._clip = clip
        self.memory = SurfaceMemory(first, workspace)
        self._thumbnails: deque[Tensor] = deque(maxlen=HISTORY)

    def observe(self, frame: Frame, robot: Sequence[Array], query: Query) -> Features:
        memory, text = self.memory, self._clip.text(query.instruction)
        memory.update(frame, robot, query)
        heatmaps = self._clip.heatmaps(memory.color, text)
        thumbnail = F.adaptive_avg_pool2d(heatmaps, THUMBNAIL).flatten(1)
        self._thumbnails.extend([thumbnail] * (1 if self._thumbnails else HISTORY))
        size = [side // STRIDE for side in memory.grid.shape]
        layers = np.dstack([memory.contrast, memory.seen, memory.covered])
        return Features(
            surface=torch.from_numpy(layers).permute(2, 0, 1),
            word_maps=F.interpolate(heatmaps[None], size, mode="bilinear")[0],
            thumbnails=torch.stack(list(self._thumbnails)),
            text=text.embeddings,
            last_contact=patch_vector(memory.last_contact, memory.grid),
        )
