"""Quality-of-service profiles."""

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

# franka_ros2 publishes best-effort, so a reliable subscriber would get nothing.
ARM_STATE = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
# Reliable, because best-effort loses most images and some CRISP targets.
LATEST = QoSProfile(depth=1)
QUEUED = QoSProfile(depth=10)
LATCHED = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
