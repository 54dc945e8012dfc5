"""Commands that make weights: collect, train, train-reader and train-contact.

Each checks its input before it imports torch, so that a mistake is reported at once.
"""

from argparse import Namespace
from typing import Any

from calamari_bringup.choices import choose, choose_brush, cluster, usable_weights
from calamari_bringup.resources import check_new_weights
from calamari_core.errors import bad_input

_PAPER_STEPS = 5000


def collect(arguments: Namespace) -> dict[str, Any]:
    given, for_paper = arguments.instruction, arguments.method == "paper"
    # The paper trains on the scene that it tests on, with one prompt.
    chosen = choose(arguments.task, arguments.tool, arguments.scene, given, training=not for_paper)
    if chosen.tool.spec.kind != chosen.tasks[0].tool_kind:
        raise bad_input(f"The task needs a tool of kind `{chosen.tasks[0].tool_kind}`. Choose one.")
    is_guided = chosen.tasks[0].skill == "cover"
    if is_guided and (for_paper or chosen.scene.outline.size is None):
        raise bad_input("The simulator can guide the arm only within an outline. Use `teach`.")
    from calamari_bench import collect, methods

    setup = methods.Setup(chosen.tasks, chosen.tool, chosen.scene, "oracle", None)
    fixed = chosen.instruction if for_paper else given or chosen.scene.instruction
    instructions = [fixed] if fixed else chosen.tasks[0].instructions
    seeds = range(arguments.seed, arguments.seed + arguments.episodes)
    name = chosen.task_files[0].stem
    with cluster(arguments.ray):
        report = collect.collect(setup, name, seeds, instructions, arguments.out, for_paper)
    if is_guided:
        from calamari_viz.label_sheet import write_sheet

        report["sheet"] = str(write_sheet(arguments.out))
    return report


def train(arguments: Namespace) -> dict[str, Any]:
    check_new_weights(out := arguments.out)
    if arguments.weights and (arguments.from_scratch or arguments.method == "paper"):
        raise bad_input("--weights gives what to start from. It does not go with a new network.")
    if arguments.method == "paper":
        from calamari_perception.paper import training as paper_training

        job = (arguments.folder, out, arguments.steps or _PAPER_STEPS, arguments.seed)
        return {**paper_training.train(*job, arguments.crops), "out": str(out)}
    start = None if arguments.from_scratch else usable_weights(arguments.weights)
    from calamari_perception import training
    from calamari_viz.curves import plot_curves

    curves = training.train(arguments.folder, out, start, arguments.steps, arguments.seed)
    plot_curves(curves, picture := out.with_suffix(".curves.png"))
    rows = [
        {
            "task": name,
            "steps": len(each.losses),
            "final_loss": each.final_loss,
            "held_out_score": each.scores[-1][1] if each.scores else None,
        }
        for name, each in curves.items()
    ]
    return {"tasks": rows, "out": str(out), "curves": str(picture)}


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
