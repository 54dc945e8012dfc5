"""The bare surface, estimated from depth, and which pixels show it."""

from collections.abc import Sequence

import cv2
import numpy as np

from calamari_core.bends import above_surface, unrolled
from calamari_core.camera import Camera, Frame, depth_noise
from calamari_core.cell import inside
from calamari_core.contact import ContactPatch
from calamari_core.errors import CalamariError, Code
from calamari_core.masks import fill_hulls, grow
from calamari_core.poses import Array, Pose, invert, planar_pose, pose_on_plane, transform

MAX_TILT = 0.351  # rad; a steeper plane is a wall, unless the workspace lets the hand lean.
_MIN_POINTS, _ENOUGH_POINTS = 100, 600
_AROUND = 0.15  # m
_MIN_SUPPORT = 0.15  # Share of the depth points that must lie on the plane.
MIN_OBJECT_HEIGHT = 0.007  # m
MOUNT = 0.14  # m around the base's axis; what is there is the robot's stand.
_GLOSSY = 0.12  # Share of the picture, in holes that border objects.
_OBJECT_MARGIN = 0.012  # m; colour and depth disagree at an object's edge.
_NEAREST = 0.02  # m before a lens, where bodies are cut off.


def fit_surface(
    frame: Frame,
    bounds: Array | None = None,
    max_tilt: float = MAX_TILT,
    robot: Sequence[Array] = (),
) -> Pose:
    """The table's plane as `base_from_surface`, from the depth within a base-frame box (2, 3).

    `robot` is convex bodies (N, 3) to leave out: over a small surface, they can outweigh it.
    """
    camera, fine = frame.camera, max(1, frame.camera.width // 320)
    points = _points_within(frame, bounds, robot, max(1, camera.width // 128))
    if is_small := len(points) < _ENOUGH_POINTS:
        points = _points_within(frame, bounds, robot, fine)
    up = camera.base_from_camera[2, :3] if camera.calibrated else None
    plane, support = _dominant_plane(points, up, max_tilt)
    if plane is None or support < _MIN_SUPPORT * len(points):
        raise CalamariError(
            Code.SURFACE_NOT_FOUND,
            "The depth image shows no surface to work on. Aim the camera at the table, "
            "and check its calibration and the workspace.",
        )
    # The floor can fill more of the view than the table that stands on it.
    above = (1 - points @ plane) / np.linalg.norm(plane) > 0.3
    higher, higher_support = _dominant_plane(points[above], -plane / np.linalg.norm(plane))
    if higher is not None and higher_support > 0.2 * support:
        plane = higher
    center = points[_near(points, plane[None])[0]].mean(axis=0)
    if is_small and bounds is not None:  # Its tilt is degrees off; the plane around it settles it.
        around = bounds + np.array([[-_AROUND], [_AROUND]])
        plane = _refined(plane, _points_within(frame, around, robot, fine))[0]
    origin = transform(camera.base_from_camera, center / (center @ plane))
    return pose_on_plane(origin, camera.base_from_camera[:3, :3] @ -plane)


def _points_within(
    frame: Frame, bounds: Array | None, robot: Sequence[Array], stride: int
) -> Array:
    """(N, 3) in the camera's frame."""
    camera, depth = frame.camera, frame.depth[::stride, ::stride]
    outlines = (camera.project(body) / stride for body in in_sight(robot, camera))
    is_robot = grow(fill_hulls(depth.shape, outlines), 1)
    points = (camera.rays(stride) * depth[..., None])[(depth > 0) & ~is_robot]
    if bounds is None:
        return np.asarray(points)
    return np.asarray(points[inside(bounds, transform(camera.base_from_camera, points))])


def _near(points: Array, planes: Array) -> Array:
    """Which points (N, 3) lie on each plane (M, 3), where a plane is {p: plane . p = 1}."""
    tolerance = 2 * depth_noise(points[:, 2]) / points[:, 2]
    return np.asarray(np.abs(planes @ points.T - 1) < tolerance)


def _dominant_plane(
    points: Array, up: Array | None, max_tilt: float = MAX_TILT
) -> tuple[Array | None, int]:
    """RANSAC over planes that could be a table, then least squares; and the inlier count."""
    if len(points) < _MIN_POINTS:
        return None, 0
    rng = np.random.default_rng(0)
    planes = np.linalg.pinv(points[rng.integers(len(points), size=(400, 3))]).sum(axis=-1)
    normals = -planes / np.linalg.norm(planes, axis=1, keepdims=True)
    if up is None:
        # An upright camera sees a table's normal point up the image, or straight at the lens.
        planes = planes[(normals[:, 1] < 0.25) & (np.abs(normals[:, 0]) < 0.6)]
    else:
        planes = planes[normals @ up > np.cos(max_tilt)]
    if not len(planes):
        return None, 0
    plane = planes[_near(points[:: 1 + len(points) // 2000], planes).sum(axis=1).argmax()]
    plane, support = _refined(plane, points)
    is_too_steep = up is not None and -plane @ up < np.cos(max_tilt) * np.linalg.norm(plane)
    return (None, 0) if is_too_steep else (plane, support)


def _refined(plane: Array, points: Array) -> tuple[Array, int]:
    for _ in range(4):
        inliers = points[_near(points, plane[None])[0]]
        # Stereo noise is even in inverse depth, where a plane is linear in the pixel.
        plane = np.linalg.lstsq(inliers / inliers[:, 2:], 1 / inliers[:, 2], rcond=None)[0]
    return plane, len(inliers)


def in_sight(robot: Sequence[Array], camera: Camera) -> list[Array]:
    """The robot's bodies; for a camera on the hand, only their parts that it faces."""
    if (mount := camera.mount) is None:
        return list(robot)
    lens = camera.base_from_camera @ planar_pose(0, 0, _NEAREST)
    bodies = (transform(invert(lens), body) for body in robot)
    ahead = [above_surface(body) for body in bodies if body[:, 2].max() > 0]

    def is_in_view(body: Array) -> bool:
        slopes = body[:, :2] / (body[:, 2:] + _NEAREST) / mount.half_view
        return bool((slopes.min(axis=0) < 1).all() and (slopes.max(axis=0) > -1).all())

    return [transform(lens, body) for body in ahead if is_in_view(body)]


def robot_pixels(
    camera: Camera,
    base_from_surface: Pose,
    robot: Sequence[Array],
    stride: int,
    curvature: float = 0.0,
) -> Array:
    """The robot's silhouette at every `stride`th pixel, less what is below the surface."""
    surface, bodies = ContactPatch(base_from_surface, 0, 0, curvature), in_sight(robot, camera)
    raised = (surface.points_at(above_surface(surface.places_of(body))) for body in bodies)
    shape = (-(-camera.height // stride), -(-camera.width // stride))
    return fill_hulls(shape, (camera.project(body) / stride for body in raised))


def bare_pixels(
    frame: Frame,
    base_from_surface: Pose,
    robot: Sequence[Array] = (),
    min_height: float = MIN_OBJECT_HEIGHT,
    curvature: float = 0.0,
) -> Array:
    """Which pixels (height, width) show the surface itself, well clear of anything on it."""
    camera = frame.camera
    stride = max(1, camera.width // 320)
    depth = frame.depth[::stride, ::stride]
    surface_from_camera = invert(base_from_surface) @ camera.base_from_camera
    camera_height = surface_from_camera[2, 3]
    descent = -(camera.rays(stride) @ surface_from_camera[2, :3])
    known = depth > 0
    height = camera_height - descent * depth
    if curvature:
        points = transform(surface_from_camera, camera.rays(stride) * depth[..., None])
        height = unrolled(points, curvature)[..., 2]
    height = cv2.medianBlur(np.where(known, height, 0).astype(np.float32), 5)

    # Measure how noisy this camera is, relative to the model, on the table itself.
    expected = depth_noise(depth) * np.abs(descent) + 1e-6
    close = known & (np.abs(height) < 3 * expected)
    if not close.any():
        return np.zeros_like(frame.depth, bool)
    noise = 1.48 * np.median(np.abs(height[close]) / expected[close]) * expected
    off = (known & (np.abs(height) > np.maximum(4.5 * noise, min_height))) | (descent <= 0)
    off = cv2.morphologyEx(off.astype(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))

    margin = _OBJECT_MARGIN * camera.matrix[0, 0] / stride / np.median(depth[close])
    silhouette = grow(robot_pixels(camera, base_from_surface, robot, stride, curvature), margin)
    off[silhouette] = 0

    # A hole in the depth is table, unless it borders an object, whose outline is not known.
    _, regions = cv2.connectedComponents((grow(off, 2) | ~known).astype(np.uint8))
    covered = np.isin(regions, np.unique(regions[off > 0]))
    if (covered & ~known).mean() > _GLOSSY:  # On a whiteboard, all the holes join up.
        covered &= grow(off, margin)
    bare = ~(grow(covered, margin) | silhouette)
    size = (camera.width, camera.height)
    return cv2.resize(bare.astype(np.uint8), size, interpolation=cv2.INTER_NEAREST) > 0
