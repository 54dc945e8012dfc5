"""Commands that work in process: bench, collect and train.

Each checks its input before it imports torch, so that a mistake is reported at once.
"""

from argparse import Namespace
from dataclasses import asdict
from typing import Any

from calamari_bringup.choices import choose, usable_weights
from calamari_bringup.resources import check_output
from calamari_core.errors import bad_input


def bench(arguments: Namespace) -> dict[str, Any]:
    timing = arguments.task == "speed"
    task = "wipe" if timing else arguments.task
    chosen = choose(task, arguments.tool, arguments.scene, arguments.instruction)
    weights = usable_weights(arguments.weights) if arguments.method == "ours" else None
    from calamari_bench import episode, scoring, speed

    setup = episode.Setup(chosen.task, chosen.tool, chosen.scene, arguments.method, weights)
    if timing:
        return {"rows": speed.measure(setup, arguments.seed, chosen.instruction)}
    return scoring.benchmark(setup, _seeds(arguments), chosen.instruction)


def collect(arguments: Namespace) -> dict[str, Any]:
    given = arguments.instruction
    chosen = choose(arguments.task, arguments.tool, arguments.scene, given, training=True)
    from calamari_bench import collect, episode

    setup = episode.Setup(chosen.task, chosen.tool, chosen.scene, "oracle", None)
    instructions = [given] if given else chosen.task.instructions
    return collect.collect(setup, _seeds(arguments), instructions, arguments.out)


def train(arguments: Namespace) -> dict[str, Any]:
    check_output(arguments.out, [".safetensors"])
    if arguments.out.exists():
        raise bad_input(f"{arguments.out} exists already. Choose another --out, or remove it.")
    from calamari_perception import training

    report = training.train(arguments.folder, arguments.out, arguments.steps, arguments.seed)
    return {**asdict(report), "out": str(arguments.out)}


def _seeds(arguments: Namespace) -> range:
    return range(arguments.seed, arguments.seed + arguments.episodes)
