"""The simulated cameras on realsense2_camera's topics. They render on their own thread."""

from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
from geometry_msgs.msg import TransformStamped
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image, PointCloud2

from calamari_core.camera import Camera, Frame, millimetres
from calamari_core.names import BASE_FRAME, CAMERAS, TCP_FRAME, CameraNames
from calamari_core.poses import Array, invert, make_pose
from calamari_ros import qos
from calamari_ros.convert import to_header, to_transform
from calamari_ros.images import to_camera_info, to_cloud, to_image
from calamari_sim.renderer import Renderer
from calamari_sim.simulated_arm import SimulatedArm

_LINK_FROM_OPTICAL = make_pose(rotation=np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]]))
_CLOUD_STRIDE = 2


class CameraPublisher:
    def __init__(self, node: Node, simulator: SimulatedArm) -> None:
        self._simulator = simulator
        named = zip(CAMERAS, simulator.scene.calibrated_cameras, strict=False)
        self._outlets = [_Outlet(node, CameraNames(name), camera) for name, camera in named]
        self._thread = ThreadPoolExecutor(1)
        self._renderer = self._thread.submit(Renderer, simulator).result()
        self._rendering: Future[None] | None = None

    def transforms(self) -> list[TransformStamped]:
        return [link for outlet in self._outlets for link in outlet.transforms]

    def capture(self) -> None:
        """Start frames of the present state, unless some are under way or nobody listens."""
        if self._rendering:
            if not self._rendering.done():
                return
            self._rendering.result()
        if wanted := [index for index, outlet in enumerate(self._outlets) if outlet.is_wanted]:
            simulator = self._simulator
            state = (simulator.reading.stamp, simulator.data.qpos.copy(), simulator.specks_left)
            self._rendering = self._thread.submit(self._publish, wanted, *state)

    def close(self) -> None:
        self._thread.submit(self._renderer.close)
        self._thread.shutdown()

    def _publish(self, wanted: list[int], stamp: float, qpos: Array, remaining: Array) -> None:
        for index in wanted:
            self._outlets[index].publish(stamp, self._renderer.render(qpos, remaining, index))


class _Outlet:
    def __init__(self, node: Node, names: CameraNames, camera: Camera) -> None:
        self._optical = names.optical_frame
        self._color = node.create_publisher(Image, names.color, qos.LATEST)
        self._depth = node.create_publisher(Image, names.depth, qos.LATEST)
        self._cloud = node.create_publisher(PointCloud2, names.cloud, qos.LATEST)
        self._infos = [
            node.create_publisher(CameraInfo, topic, qos.LATEST)
            for topic in (names.color_info, names.depth_info)
        ]
        parent, pose = BASE_FRAME, camera.base_from_camera
        if camera.mount:
            parent, pose = TCP_FRAME, camera.mount.tcp_from_camera
        self.transforms = [
            to_transform(to_header(0, parent), names.frame, pose @ invert(_LINK_FROM_OPTICAL)),
            to_transform(to_header(0, names.frame), names.optical_frame, _LINK_FROM_OPTICAL),
        ]

    @property
    def is_wanted(self) -> bool:
        return any(p.get_subscription_count() for p in (self._color, self._depth, self._cloud))

    def publish(self, stamp: float, frame: Frame) -> None:
        header = to_header(stamp, self._optical)
        for publisher in self._infos:
            publisher.publish(to_camera_info(header, frame.camera))
        self._color.publish(to_image(header, frame.color, "rgb8"))
        self._depth.publish(to_image(header, millimetres(frame.depth), "16UC1"))
        if self._cloud.get_subscription_count():
            depth, color = (i[::_CLOUD_STRIDE, ::_CLOUD_STRIDE] for i in (frame.depth, frame.color))
            points = frame.camera.rays(_CLOUD_STRIDE) * depth[..., None]
            self._cloud.publish(to_cloud(header, points[depth > 0], color[depth > 0]))
