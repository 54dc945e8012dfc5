"""Scores a method over many seeds."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from calamari_bench.episode import AREA_BUDGET, run_episode
from calamari_bench.methods import Setup
from calamari_bench.parallel import map_jobs
from calamari_core.errors import Code

_WELL_COVERED = 0.85  # No tool fills an outline exactly.


def benchmark(setup: Setup, seeds: Sequence[int], instruction: str) -> dict[str, Any]:
    work = functools.partial(run_episode, setup, instruction=instruction)
    results = list(map_jobs(work, seeds, f"{setup.method}, {setup.tool.name}"))
    # One stroke of a wide broom covers more than a wipe may.
    skill = setup.tasks[0].skill
    budget = AREA_BUDGET if skill == "wipe" else np.inf
    return summarize(results, budget, _WELL_COVERED if skill == "cover" else 1)


def summarize(
    results: list[dict[str, Any]], area_budget: float, enough: float = 1
) -> dict[str, Any]:
    """A success scores `enough`, spares other marks, keeps to the budget and stops by itself."""

    def column(key: str) -> np.ndarray:
        return np.array([result[key] for result in results])

    stopped = np.isin(column("status"), [Code.SUCCEEDED, Code.TARGET_NOT_FOUND])
    success = (
        stopped
        & (column("score") >= enough)
        & (column("kept") == 1)
        & (column("area_m2") <= area_budget)
    )
    return {
        "episodes": len(results),
        "mean_score": column("score").mean().item(),
        "mean_kept": column("kept").mean().item(),
        "success_rate": success.mean().item(),
        "stopped_by_itself": stopped.mean().item(),
        "peak_force_n": column("peak_force_n").max().item(),
        "force_in_band": float(np.mean([result.get("force_in_band", 1) for result in results])),
        "mean_path_m": column("path_m").mean().item(),
        "mean_area_m2": column("area_m2").mean().item(),
        "max_area_m2": column("area_m2").max().item(),
        "mean_goals": column("goals").mean().item(),
        "max_goals": column("goals").max().item(),
        "mean_sim_time_s": column("sim_time_s").mean().item(),
        "results": results,
    }
