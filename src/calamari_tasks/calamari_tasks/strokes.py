"""Broom strokes that bring debris into a dustpan. Coordinates are in the pan's frame."""

import itertools
from collections.abc import Iterator

import numpy as np

from calamari_core.contact import ContactPatch, sweep
from calamari_core.dustpan import RAMP, Dustpan
from calamari_core.errors import CalamariError, Code
from calamari_core.poses import Array, invert, planar_pose, transform

_MIN_CLEARANCE = 0.004  # m on each side, between the broom and the pan's walls
_LANE_MARGINS = (0.025, 0.011)  # m on each side, when there is room to leave the middle
_HOLD = 0.01  # m from the broom's end; debris any nearer slips round it.
_RUN_UPS = (0.04, 0.025)  # m between the landing broom and the debris
_GATE = 0.02  # m before the lip, where the broom is lined up
_MIN_ENTRY = RAMP + 0.018  # m that the broom's front goes into the pan
_BACK_ROOM = 0.14  # m left before the back wall. Going by it suits a lip that could not be seen.
_MAX_SLANT = 0.25  # Sideways over forward travel; friction keeps debris on the broom up to here.
_OBSTACLE_MARGIN = 0.015  # m
_WALL_NOISE = 0.025  # m; obstacles this near to a wall of the pan are that wall.


def strokes_for(
    debris: Array, pan: Dustpan, face: ContactPatch, obstacles: Array
) -> Iterator[list[ContactPatch]]:
    """Strokes that move the debris at a point (3,) and meet no obstacle, the best first.

    Debris before the opening goes straight in. Other debris is first brought there from the side.
    """
    if pan.opening < face.length + 2 * _MIN_CLEARANCE:
        raise CalamariError(
            Code.WRONG_TOOL,
            f"The broom is {face.length:.2f} m wide, too wide for the dustpan's opening of "
            f"{pan.opening:.2f} m. Change one of them.",
        )
    across, inward, _ = pan.local(obstacles).T
    to_wall = np.minimum(pan.opening / 2 - np.abs(across), pan.depth - inward)
    others = obstacles[~pan.covers(obstacles, _WALL_NOISE) | (to_wall > _WALL_NOISE)]
    x, y, _ = pan.local(debris)
    for waypoints in (*_inward(x, y, pan, face), *_sideways(x, y, pan, face)):
        stroke = [
            ContactPatch(pan.pose @ planar_pose(x, y, 0, yaw), face.length, face.width)
            for x, y, yaw in waypoints
        ]
        if not _meets(stroke, others):
            yield stroke


def _inward(x: float, y: float, pan: Dustpan, face: ContactPatch) -> Iterator[Array]:
    """Land behind the debris, line up with the opening, and go in: rows of x, y and yaw."""
    entry = max(_MIN_ENTRY, pan.depth - _BACK_ROOM)
    gate, end = (front - face.width / 2 for front in (-_GATE, entry))
    for margin, run_up in itertools.product(_LANE_MARGINS, _RUN_UPS):
        lane = max((pan.opening - face.length) / 2 - margin, 0)
        start = min(y - run_up - face.width / 2, gate - _GATE)
        slant = _MAX_SLANT * (gate - start)
        # Towards the middle, where more debris is likely, for as long as this piece stays held.
        centred = x - np.clip(x, -face.length / 5, face.length / 5)
        landing = np.clip(centred, -lane - slant, lane + slant)
        lined_up = np.clip(landing, -lane, lane)
        at_debris = np.interp(y - face.width / 2, (start, gate), (landing, lined_up))
        if abs(x - at_debris) < face.length / 2 - _HOLD and y < RAMP:
            yield np.array([(landing, start, 0), (lined_up, gate, 0), (lined_up, end, 0)])


def _sideways(x: float, y: float, pan: Dustpan, face: ContactPatch) -> Iterator[Array]:
    """Push the debris along the lip, towards the middle."""
    if abs(x) < pan.opening / 4:
        return
    side, nearest = np.sign(x), -_MIN_CLEARANCE - face.length / 2
    end = side * (min(abs(x) / 2, pan.opening / 4) + face.width / 2)
    for shift in (0, 0.3, -0.3):
        middle = min(y + shift * face.length, nearest)
        if abs(y - middle) < face.length / 2 - _MIN_CLEARANCE:
            start = x + side * (_RUN_UPS[0] + face.width / 2)
            yield np.array([(start, middle, np.pi / 2), (end, middle, np.pi / 2)])


def _meets(stroke: list[ContactPatch], obstacles: Array) -> bool:
    reach = np.array([stroke[0].length, stroke[0].width]) / 2 + _OBSTACLE_MARGIN
    return any(
        (np.abs(transform(invert(patch.pose), obstacles)[:, :2]) < reach).all(axis=1).any()
        for start, end in itertools.pairwise(stroke)
        for patch in sweep(start, end, _OBSTACLE_MARGIN)
    )
