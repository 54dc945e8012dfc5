"""`calamari train`: scripted decisions tune the goal network, and guided recordings teach tasks."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from calamari_core.errors import bad_input
from calamari_core.optimization import Progress
from calamari_episodes.bag import find_episodes, read_info
from calamari_perception.cloning import clone
from calamari_perception.hub import CLIP
from calamari_perception.network import GoalNetwork
from calamari_perception.taught import load_policy, save_policy
from calamari_perception.teaching import teach

GOALS = "contact goals"  # In place of a task's name
_FROM_SCRATCH, _FINE_TUNING, _TEACHING = 5000, 1000, 1500  # steps


def train(
    folder: Path, out: Path, start: Path | None, steps: int | None, seed: int
) -> dict[str, Progress]:
    """With no `start`, from scratch. What `start` was taught stays, unless it is taught again."""
    groups: dict[str, list[Path]] = defaultdict(list)
    for path in (paths := find_episodes(folder)):
        groups[read_info(path).task or GOALS].append(path)
    if start is None and GOALS not in groups:
        raise bad_input(
            f"{folder} holds only guided recordings, which would leave a new goal network "
            "untrained. Leave out --from-scratch."
        )
    network, taught = load_policy(start) if start else (GoalNetwork(), [])
    curves = {}
    for index, (name, own) in enumerate(sorted(groups.items())):
        count = steps or (_TEACHING if name != GOALS else _FINE_TUNING if start else _FROM_SCRATCH)
        checkpoint = out.with_suffix(f".checkpoint{index}")
        curves[name] = progress = Progress(checkpoint, _job([start, count, seed], own))
        if name == GOALS:
            clone(network, own, count, seed, progress, 3e-4 if start else 3e-3)
        else:
            learned = teach(network, own, count, seed, progress)
            taught = [learned, *(each for each in taught if each.lesson.name != name)]
    total = sum(len(each.losses) for each in curves.values())
    origin = {"clip": CLIP.repository, "episodes": len(paths), "steps": total, "seed": seed}
    save_policy(network, taught, out, origin)
    for progress in curves.values():
        assert progress.file
        progress.file.unlink()
    return curves


def _job(options: list[object], paths: Sequence[Path]) -> str:
    files = [(path.name, path.stat().st_size) for path in paths]
    return hashlib.sha256(repr((options, files)).encode()).hexdigest()
