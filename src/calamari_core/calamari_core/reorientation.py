"""What to stand up or stack, and the few sentences that ask for it."""

import re
from typing import NamedTuple

from calamari_core.errors import CalamariError, Code
from calamari_core.standing import Objective
from calamari_core.task import instruction_words

_FILLERS = {"the", "a", "an", "this", "that", "it", "one", "object", "thing", "piece"}
_THINGS = "(objects|things|pieces|blocks)"
_ALL = rf"(everything|them( all)?|all( of them)?|(all |all of )?(the )?{_THINGS})"
_TOWER = re.compile(rf"(build|make) a (tower|stack)( (out )?of {_ALL})?|stack {_ALL}( up)?")
_STACK = re.compile(r"(stack|stand|put|place|set) (.+?)( up)? (on top of|onto|on) (.+)")
_STAND = re.compile(
    r"(?:stand up|reorient) (.+)|stand (.+?) up|(?:stand|set|turn|put) (.+?) (?:upright|on end)"
)
_NO_OBJECT = re.compile(r"\b(its|table|desk|floor|ground|left|right|top|edge|middle|other)\b")
_DOUBTFUL = re.compile(r"\b(not|no|never|\w+n't|but|except|unless|if|and|then|or|without|side)\b")


class Request(NamedTuple):
    thing: str = ""  # Words for it; none are needed if it is alone.
    onto: str = ""  # Words for the thing to stack it on.
    tower: bool = False  # Stack everything.
    objective: Objective = "tallest"


def read_request(instruction: str) -> Request:
    text = " ".join(word for word in instruction_words(instruction) if word != "please")
    if not _DOUBTFUL.search(text):
        if _TOWER.fullmatch(text):
            return Request(tower=True)
        if match := _STAND.fullmatch(text):
            return Request(match[1] or match[2] or match[3])
        if (match := _STACK.fullmatch(text)) and not _NO_OBJECT.search(match[5]):
            return Request(match[2], match[5])
    raise CalamariError(
        Code.UNSUPPORTED_INSTRUCTION,
        f'{instruction!r} is not understood. Say "stand the red one up", "stack the red one on '
        'the blue one", or "build a tower".',
    )


def telling_words(description: str) -> list[str]:
    """The words of a description that single something out."""
    words = instruction_words(description) if description.strip() else []
    if _DOUBTFUL.search(" ".join(words)):
        raise CalamariError(
            Code.UNSUPPORTED_INSTRUCTION,
            f'{description!r} is not understood. Give a colour, a noun or both, as in "red mug".',
        )
    return [word for word in words if word not in _FILLERS]
