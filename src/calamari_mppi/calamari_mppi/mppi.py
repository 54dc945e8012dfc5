"""Model predictive path integral control (Williams et al., 2017) over tool displacements."""

import functools
import logging
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from calamari_core.devices import require_device
from calamari_core.poses import Array
from calamari_core.tool import Tool
from calamari_mppi import costs
from calamari_mppi.contact_model import rigid_contact, sample_face
from calamari_mppi.settings import MppiSettings

# The largest action: in the plane (m), along the normal (m), and in yaw (rad).
MAX_SHIFT, MAX_RISE, MAX_TURN = 0.04, 0.001, 0.8
_NOISE_DRAWS = 16


class Plan(NamedTuple):
    start: Array  # (4,) the pose that it was planned from
    action: Array  # (4,) the displacement to start on
    rollouts: Tensor  # (samples, horizon, 4) poses


def _bounded(actions: Tensor) -> Tensor:
    # A disc rather than a box, so that the tool heads straight for a distant goal.
    shift = actions[..., :2]
    scale = MAX_SHIFT / shift.square().sum(-1, keepdim=True).sqrt().clamp(min=MAX_SHIFT)
    rise = actions[..., 2:3].clamp(-MAX_RISE, MAX_RISE)
    return torch.cat([shift * scale, rise, actions[..., 3:].clamp(-MAX_TURN, MAX_TURN)], -1)


def improve(
    mean: Tensor, noise: Tensor, problem: Tensor, points: Tensor, tuning: Tensor
) -> tuple[Tensor, Tensor]:
    """One MPPI update of `mean` (H, 4) from `noise` (S, H, 4); also returns the rollouts."""
    actions = _bounded(mean + noise)
    rollouts = problem[:4] + actions.cumsum(1)
    cost = pose_cost(rollouts, problem, points, tuning)
    weights = torch.softmax(-cost.mean(1) / tuning[0], 0)
    return (weights[:, None, None] * actions).sum(0), rollouts


def pose_cost(rollouts: Tensor, problem: Tensor, points: Tensor, tuning: Tensor) -> Tensor:
    """The cost (S, H) of poses (S, H, 4). `problem` is the pose, goal size and yaw range."""
    goal_size, yaw_range = problem[4:6], problem[6:]
    _, face_area, iou_weight, contact_weight, penetration_weight = tuning.unbind()
    contact = rigid_contact(rollouts, points, face_area)
    return (
        costs.center_distance(contact)
        + iou_weight * costs.shape_mismatch(contact, goal_size)
        + contact_weight * costs.lost_contact(contact)
        + penetration_weight * costs.penetration(contact)
        + costs.wrist_overrun(rollouts[..., 3], yaw_range)
    )


@functools.cache
def _compiled() -> Callable[..., tuple[Tensor, Tensor]]:
    logging.getLogger("torch.utils.cpp_extension").setLevel(logging.ERROR)  # It misses CUDA aloud.
    # One compile thread: a pool of workers would outlive its use and cost a gigabyte.
    return torch.compile(improve, fullgraph=True, dynamic=False, options={"compile_threads": 1})


class Mppi:
    def __init__(self, settings: MppiSettings, tool: Tool) -> None:
        require_device(settings.device)
        self._device = settings.device
        points, face_area = sample_face(tool)
        self.points = self._tensor(points)
        weights = (settings.iou_weight, settings.contact_weight, settings.penetration_weight)
        self.tuning = self._tensor(np.array([settings.temperature, face_area, *weights]))
        self._noise = [self._tensor(draw) for draw in _noise(settings.samples, settings.horizon)]
        self._zero = self._tensor(np.zeros((settings.horizon, 4)))
        self.reset()
        self.step(np.zeros(4), (0.1, 0.1), (-1, 1))  # Compile now, not while the arm moves.
        self.reset()

    def reset(self) -> None:
        self._mean, self._steps = self._zero, 0

    def step(
        self, pose: Array, goal_size: tuple[float, float], yaw_range: tuple[float, float]
    ) -> Plan:
        """Plan from `pose`, (x, y, z, yaw) in the goal's frame."""
        problem = self._tensor(np.array([*pose, *goal_size, *yaw_range]))
        noise = self._noise[self._steps % _NOISE_DRAWS]
        self._steps += 1
        # The tool moves a small part of an action each step, so the last plan is the warm start.
        self._mean, rollouts = _compiled()(self._mean, noise, problem, self.points, self.tuning)
        return Plan(pose, self._mean.cpu().numpy()[0].astype(float), rollouts)

    def _tensor(self, values: Array) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(values, np.float32)).to(self._device)


def _noise(samples: int, horizon: int) -> Array:
    """Draws (_NOISE_DRAWS, samples, horizon, 4), mirrored so that equal costs give no action."""
    rng = np.random.default_rng(0)
    shape = (_NOISE_DRAWS, samples // 2, horizon, 4)
    # Scales spread over two decades both find the far optimum and refine the near one.
    scale = 10 ** rng.uniform(-2, 0, (*shape[:2], 1, 4)) * (
        MAX_SHIFT,
        MAX_SHIFT,
        MAX_RISE,
        MAX_TURN,
    )
    half = rng.standard_normal(shape) * scale
    return np.concatenate([half, -half], axis=1)
