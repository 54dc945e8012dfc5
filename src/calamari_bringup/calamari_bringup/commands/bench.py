"""The bench command. It checks its input before it imports torch, to report a mistake at once."""

from argparse import Namespace
from typing import Any

from calamari_bench.table.plan import CELLS
from calamari_bringup.choices import (
    HAND_TASKS,
    choose,
    choose_brush,
    choose_for_hand,
    cluster,
    usable_paper_weights,
    usable_weights,
)
from calamari_bringup.commands import stable_pose
from calamari_core.errors import bad_input
from reorient_planner.methods import usable_pose_weights

_ONLY_FOR = {
    "out": "table",
    "paper_weights": "table",
    "objects": "stable-pose",
    "cameras": "stable-pose",
    "calibration_error": "stable-pose",
}


def bench(arguments: Namespace) -> dict[str, Any]:
    if arguments.cell:
        from calamari_bringup.commands.trials import trials

        return trials(arguments)
    if arguments.against:
        raise bad_input("Only trials on a --cell take --against. Leave it out.")
    with cluster(arguments.ray):
        return _in_simulation(arguments)


def _in_simulation(arguments: Namespace) -> dict[str, Any]:
    for option, task in _ONLY_FOR.items():
        if getattr(arguments, option) is not None and arguments.task != task:
            raise bad_input(
                f"Only `bench {task}` takes --{option.replace('_', '-')}. Leave it out."
            )
    if arguments.task == "language":
        from calamari_bench import language

        return language.measure()
    seeds = range(arguments.seed, arguments.seed + arguments.episodes)
    if arguments.task == "table":
        return _table(arguments, seeds)
    if arguments.task == "stable-pose":
        return stable_pose.bench(arguments, seeds)
    if arguments.task in ("faults", "soak"):
        from calamari_bringup.commands import node_benches

        return node_benches.bench(arguments, seeds)
    if arguments.task == "contact":
        return _contact(arguments, seeds)
    if arguments.task in HAND_TASKS:
        return _with_bare_hand(arguments, seeds)
    if arguments.method in ("box", "hull"):
        raise bad_input(
            f"Only `bench stable-pose` has the method {arguments.method}. Choose another."
        )
    timing = arguments.task == "speed"
    task = "wipe" if timing or arguments.task == "flow" else arguments.task
    chosen = choose(task, arguments.tool, arguments.scene, arguments.instruction)
    method, weights = arguments.method, None
    if method == "paper":
        weights = usable_paper_weights(arguments.weights)
    elif method not in ("oracle", "raster", "random"):
        weights = chosen.weights(arguments.weights)
    from calamari_bench import flow, methods, scoring

    setup = methods.Setup(chosen.tasks, chosen.tool, chosen.scene, method, weights)
    if timing:
        from calamari_bringup.commands import speed

        return speed.bench(chosen, setup, arguments.seed)
    if arguments.task == "flow":
        return flow.measure(setup, seeds, chosen.instruction)
    return scoring.benchmark(setup, seeds, chosen.instruction)


def _contact(arguments: Namespace, seeds: range) -> dict[str, Any]:
    tool = choose_brush(arguments.tool or "soft_brush")
    if (weights := arguments.weights or tool.contact_weights) is None:
        raise bad_input(
            "The tool has no `contact_weights`. Run `train-contact`, and name its file."
        )
    from calamari_bench import bending

    return bending.measure(tool, weights, seeds)


def _with_bare_hand(arguments: Namespace, seeds: range) -> dict[str, Any]:
    given = (arguments.tool, arguments.scene, arguments.instruction, arguments.method)
    chosen = choose_for_hand(arguments.task, *given)
    weights = usable_pose_weights(chosen.method, arguments.weights)
    from calamari_bench.reorientation import Setup, benchmark

    return benchmark(Setup(chosen.scene, chosen.instruction, chosen.method, weights), seeds)


def _table(arguments: Namespace, seeds: range) -> dict[str, Any]:
    if arguments.tool or arguments.scene or arguments.instruction or arguments.method != "ours":
        raise bad_input("`bench table` sets tool, scene, instruction and method. Leave them out.")
    if arguments.out is None:
        raise bad_input("`bench table` writes files. Name their folder with --out.")
    choices = {cell: choose(cell.task, cell.tool, None, cell.instruction) for cell in CELLS}
    weights, folder = usable_weights(arguments.weights), arguments.paper_weights
    tasks = dict.fromkeys(cell.task for cell in CELLS) if folder else {}
    paper_weights = {task: usable_paper_weights(folder / f"{task}.safetensors") for task in tasks}
    from calamari_bench.methods import Setup
    from calamari_bench.table.run import write_table

    setups = {
        cell: Setup(chosen.tasks, chosen.tool, chosen.scene, "ours", weights)
        for cell, chosen in choices.items()
    }
    return write_table(setups, paper_weights, seeds, arguments.out) | {"out": str(arguments.out)}
