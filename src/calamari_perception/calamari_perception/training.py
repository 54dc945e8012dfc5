"""Behaviour cloning of contact goals."""

import itertools
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor
from tqdm import tqdm

from calamari_core.memory import CELL
from calamari_core.optimization import mixed_precision, optimize
from calamari_core.weights_file import save_weights
from calamari_episodes.bag import find_episodes
from calamari_perception.hub import CLIP
from calamari_perception.network import GoalMaps, GoalNetwork, best_goal, cell_centers
from calamari_perception.observer import Senses
from calamari_perception.samples import Sample, random_crop, restyle, samples_of, stack

_BATCH = 32
_LABEL_SPREAD = 2.5  # grid cells
_HELD_OUT_EVERY = 15  # episodes


@dataclass(frozen=True)
class TrainingReport:
    episodes: int
    frames: int
    final_loss: float
    held_out_frames: int
    stop_agreement: float | None  # Share of held-out frames where it stops when the teacher does.
    median_error_m: float | None  # From the teacher's goal, on held-out frames.


def train(folder: Path, out: Path, steps: int, seed: int) -> TrainingReport:
    paths, senses = find_episodes(folder), Senses()
    episodes = [samples_of(path, senses) for path in tqdm(paths, "Encoding", unit="episode")]
    held_out = slice(_HELD_OUT_EVERY - 1, None, _HELD_OUT_EVERY)
    validation = list(itertools.chain(*episodes[held_out]))
    del episodes[held_out]
    samples = list(itertools.chain(*episodes))
    network, final_loss = fit(samples, steps, seed)
    origin = {"clip": CLIP.repository, "episodes": len(paths), "steps": steps, "seed": seed}
    save_weights(network, out, "contact goal", origin)
    scores = _validate(network, validation)
    return TrainingReport(len(paths), len(samples), final_loss, len(validation), *scores)


def fit(samples: list[Sample], steps: int, seed: int) -> tuple[GoalNetwork, float]:
    """A trained network, and its smoothed final loss."""
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    network = GoalNetwork().to(memory_format=torch.channels_last)

    def batch_loss() -> Tensor:
        chosen = rng.integers(len(samples), size=_BATCH)
        features, goals = stack([random_crop(samples[index], rng) for index in chosen])
        with mixed_precision():
            maps = network(restyle(features))
        return goal_loss(maps, goals)

    return network, optimize(network, batch_loss, steps, learning_rate=3e-3)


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
def _validate(network: GoalNetwork, samples: list[Sample]) -> tuple[float | None, float | None]:
    agreed, errors = [], []
    for sample in samples:
        goal = best_goal(network(stack([sample]).features))
        agreed.append((goal is not None) == bool(sample.goal[4]))
        if goal is not None and sample.goal[4]:
            errors.append(CELL * float((goal - sample.goal)[:2].norm()))
    return (
        float(np.mean(agreed)) if agreed else None,
        float(np.median(errors)) if errors else None,
    )
