"""A small learned head on a frozen sentence encoder."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import torch
import torch.nn.functional as F
import transformers
from torch import Tensor, nn

from calamari_core.errors import CalamariError, Code
from calamari_core.task import instruction_words
from calamari_core.weights_file import load_weights
from calamari_perception.hub import sentence_encoder_folder
from calamari_perception.language.grammar import DECLINE, SKILLS, Tag
from calamari_perception.shipped import SHIPPED_READER

_ENCODER_WIDTH, _WIDTH = 384, 128
_MIN_CONFIDENCE = 0.6  # Declining wrongly costs a sentence; moving wrongly can cost more.


@dataclass(frozen=True)
class Intent:
    skill: str
    colors: tuple[str, ...]  # Each may be several words, as in "dark blue".
    thing: str

    @property
    def target(self) -> str:
        return f"{' or '.join(self.colors)} {self.thing}".strip()


class SentenceEncoder:
    def __init__(self) -> None:
        transformers.logging.disable_progress_bar()
        folder = sentence_encoder_folder()
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        self._model = transformers.AutoModel.from_pretrained(folder).eval().requires_grad_(False)

    def encode(self, sentences: Sequence[list[str]]) -> list[Tensor]:
        """Features (1 + words, 384) of each sentence: of the whole, then of each word."""
        batch = self._tokenizer(
            list(sentences), is_split_into_words=True, padding=True, return_tensors="pt"
        )
        hidden = F.layer_norm(self._model(**batch).last_hidden_state, (_ENCODER_WIDTH,))
        features = []
        for index, words in enumerate(sentences):
            owners = torch.tensor([-1 if word is None else word for word in batch.word_ids(index)])
            members = [
                batch["attention_mask"][index] > 0,
                *(owners == w for w in range(len(words))),
            ]
            features.append(F.normalize(torch.stack(members).float(), p=1) @ hidden[index])
        return features


class ReaderHead(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Sequential(nn.Dropout(0.35), nn.Linear(_ENCODER_WIDTH, _WIDTH), nn.GELU())
        self.order = nn.Conv1d(_WIDTH, _WIDTH, 3, padding=1)
        self.mix = nn.TransformerEncoderLayer(_WIDTH, 4, 2 * _WIDTH, batch_first=True)
        self.skill = nn.Linear(_WIDTH, DECLINE + 1)
        self.tag = nn.Linear(_WIDTH, len(Tag))

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """Logits of the skill (B, classes) and the tags (B, words, tags). Zero rows are padding."""
        padding = (features == 0).all(-1)
        hidden = self.embed(features) * ~padding[..., None]
        hidden = self.mix(hidden + self.order(hidden.mT).mT, src_key_padding_mask=padding)
        return self.skill(hidden[:, 0]), self.tag(hidden[:, 1:])


class Reader:
    def __init__(self) -> None:
        self._encoder = SentenceEncoder()
        self._head = load_weights(ReaderHead(), SHIPPED_READER, "instruction reader")
        self.read = functools.lru_cache(maxsize=64)(self._read)

    @torch.inference_mode()
    def _read(self, instruction: str) -> Intent:
        words = instruction_words(instruction)
        skill_logits, tag_logits = self._head(self._encoder.encode([words])[0][None])
        confidence, skill = skill_logits[0].softmax(0)[:DECLINE].max(0)
        if confidence < _MIN_CONFIDENCE:
            raise CalamariError(
                Code.UNSUPPORTED_INSTRUCTION,
                f"{instruction!r} does not ask for something that the arm can do. Ask it to wipe, "
                'sweep or press something, as in "wipe the dots up" or "push the red button".',
            )
        tagged = zip(tag_logits[0].argmax(-1).tolist(), words, strict=True)
        phrases: dict[int, list[str]] = {tag: [] for tag in Tag}
        for tag, group in itertools.groupby(tagged, key=lambda pair: pair[0]):
            phrases[tag].append(" ".join(word for _, word in group))
        return Intent(SKILLS[skill], tuple(phrases[Tag.COLOR]), next(iter(phrases[Tag.THING]), ""))
