"""The marks on a table, as a seed draws them."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist

from calamari_core.poses import Array, planar_pose, transform
from calamari_sim.patterns import scatter
from calamari_sim.scene_file import SpeckRanges

_PATCH_GAP = 0.15  # m
PEN_WIDTH = 0.003  # m
_SPECKS_PER_DOT = 2  # A stroke is a chain of twice as many, smaller specks.


@dataclass(frozen=True, eq=False)
class Specks:
    positions: Array  # (N, 2)
    size: float
    colors: Array  # (N, 3)
    wanted: Array  # (N,) whether the instruction asks for it to go
    passes: Array  # (N,) how many passes remove it


def draw_specks(ranges: SpeckRanges, inks: list[Array], rng: Generator) -> Specks:
    patches = [_draw_patch(ranges, inks, rng)]
    count = rng.integers(*ranges.patches, endpoint=True) if ranges.patches[1] > 1 else 1
    for _ in range(200 * (count - 1)):
        new = _draw_patch(ranges, inks, rng)
        gaps = (cdist(new.positions, each.positions).min(initial=1) for each in patches)
        if len(patches) < count and min(gaps) > _PATCH_GAP:
            patches.append(new)
    positions, colors, wanted, passes = (
        np.concatenate([getattr(patch, name) for patch in patches])
        for name in ("positions", "colors", "wanted", "passes")
    )
    return Specks(positions, patches[0].size, colors, wanted, passes)


def _draw_patch(ranges: SpeckRanges, inks: list[Array], rng: Generator) -> Specks:
    """A square of each ink, side by side. Only the first is wanted."""
    count = round(rng.uniform(*np.sqrt(ranges.count)) ** 2)
    side, size, gap = (rng.uniform(*ends) for ends in (ranges.square, ranges.size, ranges.gap))
    pattern = ranges.patterns[rng.integers(len(ranges.patterns))]
    if pattern == "strokes":
        count, size = _SPECKS_PER_DOT * count, PEN_WIDTH
    offsets = (side + gap) * (np.arange(len(inks)) - (len(inks) - 1) / 2)
    local = np.vstack([side * scatter(pattern, count, rng) + (x, 0) for x in offsets])

    yaw, bounds = rng.uniform(0, 2 * np.pi), np.transpose([ranges.x, ranges.y])
    extent = np.abs(planar_pose(0, 0, 0, yaw)[:2, :2]) @ (np.ptp(offsets) + side, side)
    slack = np.maximum(np.ptp(bounds, axis=0) - extent, 0)
    x, y = bounds.mean(axis=0) + slack * rng.uniform(-0.5, 0.5, 2)
    return Specks(
        positions=transform(planar_pose(x, y, 0, yaw), np.pad(local, ((0, 0), (0, 1))))[:, :2],
        size=size,
        colors=np.repeat(inks, count, axis=0),
        wanted=np.arange(len(local)) < count,
        passes=rng.integers(*ranges.passes, size=len(local), endpoint=True),
    )
