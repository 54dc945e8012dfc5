"""The part of the surface to work on, as a grid: from depth, or as the workspace gives it."""

import itertools
from collections.abc import Sequence

import numpy as np
from scipy.optimize import least_squares

from calamari_core.bends import MAX_CURVATURE, rolled, unrolled
from calamari_core.camera import Frame, depth_noise
from calamari_core.cell import Workspace, inside
from calamari_core.grid import SurfaceGrid
from calamari_core.masks import fill_hulls
from calamari_core.poses import (
    Array,
    Pose,
    invert,
    make_pose,
    planar_pose,
    rotation_matrix,
    transform,
)
from calamari_core.surface import bare_pixels, fit_surface

_MAX_REACH = 0.8  # m from the surface's centre, when no workspace bounds it.
_MIN_CURVATURE, _BETTER_FIT = 0.4, 1.15  # 1/m, and how many more points a bend must explain.
_STRIDE = 8  # pixels


def work_area(
    frame: Frame, workspace: Workspace | None, cell: float, robot: Sequence[Array] = ()
) -> tuple[SurfaceGrid, Array]:
    """The grid, and which of its cells are to be worked on."""
    curvature, is_outlined = 0.0, True
    if workspace is None:
        surface = fit_surface(frame, robot=robot)
        points, is_outlined = _bare_points(frame, surface, 0), False
    elif workspace.corners is not None:
        surface, points = _through(workspace.corners, frame.camera.position), workspace.corners
    else:
        bounds = workspace.surface_bounds
        surface = fit_surface(frame, bounds, workspace.surface_tilt, robot)
        if workspace.leans and frame.camera.mount:  # One view shows only a part of it.
            surface, curvature = _bend(frame, surface, bounds)
            points = _within_the_box(surface, curvature, bounds)
        elif workspace.leans:
            surface, curvature = _bend(frame, surface, bounds)
            points = _bare_points(frame, surface, curvature)
            points = np.vstack([points[inside(bounds, points)], surface[:3, 3]])
        else:
            points, is_outlined = _under_the_box(surface, bounds), False
    grid = SurfaceGrid.around(surface, points, cell, curvature)
    return grid, fill_hulls(grid.shape, [grid.to_cells(points)]) | (not is_outlined)


def _through(corners: Array, eye: Array) -> Pose:
    """The frame along a rectangle's first side, with z towards the camera."""
    x = (corners[1] - corners[0]) / np.linalg.norm(corners[1] - corners[0])
    z = np.cross(x, corners[3] - corners[0])
    z *= np.copysign(1 / np.linalg.norm(z), z @ (eye - corners[0]))
    return make_pose(corners.mean(axis=0), np.column_stack([x, np.cross(z, x), z]))


def _under_the_box(base_from_surface: Pose, bounds: Array) -> Array:
    """The corners (4, 3) of the workspace's part of a nearly level surface."""
    corners = np.array(list(itertools.product(*bounds.T[:2])))
    origin, normal = base_from_surface[:3, 3], base_from_surface[:3, 2]
    return np.column_stack([corners, origin[2] - (corners - origin[:2]) @ normal[:2] / normal[2]])


def _within_the_box(base_from_surface: Pose, curvature: float, bounds: Array) -> Array:
    """Points (N, 3) of any surface, carried on as far as the workspace goes."""
    steps = np.linspace(-_MAX_REACH, _MAX_REACH, 161)
    places = np.array(list(itertools.product(steps, steps[np.abs(steps) * curvature < 1], [0])))
    points = transform(base_from_surface, rolled(places, curvature))
    return np.vstack([points[inside(bounds, points)], base_from_surface[:3, 3]])


def _sparse_points(frame: Frame) -> tuple[Array, Array]:
    """Base-frame points (rows, columns, 3), and their depths."""
    depth = frame.depth[::_STRIDE, ::_STRIDE]
    points = frame.camera.rays(_STRIDE) * depth[..., None]
    return transform(frame.camera.base_from_camera, points), depth


def _bare_points(frame: Frame, base_from_surface: Pose, curvature: float) -> Array:
    """Points (N, 3) of the bare surface that the camera sees."""
    points, depth = _sparse_points(frame)
    bare = bare_pixels(frame, base_from_surface, curvature=curvature)[::_STRIDE, ::_STRIDE]
    local = transform(invert(base_from_surface), points[bare & (depth > 0)])
    local = np.vstack([local.clip(-_MAX_REACH, _MAX_REACH), np.zeros(3)])
    return transform(base_from_surface, local)


def _bend(frame: Frame, plane: Pose, bounds: Array) -> tuple[Pose, float]:
    """The drum that the plane lies on, if one fits clearly better: its frame and curvature."""
    points, depth = _sparse_points(frame)
    usable = (depth > 0) & inside(bounds, points)
    local, noise = transform(invert(plane), points[usable]), depth_noise(depth[usable])

    def drum(values: Array) -> Pose:
        pitch, yaw, across, rise, _ = values
        turn = planar_pose(0, 0, 0, yaw) @ make_pose(rotation=rotation_matrix((0, pitch, 0)))
        return turn @ planar_pose(0, across, rise)

    def errors(values: Array) -> Array:
        heights = unrolled(transform(invert(drum(values)), local), values[-1])[:, 2]
        return np.asarray(heights / noise)

    limits = ([-1, -9, -1, -1, 0.01], [1, 9, 1, 1, MAX_CURVATURE])
    fits = (
        least_squares(errors, (0, yaw, 0, 0.005, 2), bounds=limits, loss="cauchy", max_nfev=25)
        for yaw in np.arange(3) * np.pi / 3
    )
    best = min(fits, key=lambda fit: fit.cost)
    support, flat_support = ((np.abs(e) < 1.5).sum() for e in (best.fun, local[:, 2] / noise))
    if best.x[-1] < _MIN_CURVATURE or support < _BETTER_FIT * flat_support:
        return plane, 0.0
    return plane @ drum(best.x), float(best.x[-1])
