"""The same goals, wiped by the default planner and by one that stops at each."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from calamari_bench.episode import run_episode
from calamari_bench.local import LocalArm
from calamari_bench.methods import Setup
from calamari_bench.parallel import map_jobs
from calamari_core.contact import ContactPatch
from calamari_core.protocols import Course
from calamari_episodes.episode import KeyFrame
from calamari_mppi.reacher import Reacher
from calamari_mppi.settings import MppiSettings
from calamari_sim.scene import draw_scene
from calamari_sim.simulator import Simulator

_STOP_AT_EACH = MppiSettings(samples=1000, horizon=1)


def measure(setup: Setup, seeds: Sequence[int], instruction: str) -> dict[str, Any]:
    pairs = list(map_jobs(functools.partial(_both, setup, instruction), seeds, "Replaying"))
    ours, stopping = (
        {key: float(np.mean([run[key] for run in runs])) for key in runs[0]}
        for runs in zip(*pairs, strict=True)
    )
    return {
        "episodes": len(pairs),
        "sliding_time_ratio": ours["sliding_s"] / stopping["sliding_s"],
        "whole_time_ratio": ours["whole_s"] / stopping["whole_s"],
        "rows": [{"planner": "ours", **ours}, {"planner": "stop at each goal", **stopping}],
    }


def _both(setup: Setup, instruction: str, seed: int) -> list[dict[str, float]]:
    waypoints: list[KeyFrame] = []
    run_episode(setup, seed, instruction, waypoints=waypoints)
    goals = [key.goal for key in waypoints if key.goal]
    return [replay(setup, seed, goals, flows) for flows in (True, False)]


def replay(setup: Setup, seed: int, goals: list[ContactPatch], flows: bool) -> dict[str, float]:
    """Travel, land, and wipe all the goals with no wait for perception."""
    cell, force, first_step = setup.bridge, setup.tasks[0].force, []
    simulator = Simulator(draw_scene(setup.scene, seed, setup.tool), setup.tool, cell.impedance)
    reacher = Reacher(
        LocalArm(simulator, cell),
        setup.tool,
        setup.planner(MppiSettings() if flows else _STOP_AT_EACH),
        lambda _: first_step.append(simulator.reading.stamp),
    )
    for goal, then in zip(goals, [*goals[1:], None], strict=False):
        reacher.reach(goal, force, False, True, Course(then if flows else None))
    end = simulator.reading.stamp
    return {
        "whole_s": end,
        "sliding_s": end - min(first_step, default=end),
        "score": simulator.task_score(),
        "force_in_band": simulator.pressure.share_near(force),
        "peak_force_n": simulator.peak_force,
    }
