"""Commands that make weights: collect, train, train-reader and train-contact.

Each checks its input before it imports torch, so that a mistake is reported at once.
"""

from argparse import Namespace
from dataclasses import asdict
from typing import Any

from calamari_bringup.choices import choose, choose_brush
from calamari_bringup.resources import check_new_weights
from calamari_core.errors import bad_input


def collect(arguments: Namespace) -> dict[str, Any]:
    given, for_paper = arguments.instruction, arguments.method == "paper"
    # The paper trains on the scene that it tests on, with one prompt.
    chosen = choose(arguments.task, arguments.tool, arguments.scene, given, training=not for_paper)
    if chosen.tool.spec.kind != chosen.tasks[0].tool_kind:
        raise bad_input(f"The task needs a tool of kind `{chosen.tasks[0].tool_kind}`. Choose one.")
    from calamari_bench import collect, methods

    setup = methods.Setup(chosen.tasks, chosen.tool, chosen.scene, "oracle", None)
    fixed = chosen.instruction if for_paper else given or chosen.scene.instruction
    instructions = [fixed] if fixed else chosen.tasks[0].instructions
    seeds = range(arguments.seed, arguments.seed + arguments.episodes)
    return collect.collect(setup, seeds, instructions, arguments.out, for_paper)


def train(arguments: Namespace) -> dict[str, Any]:
    check_new_weights(arguments.out)
    from calamari_perception import training
    from calamari_perception.paper import training as paper_training

    job = (arguments.folder, arguments.out, arguments.steps, arguments.seed)
    if arguments.method == "paper":
        report = paper_training.train(*job, arguments.crops)
    else:
        report = asdict(training.train(*job))
    return {**report, "out": str(arguments.out)}


def train_contact(arguments: Namespace) -> dict[str, Any]:
    check_new_weights(arguments.out)
    tool = choose_brush(arguments.tool)
    from calamari_bench import bending

    seeds = range(arguments.seed, arguments.seed - (-arguments.transitions // bending.PER_EPISODE))
    return bending.train(tool, seeds, arguments.steps, arguments.out) | {"out": str(arguments.out)}


def train_reader(arguments: Namespace) -> dict[str, Any]:
    check_new_weights(arguments.out)
    from calamari_perception.language import training

    loss = training.train_reader(arguments.out, arguments.steps, arguments.seed)
    return {"final_loss": loss, "out": str(arguments.out)}
