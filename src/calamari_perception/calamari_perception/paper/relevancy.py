"""The paper's heatmaps: gradient relevancy (Chefer et al., 2021), averaged over many crops."""

import itertools
from typing import Literal

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from calamari_core.poses import Array
from calamari_perception.heatmaps import LOGIT_SCALE, Clip, Text
from calamari_perception.hub import PAPER_CLIP

CropCount = Literal[35, 408]
SIDE = 256  # pixels of the image and of each heatmap
_CROP_SIDES = {35: (256, 170, 128), 408: (256, 170, 128, 64)}
_CLIP_SIDE, _BATCH = 224, 35
_CONTRAST = 0.05  # The relevancy, over the map's mean, that counts as full.


def crop_windows(count: CropCount) -> list[tuple[int, int, int, bool]]:
    """Left, top, side and whether it is mirrored. Crops lie a quarter of their side apart."""
    return [
        (left, top, side, mirrored)
        for side in _CROP_SIDES[count]
        for left, top in itertools.product(range(0, SIDE - side + 1, side // 4), repeat=2)
        for mirrored in ((False, True) if count == 408 else (False,))
    ]


class RelevancyClip(Clip):
    def __init__(self, crops: CropCount = 35, device: str = "cpu") -> None:
        super().__init__(device, PAPER_CLIP)
        self._windows = crop_windows(crops)

    def heatmaps(self, image: Array, text: Text) -> Tensor:
        """Maps (words, SIDE, SIDE) from 0 to 1, of an RGB image (SIDE, SIDE, 3)."""
        crops = np.stack([_cut(image, *window) for window in self._windows])
        batches = np.split(crops, range(_BATCH, len(crops), _BATCH))
        tiles = torch.cat([self._relevancy(batch, text.embeddings[1:]) for batch in batches])
        # The last channel counts the crops of each size that cover a pixel.
        sums = {side: torch.zeros(len(text.words) + 1, SIDE, SIDE) for *_, side, _ in self._windows}
        for (left, top, side, mirrored), tile in zip(self._windows, tiles, strict=True):
            counted = F.pad(tile.flip(-1) if mirrored else tile, (0, 0, 0, 0, 0, 1), value=1)
            stretched = F.interpolate(counted[None], side, mode="bilinear")[0]
            sums[side][:, top : top + side, left : left + side] += stretched
        maps = torch.stack([total[:-1] / total[-1].clamp(min=1) for total in sums.values()]).mean(0)
        return ((maps - maps.mean((1, 2), keepdim=True)) / _CONTRAST).clamp(0, 1)

    def _relevancy(self, crops: Array, words: Tensor) -> Tensor:
        """(crops, words, 7, 7): the class token's last attention, times each word's gradient."""
        visual = self._model.visual
        last = visual.transformer.resblocks[-1]
        hidden, (query, key, value) = self._last_attention_inputs(crops)
        attention = (query[:, :, :1] @ key.mT / key.shape[-1] ** 0.5).softmax(-1)
        with torch.enable_grad():
            # A copy for each word, so that one backward pass serves them all.
            copies = attention.repeat(1, 1, len(words), 1).requires_grad_()
            token = hidden[:, :1] + last.attn.out_proj((copies @ value).transpose(1, 2).flatten(2))
            token = visual.ln_post(token + last.mlp(last.ln_2(token))) @ visual.proj
            logits = LOGIT_SCALE * F.normalize(token.float(), dim=-1) * words.to(token.device)
            (gradient,) = torch.autograd.grad(logits.sum(), copies)
        relevancy = (gradient.float() * attention.float()).clamp(min=0).mean(1)[..., 1:]
        tiles: Tensor = relevancy.unflatten(-1, visual.grid_size).cpu()
        return tiles


def _cut(image: Array, left: int, top: int, side: int, mirrored: bool) -> Array:
    crop = image[top : top + side, left : left + side][:, :: -1 if mirrored else 1]
    return cv2.resize(crop, (_CLIP_SIDE, _CLIP_SIDE), interpolation=cv2.INTER_CUBIC)
