"""Prints docs/parameters.md from the settings models."""

import json

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from calamari_bringup.node_parameters import NODE_SETTINGS
from calamari_core.calibration_files import CameraFile, SurfaceFile
from calamari_core.cell import Impedance, Workspace
from calamari_core.cell_file import CameraSetup, CellFile
from calamari_core.settings import flatten, unit_of
from calamari_core.task import Task
from calamari_core.tool import ToolFile
from calamari_sim.scene_file import SceneFile
from reorient_planner.paper.design import NetworkDesign

_INTRODUCTION = """# Parameters

<!-- Made by: ./calamari exec python -m calamari_bringup.reference > docs/parameters.md -->

Node parameters are read once, at start. Give them in a ROS parameters file, through
`--params-file` or `params_file:=`. A misspelt or out-of-range one is refused. Put `workspace` and
`impedance` under `/**`, since several nodes must agree on them.

```yaml
/**:
  ros__parameters:
    workspace: {y: [-0.4, 0.4]}
bridge:
  ros__parameters:
    limits: {travel_speed: 0.03}
```

A pair of numbers is a range, lower end first. [files.md](files.md) explains the files.
"""
_SHARED: dict[str, type[BaseModel]] = {"workspace": Workspace, "impedance": Impedance}
_BOUNDS = {"gt": ">", "ge": "≥", "le": "≤"}


def reference_page() -> str:
    sections = [_table(f"Shared: `{name}`", model) for name, model in _SHARED.items()]
    sections += [_table(f"Node `{name}`", model) for name, model in NODE_SETTINGS.items()]
    files: dict[str, type[BaseModel]] = {
        "Tool": ToolFile,
        "Task": Task,
        "Cell": CellFile,
        "Camera in a cell": CameraSetup,
        "Calibration": CameraFile,
        "Surface": SurfaceFile,
        "Scene": SceneFile,
        "Network": NetworkDesign,
    }
    sections += [_table(f"{name} file", model) for name, model in files.items()]
    return "\n".join([_INTRODUCTION, *sections])


def _table(title: str, model: type[BaseModel]) -> str:
    rows = [_row(*leaf) for leaf in flatten(model) if leaf[0].split(".")[0] not in _SHARED]
    shared = [f"`{name}`" for name in _SHARED if name in model.model_fields]
    note = f"Also takes {' and '.join(shared)}.\n\n" if shared else ""
    head = "| Name | Default | Unit | Bounds | Meaning |\n|---|---|---|---|---|\n"
    return f"## {title}\n\n{note}{head}{''.join(rows)}"


def _row(name: str, field: FieldInfo) -> str:
    default = "required" if field.is_required() else f"`{json.dumps(field.default)}`"
    bounds = ", ".join(
        f"{sign} {getattr(rule, key):g}"
        for rule in field.metadata
        for key, sign in _BOUNDS.items()
        if hasattr(rule, key)
    )
    return f"| `{name}` | {default} | {unit_of(field)} | {bounds} | {field.description} |\n"


if __name__ == "__main__":
    print(reference_page(), end="")
