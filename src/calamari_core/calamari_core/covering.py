"""A path on which a rectangular face covers a region: along its edge, then ring by ring inwards."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from calamari_core.masks import grow
from calamari_core.poses import Array

_INSIDE, _MOSTLY = 0.97, 0.7  # Least shares of the face on the region; the second for a stripe.
_RING_GAP = 0.7  # Of the face's shorter side
_EDGE_ERROR, _INNER_ERROR = 0.9, 1.8  # cells by which a ring's sides may cut corners
_SHORTEST, _LONGEST = 4, 60  # cells between waypoints


class Waypoint(NamedTuple):
    cell: Array  # (2,) column and row
    lands: bool  # The way to it leaves the region, so the tool must lift first.


def centres_for(region: Array, face: Array) -> Array:
    """The cells at which a face (2,), sized in cells, may lie. Specks of region have none."""
    size = np.maximum(2 * np.ceil((face - 1) / 2).astype(int) + 1, 1)
    along, across = (
        (side / 2 + 0.5 - np.abs(np.arange(count) - count // 2)).clip(0, 1) / side
        for side, count in zip(face, size, strict=True)
    )
    share = cv2.sepFilter2D(region.astype(np.float32), -1, along, across)
    # A stripe that is no wider than the face is followed along its middle.
    best_nearby = cv2.dilate(share, np.ones(2 * size[::-1] + 1, np.uint8))
    return np.asarray((share >= _INSIDE * best_nearby) & (share > _MOSTLY))


def cover(centres: Array, face: Array) -> list[Waypoint]:
    """Waypoints (the first lands) for the cells that `centres_for` gave."""
    path: list[Waypoint] = []
    count, parts = cv2.connectedComponents(centres.astype(np.uint8))
    for part in range(1, count):
        for ring in _rings(parts == part, _RING_GAP * face.min()):
            start = np.linalg.norm(ring - path[-1].cell, axis=1).argmin() if path else 0
            for cell in np.roll(ring, -start, axis=0)[[*range(len(ring)), 0]]:
                path += leg_to(cell, path[-1].cell if path else None, centres)
    return path


def leg_to(end: Array, start: Array | None, centres: Array) -> list[Waypoint]:
    """Empty if `end` is too near to be worth a move."""
    if start is None:
        return [Waypoint(end, True)]
    if (length := np.linalg.norm(end - start)) < _SHORTEST:
        return []
    columns, rows = np.rint(np.linspace(start, end, int(length) + 1)).astype(int).T
    if not grow(centres, 2)[rows, columns].all():
        return [Waypoint(end, True)]
    return [
        Waypoint(cell, False) for cell in np.linspace(start, end, int(length / _LONGEST) + 2)[1:]
    ]


def _rings(part: Array, gap: float) -> Iterator[Array]:
    depth = cv2.distanceTransform(np.pad(part, 1).astype(np.uint8), cv2.DIST_L2, 5)[1:-1, 1:-1]
    deepest = max(float(depth.max()) - gap / 2, 1)
    for level in np.linspace(1, deepest, int(np.ceil((deepest - 1) / gap)) + 1):
        inside = (depth >= level).astype(np.uint8)
        for contour in cv2.findContours(inside, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
            error = _EDGE_ERROR if level == 1 else _INNER_ERROR
            yield cv2.approxPolyDP(contour, error, True)[:, 0].astype(float)
