"""The nodes of the stack. The launch files and the supervisor both start exactly these."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from calamari_core.cell_file import Cell
from calamari_core.hand import HAND_TILT, HAND_TORQUE
from calamari_core.names import CAMERAS
from calamari_core.tool import Tool
from calamari_ros.network import Part, dds_environment

Parameters = dict[str, Any]  # By dotted name.
# Turning an object over takes wider limits than holding a tool does.
BARE_HAND = {"workspace.tilt": HAND_TILT, "limits.torque": HAND_TORQUE}
_ON_THE_ROBOTS_COMPUTER = ("bridge", "franky", "franka_manager", "simulator")
_SLIDE_SHARE = 1.2  # The bridge's speed over the slide's, which leaves room to press.


@dataclass(frozen=True)
class NodeSpec:
    package: str
    name: str  # Of the node, and of its executable.
    parameters: Parameters
    all_cores: bool = False

    @property
    def environment(self) -> dict[str, str]:
        # Spinning thread pools would starve the control loops on a small machine.
        threads = {"OMP_WAIT_POLICY": "PASSIVE", "OPENBLAS_NUM_THREADS": "1"}
        if not self.all_cores:
            threads["OMP_NUM_THREADS"] = "1"
        return dds_environment() | threads

    @property
    def part(self) -> Part:
        return "robot" if self.name in _ON_THE_ROBOTS_COMPUTER else "inference"


def tool_nodes(
    tasks: Sequence[Path], tool: Path, weights: Path, shared: Parameters, caution: Parameters
) -> list[NodeSpec]:
    """`shared` holds the bridge's workspace, limits and impedance."""
    held = {"tool": str(tool), **_section(shared, "workspace")}
    planning = held | _section(shared, "impedance")
    if "limits.speed" in shared:
        planning["slide.speed"] = shared["limits.speed"] / _SLIDE_SHARE
        planning["slide.impact_force"] = shared["limits.impact_force"] / _SLIDE_SHARE
        planning["slide.turn_rate"] = shared["limits.turn_rate"]
    return [
        NodeSpec("calamari_perception", "perception", held | {"weights": str(weights)}, True),
        NodeSpec("calamari_mppi", "planner", planning),
        NodeSpec("calamari_tasks", "executive", held | caution | {"tasks": list(map(str, tasks))}),
    ]


def hand_nodes(
    predictor: Parameters, cameras: int, shared: Parameters, caution: Parameters
) -> list[NodeSpec]:
    """For standing objects up."""
    workspace = _section(shared, "workspace")
    return [
        NodeSpec(
            "calamari_perception", "locator", workspace | {"cameras": list(CAMERAS[:cameras])}
        ),
        NodeSpec("reorient_planner", "stable_pose", workspace | predictor),
        NodeSpec("calamari_tasks", "reorienter", workspace | caution),
    ]


def recorder_node(folder: Path, weights: Path, shared: Parameters, known: Parameters) -> NodeSpec:
    files = {"folder": str(folder), "weights": str(weights)}
    return NodeSpec("calamari_tasks", "recorder", files | _section(shared, "workspace") | known)


def simulated_arm(world: Parameters, shared: Parameters) -> list[NodeSpec]:
    """With no cell file. `world` holds the simulator's own parameters."""
    return [
        NodeSpec("calamari_sim", "simulator", world),
        NodeSpec("calamari_franka", "bridge", {"start_enabled": True, "lockstep": True} | shared),
    ]


def cell_arm(
    cell: Cell, tool: tuple[Path, Tool] | None, bridge: Parameters, world: Parameters
) -> list[NodeSpec]:
    """The drivers, the bridge and the doctor. `world` counts only if the cell is simulated."""
    spec, files = cell.spec, {"cell": str(cell.path), "tool": str(tool[0]) if tool else ""}
    drivers = []
    if spec.is_simulated:
        setup = {
            "start_active": False,
            "payload": float(cell.payload(tool and tool[1]).mass),
            "reflex_force": spec.arm.reflex_force,
            "calibrated": not any(camera.calibration for camera in spec.cameras),
        }
        drivers.append(
            NodeSpec("calamari_sim", "simulator", setup | _section(bridge, "impedance") | world)
        )
    else:
        name = "franky" if spec.arm.driver == "franky" else "franka_manager"
        drivers.append(NodeSpec("calamari_franka", name, files))
    if any(camera.driver == "pyrealsense2" for camera in spec.cameras):
        drivers.append(NodeSpec("calamari_franka", "realsense", files))
    lockstep = spec.is_simulated and world.get("lockstep", True)
    return [
        *drivers,
        NodeSpec("calamari_franka", "bridge", bridge | {"lockstep": lockstep}),
        NodeSpec("calamari_franka", "doctor", files),
    ]


def _section(parameters: Parameters, name: str) -> Parameters:
    return {key: value for key, value in parameters.items() if key.startswith(f"{name}.")}
