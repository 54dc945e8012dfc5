"""Targets for CRISP's controller."""

import numpy as np
from geometry_msgs.msg import PoseStamped, WrenchStamped
from rclpy.node import Node
from std_msgs.msg import Float64MultiArray

from calamari_core import names
from calamari_core.poses import Array, Pose
from calamari_ros import convert, qos

_GAINS_PERIOD = 0.5  # s; a controller that restarts forgets its stiffness.


class CrispTargets:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._poses = node.create_publisher(PoseStamped, names.TARGET_POSE, qos.LATEST)
        self._wrenches = node.create_publisher(WrenchStamped, names.TARGET_WRENCH, qos.LATEST)
        self._gains = node.create_publisher(Float64MultiArray, names.TARGET_STIFFNESS, qos.LATEST)
        self._stiffness, self._gains_sent_at = np.zeros(6), 0.0

    def shared_topic(self) -> str | None:
        """A topic with two publishers, as when a simulator is started beside a real arm."""
        topics = (names.ARM_POSE, names.TARGET_POSE)
        return next((topic for topic in topics if self._node.count_publishers(topic) > 1), None)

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
