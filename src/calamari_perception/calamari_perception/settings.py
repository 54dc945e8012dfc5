"""The perception and locator nodes' settings."""

from typing import Annotated, Literal

from pydantic import Field

from calamari_core.cell import Workspace
from calamari_core.settings import Settings, setting


class PerceptionSettings(Settings):
    tool: str = setting(..., "", "Path of the tool file.")
    weights: str = setting(..., "", "Path of the policy's weights.")
    device: Literal["cpu", "cuda"] = setting("cpu", "", "Where to predict: cpu or cuda.")
    workspace: Workspace = Workspace()


class LocatorSettings(Settings):
    cameras: tuple[Annotated[str, Field(pattern=r"^[A-Za-z]\w*$")], ...] = setting(
        ("camera",), "", "The `camera_name` of one to four RealSenses.", min_length=1, max_length=4
    )
    device: Literal["cpu", "cuda"] = setting("cpu", "", "Where CLIP runs: cpu or cuda.")
    workspace: Workspace = Workspace()
