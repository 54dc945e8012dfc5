"""Candidate objects: regions of even colour and depth that stand above the surface."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from calamari_core.camera import Frame
from calamari_core.grid import SurfaceGrid
from calamari_core.poses import Array, invert, transform
from calamari_core.surface import robot_pixels

_WORKING_WIDTH = 640  # pixels
_COLOR_EDGE = 9  # CIE76 difference across three pixels
_HUE_EDGE, _STRONG_COLOR = 0.13, 0.3  # Shares of the brightest channel
_DEPTH_EDGE = 0.05  # of the depth
_MIN_HEIGHT = 0.012  # m
_MIN_SIZE, _MAX_SIZE = 0.018, 0.35  # m
_TOP_THICKNESS = 0.015  # m
_TOP_RADIUS, _BASE_RADIUS = 0.035, 0.055  # m


@dataclass(frozen=True, eq=False)
class Region:
    top: Array  # (3,) the middle of its highest part, in the base frame
    color: Array  # (3,) RGB of its brighter half
    center: Array  # (2,) of its bounding box, in pixels
    size: float  # The longer side of that box, in pixels
    extent: float  # The same in metres


def find_regions(frame: Frame, grid: SurfaceGrid, robot: Sequence[Array]) -> list[Region]:
    camera = frame.camera
    stride = max(1, round(camera.width / _WORKING_WIDTH))
    depth = cv2.medianBlur(np.ascontiguousarray(frame.depth[::stride, ::stride]), 5)
    color = cv2.resize(frame.color, depth.shape[::-1], interpolation=cv2.INTER_AREA)
    grid_from_camera = invert(grid.base_from_grid) @ camera.base_from_camera
    points = transform(grid_from_camera, camera.rays(stride) * depth[..., None])
    # Depth parts an object from a table of the same colour.
    flat = (depth == 0) | (points[..., 2] < _MIN_HEIGHT)
    arm = robot_pixels(camera, grid.base_from_grid, robot, stride)
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(
        (~(_edges(color, depth) | arm | flat)).astype(np.uint8), connectivity=4
    )
    extent = np.array(grid.shape[::-1]) * grid.cell
    regions = []
    for label in np.flatnonzero(boxes[1:count, cv2.CC_STAT_AREA] >= 40) + 1:
        x, y, width, height, area = boxes[label]
        if min(x, y, depth.shape[1] - x - width, depth.shape[0] - y - height) <= 1:
            continue  # Cut off by the picture's edge, so it cannot be recognised.
        window = np.s_[y : y + height, x : x + width]
        inside = labels[window] == label
        pixel = np.median(depth[window][inside]) * stride / camera.matrix[0, 0]
        if np.sqrt(area) * pixel < _MIN_SIZE or max(width, height) * pixel > _MAX_SIZE:
            continue
        own = points[window][inside]
        top = np.median(own[own[:, 2] > np.percentile(own[:, 2], 75) - _TOP_THICKNESS], axis=0)
        if np.median(own[:, 2]) > 1.5 * _MIN_HEIGHT and np.all(
            (top[:2] >= 0) & (top[:2] <= extent)
        ):
            regions.append(
                Region(
                    top=transform(grid.base_from_grid, top),
                    color=lit_color(color[window][inside]),
                    center=stride * np.array([x + width / 2, y + height / 2]),
                    size=float(stride * (max(width, height) + 2)),
                    extent=float(pixel * max(width, height)),
                )
            )
    return [region for region in regions if not _lies_under(region, regions, grid)]


def lit_color(colors: Array) -> Array:
    brightness = colors.max(axis=1)
    return np.asarray(np.median(colors[brightness >= np.median(brightness)], axis=0))


def _lies_under(region: Region, others: list[Region], grid: SurfaceGrid) -> bool:
    """Whether it is only the side or the base of something, which cannot be pressed from above."""
    offsets = np.array([other.top - region.top for other in others]) @ grid.base_from_grid[:3, :3]
    near = np.hypot(offsets[:, 0], offsets[:, 1]) < _BASE_RADIUS
    return bool((near & (offsets[:, 2] > _MIN_HEIGHT)).any())


def _edges(color: Array, depth: Array) -> Array:
    smooth = cv2.GaussianBlur(color, (3, 3), 0).astype(np.float32) / 255
    window = np.ones((3, 3), np.uint8)
    span = cv2.morphologyEx(cv2.cvtColor(smooth, cv2.COLOR_RGB2Lab), cv2.MORPH_GRADIENT, window)
    jump = depth - cv2.erode(np.where(depth > 0, depth, np.inf), window)
    # A shadow's edge changes brightness alone, which tells on a strongly coloured thing.
    hue = smooth / (smooth.max(axis=-1, keepdims=True) + 0.02)
    hue_span = cv2.morphologyEx(hue, cv2.MORPH_GRADIENT, window).max(axis=-1)
    shading = (hue_span < _HUE_EDGE) & (np.ptp(hue, axis=-1) > _STRONG_COLOR)
    contrast = (np.linalg.norm(span, axis=-1) > _COLOR_EDGE) & ~shading
    return np.asarray(contrast | (jump > _DEPTH_EDGE * depth))


def summit(frame: Frame, grid: SurfaceGrid, start: Array) -> Array:
    """The middle of the top that `start` is on. A shadow can cut a region short; depth cannot."""
    camera, grid_from_base = frame.camera, invert(grid.base_from_grid)
    depth = cv2.medianBlur(frame.depth, 5)
    u, v = camera.project(start).astype(int)
    reach = int(3 * _TOP_RADIUS * camera.matrix[0, 0] / np.linalg.norm(start - camera.position))
    window = np.s_[max(v - reach, 0) : v + reach, max(u - reach, 0) : u + reach]
    points = (camera.rays()[window] * depth[window][..., None])[depth[window] > 0]
    points = transform(grid_from_base @ camera.base_from_camera, points)
    top = transform(grid_from_base, start)
    for _ in range(4):
        offsets = points - top
        near = points[(np.hypot(*offsets.T[:2]) < _TOP_RADIUS) & (np.abs(offsets[:, 2]) < 0.02)]
        if len(near):
            top = near[near[:, 2] > np.percentile(near[:, 2], 80) - _TOP_THICKNESS / 2].mean(axis=0)
    return transform(grid.base_from_grid, top)


def crop(image: Array, region: Region, side: int) -> Array:
    """A square picture of the region and a little of what is around it."""
    width = round(1.15 * region.size + 0.022 * image.shape[1])
    patch = cv2.getRectSubPix(image, (width, width), tuple(region.center))
    method = cv2.INTER_AREA if width > side else cv2.INTER_CUBIC
    return cv2.resize(patch, (side, side), interpolation=method)
