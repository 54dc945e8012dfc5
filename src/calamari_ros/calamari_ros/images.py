"""Between arrays and image messages."""

import array

import numpy as np
from sensor_msgs.msg import CameraInfo, Image, PointCloud2, PointField
from std_msgs.msg import Header

from calamari_core.camera import Camera, Frame, make_frame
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
_LENSES = ("plumb_bob", "rational_polynomial")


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


def from_camera_topics(color: Image, depth: Image, info: CameraInfo, camera: Camera) -> Frame:
    if len(frames := {color.header.frame_id, depth.header.frame_id} - {""}) > 1:
        raise bad_input(
            f"Colour and depth are in different frames ({' and '.join(sorted(frames))}). "
            "Use depth aligned to colour."
        )
    if np.any(info.d) and info.distortion_model not in _LENSES:
        raise bad_input(
            f"The camera's distortion model is `{info.distortion_model}`. Calibrate it as "
            f"{' or '.join(_LENSES)}, or rectify its images."
        )
    return make_frame(from_image(color), from_image(depth), camera, np.array(info.d))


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


def to_cloud(header: Header, xyz: Array, colors: Array | None = None) -> PointCloud2:
    """From points (N, 3), and optionally their RGB (N, 3)."""
    axes = ("x", "y", "z") if colors is None else ("x", "y", "z", "rgb")
    points = np.zeros((len(xyz), len(axes)), "<f4")
    points[:, :3] = xyz
    if colors is not None:
        points.view("u1")[:, 12:15] = colors[:, ::-1]
    return PointCloud2(
        header=header,
        height=1,
        width=len(points),
        fields=[
            PointField(name=name, offset=4 * index, datatype=PointField.FLOAT32, count=1)
            for index, name in enumerate(axes)
        ],
        point_step=4 * len(axes),
        row_step=points.nbytes,
        data=array.array("B", points.tobytes()),
        is_dense=True,
    )


def from_cloud(message: PointCloud2) -> Array:
    """Points (N, 3). Other fields are ignored."""
    if not message.width * message.height:
        return np.empty((0, 3))
    offsets = {f.name: f.offset for f in message.fields if f.datatype == PointField.FLOAT32}
    shape, strides = (message.height, message.width), (message.row_step, message.point_step)
    kind = ">f4" if message.is_bigendian else "<f4"
    try:
        axes = [np.ndarray(shape, kind, message.data, offsets[axis], strides) for axis in "xyz"]
    except (KeyError, TypeError, ValueError):
        raise bad_input("A cloud has no x, y and z as float32, or too little data.") from None
    return np.stack(axes, axis=-1).reshape(-1, 3).astype(float)
