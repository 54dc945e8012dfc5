"""The executive node's settings."""

from calamari_core.cell import Workspace
from calamari_core.settings import Settings, setting


class ExecutiveSettings(Settings):
    tasks: tuple[str, ...] = setting(
        ..., "", "Paths of task files; the first with a skill serves it."
    )
    tool: str = setting(..., "", "Path of the tool file.")
    workspace: Workspace = Workspace()
