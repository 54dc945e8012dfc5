"""Only franka_ros2, CRISP and realsense2_camera, for `calamari` commands on that cell."""

from calamari_bringup.launching import drivers_launch_description
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return drivers_launch_description()
