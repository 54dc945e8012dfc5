"""Training samples: features of demonstrations, and random variations of them."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, Self

import torch
import torch.nn.functional as F
from numpy.random import Generator
from safetensors.torch import load, save
from torch import Tensor

from calamari_core.errors import CalamariError, Code
from calamari_episodes.bag import read_episode
from calamari_motion.kinematics import Kinematics
from calamari_perception.features import STRIDE, Features, patch_vector
from calamari_perception.observer import Observer, Senses

_CROP, _REASON_RADIUS = 112, 9  # grid cells
_FAINT = 0.15  # Contrast under this is the table's own blemishes.


class Sample(NamedTuple):
    features: Features
    goal: Tensor  # A patch vector; zeros when there was nothing to do.


class SampleStore(TemporaryDirectory[str]):
    """Lists of tensors, kept on disk so that memory does not grow with the demonstrations."""

    def __init__(self) -> None:
        super().__init__(prefix="calamari-")
        self._count = 0

    def __enter__(self) -> Self:  # type: ignore[override]
        return self

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> list[Tensor]:
        tensors = load(Path(self.name, str(index)).read_bytes())
        return [tensors[str(place)] for place in range(len(tensors))]

    def __iter__(self) -> Iterator[list[Tensor]]:
        return (self[index] for index in range(self._count))

    def append(self, tensors: list[Tensor]) -> None:
        named = {str(place): tensor.contiguous() for place, tensor in enumerate(tensors)}
        Path(self.name, str(self._count)).write_bytes(save(named))
        self._count += 1


def held_out(index: int, count: int) -> bool:
    """One episode in ten, or the last of five to nine."""
    return index % 10 == 9 or 4 <= index == count - 1 < 9


def samples_of(path: Path, senses: Senses) -> list[Sample]:
    """Replay an episode through the same observer that inference uses."""
    episode = read_episode(path)
    info, kinematics = episode.info, Kinematics(episode.info.tool)
    first = episode.key_frames[0]
    robot = kinematics.bodies(first.joints)
    observer = Observer(senses, info.instruction, first.frame, robot, info.workspace)
    samples = []
    for key in episode.key_frames:
        try:
            features = observer.observe(key.frame, kinematics.bodies(key.joints), key.query)
        except CalamariError as error:
            if error.code is not Code.AMBIGUOUS_TARGET:
                raise
            continue  # The policy would decline here, so there is nothing to learn.
        features = features._replace(surface=features.surface.half())
        goal = patch_vector(key.goal, observer.memory.grid)
        if not key.goal or _shows_a_reason(features.surface, goal):
            samples.append(Sample(features, goal))
    return samples


def _shows_a_reason(surface: Tensor, goal: Tensor) -> bool:
    """Whether a mark or the target is near the goal. If not, its label would teach guessing."""
    left, top = ((goal[:2] - _REASON_RADIUS).clamp(min=0)).int().tolist()
    near = surface[:, top : top + 2 * _REASON_RADIUS, left : left + 2 * _REASON_RADIUS]
    return bool(((near[:3].abs() * (1 - near[4]) > _FAINT) | (near[5] > 0.5)).any())


def stack(samples: list[Sample]) -> Sample:
    """A batch, padded to its longest instruction."""
    words = max(len(sample.features.word_maps) for sample in samples)

    def padded(features: Features) -> Features:
        missing = words - len(features.word_maps)
        return features._replace(
            surface=features.surface.float(),
            word_maps=F.pad(features.word_maps, (0, 0, 0, 0, 0, missing)),
            thumbnails=F.pad(features.thumbnails, (0, 0, 0, missing)),
            text=F.pad(features.text, (0, 0, 0, missing)),
        )

    columns = zip(*(padded(sample.features) for sample in samples), strict=True)
    goals = torch.stack([sample.goal for sample in samples])
    return Sample(Features(*(torch.stack(column) for column in columns)), goals)


def random_crop(sample: Sample, rng: Generator) -> Sample:
    """A mirrored or transposed square that holds the goal."""
    features, goal = sample
    patches = torch.stack([goal, features.last_contact])
    corner = []
    for axis, side in enumerate(features.surface.shape[:0:-1]):
        offset = rng.uniform(0.15, 0.85) * _CROP
        start = float(goal[axis]) - offset if goal[4] else rng.uniform(-20, side - _CROP + 20)
        corner.append(int(min(max(start, 0), max(side - _CROP, 0))) // STRIDE)
    patches[:, :2] -= STRIDE * torch.tensor(corner)

    def cut(raster: Tensor, scale: int) -> Tensor:
        (x, y), size = (scale * start for start in corner), scale * _CROP // STRIDE
        part = raster[:, y : y + size, x : x + size]
        return F.pad(part, (0, size - part.shape[2], 0, size - part.shape[1]))

    rasters = [cut(features.surface, STRIDE), cut(features.word_maps, 1)]
    for axis in (0, 1):
        if rng.random() < 0.5:
            rasters = [raster.flip(2 - axis) for raster in rasters]
            patches[:, axis] = _CROP - 1 - patches[:, axis]
            patches[:, 3] *= -1
    if rng.random() < 0.5:
        rasters = [raster.mT for raster in rasters]
        patches[:, :2] = patches[:, :2].flip(1)
        patches[:, 2] *= -1
    cropped = features._replace(surface=rasters[0], word_maps=rasters[1], last_contact=patches[1])
    return Sample(cropped, patches[0])


def restyle(features: Features) -> Features:
    """A batch as other inks, tables, cameras and phrasings would give it."""
    text = features.text + 0.04 * torch.randn_like(features.text) * (features.text != 0)
    return features._replace(
        surface=restyle_surface(features.surface),
        word_maps=features.word_maps * 1.5 * torch.rand(len(text), 1, 1, 1),
        text=F.normalize(text, dim=-1),
    )


def restyle_surface(surface: Tensor) -> Tensor:
    contrast, masks = surface.split([3, 3], 1)
    shows_marks = contrast.abs().amax((1, 2, 3), keepdim=True) > 0  # Not when pressing.
    count, _, rows, columns = contrast.shape

    def uniform(low: float, high: float) -> Tensor:
        return torch.empty(count, 1, 1, 1).uniform_(low, high)

    contrast = contrast[:, torch.randperm(3)] * uniform(0.75, 1.5) * uniform(-1, 3).sign()
    contrast = torch.lerp(contrast, F.avg_pool2d(contrast, 3, 1, 1), uniform(-1, 0.8).clamp(min=0))
    # Sensor grain, mottling, and streaks each way.
    for shrink_rows, shrink_columns in ((1, 1), (4, 4), (1, 14), (14, 1)):
        coarse = torch.randn(count, 1, rows // shrink_rows, columns // shrink_columns)
        noise = F.interpolate(coarse, (rows, columns), mode="bilinear")
        tint = 1 + 0.4 * torch.randn(count, 3, 1, 1)
        contrast = contrast + noise * tint * uniform(-0.03, 0.028).clamp(min=0)
    seeds = (torch.rand(count, 1, rows // 2, columns // 2) < 0.003).float()
    blemishes = F.interpolate(seeds, (rows, columns), mode="bilinear") * torch.rand(count, 3, 1, 1)
    contrast = contrast + blemishes * uniform(-1.2, 1.2) * _FAINT
    return torch.cat([contrast * masks[:, :1] * shows_marks, masks], 1)
