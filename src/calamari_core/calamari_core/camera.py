"""Pinhole cameras and their frames. The camera frame is optical: x right, y down, z forward."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from calamari_core.errors import bad_input
from calamari_core.poses import Array, Pose, invert, transform

MIN_RANGE, MAX_RANGE = 0.1, 10.0  # m


class HandMount(NamedTuple):
    tcp_from_camera: Pose
    half_view: Array  # (2,) tangents of half the field of view, along x and y


@dataclass(frozen=True, eq=False)
class Camera:
    width: int
    height: int
    matrix: Array  # (3, 3) intrinsics
    base_from_camera: Pose
    calibrated: bool = True  # If not, the "base" frame is the camera's own.
    tcp_from_camera: Pose | None = None  # If it is on the hand.

    @property
    def mount(self) -> HandMount | None:
        if self.tcp_from_camera is None:
            return None
        center = self.matrix[:2, 2]
        margins = np.minimum(center, (self.width, self.height) - center)
        return HandMount(self.tcp_from_camera, margins / self.matrix.diagonal()[:2])

    @property
    def position(self) -> Array:
        return self.base_from_camera[:3, 3]

    def project(self, points: Array) -> Array:
        """Pixels (..., 2), as (u, v), of base-frame points (..., 3)."""
        scaled = transform(invert(self.base_from_camera), points) @ self.matrix.T
        return np.asarray(scaled[..., :2] / np.maximum(scaled[..., 2:], 0.01))

    def rays(self, stride: int = 1) -> Array:
        """Camera-frame rays (rows, columns, 3) with z = 1, through every `stride`th pixel."""
        v, u = np.mgrid[0 : self.height : stride, 0 : self.width : stride]
        return np.asarray(np.dstack([u, v, np.ones_like(u)]) @ np.linalg.inv(self.matrix).T)


@dataclass(frozen=True, eq=False)
class Frame:
    """Undistorted colour with aligned depth."""

    color: Array  # (height, width, 3) RGB, uint8
    depth: Array  # (height, width) float32, m; 0 where unknown
    camera: Camera


def make_frame(color: Array, depth: Array, camera: Camera, distortion: Array) -> Frame:
    """Check a sensor's images and undistort them. Integer depth is mm, float depth is m."""
    sizes = [image.shape[1::-1] for image in (color, depth)] + [(camera.width, camera.height)]
    if len(set(sizes)) > 1:
        shown = [f"{width}x{height}" for width, height in sizes]
        raise bad_input(
            f"The image sizes differ: colour is {shown[0]}, depth {shown[1]} and the calibration "
            f"{shown[2]}. Use depth aligned to colour, and the colour camera's calibration."
        )
    scale = 0.001 if np.issubdtype(depth.dtype, np.integer) else 1.0
    metres: Array = np.nan_to_num(depth * np.float32(scale), posinf=0, neginf=0).astype(np.float32)
    if not (metres > 0).any():
        if camera.mount:  # It is this near to the surface whenever the tool is down.
            return Frame(color, metres, camera)
        raise bad_input(
            "The depth image is all zero, so it shows no surface. Check that the depth stream is "
            "on, and that the camera is uncovered and at least 0.3 m from the table."
        )
    typical = float(np.median(metres[metres > 0]))
    if not MIN_RANGE <= typical <= MAX_RANGE:
        raise bad_input(
            f"The depth image's median is {typical:.3g} m, outside {MIN_RANGE} to {MAX_RANGE} m. "
            "Give depth as 16-bit millimetres or as float metres."
        )
    metres[(metres < MIN_RANGE) | (metres > MAX_RANGE)] = 0
    return undistorted(Frame(color, metres, camera), distortion)


def undistorted(frame: Frame, distortion: Array) -> Frame:
    if not distortion.any():
        return frame
    matrix, size = frame.camera.matrix, (frame.camera.width, frame.camera.height)
    u, v = cv2.initUndistortRectifyMap(matrix, distortion, np.eye(3), matrix, size, cv2.CV_32FC1)
    color = cv2.remap(frame.color, u, v, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return Frame(color, cv2.remap(frame.depth, u, v, cv2.INTER_NEAREST), frame.camera)


def depth_noise(depth: Array) -> Array:
    """Standard deviation (m) of a RealSense D435's depth at a given depth (m)."""
    return np.asarray(0.001063 + 0.0007278 * depth + 0.003949 * depth**2)


def millimetres(depth: Array) -> Array:
    """Depth as a RealSense sends it."""
    return np.asarray(np.rint(depth * 1000), np.uint16)
