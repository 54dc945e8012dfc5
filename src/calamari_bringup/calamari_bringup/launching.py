"""The body of the launch files. Only they import this, since it needs the `launch` package."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.conditions import IfCondition
from launch.logging import get_logger
from launch.substitutions import LaunchConfiguration, TextSubstitution
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from calamari_bringup.choices import HAND_TASKS, choose, choose_for_hand
from calamari_bringup.launching_drivers import confined, driver_actions
from calamari_bringup.node_parameters import apply_params_file
from calamari_bringup.resources import config_dir
from calamari_bringup.rig import choose_rig
from calamari_core.errors import bad_input
from calamari_ros.stack import NodeSpec
from launch import Action, LaunchContext, LaunchDescription

_ARGUMENTS: dict[str, tuple[str | None, str]] = {
    "cell": ("", "A cell file, for a real arm. By default, the simulator."),
    "part": ("", "With two computers: `robot` or `inference`."),
    "dry_run": ("false", "Plan and draw, but never move."),
    "tool": ("", "A tool's name or file. By default, the task's."),
    "scene": ("", "A scene's name or file. By default, the task's."),
    "seed": ("0", "Draws the scene."),
    "instruction": ("", "Sets the scene up for this, so that the named colour is in it."),
    "rviz": ("true", "Start RViz."),
    "weights": ("", "The policy's or the verifier's weights. By default, the shipped ones."),
    "record": ("", "A folder, which gets a recording of each goal."),
    "params_file": ("", "ROS parameters for the nodes."),
}


def task_launch_description(task: str) -> LaunchDescription:
    return _description(_ARGUMENTS, OpaqueFunction(function=_task_actions, args=[task]))


def drivers_launch_description() -> LaunchDescription:
    arguments = {"cell": (None, "A cell file."), "part": _ARGUMENTS["part"]}
    return _description(arguments, OpaqueFunction(function=_driver_actions))


def _description(
    arguments: Mapping[str, tuple[str | None, str]], body: Action
) -> LaunchDescription:
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in arguments.items()
    ]
    return LaunchDescription([*declared, body])


def _is_set(context: LaunchContext, name: str) -> bool:
    return bool(IfCondition(LaunchConfiguration(name)).evaluate(context))


def _driver_actions(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    rig = choose_rig(given["cell"], given["part"] or None)
    return [*confined(), *driver_actions(rig)]


def _task_actions(context: LaunchContext, task: str) -> list[Action]:
    given = context.launch_configurations
    if not given["seed"].isdecimal():
        raise bad_input(f"The seed is `{given['seed']}`. Give a whole number, 0 or more.")
    weights, params, record = (
        Path(given[key]) if given[key] else None for key in ("weights", "params_file", "record")
    )
    rig = choose_rig(given["cell"], given["part"] or None, _is_set(context, "dry_run"), record)
    chooser = choose_for_hand if task in HAND_TASKS else choose
    chosen = chooser(task, given["tool"], given["scene"], given["instruction"] or None)
    nodes, instruction = chosen.stack(int(given["seed"]), weights, rig)
    if rig.is_simulated:
        get_logger("calamari").info(f"The scene is set for: {instruction}")
    actions = [*confined(), *driver_actions(rig), *_nodes(nodes, params)]
    if rig.part != "robot" and _is_set(context, "rviz"):
        view = ["-d", str(config_dir() / "rviz" / "calamari.rviz")]
        clock = [{"use_sim_time": rig.is_simulated}]
        actions.append(Node(package="rviz2", executable="rviz2", arguments=view, parameters=clock))
    return actions


def _nodes(nodes: list[NodeSpec], params: Path | None) -> list[Node]:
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
