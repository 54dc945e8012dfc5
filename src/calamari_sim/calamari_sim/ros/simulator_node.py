"""The simulator node. It stands in for franka_ros2, franka_gripper, CRISP and realsense2_camera."""

import itertools
import time
from dataclasses import asdict
from pathlib import Path

import numpy as np
from geometry_msgs.msg import PoseStamped, WrenchStamped
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray, String
from tf2_msgs.msg import TFMessage

from calamari_core import names
from calamari_core.hand import HandCommand
from calamari_core.poses import is_rigid
from calamari_core.protocols import BRIDGE_PERIOD
from calamari_core.tool import load_tool
from calamari_interfaces.srv import GetScore
from calamari_motion.kinematics import finger_opening
from calamari_ros import convert, qos
from calamari_ros.names import HAND_COMMAND, SCORE
from calamari_ros.node import StackNode, run_node
from calamari_ros.parameters import declare_settings
from calamari_sim.hand_simulator import HandSimulator
from calamari_sim.ros.camera_publisher import CameraPublisher
from calamari_sim.ros.robot_state import RobotDescription
from calamari_sim.scene import draw_scene
from calamari_sim.scene_file import load_scene_file
from calamari_sim.settings import SimulatorSettings
from calamari_sim.simulator import Simulator

_REPEAT_AFTER = 0.05  # s; the arm's state is best-effort, so an unanswered one is sent again.
_MAX_CATCH_UP = 0.1  # s
_TICKS_PER_JOINT_STATE = 3


class SimulatorNode(StackNode):
    def __init__(self) -> None:
        super().__init__("simulator")
        self._settings = settings = declare_settings(self, SimulatorSettings)
        tool = load_tool(Path(settings.tool)) if settings.tool else None
        scene = draw_scene(
            load_scene_file(Path(settings.scene)), settings.seed, tool, settings.target
        )
        gains, self._tool_width = settings.impedance, finger_opening(tool)
        self._simulator = Simulator(scene, tool, gains) if tool else HandSimulator(scene, gains)
        self._camera = CameraPublisher(self, self._simulator)
        self._robot = RobotDescription()
        self._answered = False
        self._pose = self.create_publisher(PoseStamped, names.ARM_POSE, qos.ARM_STATE)
        self._wrench = self.create_publisher(WrenchStamped, names.ARM_WRENCH, qos.ARM_STATE)
        self._joints = self.create_publisher(JointState, names.ARM_JOINTS, qos.ARM_STATE)
        self._all_joints = self.create_publisher(JointState, names.JOINT_STATES, qos.QUEUED)
        self._fingers = self.create_publisher(JointState, names.HAND_JOINTS, qos.LATEST)
        self._tf = self.create_publisher(TFMessage, names.TF, qos.QUEUED)
        self._sim_clock = self.create_publisher(Clock, "/clock", qos.LATEST)
        fixed = TFMessage(transforms=self._robot.fixed_transforms() + self._camera.transforms())
        self.create_publisher(TFMessage, names.TF_STATIC, qos.LATCHED).publish(fixed)
        description = self.create_publisher(String, "/robot_description", qos.LATCHED)
        description.publish(String(data=self._robot.urdf))
        self.create_subscription(PoseStamped, names.TARGET_POSE, self._on_pose, qos.LATEST)
        self.create_subscription(WrenchStamped, names.TARGET_WRENCH, self._on_wrench, qos.LATEST)
        self.create_subscription(JointState, HAND_COMMAND, self._on_hand_command, qos.QUEUED)
        self.create_subscription(
            Float64MultiArray, names.TARGET_STIFFNESS, self._on_stiffness, qos.LATEST
        )
        self.create_service(GetScore, SCORE, self._score)

    def run(self) -> None:
        settings, due = self._settings, time.monotonic()
        ticks_per_frame = round(1 / settings.camera_rate / BRIDGE_PERIOD)
        for tick in itertools.takewhile(lambda _: not self.stopping, itertools.count()):
            self._answered = False
            self._publish_arm()
            if tick % _TICKS_PER_JOINT_STATE == 0:
                self._publish_robot_state()
            if tick % ticks_per_frame == 0:
                self._camera.capture()
            while settings.lockstep and not self.spin_until(
                lambda: self._answered or self.stopping, _REPEAT_AFTER
            ):
                self._publish_arm()
            due = max(
                due + BRIDGE_PERIOD / settings.real_time_factor, time.monotonic() - _MAX_CATCH_UP
            )
            if not settings.lockstep:
                self.spin_once(0)
            while (left := due - time.monotonic()) > 0:
                self.spin_once(left)
            self._simulator.step()
        self._camera.close()

    def _on_pose(self, message: PoseStamped) -> None:
        if is_rigid(target := convert.from_pose(message.pose)):
            self._simulator.controller.set_target(target)
        self._answered |= convert.stamp_of(message.header) > self._simulator.reading.stamp - 1e-6

    def _on_wrench(self, message: WrenchStamped) -> None:
        self._simulator.controller.wrench = np.nan_to_num(convert.from_wrench(message.wrench))

    def _on_stiffness(self, message: Float64MultiArray) -> None:
        if len(message.data) == 6:
            self._simulator.controller.stiffness = np.nan_to_num(message.data).clip(0, 5000)

    def _on_hand_command(self, message: JointState) -> None:
        if isinstance(self._simulator, HandSimulator):
            command = HandCommand(sum(message.position), max(message.effort, default=0))
            self._simulator.hand_command = command

    def _score(self, _: GetScore.Request, __: GetScore.Response) -> GetScore.Response:
        return GetScore.Response(**asdict(self._simulator.score()))

    def _publish_arm(self) -> None:
        reading = self._simulator.reading
        header = convert.to_header(reading.stamp)
        self._sim_clock.publish(Clock(clock=header.stamp))
        self._joints.publish(
            JointState(header=header, name=names.JOINTS, position=reading.joints.tolist())
        )
        self._wrench.publish(WrenchStamped(header=header, wrench=convert.to_wrench(reading.wrench)))
        self._pose.publish(PoseStamped(header=header, pose=convert.to_pose(reading.base_from_tcp)))

    def _publish_robot_state(self) -> None:
        reading = self._simulator.reading
        halves = [(self._tool_width if reading.opening is None else reading.opening) / 2] * 2
        angles = reading.joints.tolist() + halves
        positions = dict(zip(names.JOINTS + names.FINGER_JOINTS, angles, strict=True))
        header = convert.to_header(reading.stamp)
        if reading.opening is not None:
            self._fingers.publish(
                JointState(header=header, name=names.FINGER_JOINTS, position=halves)
            )
        self._all_joints.publish(
            JointState(header=header, name=list(positions), position=list(positions.values()))
        )
        if self._tf.get_subscription_count():
            links = self._robot.moving_transforms(reading.stamp, positions)
            self._tf.publish(TFMessage(transforms=links))


def main() -> None:
    run_node(SimulatorNode)
