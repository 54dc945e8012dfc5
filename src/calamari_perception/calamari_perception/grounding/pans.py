"""Finds the dustpan, and follows it through an episode."""

from collections.abc import Iterator

import cv2
import numpy as np

from calamari_core.cell import inside
from calamari_core.dustpan import Dustpan
from calamari_core.errors import CalamariError, Code
from calamari_core.grid import SurfaceGrid
from calamari_core.masks import grow
from calamari_core.poses import Array
from calamari_core.relief import Relief
from calamari_perception.grounding.pan_fit import Evidence, Fit, fit_pan

_MAX_OBJECTS = 5
_MIN_WALL_AREA, _MIN_PAN_AREA = 0.0004, 0.008  # m^2, as the camera sees them
_SHADE_WEIGHT = 0.05  # Brightness counts little beside hue: walls and shadows change it.
_HANDLE_WIDTH = 0.045  # m; thinner parts are no part of the tray.
_SAMPLES = 200
_NEARBY = 0.1  # m beyond the work surface; only the lip must be on it.
_MOVED = 0.004  # m at a corner of the lip, beyond the doubt of the fit


class PanTracker:
    """For one episode. A pan that the arm hides is taken to be where it last was."""

    def __init__(self, grid: SurfaceGrid) -> None:
        self._grid = grid
        self._fit: Fit | None = None

    @property
    def pan(self) -> Dustpan | None:
        return self._fit and self._fit.pan.moved(self._grid.base_from_grid)

    def update(self, relief: Relief) -> None:
        area = np.array([(0, 0), self._grid.shape[::-1]]) * self._grid.cell
        surroundings = area + np.array([[-_NEARBY], [_NEARBY]])
        nearby = (e for e in _objects(relief) if inside(surroundings, e.points[:, :2]).any())
        fits = [fit for fit in map(fit_pan, nearby) if fit and inside(area, fit.pan.pose[:2, 3])]
        # With the arm in front of it, a part of the pan can look like a smaller one.
        to_base = self._grid.base_from_grid
        fits = [fit for fit in fits if not relief.hides(fit.pan.moved(to_base).corners[::3]).any()]
        if old := self._fit:
            fits = [fit for fit in fits if not _is_smaller(fit.pan, old.pan)]
        if not fits:
            return
        new = min(fits, key=lambda fit: fit.doubt)
        if not all(new.pan.covers(fit.pan.floor.center) for fit in fits):
            raise CalamariError(
                Code.AMBIGUOUS_TARGET, "More than one dustpan is in view. Take the others away."
            )
        if old is None or new.doubt < old.doubt or _shift(old, new) > _MOVED + 3 * new.doubt:
            self._fit = new


def _is_smaller(pan: Dustpan, other: Dustpan) -> bool:
    return pan.opening < other.opening - 0.012 or pan.depth < 0.75 * other.depth


def _shift(old: Fit, new: Fit) -> float:
    return float(np.linalg.norm((old.pan.corners - new.pan.corners)[::3], axis=1).max())


def _objects(relief: Relief) -> Iterator[Evidence]:
    """Each raised thing, with the flat parts of the same colour that join it."""
    color = cv2.GaussianBlur(relief.color, (3, 3), 0).astype(np.float32)
    total = color.sum(axis=-1, keepdims=True) + 10
    looks = np.dstack([color / total, _SHADE_WEIGHT * np.log(total)])
    level = relief.known & (np.abs(relief.points[..., 2]) < 0.005)
    if not level.any():
        return
    unlike_table = np.linalg.norm(looks - np.median(looks[level][::20], axis=0), axis=-1)
    unusable = relief.robot | grow(relief.sunken, 1)
    uncertain = grow(np.pad(unusable[1:-1, 1:-1], 1, constant_values=True), 3)

    _, labels, stats, _ = cv2.connectedComponentsWithStats(relief.raised.astype(np.uint8))
    taken = np.zeros_like(level)
    for label in 1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA])[:_MAX_OBJECTS]:
        wall = labels == label
        if wall.sum() * relief.pixel**2 < _MIN_WALL_AREA or taken[wall].mean() > 0.5:
            continue
        # Smoothed depth spills onto the table, so the colour comes from what differs from it.
        own = np.median(looks[wall & (unlike_table >= np.median(unlike_table[wall]))], axis=0)
        alike = (np.linalg.norm(looks - own, axis=-1) < unlike_table) & ~unusable
        region = _joined(alike, wall)
        taken |= region
        if (region & relief.known).sum() * relief.pixel**2 < _MIN_PAN_AREA:
            continue
        contours, _ = cv2.findContours(
            region.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE
        )
        u, v = np.vstack(contours)[:, 0].T
        radius = _HANDLE_WIDTH / 2 / relief.pixel
        body = grow(~grow(~region, radius), 2.5 * radius)  # The corners grow back; a handle not.
        outline = relief.on_surface(u, v)[(body & ~uncertain)[v, u]]
        points = relief.points[region & body & relief.known]
        if min(len(outline), len(points)) >= _SAMPLES / 4:
            yield Evidence(_some(outline), _some(points), relief.eye)


def _joined(alike: Array, wall: Array) -> Array:
    """The parts of `alike` that touch `wall`."""
    solid = cv2.morphologyEx(alike.astype(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    _, parts = cv2.connectedComponents(solid)
    return np.asarray(np.isin(parts, np.unique(parts[wall])) & (solid > 0))


def _some(rows: Array) -> Array:
    return np.asarray(rows[np.random.default_rng(0).permutation(len(rows))[:_SAMPLES]])
