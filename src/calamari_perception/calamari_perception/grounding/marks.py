"""Tells the marks of a named colour from the others."""

import numpy as np
from scipy import ndimage
from scipy.cluster.hierarchy import fclusterdata

from calamari_core.camera import Frame
from calamari_core.masks import grow
from calamari_core.memory import SurfaceMemory
from calamari_core.poses import Array
from calamari_perception.grounding.colors import ColorJudge

_MIN_CONTRAST = 0.12  # Fainter cells are not worth naming.
_MIN_OFFSET = 25  # RGB distance; nor are cells this near to the table's own colour.
_SAME_INK = 1 - np.cos(np.radians(14))  # Between two marks' directions away from the background.
_MAX_NEW_INKS = 4  # Each costs a CLIP pass, so the rest wait for the next frame.
_MAX_MARKS = 600
_BLUR_LOSS = 1.15  # Even a small mark's core is mixed with the table's colour.
_NEIGHBOURS = np.mgrid[-1:2, -1:2].reshape(2, -1).T


class MarkSelector:
    """For one episode. An ink is named once, so that it keeps its name as marks disappear."""

    def __init__(self, judge: ColorJudge, names: tuple[str, ...], shape: tuple[int, int]) -> None:
        self._judge, self._names = judge, names
        self._inks = np.empty((0, 3))
        self._is_named = np.empty(0, bool)
        self.named = np.zeros(shape, bool)
        self.others = np.zeros(shape, bool)

    def update(self, frame: Frame, memory: SurfaceMemory) -> None:
        """Refresh `named` (centres) and `others` (whole marks) where the surface is visible."""
        strength = np.abs(memory.contrast).max(axis=-1) * memory.visible
        peaks = (strength > _MIN_CONTRAST) & (strength == ndimage.maximum_filter(strength, 3))
        if peaks.sum() > _MAX_MARKS:
            peaks &= strength > np.sort(strength[peaks])[-_MAX_MARKS]
        named, others = np.zeros_like(peaks), np.zeros_like(peaks)
        if peaks.any():
            background = memory.background[peaks].astype(float)
            offsets = _core_offsets(frame, memory.grid.to_points(peaks), background)
            distinct = np.linalg.norm(offsets, axis=1) > _MIN_OFFSET
            peaks[peaks] = distinct
        if peaks.any():
            named[peaks], others[peaks] = self._verdicts(offsets[distinct], background[distinct])
        self.named[memory.visible] = named[memory.visible]
        self.others[memory.visible] = (grow(others, 3) & ~grow(named, 1))[memory.visible]

    def _verdicts(self, offsets: Array, background: Array) -> tuple[Array, Array]:
        """Which marks have a named ink, and which have another."""
        lengths = np.linalg.norm(offsets, axis=1)
        directions = offsets / np.maximum(lengths, 1e-6)[:, None]
        new = np.flatnonzero((directions @ self._inks.T).max(axis=1, initial=-1) < 1 - _SAME_INK)
        if len(new):
            labels = np.zeros(1)
            if len(new) > 1:
                labels = fclusterdata(
                    directions[new], _SAME_INK, "distance", "cosine", method="average"
                )
            groups = [new[labels == label] for label in np.unique(labels)]
            groups = sorted(groups, key=lambda group: -lengths[group].sum())[:_MAX_NEW_INKS]
            cores = [group[lengths[group] >= np.percentile(lengths[group], 70)] for group in groups]
            colors = [(background + _BLUR_LOSS * offsets)[core].mean(axis=0) for core in cores]
            margins = self._judge.margins(np.clip(colors, 0, 255), self._names)
            inks = np.array([directions[group].mean(axis=0) for group in groups])
            self._inks = np.vstack([self._inks, inks / np.linalg.norm(inks, axis=1, keepdims=True)])
            self._is_named = np.append(self._is_named, margins > 0)
        likeness = directions @ self._inks.T
        known, is_named = (
            likeness.max(axis=1) > 1 - 4 * _SAME_INK,
            self._is_named[likeness.argmax(axis=1)],
        )
        return known & is_named, ~(known & is_named)


def _core_offsets(frame: Frame, points: Array, background: Array) -> Array:
    """Each mark's purest pixel minus its background, (N, 3). The rectified view blurs it."""
    pixels = np.rint(frame.camera.project(points)).astype(int)[:, None] + _NEIGHBOURS
    u, v = np.clip(pixels, 0, (frame.camera.width - 1, frame.camera.height - 1)).transpose(2, 0, 1)
    offsets = frame.color[v, u] - background[:, None]
    return np.asarray(offsets[np.arange(len(points)), np.linalg.norm(offsets, axis=-1).argmax(1)])
