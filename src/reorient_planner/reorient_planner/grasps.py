"""Antipodal grasps that can both pick a thing up and set it down on another face.

Points are in a frame whose z = 0 is the table that the thing rests on.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from calamari_core.hand import FINGER, MAX_OPENING, PAD_SIZE, PALM
from calamari_core.poses import Array, Pose, invert, make_pose, pose_on_plane, transform
from calamari_core.standing import UP

MAX_WIDTH = MAX_OPENING - 0.006  # m; the open fingers must pass on both sides.
_CELL = 0.003  # m
_PAD_CELLS = round(PAD_SIZE / _CELL) // 2 * 2 + 1
_MAX_SLOPE = 0.6  # Of the surface against a pad; rubber holds at about 0.9.
_TABLE_GAP, _PALM_GAP = 0.003, 0.007  # m
_LEANS = np.radians(np.arange(-84, 85, 7))
_HAND = np.array(  # Corners of the palm, and of the open fingers
    [
        *itertools.product(*PALM.T),
        *itertools.product(
            (-PAD_SIZE / 2, PAD_SIZE / 2),
            np.array([-1, 1]) * (MAX_OPENING / 2 + 0.012),
            FINGER[1:, 2],
        ),
    ]
)


class Grasp(NamedTuple):
    table_from_tcp: Pose
    width: float  # m
    cost: float


class _Pinches(NamedTuple):
    """The places where two pads can close along one axis."""

    centers: Array  # (N, 3)
    widths: Array  # (N,)
    costs: Array  # (N,)
    outline: Array  # (M, 3) of the thing, seen along the axis


def find_grasps(points: Array, center: Array, normal: Array, max_tilt: float) -> Iterator[Grasp]:
    """Best first. `normal` is of the face to set it down on, and `center` its centre of mass."""
    found = [
        grasp
        for axis in _closing_axes(normal)
        for grasp in _grasps_along(axis, _pinches(points, center, axis), points, normal, max_tilt)
    ]
    return (grasp for grasp in sorted(found, key=lambda g: g.cost) if _fits(grasp, points))


def narrowest_level_width(points: Array) -> float:
    return float(min(cv2.minAreaRect(points[:, :2].astype(np.float32))[1]))


def _closing_axes(normal: Array) -> Array:
    """The axis of the turn itself keeps the hand level at both ends; the others are around it."""
    first = np.arctan2(normal[1], normal[0]) + np.pi / 2
    yaws = np.r_[np.arange(24) / 24, np.arange(8) / 8, np.arange(8) / 8] * np.pi + first
    pitches = np.repeat((0, 0.3, -0.3), (24, 8, 8))
    level = np.cos(pitches)
    axes = np.column_stack([level * np.cos(yaws), level * np.sin(yaws), np.sin(pitches)])
    return np.asarray(axes[np.abs(axes @ normal) < 0.85])


def _pinches(points: Array, center: Array, axis: Array) -> _Pinches:
    frame = pose_on_plane(center, axis)
    local = transform(invert(frame), points)
    corner = local[:, :2].min(axis=0) - 4 * _CELL
    cells = tuple(((local[:, :2] - corner) / _CELL + 0.5).astype(int).T)
    sides = np.full((2, cells[0].max() + 5, cells[1].max() + 5), -1.0, np.float32)
    for side, sign in zip(sides, (1, -1), strict=True):
        np.maximum.at(side, cells, sign * local[:, 2])
    body = cv2.morphologyEx((sides[0] > -1).astype(np.uint8), cv2.MORPH_CLOSE, np.ones((5, 5)))

    # A flat pad stops at the highest point beneath it. Where that rises, the pad is on a slope.
    pad = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (_PAD_CELLS, _PAD_CELLS))
    stops = np.array([cv2.dilate(side, pad) for side in sides])
    touched = (stops[0] > -1).astype(np.float32)
    weights = cv2.GaussianBlur(touched, (0, 0), 1.5) + 1e-6
    smooth = np.array([cv2.GaussianBlur(stop * touched, (0, 0), 1.5) / weights for stop in stops])
    slopes = np.array(np.gradient(smooth, _CELL, axis=(1, 2)))  # (direction, side, rows, columns)
    taper = np.linalg.norm(slopes.mean(axis=1), axis=0)  # It would squeeze out.
    twist = np.linalg.norm(slopes[:, 0] - slopes[:, 1], axis=0) / 2  # It would turn in the hand.
    covered = cv2.filter2D(body.astype(np.float32), -1, pad / pad.sum())
    widths = stops.sum(axis=0)

    usable = (touched > 0) & (covered > 0.12) & (widths < MAX_WIDTH) & (widths > 0.004)
    # At a corner, the slopes above are blurred with the void beside it.
    further = [(cv2.dilate(widths, pad, iterations=n) - widths) / (n * PAD_SIZE) for n in (1, 2)]
    usable &= np.where(covered > 0.6, further[0], np.maximum(*further)) < _MAX_SLOPE
    usable &= taper + twist < _MAX_SLOPE
    places = np.argwhere(usable) * _CELL + corner
    costs = 4 * taper[usable] + 8 * twist[usable] + 3 * (1 - covered[usable]) ** 2
    costs += 10 * np.linalg.norm(places, axis=1) + 100 * (widths[usable] - 0.066).clip(0)
    centers = np.column_stack([places, (smooth[0] - smooth[1])[usable] / 2])
    outline = np.argwhere(body > cv2.erode(body, np.ones((3, 3)))) * _CELL + corner
    outline = np.column_stack([outline, np.zeros(len(outline))])
    return _Pinches(transform(frame, centers), widths[usable], costs, transform(frame, outline))


def _grasps_along(
    axis: Array, pinches: _Pinches, points: Array, normal: Array, max_tilt: float
) -> Iterator[Grasp]:
    """For each way that the hand can lean about the axis, the best place that it fits."""
    sideways = np.cross(axis, -UP) / np.linalg.norm(np.cross(axis, UP))
    over_table = pinches.centers[:, 2]
    over_face = (points @ normal).max() - pinches.centers @ normal
    for lean in _LEANS:
        approach = np.cos(lean) * np.cross(sideways, axis) + np.sin(lean) * sideways
        tilts = np.arccos(np.clip([-approach[2], approach @ normal], -1, 1))
        if tilts.max() > max_tilt:
            continue
        rotation = np.column_stack([np.cross(axis, approach), axis, approach])
        hand = _HAND @ rotation.T
        gaps = np.minimum(over_table + hand[:, 2].min(), over_face - (hand @ normal).max())
        chosen = np.flatnonzero(gaps > _TABLE_GAP)
        outline, centers = (
            p @ rotation[:, ::2] for p in (pinches.outline, pinches.centers[chosen])
        )
        offsets = outline - centers[:, None]
        before_palm = np.abs(offsets[..., 0]) < PALM[1, 0] + _PALM_GAP
        room = np.where(before_palm, offsets[..., 1], 1).min(axis=1, initial=1) - PALM[1, 2]
        chosen, room = chosen[room > _PALM_GAP], room[room > _PALM_GAP]
        if len(chosen):
            tight = (0.008 - gaps[chosen]).clip(0) + (0.012 - room).clip(0)
            costs = pinches.costs[chosen] + 100 * tight
            awkward = 0.4 * tilts @ tilts + 3 * (abs(axis[2]) + 0.3 * abs(axis @ normal))
            best = chosen[costs.argmin()]
            pose = make_pose(pinches.centers[best], rotation)
            yield Grasp(pose, float(pinches.widths[best]), float(costs.min() + awkward))


def _fits(grasp: Grasp, points: Array) -> bool:
    """Whether the open fingers get there, and then close with their pads, not their shanks."""
    local = transform(invert(grasp.table_from_tcp), points)
    passed = local[(np.abs(local[:, 0]) < FINGER[1, 0] + 0.002) & (local[:, 2] < FINGER[1, 2])]
    sideways = np.abs(passed[:, 1])
    in_the_way = sideways[sideways < MAX_OPENING / 2 + 2 * FINGER[1, 1] + 0.004]
    return bool(in_the_way.max(initial=0) < min(grasp.width / 2 + 0.006, MAX_WIDTH / 2 + 0.001))
