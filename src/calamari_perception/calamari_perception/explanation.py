"""What lay behind a prediction, for pictures."""

from dataclasses import dataclass

import cv2
import numpy as np

from calamari_core.camera import Frame
from calamari_core.grid import SurfaceGrid
from calamari_core.poses import Array

_TILE, _ACROSS = 100, 4  # pixels, and tiles in a row


@dataclass(frozen=True, eq=False)
class Explanation:
    """Maps cover `grid`, at any resolution."""

    grid: SurfaceGrid
    visible: Array  # Where the bare surface shows.
    word_maps: dict[str, Array]

    def in_image(self, raster: Array, frame: Frame) -> Array:
        """A map with values from 0 to 1, as the camera sees it."""
        full = cv2.resize(raster.astype(np.float32), self.grid.shape[::-1])
        return self.grid.to_image(full, frame.camera)

    def sheet(self) -> Array:
        """Each word's map from above, scaled to its own peak."""
        size = (_TILE, round(_TILE * self.grid.shape[0] / self.grid.shape[1]))
        tiles = []
        for word, heat in self.word_maps.items():
            levels = cv2.resize(255 * heat.astype(np.float32) / max(float(heat.max()), 1e-6), size)
            tiles.append(cv2.applyColorMap(levels[::-1].astype(np.uint8), cv2.COLORMAP_TURBO))
            cv2.putText(tiles[-1], word, (3, 14), cv2.FONT_HERSHEY_PLAIN, 1, (255, 255, 255))
        tiles += [0 * tiles[0]] * (-len(tiles) % _ACROSS)
        rows = [np.hstack(tiles[i : i + _ACROSS]) for i in range(0, len(tiles), _ACROSS)]
        return np.ascontiguousarray(np.vstack(rows)[..., ::-1])

    def over(self, frame: Frame, heat: Array) -> Array:
        """The frame, tinted by a map (scaled to its peak) where the bare surface shows."""
        levels = (255 * self.in_image(heat / max(heat.max(), 1e-6), frame)).astype(np.uint8)
        tint = cv2.applyColorMap(levels, cv2.COLORMAP_TURBO)[..., ::-1]
        share = 0.5 * self.in_image(self.visible, frame)[..., None]
        return np.asarray(frame.color * (1 - share) + tint * share, dtype=np.uint8)
