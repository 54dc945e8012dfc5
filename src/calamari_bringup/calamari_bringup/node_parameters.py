"""Every node's settings: checks a ROS parameters file against them."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, RootModel

from calamari_core.errors import bad_input
from calamari_core.settings import Settings, dotted, flatten, load_yaml, nest, validate
from calamari_franka.settings import BridgeNodeSettings
from calamari_mppi.settings import PlannerNodeSettings
from calamari_perception.settings import LocatorSettings, PerceptionSettings
from calamari_ros.stack import NodeSpec
from calamari_sim.settings import SimulatorSettings
from calamari_tasks.settings import ExecutiveSettings, RecorderSettings, ReorienterSettings
from reorient_planner.settings import StablePoseSettings

NODE_SETTINGS: dict[str, type[BaseModel]] = {
    "bridge": BridgeNodeSettings,
    "planner": PlannerNodeSettings,
    "perception": PerceptionSettings,
    "executive": ExecutiveSettings,
    "locator": LocatorSettings,
    "stable_pose": StablePoseSettings,
    "reorienter": ReorienterSettings,
    "recorder": RecorderSettings,
    "simulator": SimulatorSettings,
}
_FROM_THE_CELL = ("workspace", "impedance", "limits", "start_enabled", "lockstep", "gated")
_AGREED = ("workspace", "impedance", "tool")


class _Section(Settings):
    ros__parameters: dict[str, Any]


def apply_params_file(nodes: list[NodeSpec], path: Path | None) -> list[NodeSpec]:
    """Add a file's parameters to the nodes. ROS would skip a misspelt limit; this refuses it."""
    if path is None:
        return nodes
    sections = load_yaml(RootModel[dict[str, _Section]], path, "parameters file").root
    given = {name.lstrip("/"): dotted(part.ros__parameters) for name, part in sections.items()}
    if unknown := given.keys() - {"**", *NODE_SETTINGS}:
        raise bad_input(
            f"The parameters file {path} names the node `{min(unknown)}`. "
            f"Use `/**` or one of: {', '.join(NODE_SETTINGS)}."
        )
    shared = given.get("**", {})
    keys = {name: dict(flatten(model)).keys() for name, model in NODE_SETTINGS.items()}
    if unknown := shared.keys() - set().union(*keys.values()):
        raise bad_input(f"Correct the parameters file {path}: no node has `{min(unknown)}`.")
    for name in NODE_SETTINGS:
        if own := [key for key in given.get(name, {}) if key.split(".")[0] in _AGREED]:
            raise bad_input(
                f"The parameters file {path} sets `{own[0]}` for `{name}` alone, but the nodes "
                "must agree on it. Move it under `/**`."
            )
    has_cell = any("cell" in node.parameters for node in nodes)
    owned = [key for part in given.values() for key in part if key.split(".")[0] in _FROM_THE_CELL]
    if has_cell and owned:
        raise bad_input(f"With a cell file, {path} may not set `{owned[0]}`. The cell decides it.")
    updated = [node for node in nodes if node.name not in NODE_SETTINGS]
    for node in (node for node in nodes if node.name in NODE_SETTINGS):
        values = {key: value for key, value in shared.items() if key in keys[node.name]}
        values = node.parameters | values | given.get(node.name, {})
        source = f"`{node.name}` in the parameters file {path}"
        checked = validate(NODE_SETTINGS[node.name], nest(values), source)
        parameters = dotted(checked.model_dump(mode="json", exclude_unset=True))
        updated.append(NodeSpec(node.package, node.name, parameters, node.all_cores))
    return updated
