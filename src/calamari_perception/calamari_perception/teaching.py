"""Fine-tunes a region network on guided demonstrations of one task."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor
from tqdm import tqdm

from calamari_core.errors import Code, bad_input
from calamari_core.memory import SurfaceMemory
from calamari_core.optimization import Progress, mixed_precision, optimize
from calamari_core.protocols import Query
from calamari_core.taught import Lesson
from calamari_episodes.bag import read_events, read_info
from calamari_episodes.episode import Shot
from calamari_episodes.labelling import label
from calamari_motion.kinematics import Kinematics
from calamari_perception.network import GoalNetwork
from calamari_perception.samples import SampleStore, held_out, restyle_surface
from calamari_perception.taught import RegionNetwork, Taught, layers_of

_BATCH, _CROP = 12, 128  # samples, and grid cells
_ELSEWHERE = 0.2  # Share of the crops that need not show what was touched.
_LOOK_PERIOD, _LAST_LOOK = 0.5, 0.5  # s between the frames that are used, and before the touch


def teach(
    start: GoalNetwork, paths: Sequence[Path], steps: int, seed: int, progress: Progress
) -> Taught:
    torch.manual_seed(seed)
    network = RegionNetwork(start).train().to(memory_format=torch.channels_last)
    with SampleStore() as training, SampleStore() as validation:
        for index, path in enumerate(tqdm(paths, "Labelling", unit="episode")):
            (validation if held_out(index, len(paths)) else training).append([_example(path)])

        def batch_loss() -> Tensor:
            chosen = torch.randint(len(training), (_BATCH,)).tolist()
            crops = torch.stack([_random_crop(training[index][0].float()) for index in chosen])
            with mixed_precision():
                logits = network(restyle_surface(crops[:, :-1]))
            return F.binary_cross_entropy_with_logits(logits, crops[:, -1])

        @torch.inference_mode()
        def overlap() -> float:
            shares = []
            for (example,) in validation:
                found, true = network(example[None, :-1].float())[0] > 0, example[-1] > 0.5
                shares.append(float((found & true).sum() / (found | true).sum().clamp(min=1)))
            return float(np.mean(shares))

        optimize(network, batch_loss, steps, 3e-3, progress, overlap if validation else None)
    return Taught(_lesson(paths), network)


def _lesson(paths: Sequence[Path]) -> Lesson:
    infos = [read_info(path) for path in paths]
    phrases = (text for info in infos for text in (info.instruction, *info.phrasings))
    tool = infos[0].tool
    assert tool
    face = (float(tool.face.length), float(tool.face.width))
    return Lesson(name=infos[0].task, instructions=tuple(dict.fromkeys(phrases)), face=face)


def _example(path: Path) -> Tensor:
    """(7, rows, columns): the surface as it was seen before the first touch, then the contact."""
    labels = label(path)
    if labels.outcome != Code.SUCCEEDED:
        raise bad_input(f"{path} ended with `{labels.outcome}`. Remove it from the folder.")
    memory = SurfaceMemory(labels.first, labels.info.workspace, labels.robot)
    kinematics, due = Kinematics(labels.tool), -np.inf
    for shot in (event for event in read_events(path) if isinstance(event, Shot)):
        if shot.stamp > labels.first_touch - _LAST_LOOK and memory.seen.any():
            break
        if shot.stamp >= due:
            memory.update(shot.frame, kinematics.bodies(shot.joints), Query(""))
            due = shot.stamp + _LOOK_PERIOD
    return torch.cat([layers_of(memory), torch.from_numpy(labels.contact)[None]]).half()


def _random_crop(example: Tensor) -> Tensor:
    """Turned, mirrored and stretched at random."""
    size = torch.tensor(example.shape[:0:-1])
    touched = example[-1].nonzero().flip(1).float()
    centre = touched.mean(0) + 0.5 * _CROP * (torch.rand(2) - 0.5) * torch.rand(1).sqrt()
    if torch.rand(1) < _ELSEWHERE:
        centre = size * torch.rand(2)
    stretch = torch.exp(0.3 * (2 * torch.rand(1) - 1) + 0.15 * (2 * torch.rand(2) - 1))
    turns = torch.linalg.qr(torch.randn(2, 2, 2))[0] * torch.randn(2, 1, 2).sign()
    linear = turns[0] * stretch @ turns[1] * _CROP / size[:, None]
    matrix = torch.cat([linear, (2 * centre / size - 1)[:, None]], 1)
    places = F.affine_grid(matrix[None], [1, 1, _CROP, _CROP], align_corners=False)
    return F.grid_sample(example[None], places, align_corners=False)[0]
