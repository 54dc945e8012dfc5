"""Readings from franka_ros2's state broadcaster, and targets for CRISP's controller."""

from collections.abc import Callable

import numpy as np
from geometry_msgs.msg import PoseStamped, WrenchStamped
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray

from calamari_core import names
from calamari_core.poses import Array, Pose
from calamari_core.protocols import ArmReading
from calamari_ros import convert, qos

_SAME_MOMENT = 0.005  # s between a pose and its wrench
_MAX_JOINT_AGE = 0.1  # s
_GAINS_PERIOD = 0.5  # s; a controller that restarts forgets its stiffness.


class CrispDriver:
    """Calls `on_stamp` whenever a pose has a wrench and joints to go with it."""

    def __init__(self, node: Node, on_stamp: Callable[[float], None]) -> None:
        self._node, self._on_stamp = node, on_stamp
        self._latest: dict[str, PoseStamped | WrenchStamped | JointState] = {}
        for kind, topic in (
            (JointState, names.ARM_JOINTS),
            (WrenchStamped, names.ARM_WRENCH),
            (PoseStamped, names.ARM_POSE),
        ):
            node.create_subscription(
                kind, topic, lambda m, t=topic: self._store(t, m), qos.ARM_STATE
            )
        self._poses = node.create_publisher(PoseStamped, names.TARGET_POSE, qos.LATEST)
        self._wrenches = node.create_publisher(WrenchStamped, names.TARGET_WRENCH, qos.LATEST)
        self._gains = node.create_publisher(Float64MultiArray, names.TARGET_STIFFNESS, qos.LATEST)
        self._stiffness, self._gains_sent_at = np.zeros(6), 0.0

    def shared_topic(self) -> str | None:
        """A topic with two publishers, as when a simulator is started beside a real arm."""
        topics = (names.ARM_POSE, names.TARGET_POSE)
        return next((topic for topic in topics if self._node.count_publishers(topic) > 1), None)

    def reading(self) -> ArmReading | None:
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

    def send(self, stamp: float, base_from_tcp: Pose, stiffness: Array) -> None:
        is_due = not 0 <= stamp - self._gains_sent_at < _GAINS_PERIOD
        if is_due or not np.array_equal(stiffness, self._stiffness):
            self._stiffness, self._gains_sent_at = stiffness, stamp
            self._gains.publish(Float64MultiArray(data=stiffness.tolist()))
        header = convert.to_header(stamp)
        self._poses.publish(PoseStamped(header=header, pose=convert.to_pose(base_from_tcp)))

    def clear_wrench(self) -> None:
        """CRISP keeps its last feed-forward wrench for ever, and the lead does not bound it."""
        self._wrenches.publish(WrenchStamped())

    def _store(self, topic: str, message: PoseStamped | WrenchStamped | JointState) -> None:
        self._latest[topic] = message
        if len(self._latest) < 3:
            return
        stamps = {name: convert.stamp_of(latest.header) for name, latest in self._latest.items()}
        now = stamps[names.ARM_POSE]
        in_step = abs(now - stamps[names.ARM_WRENCH]) < _SAME_MOMENT
        if in_step and now - stamps[names.ARM_JOINTS] < _MAX_JOINT_AGE:
            self._on_stamp(now)
