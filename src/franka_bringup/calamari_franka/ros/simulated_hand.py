"""The gripper's opening, as franka_gripper publishes it, and commands for the simulator's hand."""

import time

from rclpy.node import Node
from sensor_msgs.msg import JointState

from calamari_core.hand import HandCommand
from calamari_core.names import FINGER_JOINTS, HAND_JOINTS
from calamari_ros import names, qos


class SimulatedHand:
    def __init__(self, node: Node, patience: float) -> None:
        """`patience` (s) is how long an opening stays valid."""
        self._patience = patience
        self._latest: tuple[float, float] | None = None
        self._sent: HandCommand | None = None
        node.create_subscription(JointState, HAND_JOINTS, self._store, qos.LATEST)
        self._commands = node.create_publisher(JointState, names.HAND_COMMAND, qos.QUEUED)

    @property
    def opening(self) -> float | None:
        is_fresh = self._latest and time.monotonic() - self._latest[0] < self._patience
        return self._latest[1] if self._latest and is_fresh else None

    def send(self, command: HandCommand | None) -> None:
        if command is not None and command is not self._sent:
            self._sent = command
            halves, forces = [float(command.opening) / 2] * 2, [float(command.force)] * 2
            self._commands.publish(JointState(name=FINGER_JOINTS, position=halves, effort=forces))

    def _store(self, message: JointState) -> None:
        self._latest = (time.monotonic(), float(sum(message.position)))
