"""Boolean rasters."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from calamari_core.poses import Array

_SUBPIXEL_BITS = 4


def fill_hulls(shape: Sequence[int], point_sets: Iterable[Array]) -> Array:
    """A mask of the convex hulls of point sets, each (N, 2) as (column, row)."""
    canvas = np.zeros(shape, np.uint8)
    for points in filter(len, point_sets):
        hull = cv2.convexHull(np.rint(points * 2**_SUBPIXEL_BITS).astype(np.int32))
        cv2.fillConvexPoly(canvas, hull, (1,), shift=_SUBPIXEL_BITS)
    return canvas > 0


def grow(mask: Array, radius: float) -> Array:
    distance = cv2.distanceTransform((mask == 0).astype(np.uint8), cv2.DIST_L2, 3)
    return np.asarray(distance <= radius)
