"""What a recording holds. docs/files.md gives its layout as a bag."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel

from calamari_core.camera import Frame
from calamari_core.cell import Workspace
from calamari_core.contact import ContactPatch
from calamari_core.poses import Array
from calamari_core.protocols import ArmReading, Query
from calamari_core.tool import Tool, ToolFile

FORMAT = 2


class EpisodeInfo(BaseModel):
    format: Literal[1, 2] = 2
    instruction: str
    seed: int | None  # Of the scene, if it was simulated.
    workspace: Workspace
    tool_name: str
    tool_spec: ToolFile | None  # None for a bare hand.
    tool_parts: list[list[tuple[float, float, float]]]  # So that no mesh file is needed later.
    task: str = ""  # The name under which `train` learns it; empty for scripted decisions.
    phrasings: tuple[str, ...] = ()  # The task's other instructions.
    weights_sha256: str | None = None  # Of the weights that chose the goals, if any did.

    @classmethod
    def of(
        cls,
        instruction: str,
        seed: int | None,
        workspace: Workspace,
        tool: Tool | None,
        **more: Any,
    ) -> "EpisodeInfo":
        return cls(
            instruction=instruction,
            seed=seed,
            workspace=workspace,
            tool_name=tool.name if tool else "",
            tool_spec=tool.spec if tool else None,
            tool_parts=[part.tolist() for part in tool.parts] if tool else [],
            **more,
        )

    @property
    def tool(self) -> Tool | None:
        parts = [np.array(part) for part in self.tool_parts]
        return Tool(self.tool_name, self.tool_spec, parts) if self.tool_spec else None


class Result(BaseModel):
    code: str
    message: str = ""


@dataclass(frozen=True, eq=False)
class Shot:
    stamp: float  # s
    frame: Frame
    joints: Array  # (7,) rad


@dataclass(frozen=True, eq=False)
class Goal:
    """The patch that the planner heads for from now on."""

    stamp: float  # s
    patch: ContactPatch | None


@dataclass(frozen=True, eq=False)
class KeyFrame(Shot):
    """One decision: what the stack knew, and the goal that the demonstrator chose."""

    query: Query
    goal: ContactPatch | None


Event = EpisodeInfo | Shot | ArmReading | Goal | Result


@dataclass(frozen=True, eq=False)
class Episode:
    """A scripted demonstration, which holds only decisions."""

    info: EpisodeInfo
    key_frames: list[KeyFrame]
