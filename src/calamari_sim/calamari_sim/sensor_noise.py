"""What a RealSense D435 makes of a perfect image."""

import cv2
import numpy as np
from numpy.random import Generator

from calamari_core.camera import depth_noise
from calamari_core.poses import Array

_BASELINE = 0.05  # m between the infrared cameras
_MIN_DEPTH, _MAX_DEPTH = 0.2, 4.0  # m


def noisy_color(color: Array, rng: Generator) -> Array:
    grain = rng.integers(-4, 5, color.shape, dtype=np.int16)
    blurred = cv2.GaussianBlur(color, (3, 3), 0.6)
    return np.asarray((blurred + grain).clip(0, 255), dtype=np.uint8)


def noisy_depth(depth: Array, focal: float, rng: Generator) -> Array:
    """Depth (m) with blotchy noise, stereo shadows beside edges, and random holes (0)."""
    rows, columns = depth.shape

    def blotches(size: int) -> Array:
        coarse = rng.standard_normal((rows // size + 1, columns // size + 1), np.float32)
        return cv2.resize(coarse, (columns, rows), interpolation=cv2.INTER_CUBIC)

    # A pixel is lost if something to its right lands left of it in the second camera.
    second = np.arange(columns, dtype=np.float32) - np.float32(focal * _BASELINE) / depth
    shadowed = second > np.minimum.accumulate(second[:, ::-1], axis=1)[:, ::-1] + 0.5
    edges = cv2.morphologyEx(depth, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > 0.04 * depth
    holes = shadowed | edges | (blotches(10) > 2.1) | (depth < _MIN_DEPTH) | (depth > _MAX_DEPTH)
    return np.where(holes, 0, depth + depth_noise(depth) * blotches(4) / 0.86).astype(np.float32)
