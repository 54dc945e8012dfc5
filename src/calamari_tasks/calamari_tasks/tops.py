"""How high a thing reaches, and where another could stand on it."""

from typing import NamedTuple

import cv2
import numpy as np

from calamari_core.masks import fill_hulls
from calamari_core.poses import Array

_CELL = 0.002  # m
_BAND = 0.008  # m below the highest points, in which the top is sought
_THIN, _THICK = 0.002, 0.007  # m; two slices off the top
_FALL_COST = 2.0  # m of radius for each m that the top falls away
_FOOT = 0.015  # m above the table


class Top(NamedTuple):
    point: Array  # (3,) the best place for a load, in the table's frame
    radius: float  # m of level surface around it; little or none on a dome, a point or a slope

    @property
    def height(self) -> float:
        return float(self.point[2])


def top_of(points: Array) -> Top:
    """From the noisy points (N, 3) of one thing."""
    corner = points[:, :2].min(axis=0) - 5 * _CELL
    cells, heights = (points[:, :2] - corner) / _CELL, points[:, 2]
    columns, rows = cells.astype(int).T

    def spread(weights: Array) -> Array:
        sums = np.zeros((rows.max() + 6, columns.max() + 6), np.float32)
        np.add.at(sums, (rows, columns), weights)
        return cv2.GaussianBlur(sums, (0, 0), 1.3)

    high = heights > np.sort(heights)[-min(10, len(heights))] - _BAND
    count = spread(high)
    seen = count > 0.4 * np.median(count[rows[high], columns[high]])
    level = np.percentile(spread(high * heights)[seen] / count[seen], 93)
    densities = [spread(heights > level - depth) for depth in (_THIN, _THICK)]
    enough = 0.4 * np.percentile(densities[0][seen], 75)
    thin, thick = (_inside(density > enough) for density in densities)
    feet = cells[heights < heights.min() + _FOOT]
    # A load should be over both the top and the foot.
    merit = thin + np.minimum(thin, _inside(fill_hulls(seen.shape, [feet])))
    best = np.argwhere(merit > merit.max() - _CELL).mean(axis=0)[::-1]
    # A slice's area grows evenly with its depth on a dome, from nothing at the top.
    square = (_THICK * thin.max() ** 2 - _THIN * thick.max() ** 2) / (_THICK - _THIN)
    point = np.append(corner + (best + 0.5) * _CELL, level)
    fall = _fall(points[heights > level - _THICK] - point, 0.85 * thin.max())
    return Top(point, float(np.sqrt(max(square, 0)) - _FALL_COST * fall))


def _fall(points: Array, radius: float) -> float:
    """How far (m) a fitted slope and dome drop within `radius` of the origin."""
    flat = points[:, :2] / max(radius, _CELL)
    basis = np.column_stack([np.ones(len(flat)), flat, np.square(flat).sum(axis=1)])
    near = basis[:, 3] < 1
    _, *slope, curve = np.linalg.lstsq(basis[near], points[near, 2], rcond=None)[0]
    return float(np.hypot(*slope) + max(-curve, 0))


def _inside(mask: Array) -> Array:
    """Each cell's distance (m) from the mask's edge. Small holes are noise."""
    closed = cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_CLOSE, np.ones((5, 5)))
    return np.asarray(cv2.distanceTransform(closed, cv2.DIST_L2, 5) * _CELL)
