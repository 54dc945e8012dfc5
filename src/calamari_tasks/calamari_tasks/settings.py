"""The executive node's settings."""

from calamari_core.cell import Workspace
from calamari_core.settings import Settings, setting


class ExecutiveSettings(Settings):
    task: str = setting(..., "", "Path of the task file.")
    tool: str = setting(..., "", "Path of the tool file.")
    workspace: Workspace = Workspace()
