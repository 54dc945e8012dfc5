"""What carries a task out: the bare simulator, or the arm and cameras of a cell file."""

from dataclasses import dataclass, field
from pathlib import Path

from calamari_bringup.resources import find_config
from calamari_core.cell import Workspace
from calamari_core.cell_file import Cell, load_cell
from calamari_core.errors import bad_input
from calamari_core.settings import dotted
from calamari_core.task import Task
from calamari_core.tool import Tool
from calamari_ros.network import Part, join_link
from calamari_ros.stack import NodeSpec, Parameters, cell_arm, recorder_node, simulated_arm

_FORCE_ROOM = 5.0  # N between a task's force and the limit, for friction and ripple


@dataclass(frozen=True)
class Rig:
    cell: Cell | None = None
    part: Part | None = None  # Which of two computers this is.
    dry_run: bool = False
    record: Path | None = None  # The folder for a recording of each goal.
    simulator: Parameters = field(default_factory=dict)  # In place of its defaults.

    @property
    def is_simulated(self) -> bool:
        return self.cell is None or self.cell.spec.is_simulated

    @property
    def caution(self) -> Parameters:
        return {"gated": self.cell is not None, "dry_run": self.dry_run}

    def shared(self, needs: Parameters, workspace: Workspace | None = None) -> Parameters:
        """The cell's workspace, limits and impedance; with no cell, what the scene `needs`."""
        if self.cell is None:
            return needs
        spec = self.cell.spec
        workspace = workspace or (spec.workspace if self.part == "robot" else self.cell.workspace())
        parts = {"workspace": workspace, "limits": spec.limits, "impedance": spec.impedance}
        return dotted(
            {name: part.model_dump(mode="json", exclude_none=True) for name, part in parts.items()}
        )

    def require_able(self, task: Task) -> None:
        if self.cell is None:
            return
        if task.force + _FORCE_ROOM > (limit := self.cell.spec.limits.force):
            raise bad_input(
                f"The task presses with {task.force:g} N, too near to the cell's `limits.force` of "
                f"{limit:g} N. Leave {_FORCE_ROOM:g} N between them."
            )
        if (stiffness := task.stiffness_vector) is not None:
            self.cell.spec.impedance.require_allowed(stiffness)

    def arm_nodes(
        self, tool: tuple[Path, Tool] | None, shared: Parameters, world: Parameters
    ) -> list[NodeSpec]:
        world = world | self.simulator
        if self.cell is None:
            return simulated_arm(world, shared)
        bridge = shared | {"dry_run": self.dry_run}
        if tool:
            bridge["grip_width"] = tool[1].grip_width
        return cell_arm(self.cell, tool, bridge, world)

    def recorder(self, weights: Path, shared: Parameters, known: Parameters) -> list[NodeSpec]:
        if self.record is None:
            return []
        self.record.mkdir(parents=True, exist_ok=True)
        return [recorder_node(self.record.absolute(), weights, shared, known)]

    def here(self, nodes: list[NodeSpec]) -> list[NodeSpec]:
        return [node for node in nodes if self.part in (None, node.part)]


def choose_rig(
    cell: str | None, part: str | None = None, dry_run: bool = False, record: Path | None = None
) -> Rig:
    """Also lets this process talk to the cell's other computer, if it has one."""
    if part not in (None, "robot", "inference"):
        raise bad_input(f"The part is `{part}`. Give `robot` or `inference`.")
    loaded = load_cell(find_config("cell", cell)) if cell else None
    side: Part | None = None if part is None else "robot" if part == "robot" else "inference"
    join_link(loaded.spec.network if loaded else None, side)
    return Rig(loaded, side, dry_run, record)


def require_calibrated(rig: Rig) -> None:
    """Read every file that the cell names, so that a mistake in one is reported at once."""
    if rig.cell:
        rig.cell.touched_corners()
        for index in range(len(rig.cell.spec.cameras)):
            rig.cell.calibration(index)
