"""Between arrays and image messages."""

import array

import numpy as np
from sensor_msgs.msg import CameraInfo, Image, PointCloud2, PointField
from std_msgs.msg import Header

from calamari_core.camera import Camera, Frame
from calamari_core.errors import bad_input
from calamari_core.poses import Array

# Encoding: type of a value, values a pixel, and where red, green and blue are among them.
_ENCODINGS: dict[str, tuple[str, int, list[int] | int]] = {
    "rgb8": ("u1", 3, [0, 1, 2]),
    "bgr8": ("u1", 3, [2, 1, 0]),
    "rgba8": ("u1", 4, [0, 1, 2]),
    "bgra8": ("u1", 4, [2, 1, 0]),
    "mono8": ("u1", 1, [0, 0, 0]),
    "16UC1": ("u2", 1, 0),
    "32FC1": ("f4", 1, 0),
}


def to_image(header: Header, pixels: Array, encoding: str) -> Image:
    height, width = pixels.shape[:2]
    data = array.array("B", pixels.tobytes())  # Any other type is checked byte by byte.
    step = pixels[0].nbytes
    return Image(header=header, height=height, width=width, encoding=encoding, step=step, data=data)


def from_image(message: Image) -> Array:
    """RGB (height, width, 3) for a colour encoding; (height, width) for a depth encoding."""
    if message.encoding not in _ENCODINGS:
        raise bad_input(
            f"The camera sends `{message.encoding}` images. Use one of: {', '.join(_ENCODINGS)}."
        )
    kind, channels, order = _ENCODINGS[message.encoding]
    dtype = np.dtype((">" if message.is_bigendian else "<") + kind)
    strides = (message.step, channels * dtype.itemsize, dtype.itemsize)
    shape = (message.height, message.width, channels)
    pixels: Array = np.ndarray(shape, dtype, message.data, strides=strides)
    return np.ascontiguousarray(pixels[..., order], kind)


def to_camera_info(header: Header, camera: Camera) -> CameraInfo:
    return CameraInfo(
        header=header,
        width=camera.width,
        height=camera.height,
        distortion_model="plumb_bob",
        d=[0.0] * 5,
        k=camera.matrix.ravel(),
        r=np.eye(3).ravel(),
        p=np.pad(camera.matrix, ((0, 0), (0, 1))).ravel(),
    )


def to_cloud(header: Header, frame: Frame, stride: int) -> PointCloud2:
    """A coloured cloud in the camera frame, from every `stride`th pixel."""
    depth, color = frame.depth[::stride, ::stride], frame.color[::stride, ::stride]
    known = depth > 0
    points = np.zeros(known.sum(), [("xyz", "<f4", 3), ("bgra", "u1", 4)])
    points["xyz"] = frame.camera.rays(stride)[known] * depth[known, None]
    points["bgra"][:, :3] = color[known, ::-1]
    return PointCloud2(
        header=header,
        height=1,
        width=len(points),
        fields=[
            PointField(name=name, offset=4 * index, datatype=PointField.FLOAT32, count=1)
            for index, name in enumerate(("x", "y", "z", "rgb"))
        ],
        point_step=points.itemsize,
        row_step=points.nbytes,
        data=array.array("B", points.tobytes()),
        is_dense=True,
    )
