"""A still picture of an object as it lies, and as it would stand."""

from collections.abc import Sequence

import cv2
import numpy as np

from calamari_core.poses import Array, make_pose, planar_pose, rotation_matrix, transform
from calamari_viz.drawing import GOAL_COLOR, draw_caption

_SIDE, _MAX_POINTS = 360, 6000
_VIEW = rotation_matrix((-1.3, 0, 0)) @ planar_pose(0, 0, 0, 0.5)[:3, :3]
_TABLE = np.array([(1, 1, 0), (-1, 1, 0), (-1, -1, 0), (1, -1, 0)])


def pose_picture(points: Array, poses: Sequence[tuple[str, Array, Array]]) -> Array:
    """Points (N, 3) beside each pose: its caption, rotation (3, 3) and contact points (M, 3)."""
    points = points[:: 1 + len(points) // _MAX_POINTS]
    radius = np.linalg.norm(points - points.mean(axis=0), axis=1).max()
    panels = []
    for caption, rotation, contact in [("as it lies", np.eye(3), poses[0][2]), *poses]:
        turned, touching = points @ rotation.T, contact @ rotation.T
        shift = make_pose(-np.r_[turned.mean(axis=0)[:2], np.percentile(turned[:, 2], 0.5)])
        panels.append(
            _panel(transform(shift, turned) / radius, transform(shift, touching) / radius)
        )
        draw_caption(panels[-1], caption)
    return np.hstack(panels)


def _panel(points: Array, touching: Array) -> Array:
    def pixels(places: Array) -> Array:
        return np.asarray(
            _SIDE * ((places @ _VIEW.T)[:, :2] * (0.34, -0.34) + (0.5, 0.84)), np.int32
        )

    image = np.full((_SIDE, _SIDE, 3), 30, np.uint8)
    cv2.fillConvexPoly(image, pixels(_TABLE), (75, 65, 55))
    nearness = points @ _VIEW[2]
    order = np.argsort(nearness)
    shades = np.interp(nearness, (nearness.min(), nearness.max()), (70, 255))
    for pixel, shade in zip(pixels(points[order]).tolist(), shades[order].tolist(), strict=True):
        cv2.circle(image, pixel, 1, (shade,) * 3, -1)
    for pixel in pixels(touching).tolist():
        cv2.circle(image, pixel, 2, GOAL_COLOR, -1)
    return image
