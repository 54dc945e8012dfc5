"""The perception node's settings."""

from typing import Literal

from calamari_core.cell import Workspace
from calamari_core.settings import Settings, setting


class PerceptionSettings(Settings):
    tool: str = setting(..., "", "Path of the tool file.")
    weights: str = setting(..., "", "Path of the policy's weights.")
    device: Literal["cpu", "cuda"] = setting("cpu", "", "Where to predict: cpu or cuda.")
    workspace: Workspace = Workspace()
