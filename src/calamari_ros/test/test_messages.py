import struct

import numpy as np
import pytest
from sensor_msgs.msg import CameraInfo, Image, JointState, PointCloud2, PointField
from std_msgs.msg import Header

from calamari_core.camera import Camera
from calamari_core.errors import CalamariError
from calamari_core.names import JOINTS
from calamari_core.poses import planar_pose
from calamari_ros import convert
from calamari_ros.images import from_camera_topics, from_cloud, from_image, to_cloud, to_image


@pytest.mark.parametrize(
    ("encoding", "pixel", "big_endian", "expected"),
    [
        ("rgb8", bytes([1, 2, 3]), 0, [1, 2, 3]),
        ("bgr8", bytes([3, 2, 1]), 0, [1, 2, 3]),
        ("bgra8", bytes([3, 2, 1, 255]), 0, [1, 2, 3]),
        ("mono8", bytes([7]), 0, [7, 7, 7]),
        ("16UC1", struct.pack("<H", 750), 0, 750),
        ("16UC1", struct.pack(">H", 750), 1, 750),
        ("32FC1", struct.pack("<f", 0.75), 0, 0.75),
    ],
)
def test_images_decode_with_padded_rows(encoding, pixel, big_endian, expected):
    row = 2 * pixel + b"\xee" * 4
    image = Image(
        height=3, width=2, encoding=encoding, is_bigendian=big_endian, step=len(row), data=3 * row
    )
    assert from_image(image).tolist() == [[expected] * 2] * 3


def test_an_unknown_encoding_is_named():
    with pytest.raises(CalamariError, match="yuv422"):
        from_image(Image(encoding="yuv422"))


@pytest.mark.parametrize(
    ("depth_frame", "lens", "cause"),
    [("depth", "plumb_bob", "aligned to colour"), ("color", "equidistant", "equidistant")],
)
def test_unaligned_depth_and_a_fisheye_are_named(depth_frame, lens, cause):
    camera = Camera(4, 3, np.array([[5, 0, 2], [0, 5, 1], [0, 0, 1.0]]), np.eye(4))
    color = to_image(Header(frame_id="color"), np.zeros((3, 4, 3), np.uint8), "rgb8")
    depth = to_image(Header(frame_id=depth_frame), np.ones((3, 4), np.float32), "32FC1")
    with pytest.raises(CalamariError, match=cause):
        from_camera_topics(color, depth, CameraInfo(distortion_model=lens, d=[0.1] * 4), camera)


def test_the_cloud_packs_points_and_colours_as_rviz_reads_them():
    colors = np.array([(0, 0, 0), (190, 170, 140)], np.uint8)
    cloud = to_cloud(Header(), np.array([(0, 0, 0), (1, 2, 3)]), colors)
    assert struct.unpack_from("<fffI", cloud.data, cloud.point_step) == (1, 2, 3, 0xBEAA8C)


def test_a_padded_organised_cloud_is_read_and_a_short_one_is_refused():
    fields = [
        PointField(name=a, offset=o, datatype=7) for a, o in zip("zxy", (0, 8, 12), strict=True)
    ]
    rows = b"".join(struct.pack(">f4xff6x", z, 1, 2) for z in (3, 4))
    cloud = PointCloud2(height=2, width=1, point_step=16, row_step=22, fields=fields, data=rows)
    cloud.is_bigendian = True
    assert from_cloud(cloud).tolist() == [[1, 2, 3], [1, 2, 4]]
    cloud.height = 3
    with pytest.raises(CalamariError, match="too little data"):
        from_cloud(cloud)


def test_a_quarter_turn_has_the_ros_quaternion():
    turn = convert.to_pose(planar_pose(1, 2, 3, np.pi / 2)).orientation
    assert (turn.x, turn.y, turn.z, turn.w) == pytest.approx((0, 0, 0.5**0.5, 0.5**0.5))


def test_joints_are_read_by_name():
    shuffled = JointState(
        name=["finger", *JOINTS[::-1]], position=[9.0, *map(float, range(7, 0, -1))]
    )
    assert convert.from_joint_state(shuffled).tolist() == [1, 2, 3, 4, 5, 6, 7]
    assert convert.from_joint_state(JointState(name=["finger"], position=[0.0])) is None
