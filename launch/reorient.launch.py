"""A simulated FR3 with a bare hand, four cameras and loose objects. Send it goals on /reorient."""

from calamari_bringup.launching import task_launch_description
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return task_launch_description("reorient")
