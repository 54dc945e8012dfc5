"""Trains the instruction reader on generated sentences."""

from pathlib import Path

import torch
import torch.nn.functional as F
from torch.nn.utils.rnn import pad_sequence
from tqdm import trange

from calamari_core.weights_file import save_weights
from calamari_perception.hub import SENTENCE_REPOSITORY
from calamari_perception.language.grammar import DECLINE, Grammar
from calamari_perception.language.reader import ReaderHead, SentenceEncoder

_BATCH = 64
_SENTENCES_PER_STEP = 6
_IGNORED = -100


def train_reader(out: Path, steps: int, seed: int) -> float:
    """Write the reader's weights, and return its smoothed final loss."""
    torch.manual_seed(seed)
    grammar, encoder = Grammar(seed), SentenceEncoder()
    examples = [grammar.example() for _ in range(steps * _SENTENCES_PER_STEP)]
    examples.sort(key=lambda example: len(example.words))  # Less padding to encode.
    features = []
    for start in trange(0, len(examples), _BATCH, desc="Encoding", unit="batch"):
        features += encoder.encode([example.words for example in examples[start:][:_BATCH]])
    labels = torch.tensor([example.label for example in examples])
    tags = [
        torch.tensor([_IGNORED if example.label == DECLINE else tag for tag in example.tags])
        for example in examples
    ]

    head = ReaderHead()
    optimizer = torch.optim.AdamW(head.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 1.5e-3, steps + 1, pct_start=0.1)
    smoothed = 1.0
    for _ in trange(steps, desc="Training", unit="step"):
        chosen = torch.randint(len(examples), (_BATCH,)).tolist()
        batch = pad_sequence([features[index] for index in chosen], batch_first=True)
        wanted = pad_sequence([tags[index] for index in chosen], True, _IGNORED)
        # Noise makes a word stand for its synonyms too.
        skill_logits, tag_logits = head(batch + 0.6 * torch.randn_like(batch) * (batch != 0))
        loss = F.cross_entropy(skill_logits, labels[chosen], label_smoothing=0.03)
        loss = loss + F.cross_entropy(tag_logits.mT, wanted, ignore_index=_IGNORED)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        smoothed += 0.02 * (loss.item() - smoothed)
    origin = {"encoder": SENTENCE_REPOSITORY, "steps": steps, "seed": seed}
    save_weights(head, out, "instruction reader", origin)
    return smoothed
