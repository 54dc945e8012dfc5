"""How high a thing reaches, and where another could stand on it."""

from typing import NamedTuple

import cv2
import numpy as np

from calamari_core.masks import fill_hulls
from calamari_core.poses import Array

_CELL = 0.002  # m
_BAND = 0.013  # m below the highest points, in which the top is sought
_THIN, _THICK = 0.0015, 0.006  # m; two slices off the top
_FOOT = 0.015  # m above the table


class Top(NamedTuple):
    point: Array  # (3,) the best place for a load, in the table's frame
    radius: float  # m of level surface around it; zero or less on a dome, a point or a slope

    @property
    def height(self) -> float:
        return float(self.point[2])


def top_of(points: Array) -> Top:
    """From the noisy points (N, 3) of one thing."""
    corner = points[:, :2].min(axis=0) - 5 * _CELL
    cells = (points[:, :2] - corner) / _CELL
    rows, columns = cells.astype(int).T[::-1]
    sums = np.zeros((rows.max() + 6, columns.max() + 6, 2), np.float32)
    high = points[:, 2] > np.sort(points[:, 2])[-10] - _BAND
    np.add.at(sums, (rows[high], columns[high]), np.insert(points[high, 2:], 1, 1, axis=1))
    total, count = cv2.split(cv2.GaussianBlur(sums, (0, 0), 1.5))
    seen = count > 0.3 * np.median(count[rows[high], columns[high]])
    heights = np.where(seen, total / np.maximum(count, 1e-9), 0)
    level = np.percentile(heights[seen], 93)
    thin, thick = (_inside(heights > level - depth) for depth in (_THIN, _THICK))
    feet = cells[points[:, 2] < points[:, 2].min() + _FOOT]
    # A load should be over both the top and the foot.
    merit = thick + np.minimum(thick, _inside(fill_hulls(seen.shape, [feet])))
    best = np.argwhere(merit > merit.max() - _CELL).mean(axis=0)[::-1]
    # A dome's slices widen with the root of their depth, so this cancels on a dome.
    return Top(np.append(corner + (best + 0.5) * _CELL, level), float(2 * thin.max() - thick.max()))


def _inside(mask: Array) -> Array:
    """Each cell's distance (m) from the mask's edge. Small holes are noise."""
    closed = cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_CLOSE, np.ones((4, 4)))
    return np.asarray(cv2.distanceTransform(closed, cv2.DIST_L2, 5) * _CELL)
