"""Overlays on RGB camera images, drawn in place."""

from collections.abc import Sequence

import cv2
import numpy as np

from calamari_core.camera import Camera
from calamari_core.poses import Array

GOAL_COLOR = (255, 0, 255)
_WHITE = (255, 255, 255)
_FORCE_SPAN = 15.0  # N at the top of the plot


def draw_segments(
    image: Array, camera: Camera, points: Array, color: Sequence[float], thickness: int
) -> None:
    """Lines between consecutive pairs of base-frame points (2N, 3)."""
    pixels = np.rint(camera.project(points)).astype(np.int32).reshape(-1, 2, 2)
    cv2.polylines(image, list(pixels), False, color, thickness, cv2.LINE_AA)


def draw_caption(image: Array, text: str, bottom: bool = False) -> None:
    scale = max(image.shape[1] / 1000, 0.42)
    height = round(40 * scale)
    bar = image[-height:] if bottom else image[:height]
    bar //= 3
    origin = (height // 3, round(0.7 * height))
    cv2.putText(bar, text, origin, cv2.FONT_HERSHEY_SIMPLEX, scale, _WHITE, 1, cv2.LINE_AA)


def force_plot(forces: Array, width: int, height: int) -> Array:
    """A picture of recent forces (N), the newest on the right."""
    plot = np.full((height, width, 3), 32, np.uint8)
    for level in (5, 10):
        plot[round(height * (1 - level / _FORCE_SPAN))] = 70
    x, y = np.linspace(0, width, len(forces)), (height - 3) * (1 - forces / _FORCE_SPAN)
    cv2.polylines(
        plot, [np.column_stack([x, y]).astype(np.int32)], False, (255, 190, 60), 1, cv2.LINE_AA
    )
    draw_caption(plot, f"force {forces[-1]:.0f} N")
    return plot
