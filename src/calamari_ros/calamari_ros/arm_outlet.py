"""The topics of franka_ros2 and CRISP, for an arm that something else drives."""

from collections.abc import Callable

import numpy as np
from geometry_msgs.msg import PoseStamped, WrenchStamped
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray, String
from tf2_msgs.msg import TFMessage

from calamari_core import names
from calamari_core.poses import Array, Pose, is_rigid
from calamari_core.protocols import ArmReading
from calamari_ros import convert, qos
from calamari_ros.robot_state import RobotDescription

_READINGS_PER_JOINT_STATE = 3


class ArmOutlet:
    def __init__(
        self, node: Node, on_target: Callable[[Pose], None], on_stiffness: Callable[[Array], None]
    ) -> None:
        self._on_target, self._on_stiffness = on_target, on_stiffness
        self._robot, self._readings = RobotDescription(), 0
        self.answered = -np.inf  # The stamp of the newest target.
        self._pose = node.create_publisher(PoseStamped, names.ARM_POSE, qos.ARM_STATE)
        self._wrench = node.create_publisher(WrenchStamped, names.ARM_WRENCH, qos.ARM_STATE)
        self._joints = node.create_publisher(JointState, names.ARM_JOINTS, qos.ARM_STATE)
        self._all_joints = node.create_publisher(JointState, names.JOINT_STATES, qos.QUEUED)
        self._fingers = node.create_publisher(JointState, names.HAND_JOINTS, qos.LATEST)
        self._tf = node.create_publisher(TFMessage, names.TF, qos.QUEUED)
        fixed = TFMessage(transforms=self._robot.fixed_transforms())
        node.create_publisher(TFMessage, names.TF_STATIC, qos.LATCHED).publish(fixed)
        description = node.create_publisher(String, "/robot_description", qos.LATCHED)
        description.publish(String(data=self._robot.urdf))
        node.create_subscription(PoseStamped, names.TARGET_POSE, self._take_pose, qos.LATEST)
        node.create_subscription(
            Float64MultiArray, names.TARGET_STIFFNESS, self._take_stiffness, qos.LATEST
        )

    def publish(self, reading: ArmReading) -> None:
        header = convert.to_header(reading.stamp)
        angles = reading.joints.tolist()
        self._joints.publish(JointState(header=header, name=names.JOINTS, position=angles))
        self._wrench.publish(WrenchStamped(header=header, wrench=convert.to_wrench(reading.wrench)))
        self._pose.publish(PoseStamped(header=header, pose=convert.to_pose(reading.base_from_tcp)))
        if self._readings % _READINGS_PER_JOINT_STATE == 0:
            self._publish_all_joints(reading)
        self._readings += 1

    def _publish_all_joints(self, reading: ArmReading) -> None:
        header, halves = convert.to_header(reading.stamp), [(reading.opening or 0.0) / 2] * 2
        joints, angles = names.JOINTS + names.FINGER_JOINTS, reading.joints.tolist() + halves
        if reading.opening is not None:
            fingers = JointState(header=header, name=names.FINGER_JOINTS, position=halves)
            self._fingers.publish(fingers)
        self._all_joints.publish(JointState(header=header, name=joints, position=angles))
        if self._tf.get_subscription_count():
            positions = dict(zip(joints, angles, strict=True))
            self._tf.publish(
                TFMessage(transforms=self._robot.moving_transforms(reading.stamp, positions))
            )

    def _take_pose(self, message: PoseStamped) -> None:
        if is_rigid(target := convert.from_pose(message.pose)):
            self._on_target(target)
        self.answered = convert.stamp_of(message.header)

    def _take_stiffness(self, message: Float64MultiArray) -> None:
        if len(message.data) == 6 and np.isfinite(message.data).all():
            self._on_stiffness(np.clip(message.data, 0, 5000))
