"""One picture of every demonstration's labels, for the teacher to review."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from tqdm import tqdm

from calamari_core.errors import CalamariError
from calamari_core.poses import Array
from calamari_episodes.bag import find_episodes
from calamari_episodes.labelling import Labels, label
from calamari_viz.drawing import GOAL_COLOR, draw_caption

_TILE, _COLUMNS, _MOST = 300, 5, 200
_AROUND = 16  # grid cells shown beside the contact
_KEY_COLOR = (0, 255, 255)


def write_sheet(folder: Path) -> Path:
    """`labels.png` in the folder, of its newest recordings. One that has no labels stays black."""
    tiles = []
    for path in tqdm(find_episodes(folder)[-_MOST:], "Drawing labels", unit="episode"):
        try:
            tiles.append(_tile(label(path)))
        except CalamariError:
            tiles.append(np.zeros((_TILE, _TILE, 3), np.uint8))
        draw_caption(tiles[-1], path.stem)
    columns = min(len(tiles), _COLUMNS)
    tiles += [0 * tiles[0]] * (-len(tiles) % columns)
    rows = [np.hstack(tiles[start : start + columns]) for start in range(0, len(tiles), columns)]
    Image.fromarray(np.vstack(rows)).save(sheet := folder / "labels.png")
    return sheet


def _tile(labels: Labels) -> Array:
    """The first frame from above, with the contact tinted and the key frames dotted."""
    grid, contact = labels.grid, 0.35 * labels.contact[..., None]
    image = grid.rectify(labels.first.color, labels.first.camera)
    image = (image * (1 - contact) + contact * GOAL_COLOR).astype(np.uint8)
    keys = grid.to_cells(np.array([patch.center for patch in labels.key_frames]))
    scale = _TILE / (np.ptp(keys, axis=0).max() + 2 * _AROUND + labels.tool.face.length / grid.cell)
    shift = _TILE / 2 - scale * (keys.min(axis=0) + keys.max(axis=0)) / 2
    tile = cv2.warpAffine(image, np.column_stack([scale * np.eye(2), shift]), (_TILE, _TILE))
    for key in np.rint(scale * keys + shift).astype(int):
        cv2.circle(tile, key, 2, _KEY_COLOR, -1, cv2.LINE_AA)
    return tile[::-1].copy()  # Rows run along y, which is up on a map.
