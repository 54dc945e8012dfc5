"""Chooses among whole things by colour and noun, from pictures of several sides."""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F

from calamari_core.errors import CalamariError, Code
from calamari_core.poses import Array
from calamari_perception.grounding.colors import ColorJudge
from calamari_perception.grounding.objects import ObjectFinder
from calamari_perception.grounding.regions import Region, crop
from calamari_perception.heatmaps import Clip

_SIDE = 160  # pixels
_DOUBT, _CLEAR_LEAD = 3.0, 1.5  # logits


class ThingChooser:
    def __init__(self, device: str) -> None:
        self._clip = Clip(device)
        self._colors = ColorJudge(self._clip)
        self._nouns = ObjectFinder(self._clip, self._colors)

    def choose(
        self, things: Sequence[Sequence[tuple[Array, Region]]], color: str, noun: str
    ) -> int:
        """The index of the one thing that fits. Each thing is its regions in RGB images."""
        fits = np.arange(len(things))
        if color:
            seen = np.array([np.median([r.color for _, r in looks], axis=0) for looks in things])
            fits = fits[self._colors.margins(seen, (color,)) >= 0]
        if noun and len(fits):
            crops = (
                np.stack([crop(image, r, _SIDE) for image, r in things[i]]) for i in fits.tolist()
            )
            sides = F.normalize(torch.stack([self._clip.embed_images(c).mean(0) for c in crops]))
            own, *rivals = self._nouns.logits(sides, noun)
            leads = own - np.max(rivals, axis=0)
            # CLIP is often unsure of a noun. The right colour can make up for that.
            fits = fits[(leads > -_DOUBT * (1 + bool(color))) & (leads > leads.max() - _CLEAR_LEAD)]
        target = f"{color} {noun}".strip()
        if not len(fits):
            raise CalamariError(
                Code.TARGET_NOT_FOUND,
                f'Nothing in view fits "{target}". Put it in view, or describe it otherwise.',
            )
        if len(fits) > 1:
            raise CalamariError(
                Code.AMBIGUOUS_TARGET,
                f'More than one thing in view fits "{target}". Describe it more, or take the '
                "others away.",
            )
        return int(fits[0])
