"""From calibrated depth frames to the things on the table."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import open3d
from scipy.spatial import ConvexHull, KDTree

from calamari_core.camera import Frame, depth_noise
from calamari_core.cell import Workspace, inside
from calamari_core.clouds import MIN_POINTS, MIN_SIZE, View
from calamari_core.errors import CalamariError, Code
from calamari_core.masks import grow
from calamari_core.poses import Array, Pose, invert, pose_on_plane, transform
from calamari_core.surface import MOUNT, fit_surface
from calamari_core.survey import Survey, Thing

FRAMES_PER_LOOK = 6  # Of each camera; their mean is less noisy.
_WORKING_WIDTH = 640  # pixels
_SURE, _LIKELY = (4.5, 0.006), (2.7, 0.003)  # Least heights: in standard deviations, and in m
_EDGE = 0.04  # Share of the depth; across a larger step, stereo invents points in mid-air.
_ROBOT_MARGIN = 0.02  # m
_SURROUNDINGS = 0.25  # m around the workspace, in which the hand and the elbow can hit something
_VOXEL, _GAP = 0.004, 0.011  # m; things that are nearer together than the gap are one.
_UPRIGHT_WEIGHT = 0.2  # Points above each other belong together, even if a band between is hidden.
_MAX_DISAGREEMENT = 0.015  # m between two cameras' tables
_MAX_FOOT_HEIGHT = 0.04  # m; what is seen only higher up does not rest on the table.


class _Raised(NamedTuple):
    """One camera's points that are neither table nor robot."""

    points: Array  # (N, 3) in the table's frame
    eye: Array  # (3,)
    beside_arm: Array  # (N,) whether the arm hides the pixels next to it


def mean_frame(frames: Sequence[Frame]) -> Frame:
    """Of one camera and a still scene. A pixel needs a depth in half of the frames."""
    depths = np.array([frame.depth for frame in frames])
    counts = (depths > 0).sum(axis=0, dtype=np.float32)
    mean = np.where(2 * counts >= len(frames), depths.sum(axis=0) / counts.clip(1), 0)
    return Frame(frames[-1].color, mean, frames[-1].camera)


def survey_table(frames: Sequence[Frame], robot: Sequence[Array], workspace: Workspace) -> Survey:
    """`frames` are of different cameras, and `robot` is convex bodies (N, 3) in the base frame."""
    tables = [_table(frame, robot, workspace) for frame in frames]
    origins, normals = (np.array([table[:3, column] for table in tables]) for column in (3, 2))
    if (gap := np.ptp(origins[:, 2])) > _MAX_DISAGREEMENT:
        raise CalamariError(
            Code.NOT_READY,
            f"The cameras disagree by {1000 * gap:.0f} mm on the table's height. Calibrate them.",
        )
    base_from_table = pose_on_plane(origins.mean(axis=0), normals.mean(axis=0))
    # Each camera is placed by its own view of the table, which cancels some calibration error.
    seen = [_raised(*pair, robot, workspace) for pair in zip(frames, tables, strict=True)]
    points = np.vstack([each.points for each in seen])
    labels = _clusters(points)
    own_labels = np.split(labels, np.cumsum([len(each.points) for each in seen])[:-1])

    things, is_clutter, arm_in_the_way = [], labels >= 0, False
    for label in np.flatnonzero(np.bincount(labels + 1)[1:] >= MIN_POINTS):
        own = points[labels == label]
        middle = transform(base_from_table, own.mean(axis=0))
        is_thing = np.ptp(own, axis=0).max() >= MIN_SIZE and own[:, 2].min() < _MAX_FOOT_HEIGHT
        if not (is_thing and inside(workspace.surface_bounds, middle)):
            continue
        parts = [(each, mine == label) for each, mine in zip(seen, own_labels, strict=True)]
        parts = [(each, mine) for each, mine in parts if mine.sum() >= MIN_POINTS / len(frames)]
        whole = [(each, mine) for each, mine in parts if not each.beside_arm[mine].any()]
        arm_in_the_way |= not whole
        things.append(Thing([View(each.points[mine], each.eye) for each, mine in whole or parts]))
        # What only a view that was left out shows is still in the arm's way.
        is_clutter[labels == label] = KDTree(things[-1].points[::4]).query(own)[0] > 2 * _GAP
    clutter = points[is_clutter][_voxels(points[is_clutter] / 2)[0]]
    return Survey(base_from_table, things, clutter, np.array([s.eye for s in seen]), arm_in_the_way)


def _table(frame: Frame, robot: Sequence[Array], workspace: Workspace) -> Pose:
    """`base_from_table`, with its origin in the middle of the work surface."""
    surface = fit_surface(frame, workspace.surface_bounds, robot=robot)
    middle, normal = workspace.surface_bounds.mean(axis=0), surface[:3, 2]
    middle[2] += (surface[:3, 3] - middle) @ normal / normal[2]
    return pose_on_plane(middle, normal)


def _raised(
    frame: Frame, base_from_table: Pose, robot: Sequence[Array], workspace: Workspace
) -> _Raised:
    camera = frame.camera
    stride = max(1, round(camera.width / _WORKING_WIDTH))
    depth = np.ascontiguousarray(frame.depth[::stride, ::stride], np.float32)
    table_from_camera = invert(base_from_table) @ camera.base_from_camera
    rays, eye = camera.rays(stride) @ table_from_camera[:3, :3].T, table_from_camera[:3, 3]
    window = np.ones((3, 3), np.uint8)
    step = cv2.dilate(depth, window) - cv2.erode(np.where(depth > 0, depth, np.inf), window)
    known = (depth > 0) & (step < _EDGE * depth)
    height = np.where(known, eye[2] + rays[..., 2] * depth, 0)

    # Measure how noisy this camera is, relative to the model, on the table itself.
    noise = depth_noise(depth) * np.abs(rays[..., 2]) + 1e-6
    noise *= 1.48 * np.median((np.abs(height) / noise)[known & (np.abs(height) < 3 * noise)])
    sure, likely = (height > np.maximum(k * noise, least) for k, least in (_SURE, _LIKELY))
    sure = cv2.morphologyEx(sure.astype(np.uint8), cv2.MORPH_OPEN, window)
    raised = likely & grow(sure, 3)

    points = eye + rays[raised] * depth[raised, None]
    in_base = transform(base_from_table, points)
    on_robot = _near_bodies(in_base, robot) | (np.abs(in_base[:, :2]).max(axis=1) < MOUNT + 0.02)
    arm_depth = np.full(depth.shape, np.inf, np.float32)
    arm_depth[raised] = np.where(on_robot, depth[raised], np.inf)
    beside_arm = cv2.erode(arm_depth, window, iterations=6)[raised] < depth[raised]
    region = workspace.bounds + np.array([[-_SURROUNDINGS], [_SURROUNDINGS]])
    kept = inside(region, in_base) & ~on_robot
    return _Raised(points[kept], eye, beside_arm[kept])


def _near_bodies(points: Array, bodies: Sequence[Array]) -> Array:
    near = np.zeros(len(points), bool)
    for body in bodies:
        box = np.array([body.min(axis=0) - _ROBOT_MARGIN, body.max(axis=0) + _ROBOT_MARGIN])
        chosen = np.flatnonzero(inside(box, points) & ~near)
        planes = ConvexHull(body).equations
        near[chosen] = (points[chosen] @ planes[:, :3].T < _ROBOT_MARGIN - planes[:, 3]).all(axis=1)
    return near


def _voxels(points: Array) -> tuple[Array, Array]:
    """One point's index for each occupied voxel, and each point's voxel."""
    keys = np.floor(points / _VOXEL) @ (1, 1e4, 1e8)
    _, first, voxel_of = np.unique(keys, return_index=True, return_inverse=True)
    return first, voxel_of


def _clusters(points: Array) -> Array:
    """A label for each point; -1 for a stray one."""
    if not len(points):
        return np.zeros(0, int)
    squat = points * (1, 1, _UPRIGHT_WEIGHT)
    first, voxel_of = _voxels(squat)
    cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(squat[first]))
    return np.asarray(np.array(cloud.cluster_dbscan(_GAP, min_points=6))[voxel_of])
