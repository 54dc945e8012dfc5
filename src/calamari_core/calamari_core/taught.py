"""What a weights file was taught, which can be read without torch."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from calamari_core.errors import CalamariError, Code, bad_input
from calamari_core.task import is_among
from calamari_core.tool import Tool
from calamari_core.weights_file import check_weights

_SAME_FACE = 0.002  # m


class Lesson(BaseModel):
    name: str
    instructions: tuple[str, ...]
    face: tuple[float, float]  # m; the length and width of the tool that it was taught with

    def answers(self, instruction: str) -> bool:
        return is_among(instruction, self.instructions)

    def require_tool(self, tool: Tool) -> None:
        """Its lanes are laid for that face, so a wider one would stray outside the region."""
        own = (tool.face.length, tool.face.width)
        if max(abs(a - b) for a, b in zip(own, self.face, strict=True)) > _SAME_FACE:
            raise CalamariError(
                Code.WRONG_TOOL,
                f"`{self.name}` was taught with a face of {self.face[0]:.3f} by {self.face[1]:.3f} "
                f"m, unlike that of {tool.name}. Use that tool, or teach it with this one.",
            )


def lessons_in(weights: Path) -> Sequence[Lesson]:
    text = check_weights(weights, "contact goal").get("taught", "[]")
    try:
        return TypeAdapter(list[Lesson]).validate_json(text)
    except ValidationError:
        raise bad_input(f"The list of tasks in {weights} is damaged. Train it again.") from None
