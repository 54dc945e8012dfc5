"""What a demonstration holds. docs/files.md gives its layout as a bag."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import BaseModel

from calamari_core.camera import Frame
from calamari_core.cell import Workspace
from calamari_core.contact import ContactPatch
from calamari_core.poses import Array
from calamari_core.protocols import Query
from calamari_core.tool import Tool, ToolFile

FORMAT = 1


class EpisodeInfo(BaseModel):
    format: Literal[1] = 1
    instruction: str
    seed: int | None  # Of the scene, if it was simulated.
    workspace: Workspace
    tool_name: str
    tool_spec: ToolFile
    tool_parts: list[list[tuple[float, float, float]]]  # So that no mesh file is needed later.

    @classmethod
    def of(
        cls, instruction: str, seed: int | None, workspace: Workspace, tool: Tool
    ) -> "EpisodeInfo":
        return cls(
            instruction=instruction,
            seed=seed,
            workspace=workspace,
            tool_name=tool.name,
            tool_spec=tool.spec,
            tool_parts=[part.tolist() for part in tool.parts],
        )

    @property
    def tool(self) -> Tool:
        return Tool(self.tool_name, self.tool_spec, [np.array(part) for part in self.tool_parts])


@dataclass(frozen=True, eq=False)
class KeyFrame:
    """One decision: what the stack knew, and the goal that the demonstrator chose."""

    stamp: float  # s
    frame: Frame
    joints: Array  # (7,) rad
    query: Query
    goal: ContactPatch | None


@dataclass(frozen=True, eq=False)
class Episode:
    info: EpisodeInfo
    key_frames: list[KeyFrame]
