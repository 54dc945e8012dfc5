"""The body of the launch files. Only they import this, since it needs the `launch` package."""

from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.conditions import IfCondition
from launch.logging import get_logger
from launch.substitutions import LaunchConfiguration, TextSubstitution
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from calamari_bringup.choices import HAND_TASKS, choose, choose_for_hand
from calamari_bringup.node_parameters import apply_params_file
from calamari_bringup.resources import config_dir
from calamari_core.errors import bad_input
from calamari_ros.network import loopback_environment
from launch import LaunchContext, LaunchDescription

_ARGUMENTS = {
    "tool": ("", "A tool's name or file. By default, the task's."),
    "scene": ("", "A scene's name or file. By default, the task's."),
    "seed": ("0", "Draws the scene."),
    "instruction": ("", "Sets the scene up for this, so that the named colour is in it."),
    "rviz": ("true", "Start RViz."),
    "weights": ("", "The policy's or the verifier's weights. By default, the shipped ones."),
    "params_file": ("", "ROS parameters for the nodes."),
}


def task_launch_description(task: str) -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in _ARGUMENTS.items()
    ]
    rviz = Node(
        package="rviz2",
        executable="rviz2",
        arguments=["-d", str(config_dir() / "rviz" / "calamari.rviz")],
        parameters=[{"use_sim_time": True}],
        additional_env=loopback_environment(),
        condition=IfCondition(LaunchConfiguration("rviz")),
    )
    return LaunchDescription([*arguments, OpaqueFunction(function=_nodes, args=[task]), rviz])


def _nodes(context: LaunchContext, task: str) -> list[Node]:
    given = context.launch_configurations
    if not given["seed"].isdecimal():
        raise bad_input(f"The seed is `{given['seed']}`. Give a whole number, 0 or more.")
    weights, params = (
        Path(given[key]) if given[key] else None for key in ("weights", "params_file")
    )
    chooser = choose_for_hand if task in HAND_TASKS else choose
    chosen = chooser(task, given["tool"], given["scene"], given["instruction"] or None)
    nodes, instruction = chosen.stack(int(given["seed"]), weights)
    get_logger("calamari").info(f"The scene is set for: {instruction}")
    return [
        Node(
            package=node.package,
            executable=node.name,
            parameters=[{key: _literal(value) for key, value in node.parameters.items()}],
            additional_env=node.environment,
            output="screen",
            on_exit=Shutdown(reason=f"the {node.name} node ended"),
        )
        for node in apply_params_file(nodes, params)
    ]


def _literal(value: Any) -> Any:
    """Keeps launch from reading a path as YAML, or from joining a list of paths into one."""
    if isinstance(value, str):
        return ParameterValue(value, value_type=str)
    if isinstance(value, list) and isinstance(value[0], str):
        return ParameterValue(
            [[TextSubstitution(text=text)] for text in value], value_type=list[str]
        )
    return value
