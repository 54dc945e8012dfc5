"""Records the scripted demonstrator."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from calamari_bench.baselines import PAPER_GOAL_LIMITS
from calamari_bench.episode import run_episode
from calamari_bench.methods import Setup
from calamari_bench.parallel import map_jobs
from calamari_core.errors import CalamariError, Code, bad_input
from calamari_episodes.bag import write_episode
from calamari_episodes.episode import Episode, EpisodeInfo, KeyFrame


def collect(
    setup: Setup, seeds: Sequence[int], instructions: Sequence[str], folder: Path, for_paper: bool
) -> dict[str, Any]:
    """Write a bag for each seed that the demonstrator completes."""
    if taken := next((p for seed in seeds if (p := _path(folder, setup, seed)).exists()), None):
        raise bad_input(f"{taken} exists already. Choose another --out or --seed.")
    folder.mkdir(parents=True, exist_ok=True)
    work = functools.partial(_demonstrate, setup, instructions, folder, for_paper)
    results = list(map_jobs(work, seeds, "Collecting"))
    failed = [result for result in results if result["status"] != Code.SUCCEEDED]
    if len(failed) == len(results):
        raise CalamariError(
            Code(failed[0]["status"]), f"No demonstration succeeded. {failed[0]['message']}"
        )
    return {"episodes": len(results) - len(failed), "out": str(folder), "discarded": failed}


def _path(folder: Path, setup: Setup, seed: int) -> Path:
    return folder / f"{setup.tasks[0].skill}_{seed}"


def _demonstrate(
    setup: Setup, instructions: Sequence[str], folder: Path, for_paper: bool, seed: int
) -> dict[str, Any]:
    instruction = instructions[seed % len(instructions)]
    key_frames: list[KeyFrame] = []
    if for_paper:
        result = run_episode(setup, seed, instruction, waypoints=key_frames)
        del key_frames[PAPER_GOAL_LIMITS[setup.tasks[0].skill] :]
    else:
        result = run_episode(setup, seed, instruction, predictions=key_frames)
    if result["status"] == Code.SUCCEEDED:
        info = EpisodeInfo.of(result["instruction"], seed, setup.bridge.workspace, setup.tool)
        write_episode(_path(folder, setup, seed), Episode(info, key_frames))
    return result
