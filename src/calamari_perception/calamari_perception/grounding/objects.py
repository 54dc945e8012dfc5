"""Finds the object that an instruction names, or finds that it is not there."""

import dataclasses
import functools
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from calamari_core.camera import Frame
from calamari_core.errors import CalamariError, Code
from calamari_core.grid import SurfaceGrid
from calamari_core.poses import Array
from calamari_perception.grounding.colors import ColorJudge, CropViews
from calamari_perception.grounding.regions import Region, crop, find_regions, summit
from calamari_perception.heatmaps import LOGIT_SCALE, Clip
from calamari_perception.language.reader import Intent

# A similarity threshold cannot tell that a thing is absent; losing to a rival can.
_RIVALS = ("table", "wall", "bottle", "button", "cup", "rock")
_SOLIDS = ("cube", "ball")  # CLIP seldom mistakes another thing for these, so they overrule.
_SYNONYM = 0.92  # Text similarity above which a rival is the thing itself.
_MAX_REGIONS = 16
_CROP_TRUST = (40, 100), (0.2, 0.85)  # By size in pixels: a crop's say on colour, against a swatch.
_DOUBT, _SURE_SHAPE, _SURE_COLOR = 4.0, 1.0, 8.0  # logits
_MIN_LEAD = 0.4  # logits over a plain solid; pressing the wrong thing is worse than declining.
_TIE, _SHAPE_TIE, _CLOSE_CALL, _CLEAR_LEAD = 0.5, 2.0, 1.5, 0.8  # logits


class ObjectFinder:
    def __init__(self, clip: Clip, colors: ColorJudge) -> None:
        self._clip, self._colors = clip, colors
        self._prompts = functools.lru_cache(maxsize=64)(self._embed_prompts)

    def find(
        self, frame: Frame, grid: SurfaceGrid, robot: Sequence[Array], intent: Intent
    ) -> Array | None:
        """The middle (3,) of the object's top, in the base frame."""
        regions = sorted(find_regions(frame, grid, robot), key=lambda r: -r.size)[:_MAX_REGIONS]
        if not regions or not intent.target:
            return None
        crops = self._look(frame, regions)
        shape, color = np.zeros((2, len(regions)))
        fits = np.arange(len(regions))
        if intent.thing:
            own, solid, rival = self.logits(crops, intent.thing)
            shape = own - np.maximum(solid, rival)
            fits = fits[(shape > -_DOUBT) & ~_overruled(own + _CLOSE_CALL, solid, rival)]
        if intent.colors and len(fits):
            chosen = [regions[index] for index in fits]
            trust = np.interp([region.size for region in chosen], *_CROP_TRUST)
            views = CropViews(crops[fits], trust, intent.thing or "object")
            color[fits] = self._colors.margins(
                np.array([r.color for r in chosen]), intent.colors, views
            )
        # CLIP is often unsure of a noun. The right colour can make up for that.
        fits = fits[(color[fits] >= 0) & (shape[fits] + color[fits] >= 0)]
        close = [
            index for index in fits if intent.thing and own[index] < solid[index] + _CLOSE_CALL
        ]
        for index in close:
            views_of_it = torch.cat([crops[index, None], self._look_again(frame, regions[index])])
            if _overruled(*self.logits(views_of_it, intent.thing).mean(axis=1)):
                fits = fits[fits != index]
        if not len(fits):
            return None
        scores = (np.minimum(shape, _SURE_SHAPE) + np.minimum(color, _SURE_COLOR))[fits]
        fits = fits[scores > scores.max() - _TIE]
        best = regions[fits[shape[fits].argmax()]]
        tied = (regions[index] for index in fits[shape[fits] > shape[fits].max() - _SHAPE_TIE])
        if any(np.linalg.norm(r.top - best.top) > max(r.extent, best.extent) for r in tied):
            raise CalamariError(
                Code.AMBIGUOUS_TARGET,
                f'More than one thing in view fits "{intent.target}". Describe it more, or take '
                "the others away.",
            )
        return summit(frame, grid, best.top)

    def _look(self, frame: Frame, regions: list[Region]) -> Tensor:
        """Embeddings (N, 512). A small region gains nothing from a large, slow crop."""
        sides = np.array([128 if region.size < 70 else 208 for region in regions])
        embeddings = torch.empty(len(regions), 512)
        for side in np.unique(sides).tolist():
            crops = [crop(frame.color, regions[i], side) for i in np.flatnonzero(sides == side)]
            embeddings[torch.from_numpy(sides == side)] = self._clip.embed_images(np.stack(crops))
        return embeddings

    def _look_again(self, frame: Frame, region: Region) -> Tensor:
        """Embeddings of a sharper, a wider and a tighter crop. Their errors partly cancel."""
        crops = (
            crop(frame.color, dataclasses.replace(region, size=zoom * region.size), side)
            for zoom, side in ((1, 208), (1.7, 160), (0.7, 128))
        )
        return torch.cat([self._clip.embed_images(each[None]) for each in crops])

    def logits(self, crops: Tensor, thing: str) -> Array:
        """(3, N): of the thing, of the likeliest plain solid, and of the likeliest other rival."""
        names, texts = self._prompts(thing)
        own, *others = LOGIT_SCALE * (texts @ crops.T).numpy()
        is_solid = np.isin(names[1:], _SOLIDS)
        groups = (np.array(others)[chosen] for chosen in (is_solid, ~is_solid))
        return np.array([own, *(group.max(axis=0, initial=-np.inf) for group in groups)])

    def _embed_prompts(self, thing: str) -> tuple[list[str], Tensor]:
        """The thing and then its rivals, with their embeddings."""
        names = [thing, *_SOLIDS, *_RIVALS]
        texts = self._clip.embed([f"a photo of a {name}." for name in names])
        kept = [0, *np.flatnonzero(texts @ texts[0] < _SYNONYM).tolist()]
        return [names[index] for index in kept], texts[kept]


def _overruled(own: Array, solid: Array, rival: Array) -> Array:
    """Whether it is a cube or a ball. If other rivals come near too, CLIP is only unsure."""
    return np.asarray((solid > own - _MIN_LEAD) & (solid > rival + _CLEAR_LEAD))
