"""Finds the things on the table, and the one that some words name."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from PIL.ImageColor import colormap

from calamari_core.camera import Frame
from calamari_core.cell import Workspace
from calamari_core.errors import CalamariError, Code
from calamari_core.poses import Array, transform
from calamari_core.reorientation import telling_words
from calamari_core.segmentation import survey_table
from calamari_core.survey import Survey, Thing
from calamari_perception.grounding.regions import Region, lit_color

if TYPE_CHECKING:
    from calamari_perception.grounding.things import ThingChooser

_SHADES = ("dark", "light", "bright", "pale")


class ThingLocator:
    def __init__(self, workspace: Workspace, device: str = "cpu") -> None:
        self._workspace, self._device = workspace, device

    def locate(self, frames: Sequence[Frame], robot: Sequence[Array], description: str) -> Survey:
        """`frames` are of different cameras, and `robot` is convex bodies in the base frame."""
        words = telling_words(description)
        survey = survey_table(frames, robot, self._workspace)
        if not survey.things:
            raise CalamariError(
                Code.TARGET_NOT_FOUND,
                "The cameras see no object on the work surface. Put one there. Depth cannot see "
                "what is clear, shiny, very dark, or behind the arm.",
            )
        if not words:
            return survey
        color_words = [word for word in words if word in colormap or word in _SHADES]
        noun = " ".join(word for word in words if word not in color_words)
        looks = [_looks(thing, survey, frames) for thing in survey.things]
        named = self._chooser.choose(looks, " ".join(color_words), noun)
        return dataclasses.replace(survey, named=named)

    @functools.cached_property
    def _chooser(self) -> "ThingChooser":
        from calamari_perception.grounding.things import ThingChooser  # CLIP is only for words.

        return ThingChooser(self._device)


def _looks(thing: Thing, survey: Survey, frames: Sequence[Frame]) -> list[tuple[Array, Region]]:
    """The thing's region in the picture of each camera that sees it."""
    looks = []
    for view in thing.views:
        frame = frames[np.linalg.norm(survey.viewpoints - view.viewpoint, axis=1).argmin()]
        points = transform(survey.base_from_table, view.points)
        pixels = frame.camera.project(points).clip(0, np.array(frame.depth.shape[::-1]) - 1)
        low, high = np.percentile(pixels, (0.5, 99.5), axis=0)
        color = lit_color(frame.color[tuple(np.rint(pixels).astype(int).T[::-1])])
        top, extent = points[points[:, 2].argmax()], np.ptp(points, axis=0).max()
        looks.append((frame.color, Region(top, color, (low + high) / 2, max(high - low), extent)))
    return looks
