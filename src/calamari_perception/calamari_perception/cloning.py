"""Behaviour cloning of contact goals."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor
from tqdm import tqdm

from calamari_core.memory import CELL
from calamari_core.optimization import Progress, mixed_precision, optimize
from calamari_perception.features import Features
from calamari_perception.network import GoalMaps, GoalNetwork, best_goal, cell_centers
from calamari_perception.observer import Senses
from calamari_perception.samples import (
    Sample,
    SampleStore,
    held_out,
    random_crop,
    restyle,
    samples_of,
    stack,
)

_BATCH = 32
_LABEL_SPREAD = 2.5  # grid cells
_NEAR = 0.03  # m from the demonstrator's goal
_MOST_VALIDATED = 60  # frames


def clone(
    network: GoalNetwork,
    paths: Sequence[Path],
    steps: int,
    seed: int,
    progress: Progress,
    learning_rate: float,
) -> None:
    """Train in place on the decisions of scripted demonstrations."""
    senses, rng = Senses(), np.random.default_rng(seed)
    torch.manual_seed(seed)
    network.train().to(memory_format=torch.channels_last)
    with SampleStore() as training, SampleStore() as validation:
        for index, path in enumerate(tqdm(paths, "Encoding", unit="episode")):
            for features, goal in samples_of(path, senses):
                (validation if held_out(index, len(paths)) else training).append([*features, goal])

        def batch_loss() -> Tensor:
            chosen = (_sample(training[i]) for i in rng.integers(len(training), size=_BATCH))
            features, goals = stack([random_crop(sample, rng) for sample in chosen])
            with mixed_precision():
                maps = network(restyle(features))
            return goal_loss(maps, goals)

        def agreement() -> float:
            some = range(0, len(validation), 1 + len(validation) // _MOST_VALIDATED)
            return float(np.mean([_agrees(network, _sample(validation[i])) for i in some]))

        validate = agreement if validation else None
        optimize(network, batch_loss, steps, learning_rate, progress, validate)


def _sample(tensors: list[Tensor]) -> Sample:
    return Sample(Features(*tensors[:-1]), tensors[-1])


def goal_loss(maps: GoalMaps, goals: Tensor) -> Tensor:
    """Cross-entropy over the centre or "nothing", plus the shape's error at the true centre."""
    active = goals[:, 4] > 0
    offsets = cell_centers(maps.logits) - goals[:, None, None, :2]
    label = (-offsets.square().sum(-1) / (2 * _LABEL_SPREAD**2)).flatten(1).softmax(1)
    label = label * active[:, None]
    choice = F.cross_entropy(
        F.pad(maps.logits.flatten(1), (0, 1)), torch.cat([label, ~active[:, None]], 1)
    )
    direction = (maps.direction.flatten(2) - goals[:, 2:4, None]).square().sum(1)
    size = (maps.size.flatten(2).log() - goals[:, 4:, None].clamp(min=1e-3).log()).abs().sum(1)
    return choice + (label * (direction + size)).sum(1).mean()


@torch.inference_mode()
def _agrees(network: GoalNetwork, sample: Sample) -> bool:
    """Whether it stops when the demonstrator does, and else aims near to the same place."""
    goal = best_goal(network(stack([sample]).features))
    if goal is None or not sample.goal[4]:
        return goal is None and not sample.goal[4]
    return bool(CELL * (goal - sample.goal)[:2].norm() < _NEAR)
