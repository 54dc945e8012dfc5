"""The gripper's opening, as franka_gripper publishes it."""

import time

from rclpy.node import Node
from sensor_msgs.msg import JointState

from calamari_core.names import HAND_JOINTS
from calamari_ros import qos


class FingerFeed:
    def __init__(self, node: Node, patience: float) -> None:
        """`patience` (s) is how long an opening stays valid."""
        self._patience = patience
        self._latest: tuple[float, float] | None = None
        node.create_subscription(JointState, HAND_JOINTS, self._store, qos.LATEST)

    @property
    def opening(self) -> float | None:
        is_fresh = self._latest and time.monotonic() - self._latest[0] < self._patience
        return self._latest[1] if self._latest and is_fresh else None

    def _store(self, message: JointState) -> None:
        self._latest = (time.monotonic(), float(sum(message.position)))
