"""The network's inputs and outputs. Training and inference share them."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from calamari_core.contact import ContactPatch
from calamari_core.grid import SurfaceGrid

STRIDE = 4  # Grid cells along the side of one goal cell, which makes it 1 cm.
HISTORY = 4  # Frames that the temporal transformer sees.
THUMBNAIL = 8  # Side of a heatmap as the visual-language transformer sees it.


class Features(NamedTuple):
    """One observation, or a batch of them under a leading dimension."""

    surface: Tensor  # (6, rows, columns): RGB contrast of wanted marks, seen, covered, target
    word_maps: Tensor  # (words, rows / STRIDE, columns / STRIDE)
    thumbnails: Tensor  # (HISTORY, words, THUMBNAIL^2), oldest first
    text: Tensor  # (1 + words, 512); rows of zeros are padding
    last_contact: Tensor  # (6,) a patch vector; zeros if there is none


def patch_vector(patch: ContactPatch | None, grid: SurfaceGrid) -> Tensor:
    """Column and row (in grid cells), cosine and sine of twice the yaw, length and width (m)."""
    if patch is None:
        return torch.zeros(6)
    angle = 2 * grid.origin.place_of(patch.pose)[3]
    shape = (np.cos(angle), np.sin(angle), patch.length, patch.width)
    return torch.tensor([*grid.to_cells(patch.center), *shape], dtype=torch.float32)


def vector_patch(vector: Tensor, grid: SurfaceGrid, height: float) -> ContactPatch:
    """The inverse of `patch_vector`, `height` (m) above the bare surface that the grid lies on."""
    column, row, cos, sin, length, width = vector.tolist()
    # Across a bend, a flat tool would touch only with its middle.
    yaw = 0 if grid.curvature else np.arctan2(sin, cos) / 2
    pose = grid.origin.pose_at(column * grid.cell, row * grid.cell, height, yaw)
    return ContactPatch(pose, length, width, grid.curvature)
