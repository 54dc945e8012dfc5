"""Predicts the contact line from a cloud, a wrench, and how the hand moves after them."""

import functools
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from calamari_core.poses import Array
from calamari_core.weights_file import load_weights
from calamari_mppi.compliant.sensing import CLOUD_POINTS, Sensed
from calamari_mppi.contact_model import rigid
from calamari_mppi.problem import MEMO, Contact, Problem

_LENGTH = 0.02  # m; the network's unit
_WRENCH = (2.0, 2.0, 4.0, 0.1, 0.1, 0.1)  # N and N m
_LONGEST_MOVE, _TURN = 0.06, 0.3  # m, by which any bend has settled; and the unit of yaw in rad


class LineNetwork(nn.Module):
    """A line is how far (m) its two ends lie from the unbent ones: (..., 2, 2), in x and y."""

    def __init__(self) -> None:
        super().__init__()
        self.points = nn.Sequential(nn.Linear(3, 32), nn.ReLU(), nn.Linear(32, 32), nn.ReLU())
        self.encoder = nn.Sequential(nn.Linear(32 + 7, 64), nn.ReLU(), nn.Linear(64, MEMO))
        self.from_memo, self.from_move = nn.Linear(MEMO, 32), nn.Linear(3, 32)
        self.dynamics = nn.Sequential(nn.ReLU(), nn.Linear(32, 32), nn.ReLU(), nn.Linear(32, 4))

    def encode(self, clouds: Tensor, valid: Tensor, wrenches: Tensor) -> Tensor:
        """(B, MEMO) from clouds (B, N, 3), which of their points count, and wrenches (B, 6)."""
        count = valid.sum(1, keepdim=True)
        shape = (self.points(clouds / _LENGTH) * valid[..., None]).sum(1) / count.clamp(min=1)
        felt = wrenches / wrenches.new_tensor(_WRENCH)
        memo: Tensor = self.encoder(torch.cat([shape, count / CLOUD_POINTS, felt], 1))
        return memo

    def forward(self, memo: Tensor, moves: Tensor) -> Tensor:
        """The line after moves (..., 3) in x, y and yaw, in the frame that was sensed."""
        x, y, yaw = moves.unbind(-1)
        scale = _LONGEST_MOVE / (x**2 + y**2).sqrt().clamp(min=_LONGEST_MOVE) / _LENGTH
        scaled = torch.stack([x * scale, y * scale, (yaw / _TURN).clamp(-2, 2)], -1)
        line: Tensor = self.dynamics(self.from_memo(memo) + self.from_move(scaled))
        return _LENGTH * line.reshape(*line.shape[:-1], 2, 2)


def batched(sensed: Sequence[Sensed]) -> tuple[Tensor, Tensor, Tensor]:
    """The arguments of `LineNetwork.encode`."""
    clouds, valid = (
        torch.zeros(len(sensed), CLOUD_POINTS, 3),
        torch.zeros(len(sensed), CLOUD_POINTS),
    )
    for index, (cloud, _) in enumerate(sensed):
        clouds[index, : len(cloud)], valid[index, : len(cloud)] = torch.from_numpy(cloud), 1
    return clouds, valid, torch.from_numpy(np.array([each.wrench for each in sensed], np.float32))


class LearnedContact:
    """A `ContactModel` that observes."""

    def __init__(self, network: LineNetwork, length: float) -> None:
        self._network, self._length = network.requires_grad_(False), length

    def observe(self, sensed: Sensed) -> Array:
        device = self._network.from_memo.weight.device
        return self._network.encode(*(t.to(device) for t in batched([sensed])))[0].cpu().numpy()

    def __call__(self, places: Tensor, actions: Tensor, problem: Problem) -> Contact:
        dx, dy, _, turn = (places - problem.observed_at).unbind(-1)
        cos, sin = problem.observed_at[3].cos(), problem.observed_at[3].sin()
        turn = torch.remainder(turn + torch.pi, 2 * torch.pi) - torch.pi
        moves = torch.stack([cos * dx + sin * dy, cos * dy - sin * dx, turn], -1)
        first, second = self._network(problem.observed, moves).unbind(-2)
        along, across = ((first + second) / 2).unbind(-1)
        x, y, z, yaw = places.unbind(-1)
        cos, sin = yaw.cos(), yaw.sin()
        center = torch.stack(
            [x + cos * along - sin * across, y + sin * along + cos * across, z], -1
        )
        twist = (second - first)[..., 1] / self._length
        return rigid(places, actions, problem)._replace(center=center, yaw=yaw + twist)


@functools.cache  # The compiled planner is kept for as long as its parts stay the same objects.
def load_contact_model(weights: Path, length: float, device: str) -> LearnedContact:
    return LearnedContact(load_weights(LineNetwork(), weights, "tool contact").to(device), length)
