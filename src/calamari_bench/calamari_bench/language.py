"""Measures the instruction reader on sentences that it was never trained or tuned on."""

from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from calamari_core.errors import CalamariError
from calamari_perception.language.reader import Intent, Reader


def measure() -> dict[str, Any]:
    """A paraphrase counts if its skill is right; `target_rate` also needs its exact target."""
    sentences = YAML(typ="safe").load(Path(__file__).with_name("held_out_instructions.yaml"))
    reader = Reader()

    def read(text: str) -> Intent:
        try:
            return reader.read(text)
        except CalamariError:
            return Intent("declined", (), "")

    wanted = [(p["text"], p["task"], p["target"].lower()) for p in sentences["paraphrases"]]
    unwanted = [(text, "declined", "") for text in sentences["declined"]]
    wrong = [row for row in wanted + unwanted if read(row[0]).skill != row[1]]
    exact = [(read(text).skill, read(text).target) == tuple(rest) for text, *rest in wanted]
    return {
        "paraphrase_rate": sum(row not in wrong for row in wanted) / len(wanted),
        "target_rate": sum(exact) / len(exact),
        "decline_rate": sum(row not in wrong for row in unwanted) / len(unwanted),
        "mistakes": [{"text": text, "read_as": read(text).skill} for text, *_ in wrong],
    }
