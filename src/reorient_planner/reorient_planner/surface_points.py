"""Smooths noisy views into a few surface points. A camera errs along its rays, hardly across."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial import ConvexHull, KDTree

from calamari_core.clouds import View
from calamari_core.poses import Array, pose_on_plane

POINTS, _DENSE_POINTS = 448, 2400
_MAX_RAW = 2500  # points of one view
_OUTLINE_SHARE = 0.15
_VOLUME_SAMPLES = 500


class Surface(NamedTuple):
    """Arrays, or tensors with a leading batch dimension. The table is z = 0."""

    points: Array  # (POINTS, 3)
    normals: Array  # (POINTS, 3) outward
    rays: Array  # (POINTS, 3) unit vectors towards the camera that saw each
    scatter: Array  # (POINTS,) m; of the raw depths about the smoothed surface
    centers: Array  # (2, 3) of the hull's volume, and of what no camera saw through
    summary: Array  # (3,) count of views, solid share of the hull, m between raw points


class _DepthMap:
    """One view as depths over ray directions, which needs no intrinsics."""

    def __init__(self, view: View, rng: np.random.Generator) -> None:
        offsets = view.points[rng.permutation(len(view.points))[:_MAX_RAW]] - view.viewpoint
        self._eye = view.viewpoint
        self._axes = pose_on_plane((0, 0, 0), offsets.mean(axis=0))[:3, :3]
        self._range = float(np.linalg.norm(offsets.mean(axis=0)))
        self._spots, self._depths = self._project(offsets)
        self._tree = KDTree(self._spots)
        self.spacing = float(np.median(self._tree.query(self._spots[:50], 3)[0][:, 2])) + 1e-5

    def _project(self, offsets: Array) -> tuple[Array, Array]:
        """Places (N, 2), in metres at the object's range, and depths (N,)."""
        local = offsets @ self._axes
        return self._range * local[:, :2] / local[:, 2:], local[:, 2]

    def smoothed(self, count: int) -> tuple[Array, Array, Array, Array]:
        """Points, normals, rays and scatter, spread over the view and around its outline."""
        outline = cv2.convexHull((1000 * self._spots).astype(np.float32), returnPoints=False)[:, 0]
        outline = outline[:: 1 + int(len(outline) / (_OUTLINE_SHARE * count))]
        chosen = np.resize(np.r_[outline, np.arange(len(self._spots))], count)
        spots = self._spots[chosen]
        neighbours = min(int(np.clip(len(self._spots) / 25, 16, 48)), len(self._spots))
        distances, near = self._tree.query(spots, neighbours)
        reach = distances[:, -1:] + 1e-6
        offsets = (self._spots[near] - spots[:, None]) / reach[..., None]
        basis, depths = np.insert(offsets, 0, 1, axis=2), self._depths[near]
        weights = closeness = np.exp(-1.5 * (distances / reach) ** 2)
        for _ in range(2):  # The second fit discounts what lies across a step in depth.
            weighted = (basis * weights[..., None]).swapaxes(1, 2)
            fit = np.linalg.solve(
                weighted @ basis + np.diag([0, 0.02, 0.02]), weighted @ depths[..., None]
            )
            errors = np.abs(depths - (basis @ fit)[..., 0])
            weights = closeness / (1 + (errors / (5 * np.median(errors) + 1e-5)) ** 2)
        rays = np.insert(spots / self._range, 2, 1, axis=1) @ self._axes.T
        normals = np.insert(fit[:, 1:, 0] / reach, 2, -1, axis=1) @ self._axes.T
        return self._eye + rays * fit[:, 0], _unit(normals), -_unit(rays), errors.mean(axis=1)

    def sees_through(self, points: Array) -> Array:
        spots, depths = self._project(points - self._eye)
        distances, near = self._tree.query(spots, 4)
        return np.asarray(
            (distances[:, 0] > 1.5 * self.spacing)
            | (depths < self._depths[near].mean(axis=1) - 0.003)
        )


def surface_of(views: Sequence[View]) -> Surface:
    rng = np.random.default_rng(0)
    maps = [_DepthMap(view, rng) for view in views]
    order = rng.permutation(POINTS)
    points, normals, rays, scatter = (part[order] for part in _smoothed(views, maps, POINTS))
    points[:, 2] = points[:, 2].clip(min=0)

    inner = _inside_hull(points, rng)
    solid = inner[~np.any([each.sees_through(inner) for each in maps], axis=0)]
    centers = np.array([inner.mean(axis=0), (solid if len(solid) > 9 else points).mean(axis=0)])
    summary = np.array([len(views), len(solid) / len(inner), np.mean([m.spacing for m in maps])])
    return Surface(points, normals, rays, scatter, centers, summary)


def all_around(views: Sequence[View], center: Array) -> Array:
    """Dense smoothed points (N, 3). What few cameras leave unseen is taken to be symmetric."""
    maps = [_DepthMap(view, np.random.default_rng(0)) for view in views]
    points = _smoothed(views, maps, _DENSE_POINTS)[0]
    points[:, 2] = points[:, 2].clip(min=0)
    if len(views) > 2:
        return points
    turned = (points - center) * (-1, -1, 1) + center
    return np.vstack([points, turned[~np.any([m.sees_through(turned) for m in maps], axis=0)]])


def _smoothed(views: Sequence[View], maps: list[_DepthMap], total: int) -> list[Array]:
    shares = np.sqrt([len(view.points) for view in views]).cumsum()
    counts = np.diff(np.rint(total * shares / shares[-1]).astype(int), prepend=0)
    parts = [each.smoothed(count) for each, count in zip(maps, counts, strict=True) if count]
    return [np.concatenate(part) for part in zip(*parts, strict=True)]


def _inside_hull(points: Array, rng: np.random.Generator) -> Array:
    """Even samples (N, 3), drawn from the cones between the middle and each facet."""
    middle = points.mean(axis=0)
    facets = (points - middle)[ConvexHull(points, qhull_options="QJ").simplices]
    volumes = np.abs(np.linalg.det(facets)).cumsum() + 1e-15
    chosen = np.searchsorted(volumes, np.linspace(0, volumes[-1], _VOLUME_SAMPLES, endpoint=False))
    mixes = rng.dirichlet(np.ones(4), _VOLUME_SAMPLES)[:, None, :3]
    return np.asarray(middle + (mixes @ facets[chosen])[:, 0])


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))
