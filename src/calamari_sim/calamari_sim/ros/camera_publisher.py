"""The simulated camera on realsense2_camera's topics. It renders on its own thread."""

from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
from geometry_msgs.msg import TransformStamped
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image, PointCloud2

from calamari_core import names
from calamari_core.camera import millimetres
from calamari_core.poses import Array, invert, make_pose
from calamari_ros import qos
from calamari_ros.convert import to_header, to_transform
from calamari_ros.images import to_camera_info, to_cloud, to_image
from calamari_sim.renderer import Renderer
from calamari_sim.simulator import Simulator

_LINK_FROM_OPTICAL = make_pose(rotation=np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]]))


class CameraPublisher:
    def __init__(self, node: Node, simulator: Simulator) -> None:
        self._simulator = simulator
        self._color = node.create_publisher(Image, names.COLOR, qos.LATEST)
        self._depth = node.create_publisher(Image, names.DEPTH, qos.LATEST)
        self._cloud = node.create_publisher(PointCloud2, names.CLOUD, qos.LATEST)
        self._infos = [
            node.create_publisher(CameraInfo, topic, qos.LATEST)
            for topic in (names.CAMERA_INFO, names.DEPTH_INFO)
        ]
        self._thread = ThreadPoolExecutor(1)
        self._renderer = self._thread.submit(Renderer, simulator).result()
        self._rendering: Future[None] | None = None

    def transforms(self) -> list[TransformStamped]:
        base_from_link = self._simulator.scene.camera.base_from_camera @ invert(_LINK_FROM_OPTICAL)
        return [
            to_transform(to_header(0), names.CAMERA_FRAME, base_from_link),
            to_transform(to_header(0, names.CAMERA_FRAME), names.OPTICAL_FRAME, _LINK_FROM_OPTICAL),
        ]

    def capture(self) -> None:
        """Start a frame of the present state, unless one is under way or nobody listens."""
        if self._rendering:
            if not self._rendering.done():
                return
            self._rendering.result()
        if any(p.get_subscription_count() for p in (self._color, self._depth, self._cloud)):
            simulator = self._simulator
            state = (simulator.reading.stamp, simulator.data.qpos.copy(), simulator.truth.remaining)
            self._rendering = self._thread.submit(self._publish, *state)

    def close(self) -> None:
        self._thread.submit(self._renderer.close)
        self._thread.shutdown()

    def _publish(self, stamp: float, qpos: Array, remaining: Array) -> None:
        frame, header = (
            self._renderer.render(qpos, remaining),
            to_header(stamp, names.OPTICAL_FRAME),
        )
        for publisher in self._infos:
            publisher.publish(to_camera_info(header, frame.camera))
        self._color.publish(to_image(header, frame.color, "rgb8"))
        self._depth.publish(to_image(header, millimetres(frame.depth), "16UC1"))
        if self._cloud.get_subscription_count():
            self._cloud.publish(to_cloud(header, frame, stride=2))
