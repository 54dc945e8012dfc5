"""Commands that work in process: bench, collect, train and train-reader.

Each checks its input before it imports torch, so that a mistake is reported at once.
"""

from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any

from calamari_bringup.choices import choose, usable_weights
from calamari_bringup.resources import check_output
from calamari_core.errors import bad_input


def bench(arguments: Namespace) -> dict[str, Any]:
    if arguments.task == "language":
        from calamari_bench import language

        return language.measure()
    timing = arguments.task == "speed"
    task = "wipe" if timing else arguments.task
    chosen = choose(task, arguments.tool, arguments.scene, arguments.instruction)
    weights = usable_weights(arguments.weights) if arguments.method == "ours" else None
    from calamari_bench import episode, scoring, speed

    setup = episode.Setup(chosen.tasks, chosen.tool, chosen.scene, arguments.method, weights)
    if timing:
        return {"rows": speed.measure(setup, arguments.seed, chosen.instruction)}
    return scoring.benchmark(setup, _seeds(arguments), chosen.instruction)


def collect(arguments: Namespace) -> dict[str, Any]:
    given = arguments.instruction
    chosen = choose(arguments.task, arguments.tool, arguments.scene, given, training=True)
    if chosen.tool.spec.kind != chosen.tasks[0].tool_kind:
        raise bad_input(f"The task needs a tool of kind `{chosen.tasks[0].tool_kind}`. Choose one.")
    from calamari_bench import collect, episode

    setup = episode.Setup(chosen.tasks, chosen.tool, chosen.scene, "oracle", None)
    fixed = given or chosen.scene.instruction
    instructions = [fixed] if fixed else chosen.tasks[0].instructions
    return collect.collect(setup, _seeds(arguments), instructions, arguments.out)


def train(arguments: Namespace) -> dict[str, Any]:
    _check_new_weights(arguments.out)
    from calamari_perception import training

    report = training.train(arguments.folder, arguments.out, arguments.steps, arguments.seed)
    return {**asdict(report), "out": str(arguments.out)}


def train_reader(arguments: Namespace) -> dict[str, Any]:
    _check_new_weights(arguments.out)
    from calamari_perception.language import training

    loss = training.train_reader(arguments.out, arguments.steps, arguments.seed)
    return {"final_loss": loss, "out": str(arguments.out)}


def _check_new_weights(path: Path) -> None:
    check_output(path, [".safetensors"])
    if path.exists():
        raise bad_input(f"{path} exists already. Choose another --out, or remove it.")


def _seeds(arguments: Namespace) -> range:
    return range(arguments.seed, arguments.seed + arguments.episodes)
