"""Tasks, read from YAML files, and the instructions that start them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np

from calamari_core.errors import CalamariError, Code, bad_input
from calamari_core.poses import Array
from calamari_core.protocols import Prediction
from calamari_core.settings import Settings, load_yaml, setting
from calamari_core.tool import Tool

MIN_FORCE, MAX_FORCE = 3.0, 9.0  # N: above the wrench's drift, and below the bridge's limit.
_PROFILES = {  # The paper's, for rigid and for compliant tools. Current CRISP accepts neither.
    "paper_rigid": (3000, 3000, 3000, 300, 300, 300),
    "paper_compliant": (2000, 2000, 1000, 100, 200, 200),
}
MAX_WORDS, MAX_CHARACTERS = 32, 300
_FILLERS = ("please", "the", "a", "an")


class Task(Settings):
    format: Literal[1] = setting(1, "", "Version of this file format.")
    skill: Literal["wipe", "sweep", "push", "cover"] = setting(
        "wipe", "", "wipe: until clean. sweep: into a dustpan. push: once. cover: as taught."
    )
    tool_kind: str = setting(..., "", "The kind of tool that it needs.")
    force: float = setting(..., "N", "Force to hold on the surface.", ge=MIN_FORCE, le=MAX_FORCE)
    goal_limit: int = setting(..., "", "Most contact goals for one instruction.", ge=1, le=200)
    stiffness: (
        Literal["paper_rigid", "paper_compliant"]
        | tuple[float, float, float, float, float, float]
        | None
    ) = setting(
        None, "N/m, N m/rad", "In contact: six, in base axes; `paper_rigid`; `paper_compliant`."
    )
    tool: str = setting("sponge", "", "Default tool: a name or a file.")
    scene: str = setting("wipe", "", "Default scene: a name or a file.")
    training_scene: str = setting("wipe_varied", "", "Default scene of `collect`.")
    instructions: tuple[str, ...] = setting(
        ("wipe the dots up",), "", "The first is the default; `collect` uses all.", min_length=1
    )

    @property
    def stiffness_vector(self) -> Array | None:
        given = _PROFILES[self.stiffness] if isinstance(self.stiffness, str) else self.stiffness
        return None if given is None else np.array(given, float)

    def require_tool(self, tool: Tool) -> None:
        if tool.spec.kind != self.tool_kind:
            raise CalamariError(
                Code.WRONG_TOOL,
                f"To {self.skill} takes a tool of kind `{self.tool_kind}`, but {tool.name} is of "
                f"kind `{tool.spec.kind}`. Change the tool.",
            )


def task_for(skill: str, instruction: str, tasks: Sequence[Task], tool: Tool | None) -> Task:
    """The first task with this skill. Raises if there is none, or if the tool does not suit it."""
    if skill == "cover":  # All taught tasks have it, each with its own tool and force.
        tasks = [task for task in tasks if is_among(instruction, task.instructions)]
    task = next((task for task in tasks if task.skill == skill), None)
    if task is None and skill == "cover":
        raise CalamariError(
            Code.UNSUPPORTED_INSTRUCTION,
            f"The weights were taught {instruction!r}, but no task file in use lists it. Start "
            "the nodes with its task, or add it to that task's `instructions`.",
        )
    if task is None:
        raise CalamariError(
            Code.UNSUPPORTED_INSTRUCTION,
            f"The instruction asks the arm to {skill}, for which it has no task. "
            f"Ask it to {' or '.join(sorted({task.skill for task in tasks}))}.",
        )
    if tool:
        task.require_tool(tool)
    return task


def load_task(path: Path) -> Task:
    return load_yaml(Task, path, "task file")


def instruction_words(instruction: str) -> list[str]:
    """The lower-case words of an instruction. Refuses one that is empty or too long."""
    text = instruction[:MAX_CHARACTERS].replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    spaced = "".join(c if c.isalnum() or c == "'" else " " for c in text)
    words = [word for word in spaced.lower().split() if word.strip("'")]
    if len(instruction) > MAX_CHARACTERS or len(words) > MAX_WORDS:
        raise bad_input(
            f"The instruction is over the limit of {MAX_WORDS} words or {MAX_CHARACTERS} "
            "characters. Shorten it."
        )
    if not words:
        raise bad_input('The instruction is empty. Say what to do, such as "wipe the dots up".')
    return words


def is_among(instruction: str, known: Sequence[str]) -> bool:
    """Word for word, apart from fillers: a near match may well ask for the opposite."""

    def gist(text: str) -> list[str]:
        return [word for word in instruction_words(text) if word not in _FILLERS]

    return gist(instruction) in map(gist, known)


def require_target(view: Prediction) -> None:
    """Raise if a first look lacks what the instruction needs. A clean surface lacks nothing."""
    if view.skill == "sweep" and view.pan is None:
        cause = "No dustpan is in view. Lay one on the work surface, where the camera sees its lip."
    elif view.goal is None and view.target:
        cause = (
            f'Nothing in view fits "{view.target}". Put it in the camera\'s view, or describe it '
            "otherwise."
        )
    elif view.goal is None and view.skill == "cover":
        cause = "Nothing in view is like the demonstrations. Put it in view, or teach more of them."
    elif view.goal is None and view.skill == "push":
        cause = 'The instruction does not say what to press. Name it, as in "push the red button".'
    else:
        return
    raise CalamariError(Code.TARGET_NOT_FOUND, cause)
