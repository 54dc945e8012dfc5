"""What a whiteboard does to a RealSense: it mirrors a lamp, and returns little depth."""

import cv2
import numpy as np

from calamari_core.camera import Camera
from calamari_core.contact import ContactPatch
from calamari_core.poses import Array

_MISSING = 0.7
_GLARE_RADIUS, _GLARE = 0.05, 110  # m, and levels of 255
_ON_BOARD = 0.004  # m


class Gloss:
    """The same pixels lack depth in every frame, so looking again does not fill them."""

    def __init__(self, board: ContactPatch, camera: Camera, rng: np.random.Generator) -> None:
        rays = camera.rays() @ camera.base_from_camera[:3, :3].T
        slant = (rays @ board.normal).clip(max=-0.01)
        self._depth = (board.center - camera.position) @ board.normal / slant
        places = board.places_of(camera.position + rays * self._depth[..., None])[..., :2]
        lamp = rng.uniform(-0.15, 0.15, 2)
        self._glare = np.exp(-np.square(places - lamp).sum(axis=-1) / (2 * _GLARE_RADIUS**2))
        coarse = rng.standard_normal((camera.height // 16, camera.width // 16))
        dullness = cv2.resize(coarse, slant.shape[::-1], interpolation=cv2.INTER_CUBIC)
        dullness -= 5 * self._glare
        on_board = (np.abs(places) < np.array([board.length, board.width]) / 2).all(axis=-1)
        self._lost = dullness < np.quantile(dullness[on_board | ~on_board.any()], _MISSING)

    def brightened(self, color: Array, true_depth: Array) -> Array:
        glare = _GLARE * self._glare * self._shows(true_depth)
        return np.asarray((color + glare[..., None]).clip(max=255), np.uint8)

    def lost(self, true_depth: Array) -> Array:
        return np.asarray(self._lost & self._shows(true_depth))

    def _shows(self, true_depth: Array) -> Array:
        return np.asarray(np.abs(true_depth - self._depth) < _ON_BOARD)
