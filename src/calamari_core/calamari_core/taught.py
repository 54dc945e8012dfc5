"""What a weights file was taught, which can be read without torch."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from calamari_core.errors import bad_input
from calamari_core.task import instruction_words
from calamari_core.weights_file import check_weights

_FILLERS = ("please", "the", "a", "an")


class Lesson(BaseModel):
    name: str
    instructions: tuple[str, ...]
    face: tuple[float, float]  # m; the length and width of the tool that it was taught with

    def answers(self, instruction: str) -> bool:
        """Only to its own words: a near match may well ask for the opposite."""
        return _gist(instruction) in map(_gist, self.instructions)


def lessons_in(weights: Path) -> Sequence[Lesson]:
    text = check_weights(weights, "contact goal").get("taught", "[]")
    try:
        return TypeAdapter(list[Lesson]).validate_json(text)
    except ValidationError:
        raise bad_input(f"The list of tasks in {weights} is damaged. Train it again.") from None


def _gist(instruction: str) -> list[str]:
    return [word for word in instruction_words(instruction) if word not in _FILLERS]
