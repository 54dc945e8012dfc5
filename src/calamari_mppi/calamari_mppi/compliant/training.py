"""Trains the contact line's network on transitions, and measures its error."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from calamari_core.optimization import optimize
from calamari_core.poses import Array
from calamari_mppi.compliant.model import LineNetwork, batched
from calamari_mppi.compliant.sensing import Sensed

_BATCH = 128
_BLIND = 0.15  # Share of samples without a cloud, as when the dustpan hides the brush.


class Transition(NamedTuple):
    sensed: Sensed
    moves: Array  # (K, 3) that the hand has made at K later moments; the first is none.
    lines: Array  # (K, 2, 2) at those moments


def fit(transitions: Sequence[Transition], steps: int, seed: int) -> LineNetwork:
    torch.manual_seed(seed)
    network, data = LineNetwork(), _tensors(transitions)

    def loss() -> Tensor:
        chosen = torch.randint(len(transitions), (_BATCH,))
        clouds, valid, wrenches, moves, lines = (part[chosen] for part in data)
        # A camera's calibration is a few millimetres off, and the wrench drifts.
        clouds = clouds + 0.002 * torch.randn(_BATCH, 1, 3)
        valid = valid * (torch.rand(_BATCH, 1) > _BLIND)
        wrenches = wrenches + torch.randn(_BATCH, 6) * torch.tensor([0.15] * 3 + [0.02] * 3)
        return 1000 * _errors(network, clouds, valid, wrenches, moves, lines).mean()

    optimize(network, loss, steps, 5e-3)
    return network


@torch.no_grad()
def compare(network: LineNetwork, transitions: Sequence[Transition]) -> dict[str, float]:
    """The mean distance (m) of the line's predicted ends from the true ones, after a move."""
    clouds, valid, wrenches, moves, lines = _tensors(transitions)
    later = (moves[:, 1:], lines[:, 1:])
    errors = {
        "learned": _errors(network, clouds, valid, wrenches, *later),
        "without_cloud": _errors(network, clouds, 0 * valid, wrenches, *later),
        "rigid": later[1].norm(dim=-1),
    }
    return {f"{name}_error_m": float(each.mean()) for name, each in errors.items()}


def _errors(
    network: LineNetwork,
    clouds: Tensor,
    valid: Tensor,
    wrenches: Tensor,
    moves: Tensor,
    lines: Tensor,
) -> Tensor:
    predicted = network(network.encode(clouds, valid, wrenches)[:, None], moves)
    errors: Tensor = (predicted - lines).norm(dim=-1)
    return errors


def _tensors(transitions: Sequence[Transition]) -> tuple[Tensor, ...]:
    sensed, *targets = zip(*transitions, strict=True)
    return *batched(sensed), *(torch.from_numpy(np.array(t, np.float32)) for t in targets)
