"""Readings from franka_ros2's state broadcaster."""

from collections.abc import Callable

from geometry_msgs.msg import PoseStamped, WrenchStamped
from rclpy.node import Node
from sensor_msgs.msg import JointState

from calamari_core import names
from calamari_core.protocols import ArmReading
from calamari_ros import convert, qos

_SAME_MOMENT = 0.005  # s between a pose and its wrench
_MAX_JOINT_AGE = 0.1  # s
_TOPICS = {
    names.ARM_JOINTS: JointState,
    names.ARM_WRENCH: WrenchStamped,
    names.ARM_POSE: PoseStamped,
}


class ArmFeed:
    """Calls `on_stamp` whenever a pose has a wrench and joints to go with it."""

    def __init__(self, node: Node, on_stamp: Callable[[float], None]) -> None:
        self._node, self._on_stamp = node, on_stamp
        self._latest: dict[str, PoseStamped | WrenchStamped | JointState] = {}
        self._subscriptions = [
            node.create_subscription(
                kind, topic, lambda m, t=topic: self._store(t, m), qos.ARM_STATE
            )
            for topic, kind in _TOPICS.items()
        ]

    def close(self) -> None:
        for subscription in self._subscriptions:
            self._node.destroy_subscription(subscription)

    def reading(self) -> ArmReading | None:
        if len(self._latest) < len(_TOPICS):
            return None
        joints = convert.from_joint_state(self._latest[names.ARM_JOINTS])
        pose, wrench = self._latest[names.ARM_POSE], self._latest[names.ARM_WRENCH]
        if joints is None:
            return None
        return ArmReading(
            convert.stamp_of(pose.header),
            convert.from_pose(pose.pose),
            convert.from_wrench(wrench.wrench),
            joints,
        )

    def _store(self, topic: str, message: PoseStamped | WrenchStamped | JointState) -> None:
        self._latest[topic] = message
        if len(self._latest) < len(_TOPICS):
            return
        stamps = {name: convert.stamp_of(latest.header) for name, latest in self._latest.items()}
        now = stamps[names.ARM_POSE]
        in_step = abs(now - stamps[names.ARM_WRENCH]) < _SAME_MOMENT
        if in_step and now - stamps[names.ARM_JOINTS] < _MAX_JOINT_AGE:
            self._on_stamp(now)
