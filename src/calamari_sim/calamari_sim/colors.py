"""The colours of things in a scene. The names are ground truth: the stack never sees them."""

import colorsys
from typing import Literal

import cv2
import numpy as np
from numpy.random import Generator

from calamari_core.poses import Array

ColorName = Literal["red", "green", "blue", "yellow", "purple", "orange", "pink", "black", "white"]
PALETTE: dict[ColorName, tuple[float, float, float]] = {
    "red": (0.85, 0.1, 0.1),
    "green": (0.1, 0.65, 0.15),
    "blue": (0.1, 0.2, 0.85),
    "yellow": (0.95, 0.87, 0.1),
    "purple": (0.5, 0.12, 0.7),
    "orange": (1.0, 0.5, 0.05),
    "pink": (1.0, 0.5, 0.72),
    "black": (0.06, 0.06, 0.06),
    "white": (0.95, 0.95, 0.95),
}
_MIN_DIFFERENCE = 30  # CIE76, between a mark and its table.


def any_color(rng: Generator, saturation: float = 1, darkest: float = 0) -> Array:
    hsv = rng.uniform((0, 0, darkest), (1, saturation, 0.95))
    return np.array(colorsys.hsv_to_rgb(*hsv))


def shade_of(name: ColorName, rng: Generator) -> Array:
    return np.clip(PALETTE[name] + rng.uniform(-0.04, 0.04, 3), 0, 1)


def shows_on(ink: Array, table: Array) -> bool:
    lab = cv2.cvtColor(np.array([[ink, table]], np.float32), cv2.COLOR_RGB2Lab)[0]
    return bool(np.linalg.norm(lab[0] - lab[1]) >= _MIN_DIFFERENCE)
