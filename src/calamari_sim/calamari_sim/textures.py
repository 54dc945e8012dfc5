"""Procedural table tops."""

import cv2
import numpy as np
from numpy.random import Generator

from calamari_core.poses import Array

_SIZE = 512


def table_texture(kind: str, color: Array, rng: Generator) -> Array:
    """An RGB image (uint8) of the given mean colour."""

    def noise(columns: int, rows: int) -> Array:
        coarse = rng.standard_normal((rows, columns)).astype(np.float32)
        return cv2.resize(coarse, (_SIZE, _SIZE), interpolation=cv2.INTER_CUBIC)

    pattern = 0.2 * noise(4, 4)
    if kind == "wood":
        pattern += 0.6 * noise(3, 40) + 0.6 * noise(10, 250)
    elif kind == "mottled":
        pattern += noise(12, 12) + 0.5 * noise(40, 40) + 0.2 * noise(128, 128)
    elif kind == "cloth":
        pattern += 0.4 * noise(8, 400) + 0.4 * noise(400, 8) + 0.4 * noise(_SIZE, _SIZE)
    strength = rng.uniform(0.03, 0.1) * rng.uniform(0.7, 1.3, 3)
    image = color * (1 + np.rot90(pattern, int(rng.integers(2)))[..., None] * strength)
    return np.asarray(255 * image.clip(0, 1), dtype=np.uint8, order="C")
