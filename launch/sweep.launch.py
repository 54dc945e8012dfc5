"""A simulated FR3 with a broom, and a dustpan. Send it goals on /execute_instruction."""

from calamari_bringup.launching import task_launch_description
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return task_launch_description("sweep")
