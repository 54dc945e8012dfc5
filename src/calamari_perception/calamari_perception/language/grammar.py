"""Labelled training sentences, generated from `phrases.yaml`."""

import random
import re
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from ruamel.yaml import YAML

from calamari_core.task import instruction_words

SKILLS = ("wipe", "sweep", "push")
DECLINE = len(SKILLS)  # The class after the skills.
_SLOT = re.compile(r"(<\w+(?:\.\w+)?>|\$(?:\.ing|\.past)?)")
_FORMS = ("ing", "past", "done")


class Tag(IntEnum):
    NONE = 0
    COLOR = 1
    THING = 2


Tagged = list[tuple[str, Tag]]


class Example(NamedTuple):
    words: list[str]
    tags: list[Tag]
    label: int


class Grammar:
    def __init__(self, seed: int) -> None:
        content = YAML(typ="safe").load(Path(__file__).with_name("phrases.yaml"))
        self._rules = {name: text.split("|") for name, text in content["rules"].items()}
        self._irregular = content["irregular"]
        self._random = random.Random(seed)

    def example(self) -> Example:
        label = self._random.randrange(len(SKILLS))
        action = f"{SKILLS[label]}_do"
        (rule, phrase, label), *_ = self._random.choices(
            [
                ("request", action, label),
                (f"{SKILLS[label]}_other", "", label),
                ("refusal", action, DECLINE),
                ("remark", action, DECLINE),
                ("keep_other", "", DECLINE),
                ("request", "chore_do", DECLINE),
                ("chat", "", DECLINE),
            ],
            weights=(37, 17, 14, 3, 9, 17, 3),
        )
        words, tags = zip(*self._expand(rule, phrase), strict=True)
        return Example(list(words), list(tags), label)

    def _expand(self, rule: str, phrase: str = "") -> Tagged:
        tag = {"color": Tag.COLOR, "thing": Tag.THING}.get(rule, Tag.NONE)
        words: Tagged = []
        for part in _SLOT.split(self._random.choice(self._rules[rule])):
            if _SLOT.fullmatch(part):
                name, _, form = part.strip("<>").replace("$", phrase).partition(".")
                (first, first_tag), *rest = self._expand(name)
                words += [(self._inflect(first, form), first_tag), *rest]
            elif any(map(str.isalnum, part)):
                words += [(word, tag) for word in instruction_words(part)]
        return words

    def _inflect(self, verb: str, form: str) -> str:
        stem = verb.removesuffix("e")
        forms = self._irregular.get(verb, (f"{stem}ing", f"{stem}ed", f"{stem}ed"))
        return str(forms[_FORMS.index(form)]) if form else verb
