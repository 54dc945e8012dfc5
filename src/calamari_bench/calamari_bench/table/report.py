"""Turns the table's episodes into figures with 95% intervals, and those into Markdown."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import stats

from calamari_bench.table.plan import CELLS, ROWS
from calamari_core.errors import Code

Record = dict[str, Any]
_FAULTS = (Code.FORCE_LIMIT, Code.BLOCKED, Code.CONTACT_LOST)
_NOTE = (
    "Brackets are 95% intervals. A fault is an episode in which the arm hit something, stuck, or "
    "lost contact. The published figures come from another simulator "
    "(CoppeliaSim), with other scenes: they are context, not a comparison on equal terms."
)


def wilson_interval(share: float, count: int) -> list[float]:
    """For a mean of scores from 0 to 1. It errs wide when they are not all 0 or 1."""
    pull = stats.norm.ppf(0.975) ** 2 / count
    half = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return [float(np.clip((share + pull / 2 + side * half) / (1 + pull), 0, 1)) for side in (-1, 1)]


def tabulate(records: Sequence[Record]) -> dict[str, Any]:
    cells, paired = [], []
    for cell in CELLS:
        by_row = {
            row.name: [r for r in records if (r["row"], r["cell"]) == (row.name, cell.name)]
            for row in ROWS
        }
        cells += [
            {"row": row, "task": cell.task, "cell": cell.name, **_figures(episodes)}
            for row, episodes in by_row.items()
            if episodes
        ]
        ours, paper = ({r["seed"]: r["score"] for r in by_row[row.name]} for row in ROWS[:2])
        if paper:
            paired.append(
                {
                    "cell": cell.name,
                    "episodes": len(paper),
                    "ours_failed": float(np.mean([1 - ours[seed] for seed in paper])),
                    "paper_failed": 1 - float(np.mean(list(paper.values()))),
                }
            )
    return {"cells": cells, "paired": paired, "published": {c.name: c.published for c in CELLS}}


def _figures(episodes: list[Record]) -> Record:
    def column(key: str) -> np.ndarray:
        return np.array([episode[key] for episode in episodes])

    count = len(episodes)
    figures: Record = {"episodes": count, "peak_force_n": float(column("peak_force_n").max())}
    figures["faults"] = int(np.isin(column("status"), _FAULTS).sum())
    for name, values in {"score": column("score"), "success": column("score") == 1}.items():
        figures[name] = float(values.mean())
        figures[f"{name}_interval"] = wilson_interval(figures[name], count)
    for name, values in {"path_m": column("path_m"), "time_s": column("sim_time_s")}.items():
        figures[name] = mean = float(values.mean())
        half = float(stats.t.ppf(0.975, count - 1) * stats.sem(values)) if count > 1 else None
        figures[f"{name}_interval"] = None if half is None else [max(mean - half, 0), mean + half]
    return figures


def as_markdown(table: dict[str, Any]) -> str:
    def estimate(key: str, scale: float, digits: int) -> Callable[[Record], str]:
        def shown(figures: Record) -> str:
            mean, *ends = (
                f"{scale * value:.{digits}f}"
                for value in (figures[key], *(figures[f"{key}_interval"] or ()))
            )
            return f"{mean} [{', '.join(ends)}]" if ends else mean

        return shown

    columns: dict[str, Callable[[Record], str]] = {
        "Cell": lambda figures: f"`{figures['cell']}`",
        "Method": lambda figures: str(figures["row"]),
        "Seeds": lambda figures: str(figures["episodes"]),
        "Score (%)": estimate("score", 100, 1),
        "All or nothing (%)": estimate("success", 100, 0),
        "Path (m)": estimate("path_m", 1, 2),
        "Time (s)": estimate("time_s", 1, 0),
        "Peak force (N)": lambda figures: f"{figures['peak_force_n']:.1f}",
        "Faults": lambda figures: str(figures["faults"]),
    }
    sections = ["# Table 1", _NOTE, _overview(table)]
    for task in dict.fromkeys(cell.task for cell in CELLS):
        cells = (figures for figures in table["cells"] if figures["task"] == task)
        rows = [[show(figures) for show in columns.values()] for figures in cells]
        sections += [f"## {task.capitalize()}", _grid(list(columns), rows)]
    return "\n\n".join(sections) + "\n"


def _overview(table: dict[str, Any]) -> str:
    scores = {(figures["row"], figures["cell"]): figures["score"] for figures in table["cells"]}
    rows = {row.name: [scores.get((row.name, cell.name)) for cell in CELLS] for row in ROWS[:2]}
    rows["published"] = [cell.published for cell in CELLS]
    for name, key in (("ours", "ours_failed"), ("the paper's method", "paper_failed")):
        failed = {pair["cell"]: pair[key] for pair in table["paired"]}
        rows[f"failed, on paired seeds: {name}"] = [failed.get(cell.name) for cell in CELLS]
    return _grid(
        ["%", *(f"{cell.task} `{cell.name}`" for cell in CELLS)],
        [
            [name, *("" if share is None else f"{100 * share:.1f}" for share in shares)]
            for name, shares in rows.items()
        ],
    )


def _grid(head: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows])
