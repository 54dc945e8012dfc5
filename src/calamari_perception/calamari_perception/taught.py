"""Taught tasks: a copy of the goal network for each, tuned to tell what the tool should cover.

The shipped network is never changed by teaching, so it forgets nothing.
"""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from calamari_core.memory import SurfaceMemory
from calamari_core.poses import Array
from calamari_core.taught import Lesson, lessons_in
from calamari_core.weights_file import Model, load_weights, save_weights
from calamari_perception.features import STRIDE
from calamari_perception.network import MIXED_MAPS, WIDTH, GoalNetwork

_MODEL: Model = "contact goal"


class RegionNetwork(nn.Module):
    """The goal network's U-Net. A learned context stands in for the words."""

    def __init__(self, start: GoalNetwork) -> None:
        super().__init__()
        self.maps = copy.deepcopy(start).cpu()
        del self.maps.language
        self.context = nn.Parameter(torch.zeros(WIDTH))

    def forward(self, surface: Tensor) -> Tensor:
        """Logits (B, rows, columns) that a cell is to be touched, from `layers_of`."""
        count, _, rows, columns = surface.shape
        words = surface.new_zeros(count, MIXED_MAPS, rows // STRIDE, columns // STRIDE)
        context = self.context.expand(count, -1)
        logits = self.maps.decode(surface, surface.new_zeros(count, 6), context, words).logits
        return F.interpolate(logits[:, None], (rows, columns), mode="bilinear")[:, 0]


@dataclass(frozen=True, eq=False)
class Taught:
    lesson: Lesson
    network: RegionNetwork

    @torch.inference_mode()
    def chances(self, memory: SurfaceMemory) -> Array:
        """(rows, columns), for each cell, that it is to be touched."""
        return np.asarray(self.network(layers_of(memory)[None])[0].sigmoid().numpy())


def layers_of(memory: SurfaceMemory) -> Tensor:
    """(6, rows, columns), as in `Features.surface`, of a surface that is still untouched."""
    contrast = memory.contrast * ~memory.sunlit[..., None]
    layers = np.dstack([contrast, memory.seen, np.zeros((*memory.seen.shape, 2), np.float32)])
    return torch.from_numpy(layers).permute(2, 0, 1)


def load_policy(path: Path) -> tuple[GoalNetwork, list[Taught]]:
    network, lessons = GoalNetwork(), lessons_in(path)
    taught = [Taught(lesson, RegionNetwork(network)) for lesson in lessons]
    load_weights(_together(network, taught), path, _MODEL)
    return network.eval(), taught


def save_policy(
    network: GoalNetwork, taught: Sequence[Taught], path: Path, origin: dict[str, object]
) -> None:
    if taught:
        lessons = ",".join(each.lesson.model_dump_json() for each in taught)
        origin = origin | {"format": 2, "taught": f"[{lessons}]"}
    save_weights(_together(network, taught), path, _MODEL, origin)


def _together(network: GoalNetwork, taught: Sequence[Taught]) -> nn.Module:
    """The goal network's weights keep their names, so a file with no lessons has format 1."""
    lessons = nn.ModuleList(each.network for each in taught)
    return nn.ModuleDict({**dict(network.named_children()), "taught": lessons})
