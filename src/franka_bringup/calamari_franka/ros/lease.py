"""Ends the arm's motion when the executive that asked for it is gone."""

import time

from rclpy.node import Node
from std_msgs.msg import Bool

from calamari_ros import names, qos

_WHILE_MOVING, _WHILE_STILL = 0.3, 30.0  # s; an executive plans, and is silent, only while still.


class Lease:
    def __init__(self, node: Node, patience: float) -> None:
        self._patience = max(patience, _WHILE_MOVING)
        self._heard_at: float | None = None
        self._still_at = time.monotonic()
        node.create_subscription(Bool, names.HEARTBEAT, self._hear, qos.LATEST)

    def has_run_out(self, moving: bool) -> bool:
        """True once for each executive that falls silent."""
        now = time.monotonic()
        if not moving:
            self._still_at = now
        if self._heard_at is None:
            return False
        is_over = now - max(self._heard_at, self._still_at) > self._patience
        if is_over or (now - self._heard_at > _WHILE_STILL and not moving):
            self._heard_at = None
        return self._heard_at is None

    def _hear(self, message: Bool) -> None:
        self._heard_at = time.monotonic() if message.data else None
