"""A camera frame read from files: colour, depth and ROS camera-calibration YAML."""

from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image
from pydantic import ConfigDict, field_validator

from calamari_core.camera import Camera, Frame, make_frame
from calamari_core.errors import bad_input
from calamari_core.poses import Array, is_rigid
from calamari_core.settings import Settings, load_yaml, require_file, setting

MAX_SIDE = 4096  # pixels
MAX_IMAGE_BYTES = 150_000_000
Row = tuple[float, float, float, float]


class Matrix(Settings):
    rows: int | None = None
    cols: int | None = None
    data: list[float]


class CameraFile(Settings):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    image_width: int = setting(..., "pixels", "Image width.", ge=32, le=MAX_SIDE)
    image_height: int = setting(..., "pixels", "Image height.", ge=32, le=MAX_SIDE)
    camera_name: str | None = None
    camera_matrix: Matrix
    distortion_model: Literal["plumb_bob", "rational_polynomial"] = "plumb_bob"
    distortion_coefficients: Matrix = Matrix(data=[])
    rectification_matrix: Matrix | None = None
    projection_matrix: Matrix | None = None
    base_from_camera: tuple[Row, Row, Row, Row] | None = None

    @field_validator("camera_matrix")
    @classmethod
    def _is_pinhole(cls, matrix: Matrix) -> Matrix:
        values = matrix.data
        if len(values) != 9 or min(values[0], values[4]) < 10 or values[6:] != [0, 0, 1]:
            raise ValueError("its data must be [fx, 0, cx, 0, fy, cy, 0, 0, 1], in pixels")
        return matrix

    @field_validator("distortion_coefficients")
    @classmethod
    def _is_known_distortion(cls, matrix: Matrix) -> Matrix:
        if len(matrix.data) not in (0, 4, 5, 8):
            raise ValueError("its data must hold 4, 5 or 8 numbers")
        return matrix

    @field_validator("base_from_camera")
    @classmethod
    def _is_pose(cls, rows: tuple[Row, ...] | None) -> tuple[Row, ...] | None:
        if rows and not (is_rigid(np.array(rows), 0.02) and max(abs(r[3]) for r in rows) < 10):
            raise ValueError("it must be a rotation and a translation in metres, over [0, 0, 0, 1]")
        return rows


def load_frame(color_path: Path, depth_path: Path, camera_path: Path) -> Frame:
    spec = load_yaml(CameraFile, camera_path, "camera file")
    camera = Camera(
        spec.image_width,
        spec.image_height,
        np.reshape(spec.camera_matrix.data, (3, 3)),
        np.array(spec.base_from_camera or np.eye(4)),
        calibrated=spec.base_from_camera is not None,
    )
    color = np.asarray(_open_image(color_path, "colour image", depth=False).convert("RGB"))
    distortion = np.array(spec.distortion_coefficients.data)
    return make_frame(color, _load_depth(depth_path), camera, distortion)


def _load_depth(path: Path) -> Array:
    if path.suffix.lower() != ".npy":
        return np.asarray(_open_image(path, "depth image", depth=True))
    require_file(path, "depth image", MAX_IMAGE_BYTES)
    try:
        depth: Array = np.squeeze(np.load(path, allow_pickle=False))
    except (OSError, ValueError, EOFError):
        raise bad_input(f"The depth image {path} is not a NumPy array. Save it again.") from None
    if depth.ndim != 2 or depth.dtype.kind not in "uif":
        raise bad_input(f"The depth image {path} must hold one number a pixel. Save raw depth.")
    return depth


def _open_image(path: Path, what: str, depth: bool) -> Image.Image:
    require_file(path, what, MAX_IMAGE_BYTES)
    try:
        with Image.open(path) as image:
            if max(image.size) > MAX_SIDE:
                raise bad_input(
                    f"The {what} {path} is over the limit of {MAX_SIDE} pixels a side. Shrink it."
                )
            image.load()
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise bad_input(
            f"The {what} {path} cannot be read ({error}). Save it as PNG, TIFF or JPEG."
        ) from None
    if image.mode.startswith(("I", "F")) != depth:
        need = "16-bit millimetres or float metres" if depth else "8-bit colour or grey"
        raise bad_input(
            f"The {what} {path} has pixels of type {image.mode}. Give {need}, and check that "
            "colour and depth are not swapped."
        )
    return image
