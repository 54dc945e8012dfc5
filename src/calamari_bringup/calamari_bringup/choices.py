"""What the user chose to run, checked in full before anything starts or moves."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import cast, get_args

from calamari_bringup.resources import find_config, shipped_configs
from calamari_bringup.rig import Rig, require_calibrated
from calamari_core.errors import bad_input
from calamari_core.reorientation import read_request
from calamari_core.task import Task, instruction_words, load_task
from calamari_core.taught import lessons_in
from calamari_core.tool import Tool, load_tool
from calamari_core.weights_file import check_weights
from calamari_perception.hub import (
    PAPER_CLIP,
    clip_checkpoint,
    resnet_checkpoint,
    sentence_encoder_folder,
)
from calamari_perception.shipped import SHIPPED_WEIGHTS
from calamari_ros.stack import BARE_HAND, NodeSpec, Parameters, hand_nodes, tool_nodes
from calamari_sim.scene import name_target
from calamari_sim.scene_file import SceneFile, load_scene_file
from reorient_planner.methods import Method, usable_pose_weights

HAND_TASKS = {"reorient": "stand it up", "stack": "build a tower"}  # And their instructions


@dataclass(frozen=True)
class Choices:
    task_files: list[Path]  # The chosen task first, then the shipped ones.
    tasks: list[Task]
    tool_file: Path
    tool: Tool
    scene_file: Path
    scene: SceneFile
    instruction: str  # May hold `{color}`, which a seed fills in.

    def stack(self, seed: int, weights: Path | None, rig: Rig) -> tuple[list[NodeSpec], str]:
        """This computer's nodes for one seed, and its instruction."""
        instruction, world = _world(self, seed, rig)
        rig.require_able(self.tasks[0])
        shared, held = rig.shared(self.scene.cell), (self.tool_file, self.tool)
        nodes = rig.arm_nodes(held, shared, world | {"tool": str(self.tool_file)})
        if rig.part != "robot":
            weights = self.weights(weights)
            own = tool_nodes(self.task_files, self.tool_file, weights, shared, rig.caution)
            nodes = own + nodes + rig.recorder(weights, shared, self.recorded(seed, rig))
        return rig.here(nodes), instruction

    def weights(self, given: Path | None) -> Path:
        path, task = usable_weights(given), self.tasks[0]
        if task.skill != "cover":
            return path
        lessons = lessons_in(path)
        if not any(each.answers(self.instruction) for each in lessons):
            raise bad_input(
                f"These weights were not taught {self.instruction!r}. Run `teach` (or `collect`) "
                "and `train`, and give the file as --weights."
            )
        for lesson in lessons:
            if any(map(lesson.answers, task.instructions)):
                lesson.require_tool(self.tool)
        return path

    def recorded(self, seed: int, rig: Rig) -> Parameters:
        known: Parameters = {"tool": str(self.tool_file)}
        if self.tasks[0].skill == "cover":
            known["task"] = self.task_files[0].stem
        return known | ({"seed": seed} if rig.is_simulated else {})


@dataclass(frozen=True)
class HandChoices:
    """For the tasks that take a bare hand."""

    scene_file: Path
    scene: SceneFile
    instruction: str  # May hold `{color}`, which a seed fills in.
    method: Method

    def stack(self, seed: int, weights: Path | None, rig: Rig) -> tuple[list[NodeSpec], str]:
        instruction, world = _world(self, seed, rig)
        shared = rig.shared(BARE_HAND)
        if short := [name for name, least in BARE_HAND.items() if shared[name] < least]:
            raise bad_input(
                f"Turning an object over needs a `{short[0]}` of {BARE_HAND[short[0]]}. "
                "Raise it in the cell file."
            )
        nodes = rig.arm_nodes(None, shared, world)
        if rig.part != "robot":
            weights = usable_pose_weights(self.method, weights)
            clip_checkpoint()
            cameras = len(rig.cell.spec.cameras) if rig.cell else self.scene.camera.count
            predictor = {"method": self.method, "weights": str(weights)}
            nodes = hand_nodes(predictor, cameras, shared, rig.caution) + nodes
            nodes += rig.recorder(weights, shared, {"seed": seed} if rig.is_simulated else {})
        return rig.here(nodes), instruction


def _world(chosen: Choices | HandChoices, seed: int, rig: Rig) -> tuple[str, Parameters]:
    """The instruction, and the simulator's parameters."""
    if rig.part != "robot":
        require_calibrated(rig)
    if "{color}" in chosen.instruction and not rig.is_simulated:
        raise bad_input("Only a simulated scene fills in `{color}`. Name the colour.")
    instruction, target = name_target(chosen.scene, chosen.instruction, seed)
    return instruction, {"scene": str(chosen.scene_file), "seed": seed, "target": target}


def choose_for_hand(
    task: str, tool: str | None, scene: str | None, instruction: str | None, method: str = "ours"
) -> HandChoices:
    if tool:
        raise bad_input(f"`{task}` takes a bare hand. Leave out the tool.")
    if method not in get_args(Method):
        raise bad_input(f"`{task}` has the methods ours and paper. Choose one.")
    ranges = load_scene_file(scene_file := find_config("scene", scene or task))
    if instruction is None:
        instruction = ranges.instruction or HAND_TASKS[task]
    request = read_request(instruction.replace("{color}", "red"))
    if ranges.pieces.meshes:
        from calamari_sim.shapes.folders import load_meshes  # Slow to import.

        load_meshes(Path(ranges.pieces.meshes))
    if task == "stack" and not (request.tower or request.onto):
        raise bad_input(f"{instruction!r} stacks nothing. Use the task `reorient` for it.")
    return HandChoices(scene_file, ranges, instruction, cast(Method, method))


def choose(
    task: str, tool: str | None, scene: str | None, instruction: str | None, training: bool = False
) -> Choices:
    """Each choice that is None falls back on the task's default."""
    task_files = [find_config("task", task), *shipped_configs("task").values()]
    tasks = [load_task(path) for path in task_files]
    chosen = tasks[0]

    def file_of(kind: str, given: str | None, default: str) -> Path:
        beside_task = task_files[0].parent / default
        return find_config(kind, given or (str(beside_task) if beside_task.is_file() else default))

    tool_file = file_of("tool", tool, chosen.tool)
    scene_file = file_of("scene", scene, chosen.training_scene if training else chosen.scene)
    ranges = load_scene_file(scene_file)
    if instruction is None:
        instruction = ranges.instruction or chosen.instructions[0]
    instruction_words(instruction)
    held = load_tool(tool_file)
    if held.contact_weights:
        check_weights(held.contact_weights, "tool contact")
    return Choices(task_files, tasks, tool_file, held, scene_file, ranges, instruction)


def choose_brush(tool: str) -> Tool:
    brush = load_tool(find_config("tool", tool))
    if brush.spec.bristles is None:
        raise bad_input(f"The tool {brush.name} does not bend. Give its file `bristles`.")
    return brush


def cluster(address: str | None) -> AbstractContextManager[None]:
    if not address:
        return nullcontext()
    from calamari_bench.parallel import on_cluster  # It imports torch.

    return on_cluster(address)


def usable_weights(weights: Path | None) -> Path:
    """The policy's weights, once they and the pretrained models are known to be there."""
    path = (weights or SHIPPED_WEIGHTS).absolute()
    check_weights(path, "contact goal")
    clip_checkpoint()
    sentence_encoder_folder()
    return path


def usable_paper_weights(weights: Path | None) -> Path:
    if weights is None:
        raise bad_input(
            "No weights are shipped for the paper's method. Run `collect` and `train` with "
            "`--method paper`, and give the file as --weights."
        )
    check_weights(weights, "paper contact goal")
    clip_checkpoint(PAPER_CLIP)
    resnet_checkpoint()
    return weights.absolute()
