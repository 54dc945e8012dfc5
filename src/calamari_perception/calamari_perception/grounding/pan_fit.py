"""Fits a dustpan to an outline and depth points. All of it is in the surface's frame.

The lip is 2 mm high, so depth cannot see it; the outline can. Depth tells the lip from the back.
"""

from typing import NamedTuple

import cv2
import numpy as np
from scipy.optimize import OptimizeResult, least_squares

from calamari_core.dustpan import Dustpan
from calamari_core.poses import Array, planar_pose, yaw_of

_OUTLINE_NOISE, _POINT_NOISE = 0.002, 0.008  # m
_SMALLEST, _LARGEST = np.array([0.12, 0.1, 0.015]), np.array([0.5, 0.4, 0.25])  # m, as in Dustpan
_MIN_AGREEMENT = 0.75  # Share of the outline, and of the points, that must lie on the model.
_MAX_DOUBT = 0.004  # m
_FIRST_GUESS_ERRORS = (0, 0.4, -0.4)  # rad
_UNSEEN_RIM = 0.02  # m by which a pan may be higher than its points
_LIP_IN_VIEW = 0.01  # m of floor that must show


class Evidence(NamedTuple):
    outline: Array  # (N, 2) where the rays through the object's outline meet the surface
    points: Array  # (M, 3) on the object
    eye: Array  # (3,)


class Fit(NamedTuple):
    pan: Dustpan
    doubt: float  # m; standard error of the lip's ends


def fit_pan(evidence: Evidence) -> Fit | None:
    """None if the object is no open tray, or if too little of it shows to place its lip."""
    results: list[OptimizeResult] = []
    for turn in _FIRST_GUESS_ERRORS:
        # A wide tolerance finds the pan from far off; a narrow one then ignores what is not pan.
        rough = (_refine(start, evidence, 10).x for start in _starts(evidence.points, turn))
        results += (_refine(values, evidence, 1.5) for values in rough)
        if fit := _accepted(min(results, key=lambda result: result.cost), evidence):
            return fit
    return None


def _refine(start: Array, evidence: Evidence, tolerance: float) -> OptimizeResult:
    top = max(evidence.points[:, 2].max(), _SMALLEST[2]) + _UNSEEN_RIM
    return least_squares(
        _residuals,
        start,
        bounds=([-np.inf] * 3 + [*_SMALLEST / 2], [np.inf] * 3 + [*_LARGEST[:2] * 1.2, top]),
        x_scale=(0.01, 0.01, 0.05, 0.01, 0.01, 0.01),
        loss="cauchy",
        f_scale=tolerance,
        ftol=1e-3,
        max_nfev=15,
        args=(evidence,),
    )


def _accepted(result: OptimizeResult, evidence: Evidence) -> Fit | None:
    values, pan = result.x.copy(), _pan(result.x)
    levers = np.array([1, 1, pan.depth, 0.5, 1, 0])  # How far each value moves the lip's ends.
    _, behind, above = pan.local(evidence.eye) - (0, pan.depth, pan.height)
    if (hidden := pan.height * behind / max(above, 0.01)) > pan.depth - _LIP_IN_VIEW:
        # Its own back wall hides the lip, which is taken to lie as far out as it can.
        values[4], levers[4] = max(hidden, pan.depth), 0
    errors = np.sqrt(np.diag(np.linalg.inv(result.jac.T @ result.jac + 1e-3 * np.eye(6))))
    doubt = float(np.linalg.norm(errors * levers))
    agreeing = np.split(np.abs(result.fun) < 2.5, [len(evidence.outline)])
    plausible = np.all(values[3:].clip(_SMALLEST, _LARGEST) == values[3:])
    if plausible and min(map(np.mean, agreeing)) >= _MIN_AGREEMENT and doubt < _MAX_DOUBT:
        return Fit(_pan(values), doubt)
    return None


def _pan(values: Array) -> Dustpan:
    """The position is the back wall's, which is known even when the lip's is not."""
    x, y, yaw, opening, depth, height = values
    return Dustpan(planar_pose(x, y, 0, yaw) @ planar_pose(0, -depth), opening, depth, height)


def _starts(points: Array, turn: float) -> list[Array]:
    """A back wall on each side of the rectangle that holds most of the points."""
    # A handle would turn the rectangle, so its direction is the one that fits most tightly.
    frames = [planar_pose(0, 0, 0, yaw) for yaw in np.arange(0, np.pi / 2, 0.08)]
    spans = [np.percentile(points @ frame[:3, :3], (2, 98), axis=0) for frame in frames]
    tightest = int(np.argmin([np.ptp(span, axis=0)[:2].prod() for span in spans]))
    starts = []
    for yaw in yaw_of(frames[tightest]) + turn + np.arange(4) * np.pi / 2:
        rotation = planar_pose(0, 0, 0, yaw)[:3, :3]
        low, high = np.percentile(points @ rotation, (2, 98), axis=0)
        back = rotation @ ((low[0] + high[0]) / 2, high[1], 0)
        # The walls may hide the floor, which is then deeper than the points show.
        size = np.clip((*(high - low)[:2], high[2]), _SMALLEST * (1, 2, 1), _LARGEST)
        starts.append(np.array([*back[:2], yaw, *size]))
    return starts


def _residuals(values: Array, evidence: Evidence) -> Array:
    pan, eye = _pan(values), evidence.eye
    corners = pan.corners
    cast = eye[:2] + (corners[:, :2] - eye[:2]) * eye[2] / np.maximum(eye[2] - corners[:, 2:], 0.01)
    hull = cast[cv2.convexHull(cast.astype(np.float32), returnPoints=False)[:, 0]]
    outward = (np.roll(hull, -1, axis=0) - hull)[:, ::-1] * (1, -1)
    outward /= np.linalg.norm(outward, axis=1, keepdims=True)
    off_outline = (evidence.outline @ outward.T - (hull * outward).sum(axis=1)).max(axis=1)

    x, y, z = pan.local(evidence.points).T
    off_walls = np.abs([z, y - pan.depth, np.abs(x) - pan.opening / 2]).min(axis=0)
    above_the_rim = z - pan.height * np.minimum(y / pan.depth, 1)
    off_walls = np.maximum(off_walls, above_the_rim / 2)
    return np.concatenate([off_outline / _OUTLINE_NOISE, off_walls / _POINT_NOISE])
