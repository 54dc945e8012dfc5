"""Launch actions for franka_ros2, CRISP and realsense2_camera, as a cell file sets them up."""

import json
import tempfile
from pathlib import Path

from ament_index_python import PackageNotFoundError, get_package_share_path
from launch.actions import (
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    RegisterEventHandler,
    SetEnvironmentVariable,
)
from launch.event_handlers import OnShutdown
from launch_ros.actions import Node

from calamari_bringup.rig import Rig
from calamari_core.cell_file import CameraSetup, CellFile
from calamari_core.errors import CalamariError, Code
from calamari_core.names import CAMERAS
from calamari_franka.controller import CONTROLLER, controllers_file
from calamari_ros.network import dds_environment
from launch import Action


def confined() -> list[Action]:
    """Keeps the DDS of other packages' nodes where ours is."""
    return [SetEnvironmentVariable(name, value) for name, value in dds_environment().items()]


def driver_actions(rig: Rig) -> list[Action]:
    if rig.cell is None:
        return []
    spec, actions = rig.cell.spec, []
    if spec.arm.driver == "franka_ros2" and rig.part != "inference":
        actions += _franka(spec)
    for name, camera in zip(CAMERAS, spec.cameras, strict=False):
        if camera.driver == "realsense2_camera" and rig.part != "robot":
            actions.append(_realsense(name, camera))
    return actions


def _franka(spec: CellFile) -> list[Action]:
    with tempfile.NamedTemporaryFile("w", prefix="calamari-", suffix=".yaml", delete=False) as file:
        json.dump(controllers_file(spec), file)
    arguments = {
        "robot_type": "fr3",
        "robot_ip": str(spec.arm.address),
        "load_gripper": "true",
        "controllers_yaml": file.name,
    }
    tidy = OpaqueFunction(function=lambda _: Path(file.name).unlink(missing_ok=True))
    return [
        _included("franka_bringup", "franka.launch.py", arguments),
        # Loaded only: the bridge has it activated when the arm is enabled.
        Node(
            package="controller_manager", executable="spawner", arguments=[CONTROLLER, "--inactive"]
        ),
        RegisterEventHandler(OnShutdown(on_shutdown=[tidy])),
    ]


def _realsense(name: str, camera: CameraSetup) -> Action:
    arguments = {
        "camera_name": name,
        "rgb_camera.color_profile": f"{camera.width},{camera.height},{camera.rate}",
        "depth_module.depth_profile": f"848,480,{camera.rate}",
        "align_depth.enable": "true",
        "enable_sync": "true",
    }
    if camera.serial:
        arguments["serial_no"] = f"_{camera.serial}"  # Else it would be read as a number.
    return _included("realsense2_camera", "rs_launch.py", arguments)


def _included(package: str, file: str, arguments: dict[str, str]) -> Action:
    try:
        path = get_package_share_path(package) / "launch" / file
    except PackageNotFoundError:
        raise CalamariError(
            Code.NOT_READY,
            f"The cell's driver needs the package `{package}`. Source its workspace, or choose the "
            "direct driver.",
        ) from None
    included = IncludeLaunchDescription(str(path), launch_arguments=arguments.items())
    # Not forwarding hides our arguments from that file, but it resets the environment too.
    return GroupAction([*confined(), included], forwarding=False)
