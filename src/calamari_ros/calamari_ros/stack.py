"""The nodes of the stack. The launch files and the supervisor both start exactly these."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from calamari_core.hand import HAND_TILT, HAND_TORQUE
from calamari_core.names import CAMERAS
from calamari_ros.network import loopback_environment

_SIMULATED = {"start_enabled": True, "lockstep": True}


@dataclass(frozen=True)
class NodeSpec:
    package: str
    name: str  # Of the node, and of its executable.
    parameters: dict[str, Any]
    all_cores: bool = False

    @property
    def environment(self) -> dict[str, str]:
        # Spinning thread pools would starve the control loops on a small machine.
        threads = {"OMP_WAIT_POLICY": "PASSIVE", "OPENBLAS_NUM_THREADS": "1"}
        if not self.all_cores:
            threads["OMP_NUM_THREADS"] = "1"
        return loopback_environment() | threads


def simulated_stack(
    tasks: Sequence[Path], tool: Path, weights: Path, scene: dict[str, Any], cell: dict[str, Any]
) -> list[NodeSpec]:
    """`scene` holds the simulator's own parameters, and `cell` the bridge's, by dotted name."""
    workspace = {key: value for key, value in cell.items() if key.startswith("workspace.")}
    held = {"tool": str(tool), **workspace}
    gains = {key: value for key, value in cell.items() if key.startswith("impedance.")}
    return [
        NodeSpec("calamari_perception", "perception", held | {"weights": str(weights)}, True),
        NodeSpec("calamari_mppi", "planner", held | gains),
        NodeSpec("calamari_sim", "simulator", {"tool": str(tool)} | scene),
        NodeSpec("calamari_franka", "bridge", _SIMULATED | cell),
        NodeSpec("calamari_tasks", "executive", {**held, "tasks": list(map(str, tasks))}),
    ]


def simulated_hand_stack(
    predictor: dict[str, Any], cameras: int, scene: dict[str, Any]
) -> list[NodeSpec]:
    """For standing objects up. Turning one over takes wider limits than holding a tool does."""
    leaning = {"workspace.tilt": HAND_TILT}
    return [
        NodeSpec("calamari_perception", "locator", {"cameras": list(CAMERAS[:cameras])}),
        NodeSpec("reorient_planner", "stable_pose", leaning | predictor),
        NodeSpec("calamari_sim", "simulator", scene),
        NodeSpec(
            "calamari_franka", "bridge", _SIMULATED | leaning | {"limits.torque": HAND_TORQUE}
        ),
        NodeSpec("calamari_tasks", "reorienter", leaning),
    ]
