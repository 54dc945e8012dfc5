"""What the user chose to run, checked in full before anything starts or moves."""

from dataclasses import dataclass
from pathlib import Path

from calamari_bringup.resources import find_config
from calamari_core.task import Task, instruction_words, load_task
from calamari_core.tool import Tool, load_tool
from calamari_perception.hub import clip_checkpoint
from calamari_perception.weights_file import SHIPPED_WEIGHTS, read_metadata
from calamari_ros.stack import NodeSpec, simulated_stack
from calamari_sim.scene_file import SceneFile, load_scene_file


@dataclass(frozen=True)
class Choices:
    task: Task
    tool: Tool
    scene: SceneFile
    instruction: str
    files: tuple[Path, Path, Path]  # Of the task, tool and scene.

    def nodes(self, seed: int, weights: Path | None) -> list[NodeSpec]:
        return simulated_stack(*self.files, seed, usable_weights(weights))


def choose(
    task: str, tool: str | None, scene: str | None, instruction: str | None, training: bool = False
) -> Choices:
    """Each choice that is None falls back on the task's default."""
    task_file = find_config("task", task)
    chosen = load_task(task_file)

    def file_of(kind: str, given: str | None, default: str) -> Path:
        beside_task = task_file.parent / default
        return find_config(kind, given or (str(beside_task) if beside_task.is_file() else default))

    tool_file = file_of("tool", tool, chosen.tool)
    scene_file = file_of("scene", scene, chosen.training_scene if training else chosen.scene)
    held = load_tool(tool_file)
    chosen.require_tool(held)
    text = chosen.instructions[0] if instruction is None else instruction
    instruction_words(text)
    return Choices(
        chosen, held, load_scene_file(scene_file), text, (task_file, tool_file, scene_file)
    )


def usable_weights(weights: Path | None) -> Path:
    """The policy's weights, once they and CLIP are known to be there."""
    path = (weights or SHIPPED_WEIGHTS).absolute()
    read_metadata(path)
    clip_checkpoint()
    return path
