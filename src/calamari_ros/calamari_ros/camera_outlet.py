"""The topics of realsense2_camera, for frames that come from elsewhere."""

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image, PointCloud2
from tf2_msgs.msg import TFMessage

from calamari_core.camera import Frame, millimetres
from calamari_core.names import TF_STATIC, CameraNames
from calamari_core.poses import Pose, invert, make_pose
from calamari_ros import qos
from calamari_ros.convert import to_header, to_transform
from calamari_ros.images import to_camera_info, to_cloud, to_image

_LINK_FROM_OPTICAL = make_pose(rotation=np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]]))
_CLOUD_WIDTH = 320  # points


class CameraOutlet:
    def __init__(self, node: Node, names: CameraNames) -> None:
        self._names = names
        self._color = node.create_publisher(Image, names.color, qos.LATEST)
        self._depth = node.create_publisher(Image, names.depth, qos.LATEST)
        self._cloud = node.create_publisher(PointCloud2, names.cloud, qos.LATEST)
        self._infos = [
            node.create_publisher(CameraInfo, topic, qos.LATEST)
            for topic in (names.color_info, names.depth_info)
        ]
        self._transforms = node.create_publisher(TFMessage, TF_STATIC, qos.LATCHED)
        self._inner = to_transform(
            to_header(0, names.frame), names.optical_frame, _LINK_FROM_OPTICAL
        )
        self._transforms.publish(TFMessage(transforms=[self._inner]))

    @property
    def is_wanted(self) -> bool:
        return any(p.get_subscription_count() for p in (self._color, self._depth, self._cloud))

    def place(self, parent: str, parent_from_optical: Pose) -> None:
        pose = parent_from_optical @ invert(_LINK_FROM_OPTICAL)
        outer = to_transform(to_header(0, parent), self._names.frame, pose)
        self._transforms.publish(TFMessage(transforms=[outer, self._inner]))

    def publish(self, stamp: float, frame: Frame) -> None:
        header = to_header(stamp, self._names.optical_frame)
        for publisher in self._infos:
            publisher.publish(to_camera_info(header, frame.camera))
        self._color.publish(to_image(header, frame.color, "rgb8"))
        self._depth.publish(to_image(header, millimetres(frame.depth), "16UC1"))
        if self._cloud.get_subscription_count():
            stride = max(1, frame.camera.width // _CLOUD_WIDTH)
            depth, color = (image[::stride, ::stride] for image in (frame.depth, frame.color))
            points = frame.camera.rays(stride) * depth[..., None]
            self._cloud.publish(to_cloud(header, points[depth > 0], color[depth > 0]))
