"""Records the simulator's demonstrators."""

import functools
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from calamari_bench.baselines import PAPER_GOAL_LIMITS
from calamari_bench.episode import run_episode
from calamari_bench.guided import demonstrate
from calamari_bench.methods import Setup
from calamari_bench.parallel import map_jobs
from calamari_core.errors import CalamariError, Code, bad_input
from calamari_episodes.bag import write_episode
from calamari_episodes.episode import Episode, EpisodeInfo, KeyFrame


def collect(
    setup: Setup,
    name: str,
    seeds: Sequence[int],
    instructions: Sequence[str],
    folder: Path,
    for_paper: bool,
) -> dict[str, Any]:
    """Write a recording for each seed that the demonstrator completes."""
    paths = [folder / f"{name}_{seed}.mcap" for seed in seeds]
    if taken := next((path for path in paths if path.exists()), None):
        raise bad_input(f"{taken} exists already. Choose another --out or --seed.")
    folder.mkdir(parents=True, exist_ok=True)
    work, results = functools.partial(_demonstrate, setup, name, instructions, for_paper), []
    for path, (result, data) in zip(paths, map_jobs(work, seeds, "Collecting"), strict=True):
        results.append(result)
        if data:  # It appears whole or not at all.
            (draft := path.with_name(f".{path.name}")).write_bytes(data)
            draft.rename(path)
    failed = [result for result in results if result["status"] != Code.SUCCEEDED]
    if len(failed) == len(results):
        raise CalamariError(
            Code(failed[0]["status"]), f"No demonstration succeeded. {failed[0]['message']}"
        )
    report = {"episodes": len(results) - len(failed), "out": str(folder), "discarded": failed}
    if "label_iou" in results[0]:
        means = {key: np.mean([each[key] for each in results]) for key in ("label_iou", "score")}
        report |= {f"mean_{key}": float(mean) for key, mean in means.items()}
    return report


def _demonstrate(
    setup: Setup, name: str, instructions: Sequence[str], for_paper: bool, seed: int
) -> tuple[dict[str, Any], bytes]:
    """The file comes back as bytes, since a worker may be on another computer."""
    instruction = instructions[seed % len(instructions)]
    with TemporaryDirectory(prefix="calamari-") as folder:
        path = Path(folder, "episode.mcap")
        if setup.tasks[0].skill == "cover":
            more = {"task": name, "phrasings": tuple(instructions)}
            info = EpisodeInfo.of(instruction, seed, setup.bridge.workspace, setup.tool, **more)
            result = demonstrate(setup, info, path)
        else:
            result = _decide(setup, instruction, seed, for_paper, path)
        return result, path.read_bytes() if path.exists() else b""


def _decide(
    setup: Setup, instruction: str, seed: int, for_paper: bool, path: Path
) -> dict[str, Any]:
    key_frames: list[KeyFrame] = []
    if for_paper:
        result = run_episode(setup, seed, instruction, waypoints=key_frames)
        del key_frames[PAPER_GOAL_LIMITS[setup.tasks[0].skill] :]
    else:
        result = run_episode(setup, seed, instruction, predictions=key_frames)
    if result["status"] == Code.SUCCEEDED:
        info = EpisodeInfo.of(result["instruction"], seed, setup.bridge.workspace, setup.tool)
        write_episode(path, Episode(info, key_frames))
    return result
