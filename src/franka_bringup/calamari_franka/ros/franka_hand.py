"""The Franka Hand through franka_gripper's actions."""

from typing import Any

from franka_msgs.action import Grasp, Move
from franka_msgs.msg import GraspEpsilon
from rclpy.action import ActionClient
from rclpy.node import Node
from std_srvs.srv import Trigger

from calamari_core.hand import FINGER_SPEED, MAX_OPENING, HandCommand


class FrankaHand:
    """The bridge judges each command by the opening, so no result is read here."""

    def __init__(self, node: Node) -> None:
        self._grasps = ActionClient(node, Grasp, "/franka_gripper/grasp")
        self._moves = ActionClient(node, Move, "/franka_gripper/move")
        self._stop = node.create_client(Trigger, "/franka_gripper/stop")
        self._running = 0

    def command(self, command: HandCommand) -> None:
        if self._running:  # Only then: a stop would also loosen a grip.
            self._stop.call_async(Trigger.Request()).add_done_callback(
                lambda _: self._send(command)
            )
        else:
            self._send(command)

    def _send(self, command: HandCommand) -> None:
        if command.force:  # At any width: outside its window, the hand would let go again.
            window = GraspEpsilon(inner=MAX_OPENING, outer=MAX_OPENING)
            goal = Grasp.Goal(
                width=0.0,
                epsilon=window,
                speed=FINGER_SPEED,
                force=float(command.force),
            )
        else:
            goal = Move.Goal(width=float(command.opening), speed=FINGER_SPEED)
        self._running += 1
        sent = (self._grasps if command.force else self._moves).send_goal_async(goal)
        sent.add_done_callback(
            lambda _: sent.result().get_result_async().add_done_callback(self._ended)
        )

    def _ended(self, _: Any) -> None:
        self._running -= 1
