"""The table's columns and rows, and the episodes that fill it."""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:  # It loads torch, which the command puts off until its input is checked.
    from calamari_bench.methods import Method

_PAPER_SEEDS, _CONTROL_SEEDS = 25, 15


class Cell(NamedTuple):
    name: str
    task: str
    tool: str
    instruction: str
    published: float  # The paper's score, in its own simulator.
    wrong_instruction: str | None = None  # Given for the training tools, which get the controls.


class Row(NamedTuple):
    name: str
    method: "Method"
    is_control: bool = True
    is_told_wrong: bool = False


_WIPE, _SWEEP = "wipe the dots up", "sweep dirt to dustpan"
CELLS = (
    Cell("sponge", "wipe", "sponge", _WIPE, 0.98, _SWEEP),
    Cell("small_sponge", "wipe", "small_sponge", _WIPE, 0.96),
    Cell("handled_brush", "wipe", "handled_brush", _WIPE, 0.90),
    Cell("broom", "sweep", "broom", _SWEEP, 0.93, _WIPE),
    Cell("long_broom", "sweep", "long_broom", _SWEEP, 0.73),
    Cell("side_broom", "sweep", "side_broom", _SWEEP, 0.84),
    Cell("red", "push", "fingertip", "push the red button", 0.92, "push the green button"),
    Cell("green", "push", "fingertip", "push the green button", 0.60),
    Cell("blue", "push", "fingertip", "push the blue button", 0.60),
)
ROWS = (
    Row("ours", "ours", is_control=False),
    Row("paper's method", "paper", is_control=False),
    Row("oracle", "oracle"),
    Row("blind", "raster"),
    Row("random", "random"),
    Row("no IoU term", "no-iou"),
    Row("no temporal transformer", "no-temporal"),
    Row("heatmaps zeroed", "no-heatmaps"),
    Row("wrong instruction", "ours", is_told_wrong=True),
)


def seeds_of(row: Row, cell: Cell, seeds: range) -> range:
    """Every row takes its seeds from the start of the same range, so that they pair up."""
    if row.is_control:
        return seeds[: _CONTROL_SEEDS if cell.wrong_instruction else 0]
    return seeds[:_PAPER_SEEDS] if row.method == "paper" else seeds
