"""Frames from realsense2_camera's topics, placed by /tf_static on the base or on the hand."""

from collections import deque
from collections.abc import Callable

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image
from tf2_msgs.msg import TFMessage

from calamari_core import names
from calamari_core.camera import Camera, Frame
from calamari_core.poses import Pose, invert
from calamari_ros import qos
from calamari_ros.convert import from_transform, stamp_of
from calamari_ros.images import from_camera_topics
from calamari_ros.node import SILENCE_TIMEOUT, StackNode, silent

SAME_MOMENT = 0.04  # s between a colour image and its depth


class StaticTransforms:
    """A small stand-in for tf2_ros, which ROS 2 from wheels lacks."""

    def __init__(self, node: Node | None) -> None:
        """With no node, it knows only what it is given to `store`."""
        self._parents: dict[str, tuple[str, Pose]] = {}
        self.with_two_parents: set[str] = set()
        if node:
            node.create_subscription(TFMessage, names.TF_STATIC, self.store, qos.LATCHED)

    def store(self, message: TFMessage) -> None:
        for link in message.transforms:
            parent, child = link.header.frame_id, link.child_frame_id
            if self._parents.get(child, (parent,))[0] != parent:
                self.with_two_parents.add(child)
            self._parents[child] = (parent, from_transform(link))

    def lookup(self, target: str, source: str) -> Pose | None:
        """`target_from_source`, or None if no chain joins them."""
        (root, root_from_target), (other, root_from_source) = map(self._to_root, (target, source))
        return invert(root_from_target) @ root_from_source if root == other else None

    def _to_root(self, frame: str) -> tuple[str, Pose]:
        pose, unused = np.eye(4), dict(self._parents)
        while frame in unused:
            frame, parent_from_frame = unused.pop(frame)
            pose = parent_from_frame @ pose
        return frame, pose


class CameraFeed:
    def __init__(
        self,
        node: StackNode,
        camera: names.CameraNames = names.CAMERA,
        transforms: StaticTransforms | None = None,
        tcp_at: Callable[[float], Pose] | None = None,
        placed: bool = True,
    ) -> None:
        """`tcp_at` gives `base_from_tcp` at a stamp; without it, the camera must be fixed.

        Unless it is to be `placed`, frames are in the camera's own frame.
        """
        self._tcp_at, self._placed = tcp_at, placed
        self._node, self._names = node, camera
        self._transforms = transforms or StaticTransforms(node)
        self._colors: deque[Image] = deque(maxlen=3)
        self._depths: deque[Image] = deque(maxlen=3)
        self._infos: deque[CameraInfo] = deque(maxlen=1)
        self._subscriptions = [
            node.create_subscription(kind, topic, lambda m, s=store: s.append(m), qos.LATEST)
            for kind, topic, store in (
                (Image, camera.color, self._colors),
                (Image, camera.depth, self._depths),
                (CameraInfo, camera.color_info, self._infos),
            )
        ]

    @property
    def stamps(self) -> list[float]:
        """Of the last few colour images."""
        return [stamp_of(image.header) for image in self._colors]

    def close(self) -> None:
        for subscription in self._subscriptions:
            self._node.destroy_subscription(subscription)

    def wait_for_frame(self, since: float) -> tuple[float, Frame]:
        """A frame taken at `since` or later, and its stamp."""
        node = self._node
        node.spin_until(lambda: node.stopping or not self.missing(since), SILENCE_TIMEOUT)
        if missing := self.missing(since):
            raise silent(missing)
        return self.latest()

    def missing(self, since: float) -> str | None:
        """What is still needed for a frame taken at `since` or later; None if nothing is."""
        if not self._infos:
            return self._names.color_info
        for topic, images in ((self._names.color, self._colors), (self._names.depth, self._depths)):
            if not images or stamp_of(images[-1].header) < since:
                return topic
        optical = self._infos[0].header.frame_id
        is_fixed = self._transforms.lookup(names.BASE_FRAME, optical) is not None
        if self._placed and not is_fixed and self._on_hand() is None:
            return f"{names.TF_STATIC} (from `{names.BASE_FRAME}` to `{optical}`)"
        pair = self._pair()
        fresh = pair and stamp_of(pair[0].header) >= since
        return None if fresh else f"{self._names.depth} (in step with colour)"

    def latest(self) -> tuple[float, Frame]:
        """The newest frame and its stamp. Call it once nothing is `missing`."""
        pair, info = self._pair(), self._infos[0]
        pose = self._transforms.lookup(names.BASE_FRAME, info.header.frame_id)
        assert pair
        if (on_hand := self._on_hand()) is not None and self._tcp_at:
            pose = self._tcp_at(stamp_of(pair[0].header)) @ on_hand
        pose = pose if self._placed else np.eye(4)
        assert pose is not None
        camera = Camera(info.width, info.height, info.k.reshape(3, 3), pose, self._placed, on_hand)
        return stamp_of(pair[0].header), from_camera_topics(*pair, info, camera)

    def _on_hand(self) -> Pose | None:
        optical = self._infos[0].header.frame_id
        return self._transforms.lookup(names.TCP_FRAME, optical) if self._tcp_at else None

    def _pair(self) -> tuple[Image, Image] | None:
        for color in reversed(self._colors):
            for depth in reversed(self._depths):
                if abs(stamp_of(color.header) - stamp_of(depth.header)) < SAME_MOMENT:
                    return color, depth
        return None
