"""The settings of the nodes that read a cell file themselves."""

from pathlib import Path

from calamari_core.cell_file import Cell, load_cell
from calamari_core.settings import Settings, setting
from calamari_core.tool import Tool, load_tool


class CellNodeSettings(Settings):
    cell: str = setting(..., "", "Path of the cell file.")
    tool: str = setting("", "", "Path of the tool file; empty for a bare hand.")

    def load(self) -> tuple[Cell, Tool | None]:
        return load_cell(Path(self.cell)), load_tool(Path(self.tool)) if self.tool else None
