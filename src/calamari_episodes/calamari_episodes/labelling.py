"""Where a guided tool touched the surface, from its pose, its shape and the wrench alone.

A guiding hand pushes as hard as the surface pushes back, so the arm may feel almost nothing.
Contact is therefore found from the tool's height. A force that is felt only widens the band.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from calamari_core.camera import Frame
from calamari_core.contact import ContactPatch
from calamari_core.errors import bad_input
from calamari_core.grid import SurfaceGrid
from calamari_core.memory import CELL
from calamari_core.poses import Array, transform
from calamari_core.protocols import ArmReading
from calamari_core.tool import Tool
from calamari_core.work_area import work_area
from calamari_episodes.bag import read_events, read_info
from calamari_episodes.episode import EpisodeInfo, Result, Shot

_SEEN_ERROR = 0.02  # m by which the seen surface may be off.
_BAND, _FELT_BAND = 0.002, 0.005  # m over the level at which the tool slid
_FELT = 2.0  # N
_SPACING = 0.002  # m that a corner moves between patches.
_STRAIGHT = 0.004  # m that a stroke may stray from the line between two key frames.
_WRIST = np.array(list(itertools.product((-0.11, 0.11), (-0.11, 0.11), (-0.35, 0))))  # TCP's frame


@dataclass(frozen=True, eq=False)
class Labels:
    info: EpisodeInfo
    tool: Tool
    first: Frame
    robot: list[Array]  # Convex bodies around the tool and the wrist, in that frame
    grid: SurfaceGrid
    strokes: list[list[ContactPatch]]  # Each from a landing to a lift.
    first_touch: float  # s
    outcome: str  # The result's code

    @cached_property
    def contact(self) -> Array:
        """The share (rows, columns) of each cell that was touched."""
        return self.grid.coverage(patch.corners for stroke in self.strokes for patch in stroke)

    @property
    def key_frames(self) -> list[ContactPatch]:
        """Landings, turns and lifts."""
        return [patch for stroke in self.strokes for patch in _corners_of(stroke)]


def label(path: Path) -> Labels:
    info = read_info(path)
    events = list(read_events(path, shots=False))
    outcome = events[-1].code if isinstance(events[-1], Result) else "no result"
    readings = [event for event in events if isinstance(event, ArmReading)]
    shot = next((event for event in read_events(path) if isinstance(event, Shot)), None)
    if not (info.tool and readings and shot):
        lacking = "a tool" if not info.tool else "camera frames" if readings else "the arm's poses"
        raise bad_input(f"{path} cannot be labelled without {lacking}. Record it with `teach`.")
    hand = min(readings, key=lambda each: abs(each.stamp - shot.stamp)).base_from_tcp
    robot = [transform(hand, body) for body in (_WRIST, info.tool.triangles)]
    grid = work_area(shot.frame, info.workspace, CELL, robot)[0]
    places = np.array(
        [grid.origin.place_of(info.tool.face_at(each.base_from_tcp).pose) for each in readings]
    )
    touching = _touching(places, readings, info.tool, grid)
    if not touching.any():
        raise bad_input(
            f"In {path} the tool never came within {_SEEN_ERROR} m of the surface. Check the "
            "tool file and the calibration, or remove the recording."
        )
    spells = np.flatnonzero(np.diff(touching, prepend=False, append=False)).reshape(-1, 2)
    strokes = [_stroke(places[start:end], info.tool, grid) for start, end in spells]
    began = readings[spells[0, 0]].stamp
    labels = Labels(info, info.tool, shot.frame, robot, grid, strokes, began, outcome)
    if not labels.contact.any():
        raise bad_input(
            f"In {path} the tool touched only outside the workspace's surface. Widen that, or "
            "remove the recording."
        )
    return labels


def _touching(
    places: Array, readings: Sequence[ArmReading], tool: Tool, grid: SurfaceGrid
) -> Array:
    corners = np.array([tool.face_at(each.base_from_tcp).corners for each in readings])
    heights = grid.origin.places_of(corners)[..., 2].min(axis=1)
    if not (near := np.abs(heights) < _SEEN_ERROR).any():
        return np.asarray(near)
    # The seen surface is millimetres off, and leans. The tool's own lowest path is exact.
    terms = np.column_stack([np.ones(len(places)), places[:, :2] - places[near, :2].mean(axis=0)])
    gaps = heights - np.percentile(heights[near], 20)
    for _ in range(4):
        low = near & (gaps < _BAND)
        steady = np.diag([0, 1e-4, 1e-4]) * low.sum()  # One straight stroke shows no lean across.
        plane = np.linalg.solve(terms[low].T @ terms[low] + steady, terms[low].T @ gaps[low])
        gaps = gaps - terms @ plane
    forces = -np.array([each.wrench[:3] for each in readings]) @ grid.middle[:3, 2]
    if (free := gaps > _FELT_BAND).any():
        forces -= np.median(forces[free])
    return np.asarray(near & (gaps < np.where(forces > _FELT, _FELT_BAND, _BAND)))


def _stroke(places: Array, tool: Tool, grid: SurfaceGrid) -> list[ContactPatch]:
    face, patches = tool.touch_at(np.eye(4), grid.curvature), list[ContactPatch]()
    for x, y, _, yaw in places:
        patch = face.at(grid.origin.pose_at(x, y, 0, yaw))
        if not patches or np.abs(patch.corners - patches[-1].corners).max() > _SPACING:
            patches.append(patch)
    return patches


def _corners_of(stroke: list[ContactPatch]) -> list[ContactPatch]:
    path = stroke[0].places_of(np.array([patch.center for patch in stroke]))[:, :2]
    corners = (
        cv2.approxPolyDP(1000 * path.astype(np.float32), 1000 * _STRAIGHT, closed=False) / 1000
    )
    return [stroke[np.linalg.norm(path - corner, axis=1).argmin()] for corner in corners]
