"""One object as depth cameras see it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from calamari_core.errors import bad_input
from calamari_core.poses import Array

MIN_POINTS, MAX_VIEWS = 60, 8
MIN_SIZE, MAX_SIZE = 0.02, 0.5  # m across; the working range, 3 to 35 cm, with room for noise.
TALL_ENOUGH = 0.98  # A pose with this share of the greatest stable height counts as tallest.
_MOST_POINTS = 20_000  # of a view; no predictor uses more.
_MIN_HEIGHT = 0.004  # m
_SUNKEN = 0.03  # m below the table; depth noise does not reach so far.


class View(NamedTuple):
    """In a frame whose z = 0 is the table."""

    points: Array  # (N, 3)
    viewpoint: Array  # (3,) the camera's position


def usable_views(views: Sequence[View]) -> list[View]:
    """The views without their non-finite points. Raises unless they show one object on a table."""
    if not 0 < len(views) <= MAX_VIEWS:
        raise bad_input(f"Give 1 to {MAX_VIEWS} views of the object.")
    if not all(np.isfinite(view.viewpoint).all() and view.viewpoint[2] > 0 for view in views):
        raise bad_input("A viewpoint is not above the table. Give the camera's position in metres.")
    finite = [View(_thinned(points[np.isfinite(points.sum(axis=1))]), eye) for points, eye in views]
    points = np.vstack([view.points for view in finite])
    if len(points) < MIN_POINTS:
        raise bad_input(
            f"The cloud has {len(points)} finite points, and {MIN_POINTS} are needed. Move the "
            "camera nearer. Depth cannot see what is clear, shiny or very dark."
        )
    low, high = np.percentile(points, (0.5, 99.5), axis=0)
    if not MIN_SIZE <= (size := (high - low).max()) <= MAX_SIZE:
        remedy = "Crop the cloud to one object."
        if MIN_SIZE <= size / 1000 <= MAX_SIZE:
            remedy = "It seems to be in millimetres: give metres."
        raise bad_input(f"The cloud is {size:.3g} m across; the limits are 0.03 and 0.35. {remedy}")
    if low[2] < -_SUNKEN or low[2] > high[2] - low[2] + _SUNKEN:
        raise bad_input(
            f"The cloud's lowest part is {low[2]:.3f} m above the table, so it does not rest on "
            "it. Give the table's plane, or points in a frame whose z = 0 is the table."
        )
    if high[2] < _MIN_HEIGHT:
        raise bad_input("The cloud is flat on the table. Give the points of an object on it.")
    return [view for view in finite if len(view.points) >= MIN_POINTS / MAX_VIEWS]


def _thinned(points: Array) -> Array:
    if len(points) <= _MOST_POINTS:
        return points
    return np.random.default_rng(0).choice(points, _MOST_POINTS, replace=False)
