"""What is known of the surface: each cell as it was last seen, and what has touched it since."""

from collections.abc import Sequence

import cv2
import numpy as np

from calamari_core.camera import Frame
from calamari_core.cell import Workspace
from calamari_core.contact import ContactPatch
from calamari_core.dustpan import RAMP, Dustpan
from calamari_core.masks import grow
from calamari_core.poses import Array, invert, transform
from calamari_core.protocols import Prediction, Query
from calamari_core.surface import MIN_OBJECT_HEIGHT, bare_pixels, in_sight
from calamari_core.work_area import work_area

CELL = 0.0025  # m; a 6 mm mark spans two cells.
LOOK_MARGIN = 0.035  # m; what is not bare this near the robot's silhouette needs another look.
_ROBOT_MARGIN = 0.02  # m masked around that silhouette, for calibration and timing errors.
_SHADOW_REACH = 0.05  # m beyond that, where the tool's own shadow looks like a mark.
_DEBRIS_HEIGHT = 0.018  # m; anything higher is an object.
_SCATTER = 0.02  # m beside a stroke, where it may leave debris.
_SAME_HUE = 0.1  # In a channel's share of the three
_PAN_MARGIN = 0.008  # m
_BACKGROUND_WINDOW = 17  # cells; marks under half of this stand out from the background.
_DARK_LEVEL = 10  # of 255
_NEAREST_LOOK = 0.22  # m; a D435 gives no depth under 0.2 m.
_LEAST_SEEN = 0.05  # Share of the work area. With less, nothing shows that it is clean.
_UNSEEN_STRIDE = 3
UNSEEN_SPACING = _UNSEEN_STRIDE * CELL


class SurfaceMemory:
    """Top-down rasters (rows, columns) of one episode. The first frame fixes the surface.

    `loose` dirt is debris: it has some height, and a touch moves it.
    """

    def __init__(
        self,
        frame: Frame,
        workspace: Workspace | None,
        robot: Sequence[Array] = (),
        loose: bool = False,
    ) -> None:
        self._loose = loose
        self.grid, self._in_bounds = work_area(frame, workspace, CELL, robot)
        self.color = np.zeros((*self.grid.shape, 3), np.uint8)
        self.background: Array = self.color.copy()  # In the latest frame.
        self.contrast = np.zeros((*self.grid.shape, 3), np.float32)  # log(colour / background)
        self.visible = np.zeros(self.grid.shape, bool)  # Bare in the latest frame.
        self.seen = self.visible.copy()  # Bare in any frame.
        self.covered = self.visible.copy()  # Touched since it was seen, or about to be.
        self.sunlit = self.visible.copy()  # Probably a patch of light within a shadow.
        self.wipes = np.zeros(self.grid.shape, int)  # Times touched and then seen.
        self.last_contact: ContactPatch | None = None
        self._ceiling = np.zeros(self.grid.shape, np.float32)
        self._touched = self.visible.copy()
        self._unseen = ~self.visible
        self._camera = frame.camera

    def can_use(self, frame: Frame, query: Query) -> bool:
        """A camera on the hand shows nothing during a stroke, nor from close up."""
        height = transform(invert(self.grid.middle), frame.camera.position)[2]
        return frame.camera.mount is None or (not query.planned and height > _NEAREST_LOOK)

    @property
    def is_untouched(self) -> bool:
        return not (self.covered.any() or self.wipes.any())

    def update(
        self, frame: Frame, robot: Sequence[Array], query: Query, pan: Dustpan | None = None
    ) -> None:
        """Take in a frame. `robot` holds the arm and tool as convex bodies (N, 3)."""
        grid, camera = self.grid, frame.camera
        in_view, hidden, self.visible = self._sort_cells(frame, robot, query)
        if pan:
            done = grid.shadow(_all_but_the_ramp(pan), camera.position, _PAN_MARGIN)
            self.visible &= ~done
            self.contrast[done] = 0  # It may have been seen before the pan was recognised.
        color = _fill_gaps(grid.rectify(frame.color, camera), self.visible)
        self.background = cv2.medianBlur(color, _BACKGROUND_WINDOW)
        renewed = self.visible | (~self.seen & self.visible.any())
        self.color[renewed] = color[renewed]

        # The rim of a stroke is unreliable, more so before it is made: marks there still count.
        stroke = grid.mask(query.touched)
        touched = grow(stroke, _SCATTER / CELL) if self._loose else ~grow(~stroke, 1)
        self.wipes += (self._touched | touched) & self.visible
        self._touched = (self._touched | touched) & ~self.visible
        self.covered = (
            self._touched | ~grow(~grid.mask(query.planned), 2) | grid.mask(query.skipped)
        )
        contrast = _contrast(color, self.background)
        if self.visible.any() and (self._loose or self.is_untouched):
            sunlit = _is_light_in_shadow(color, self.background, self.visible)
            self.sunlit[self.visible] = sunlit[self.visible]
        if self._loose:
            # A broom casts a ragged shadow, and stops in the same place after every stroke.
            contrast[self.sunlit] = 0
        if pan and (ramp := pan.covers(grid.points, 2 * CELL) & self.visible).any():
            hues = color[ramp] / (color[ramp].sum(axis=1, keepdims=True) + _DARK_LEVEL)
            foreign = np.abs(hues - np.median(hues, axis=0)).max(axis=1, keepdims=True) > _SAME_HUE
            contrast[ramp] *= foreign  # The rest is light and shade on the pan.
        self._remember(contrast, grow(hidden, _SHADOW_REACH / CELL))
        self.last_contact = query.planned[-1] if query.planned else None
        near_robot = grow(hidden, (LOOK_MARGIN - _ROBOT_MARGIN) / CELL)
        # Moving the arm uncovers what it hides, and what a camera on it has not faced yet.
        within_a_move = np.where(in_view, near_robot, self._in_bounds & bool(camera.mount))
        self._unseen = (self._unseen | touched) & within_a_move & ~self.visible
        self._camera = camera

    def _sort_cells(
        self, frame: Frame, robot: Sequence[Array], query: Query
    ) -> tuple[Array, Array, Array]:
        """The cells that are in the picture, those behind the robot, and those that are bare."""
        grid, camera = self.grid, frame.camera
        if not self.can_use(frame, query):
            none = np.zeros(grid.shape, bool)
            return none, none, none
        min_height = _DEBRIS_HEIGHT if self._loose else MIN_OBJECT_HEIGHT
        bare = bare_pixels(frame, grid.middle, robot, min_height, grid.curvature)
        bare = bare.astype(np.uint8) * 255
        in_view = (grid.rectify(np.full_like(bare, 255), camera) == 255) & self._in_bounds
        hidden = grid.shadow(in_sight(robot, camera), camera.position, _ROBOT_MARGIN)
        return in_view, hidden, (grid.rectify(bare, camera) == 255) & ~hidden & self._in_bounds

    def _remember(self, contrast: Array, shaded: Array) -> None:
        # Marks do not appear by themselves, as slivers of light under the arm do. So a cell is
        # held to how marked it first looked, unless the tool may have brought dirt there.
        strength = np.abs(contrast).max(axis=-1)
        first_sight = self.visible & ~self.seen
        self._ceiling[first_sight] = (
            2 * cv2.dilate(strength, np.ones((7, 7), np.uint8))[first_sight]
        )
        changed = (self.wipes > 0) & (self._loose | ~shaded)
        share = np.where(changed, 1, (self._ceiling / (strength + 1e-6)).clip(max=1))
        self.contrast[self.visible] = (contrast * share[..., None])[self.visible]
        self.seen |= self.visible

    def prediction(self, goal: ContactPatch | None, skill: str) -> Prediction:
        sparse = np.zeros_like(self._unseen)
        sparse[::_UNSEEN_STRIDE, ::_UNSEEN_STRIDE] = True
        is_blind = self.seen.sum() < _LEAST_SEEN * self._in_bounds.sum()
        unseen = self.grid.to_points((self._unseen | (is_blind & self._in_bounds)) & sparse)
        camera = self._camera
        return Prediction(
            goal, skill, self.grid.middle, camera.position, unseen, mount=camera.mount
        )


def _all_but_the_ramp(pan: Dustpan) -> list[Array]:
    """Convex bodies: the side walls, and the inside, where debris needs no more sweeping."""
    inside = pan.corners
    inside[::3] += RAMP * pan.pose[:3, 1]
    return [*np.split(pan.corners, 2), inside]


def _contrast(color: Array, background: Array) -> Array:
    """The log ratio by which each channel lies outside the range of the background nearby.

    A shadow's corner differs from the median at its own place, but not from the shadow beside it.
    """
    nearby = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (_BACKGROUND_WINDOW,) * 2)
    explained = np.clip(color, cv2.erode(background, nearby), cv2.dilate(background, nearby))
    # The offset keeps noise in a dark channel, as a blue cloth's red, from being contrast.
    offset = _DARK_LEVEL + np.float32(0.25) * background.max(axis=-1, keepdims=True)
    return np.asarray(np.log((color + offset) / (explained + offset)))


def _is_light_in_shadow(color: Array, background: Array, visible: Array) -> Array:
    """Cells whose colour lies on the way from the shadow around them to the lit table."""
    lit = np.percentile(background[visible][::7], 60, axis=0).astype(np.float32)
    gain, offset = lit - background, color.astype(np.float32) - background
    share = (offset * gain).sum(axis=-1) / (np.square(gain).sum(axis=-1) + 1)
    unexplained = np.abs(offset - share.clip(0, 1.2)[..., None] * gain).max(axis=-1)
    in_shadow = gain.sum(axis=-1) > 0.1 * lit.sum()
    return np.asarray(in_shadow & (unexplained < 0.15 * np.abs(offset).max(axis=-1) + 4))


def _fill_gaps(color: Array, known: Array) -> Array:
    """Continue the known colours into the gaps, so that a gap's edge is not a mark."""
    weighted = np.dstack([color * known[..., None], known]).astype(np.float32)
    nearby = cv2.blur(weighted, (_BACKGROUND_WINDOW, _BACKGROUND_WINDOW))
    nearby += 1e-3 * weighted.mean(axis=(0, 1))
    filled = nearby[..., :3] / np.maximum(nearby[..., 3:], 1e-9)
    return np.where(known[..., None], color, filled.clip(0, 255).astype(np.uint8))
