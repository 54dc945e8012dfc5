"""The paper's behaviour cloning: an L2 loss on the mask, with its augmentations."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from numpy.random import Generator
from torch import Tensor
from tqdm import tqdm

from calamari_core.contact import ContactPatch
from calamari_core.errors import bad_input
from calamari_core.optimization import mixed_precision, optimize
from calamari_core.weights_file import save_weights
from calamari_episodes.bag import find_episodes, read_episode
from calamari_motion.kinematics import Kinematics
from calamari_perception.features import HISTORY
from calamari_perception.hub import PAPER_CLIP
from calamari_perception.paper.network import HeatmapEncoder, PaperNetwork
from calamari_perception.paper.relevancy import SIDE, CropCount, RelevancyClip
from calamari_perception.paper.view import WorkspaceView

_BATCH = 32
_NOISE_LEVELS = (0, 2, 4, 8)  # Standard deviations, of 255, added to the colour image.
_MIN_LABEL = 0.035  # m; with a thinner mask, the L2 loss is content to predict nothing.
_SHIFT = (10, 30)  # pixels
_VARIANTS_PER_STEP = 4  # Each costs a ResNet pass a word, so they are made once and reused.


class Demonstration(NamedTuple):
    instruction: str
    heatmaps: Tensor  # (frames, words, SIDE, SIDE)
    masks: Tensor  # (frames, SIDE, SIDE)


class Sample(NamedTuple):
    heatmaps: Tensor  # (HISTORY, words, 512)
    mask: Tensor  # (SIDE / 2, SIDE / 2)


def train(folder: Path, out: Path, steps: int, seed: int, crops: CropCount) -> dict[str, Any]:
    """Train one network for one task and one prompt, as the paper does."""
    paths, clip, rng = find_episodes(folder), RelevancyClip(crops), np.random.default_rng(seed)
    demonstrations: list[Demonstration] = []
    for path in tqdm(paths, "Heatmaps", unit="episode"):
        demonstrations.append(_demonstration(path, clip, rng))
        if demonstrations[-1].instruction != demonstrations[0].instruction:
            raise bad_input(
                f"{path} has another instruction than {paths[0]}, but the paper's method learns "
                "one. Fill a folder with `calamari collect TASK --method paper`."
            )
    count = max(int(steps * _VARIANTS_PER_STEP), _BATCH)
    variants = itertools.islice(_variants(demonstrations, HeatmapEncoder(), rng), count)
    samples = list(tqdm(variants, "Augmenting", total=count, unit="frame"))
    text = clip.text(demonstrations[0].instruction).embeddings
    network, final_loss = fit(samples, text, steps, seed)
    origin = {"clip": PAPER_CLIP.repository, "episodes": len(paths), "steps": steps, "seed": seed}
    save_weights(network, out, "paper contact goal", origin | {"crops": crops})
    frames = sum(len(demonstration.masks) for demonstration in demonstrations)
    return {"episodes": len(paths), "frames": frames, "final_loss": final_loss}


def fit(samples: list[Sample], text: Tensor, steps: int, seed: int) -> tuple[PaperNetwork, float]:
    torch.manual_seed(seed)
    network = PaperNetwork()
    heatmaps, masks = (torch.stack(column) for column in zip(*samples, strict=True))
    blank_loss = masks[:1000].float().square().mean()  # So that predicting nothing costs 1.

    def batch_loss() -> Tensor:
        chosen = torch.randint(len(samples), (_BATCH,))
        with mixed_precision():
            predicted = network(text.expand(_BATCH, -1, -1), heatmaps[chosen])
        return F.mse_loss(predicted, masks[chosen].float()) / blank_loss

    return network, optimize(network, batch_loss, steps, learning_rate=5e-4)


def _demonstration(path: Path, clip: RelevancyClip, rng: Generator) -> Demonstration:
    episode = read_episode(path)
    info, first = episode.info, episode.key_frames[0]
    view = WorkspaceView(first.frame, Kinematics(info.tool).bodies(first.joints), info.workspace)
    heatmaps, masks = [], []
    for key in episode.key_frames:
        if key.goal:
            noise = rng.normal(0, rng.choice(_NOISE_LEVELS), key.frame.color.shape)
            image = view.image((key.frame.color + noise).clip(0, 255).astype(np.uint8))
            heatmaps.append(clip.heatmaps(image, clip.text(info.instruction)).half())
            sides = (max(side, _MIN_LABEL) for side in (key.goal.length, key.goal.width))
            masks.append(torch.from_numpy(view.mask(ContactPatch(key.goal.pose, *sides))))
    if not masks:
        raise bad_input(f"{path} has no contact goal, which the paper's method needs. Remove it.")
    return Demonstration(info.instruction, torch.stack(heatmaps), torch.stack(masks))


def _variants(
    demonstrations: list[Demonstration], encode: HeatmapEncoder, rng: Generator
) -> Iterator[Sample]:
    """Each demonstration in turn, flipped and shifted as a whole, without end."""
    for _, heatmaps, masks in itertools.cycle(demonstrations):
        flips = [axis for axis in (-1, -2) if rng.random() < 0.5]
        x, y = (rng.integers(*_SHIFT, 2, endpoint=True) * rng.integers(-1, 2, 2)).tolist()
        layers = torch.cat([heatmaps.float(), masks[:, None]], 1)
        layers = F.pad(layers.flip(flips), (x, -x, y, -y))
        features = encode(layers[:, :-1])
        for index, mask in enumerate(F.adaptive_avg_pool2d(layers[:, -1], SIDE // 2).half()):
            yield Sample(features[torch.arange(index - HISTORY, index).add(1).clamp(min=0)], mask)
