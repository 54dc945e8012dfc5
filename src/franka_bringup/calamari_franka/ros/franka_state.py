"""franka_ros2's whole robot state, sampled slowly."""

import time

import rclpy
from franka_msgs.msg import FrankaRobotState
from rclpy.executors import SingleThreadedExecutor

from calamari_ros import qos

ROBOT_STATE = "/franka_robot_state_broadcaster/robot_state"


class StateSampler:
    """It arrives at 1 kHz, more than Python can take, so a node that rarely spins holds it."""

    def __init__(self) -> None:
        self.latest, self._heard_at = FrankaRobotState(), -float("inf")
        node = rclpy.create_node("franka_state_sampler", use_global_arguments=False)
        node.create_subscription(FrankaRobotState, ROBOT_STATE, self._store, qos.ARM_STATE)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(node)

    @property
    def age(self) -> float:
        return time.monotonic() - self._heard_at

    @property
    def errors(self) -> str:
        """The names of those that ended the last motion."""
        flags = (self.latest.current_errors, self.latest.last_motion_errors)
        names = flags[0].get_fields_and_field_types()
        return ", ".join(name for name in names if any(getattr(each, name) for each in flags))

    def sample(self) -> None:
        for _ in range(2):  # After a message, rclpy's next spin reads nothing.
            self._executor.spin_once(timeout_sec=0)

    def _store(self, message: FrankaRobotState) -> None:
        self.latest, self._heard_at = message, time.monotonic()
