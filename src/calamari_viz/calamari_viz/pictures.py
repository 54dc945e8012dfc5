"""A still picture of one prediction."""

import cv2
import numpy as np

from calamari_core.camera import Frame
from calamari_core.contact import ContactPatch
from calamari_core.dustpan import Dustpan
from calamari_core.poses import Array
from calamari_viz.drawing import GOAL_COLOR, draw_caption, draw_segments

_PANELS_PER_ROW = 4
_PAN_COLOR = (0, 255, 255)


def prediction_picture(
    frame: Frame,
    bare: Array,
    goal: ContactPatch | None,
    heatmaps: dict[str, Array],
    pan: Dustpan | None = None,
) -> Array:
    """The goal on the frame, dimmed where `bare` (0 to 1) is not, above each word's heatmap."""
    image = (frame.color * (0.45 + 0.55 * bare[..., None])).astype(np.uint8)
    height, width = image.shape[:2]
    for patch, color in ((pan and pan.floor, _PAN_COLOR), (goal, GOAL_COLOR)):
        if patch:
            draw_segments(image, frame.camera, patch.edges, color, max(2, width // 400))
    size = (width // _PANELS_PER_ROW, height // _PANELS_PER_ROW)
    rows = -(-len(heatmaps) // _PANELS_PER_ROW)
    sheet = np.zeros((rows * size[1], width, 3), np.uint8)
    for index, (word, heatmap) in enumerate(heatmaps.items()):
        panel = cv2.resize(heatmap, size, interpolation=cv2.INTER_AREA)
        draw_caption(panel, word)
        row, column = divmod(index, _PANELS_PER_ROW)
        sheet[row * size[1] :][: size[1], column * size[0] : (column + 1) * size[0]] = panel
    return np.vstack([image, sheet])
