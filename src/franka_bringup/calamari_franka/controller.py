"""The impedance controller's parameters, which follow from the cell's limits."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from calamari_core.cell import MAX_DRAG, POSTURE_DAMPING, POSTURE_STIFFNESS, posture_for
from calamari_core.cell_file import CellFile
from calamari_core.errors import CalamariError, Code
from calamari_core.names import JOINTS, TCP_FRAME
from calamari_core.poses import Array

CONTROLLER = "calamari_impedance"
BROADCASTERS = ("joint_state_broadcaster", "franka_robot_state_broadcaster")
_AXES = [f"{kind}_{axis}" for kind in ("pos", "rot") for axis in "xyz"]
_STATE_RATE = 100  # Hz; the default of 1000 would load the real-time computer for nothing.


def error_clip(cell: CellFile) -> Array:
    """(6,) m and rad. Whatever its target, the controller pulls no harder than the bridge may."""
    pulls = np.repeat([(1 + MAX_DRAG) * cell.limits.force, cell.limits.torque], 3)
    return np.asarray(pulls / cell.impedance.default_stiffness)


def crisp_parameters(cell: CellFile) -> dict[str, Any]:
    """What every release of CRISP's Cartesian controller must be set to."""
    gains, values = cell.impedance, dict[str, Any]()
    for axis, stiffness, damping in zip(
        _AXES, gains.default_stiffness, gains.dampings, strict=True
    ):
        values |= {f"task.k_{axis}": float(stiffness), f"task.d_{axis}": float(damping)}
    for axis, clip in zip(("x", "y", "z", "rx", "ry", "rz"), error_clip(cell), strict=True):
        values[f"task.error_clip.{axis}"] = float(clip)
    for joint, weight in zip(JOINTS, posture_for(cell.workspace.leans), strict=True):
        values[f"nullspace.weights.{joint}.value"] = float(weight)
    return values | {
        "joints": list(JOINTS),
        "end_effector_frame": TCP_FRAME,
        "nullspace.stiffness": POSTURE_STIFFNESS,
        "nullspace.damping": POSTURE_DAMPING,
        "limit_error": True,
        "limit_torques": True,
        "use_coriolis_compensation": True,
        "use_gravity_compensation": False,
        "use_local_jacobian": False,
        "use_operational_space": False,
    }


def stiffness_caps(cell: CellFile) -> dict[str, Any]:
    """What releases after 2.1.0 add. Without it, a task's own stiffness has no effect."""
    return {
        "variable_stiffness.enabled": True,
        "variable_max_stiffness.translational": float(cell.impedance.most[0]),
        "variable_max_stiffness.rotational": float(cell.impedance.most[3]),
    }


def controllers_file(cell: CellFile) -> dict[str, Any]:
    """The contents of ros2_control's parameters file."""
    manager = {
        "update_rate": 1000,
        "thread_priority": 98,
        "overruns.manage": False,
        f"{BROADCASTERS[0]}.type": "joint_state_broadcaster/JointStateBroadcaster",
        f"{BROADCASTERS[1]}.type": "franka_robot_state_broadcaster/FrankaRobotStateBroadcaster",
        f"{CONTROLLER}.type": "crisp_controllers/CartesianController",
    }
    sections = {
        "controller_manager": manager,
        BROADCASTERS[1]: {"convenience_publish_rate": _STATE_RATE},
        CONTROLLER: crisp_parameters(cell) | stiffness_caps(cell),
    }
    return {name: {"ros__parameters": values} for name, values in sections.items()}


def require_same(wanted: Mapping[str, Any], found: Mapping[str, Any]) -> None:
    for name, value in wanted.items():
        actual = found.get(name)
        is_number = isinstance(value, float) and isinstance(actual, float)
        if not (np.isclose(actual, value, rtol=1e-3) if is_number else actual == value):  # type: ignore[arg-type]
            raise CalamariError(
                Code.NOT_READY,
                f"The controller's `{name}` is {actual}, but this cell needs {value}. Start it "
                "with `ros2 launch calamari_bringup drivers.launch.py`, on the same cell file.",
            )
