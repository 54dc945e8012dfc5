"""Whether a colour deserves a name, as CLIP judges a swatch of it against rival names."""

import functools
from typing import NamedTuple

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from calamari_core.poses import Array
from calamari_perception.heatmaps import LOGIT_SCALE, Clip

_RIVALS = ("red", "green", "blue", "yellow", "purple", "orange", "pink", "black", "white")
_PROMPTS = ("the color {}.", "a {} circle.", "{}", "a plain {} color swatch.", "a {} dot.")
_SYNONYM = 0.94  # Text similarity, as of "violet" and "purple"
_SWATCH = 128  # pixels
# Curves for chroma and for brightness. Near-greys become grey, and near-blacks stay black.
_UNTINT = (0, 18, 60, 255), (0, 0, 60, 255)
_RELIGHT = (0, 45, 110, 255), (0, 45, 225, 255)


class CropViews(NamedTuple):
    """A second opinion from pictures of the things: a green apple is not a green swatch."""

    embeddings: Tensor  # (N, 512)
    trust: Array  # (N,) from 0 to 1
    thing: str


class ColorJudge:
    def __init__(self, clip: Clip) -> None:
        self._clip = clip
        self._name = functools.lru_cache(maxsize=256)(self._embed_name)
        self._things = functools.lru_cache(maxsize=64)(self._embed_things)

    def margins(
        self, colors: Array, names: tuple[str, ...], crops: CropViews | None = None
    ) -> Array:
        """For RGB colours (N, 3): the best name's logit minus the best rival's. Over 0 matches."""
        rivals = [r for r in _RIVALS if not any(self._are_synonyms(name, r) for name in names)]
        if not rivals:
            return np.zeros(len(colors))
        every = (*names, *rivals)
        swatches = np.stack([_swatch(color) for color in np.vstack(_under_two_lights(colors))])
        looks = self._clip.embed_images(swatches).view(2, len(colors), -1).mean(0)
        logits = looks @ torch.stack([self._name(name) for name in every]).T
        if crops:
            in_context = crops.embeddings @ self._things(every, crops.thing).T
            logits = 2 * logits.lerp(in_context, torch.from_numpy(crops.trust).float()[:, None])
        best, rival = logits[:, : len(names)].amax(1), logits[:, len(names) :].amax(1)
        return np.asarray(LOGIT_SCALE * (best - rival))

    def _are_synonyms(self, name: str, rival: str) -> bool:
        return rival in name.split() or float(self._name(name) @ self._name(rival)) > _SYNONYM

    def _embed_name(self, name: str) -> Tensor:
        return F.normalize(self._clip.embed([p.format(name) for p in _PROMPTS]).sum(0), dim=0)

    def _embed_things(self, names: tuple[str, ...], thing: str) -> Tensor:
        return self._clip.embed([f"a photo of a {name} {thing}." for name in names])


def _under_two_lights(colors: Array) -> tuple[Array, Array]:
    """The colours less a lamp's tint: as bright as they were seen, and as if out of the shade."""
    peak = np.maximum(colors.max(axis=1, keepdims=True), 1)
    chroma = np.maximum(np.ptp(colors, axis=1, keepdims=True), 1)
    untinted = peak - (peak - colors) * np.interp(chroma, *_UNTINT) / chroma
    return untinted, untinted * np.interp(peak, *_RELIGHT) / peak


def _swatch(color: Array) -> Array:
    image = np.full((_SWATCH, _SWATCH, 3), 128, np.uint8)
    center = (_SWATCH // 2, _SWATCH // 2)
    return cv2.circle(image, center, int(0.4 * _SWATCH), color.tolist(), -1, cv2.LINE_AA)
