"""Arrangements of specks within a unit square centred on the origin."""

from typing import Literal

import numpy as np
from numpy.random import Generator

from calamari_core.poses import Array

# After `square` come the six shapes of the paper's Figure 15; the last two of them are hollow.
Pattern = Literal[
    "square", "circle", "triangle", "star", "quatrefoil", "infinity", "hourglass", "strokes"
]
_STROKES = 3


def scatter(pattern: Pattern, count: int, rng: Generator) -> Array:
    """`count` points (N, 2)."""
    if pattern == "strokes":
        return _strokes(count, rng)
    points = rng.uniform(-0.5, 0.5, (30 * count + 100, 2))
    return points[_inside(pattern, *points.T)][:count]


def _inside(pattern: Pattern, x: Array, y: Array) -> Array:
    radius, angle = np.hypot(x, y), np.arctan2(y, x)
    to_waist, to_end = np.abs(y) - np.abs(x), 0.5 - np.abs(y)
    regions = {
        "square": radius < 1,
        "circle": radius < 0.5,
        "triangle": np.abs(x) < (0.5 - y) / 2,
        "star": radius < 0.5 - 0.3 * np.arccos(np.cos(5 * angle)) / np.pi,
        "quatrefoil": radius < 0.2 + 0.3 * np.abs(np.cos(2 * angle)),
        "infinity": np.abs(np.hypot(np.abs(x) - 0.23, y) - 0.23) < 0.04,
        "hourglass": (to_waist > -0.04) & (np.minimum(to_waist, to_end) < 0.06),
    }
    return np.asarray(regions[pattern])


def _strokes(count: int, rng: Generator) -> Array:
    """Smooth pen strokes, made of specks that overlap."""
    t = np.linspace(0, 1, -(-count // _STROKES))[:, None]
    curves = []
    for _ in range(_STROKES):
        start, bend, end = rng.uniform(-0.5, 0.5, (3, 2))
        curves.append((1 - t) ** 2 * start + 2 * t * (1 - t) * bend + t**2 * end)
    return np.vstack(curves)[:count]
