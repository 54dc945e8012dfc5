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
from calamari_core.protocols import COMMAND_PERIOD
from calamari_core.tool import Tool
from calamari_motion.footprint import body_boxes
from calamari_mppi.contact_model import rigid, sample_face
from calamari_mppi.parts import Parts, load_parts
from calamari_mppi.problem import Packed, Problem, Rollouts, unpack
from calamari_mppi.settings import MppiSettings, SlideSettings

_RISE_SPEED = 0.005  # m/s
_SHORTEST_STEP, _SHORTEST_HORIZON = 0.05, 0.2  # s
_STEPS_PER_KNOT = 5  # Noise is linear between knots, which keeps the samples smooth.
_NOISE_DRAWS = 16


class Plan(NamedTuple):
    actions: Array  # (H, 4) displacements
    rollouts: Tensor  # (S, H, 4) places


def bounded(actions: Tensor, bounds: Tensor) -> Tensor:
    # A disc rather than a box, so that the tool heads straight for a distant goal.
    x, y, rise, turn = actions.unbind(-1)
    scale = bounds[0] / (x**2 + y**2).sqrt().clamp(min=bounds[0])
    rise, turn = rise.clamp(-bounds[1], bounds[1]), turn.clamp(-bounds[2], bounds[2])
    return torch.stack([x * scale, y * scale, rise, turn], -1)


def roll_out(actions: Tensor, problem: Problem, parts: Parts) -> Rollouts:
    """What actions (S, H, 4) lead to."""
    places = problem.start + actions.cumsum(1)
    before = torch.cat([problem.last_action.expand(len(actions), 1, 4), actions[:, :-1]], 1)
    contact = parts.contact_model(places, actions, problem)
    along, across = (contact.center[..., axis] / problem.pass_reach[axis] for axis in (0, 1))
    is_near = along**2 + across**2 < 1
    return Rollouts(places, actions - before, is_near.float().cumsum(1) > 0, contact)


def weighted_costs(
    rollouts: Rollouts, problem: Problem, parts: Parts, weights: Tensor
) -> list[Tensor]:
    return [
        weight * cost(rollouts, problem) for weight, cost in zip(weights, parts.costs, strict=True)
    ]


def improve(
    mean: Tensor, noise: Tensor, packed: Tensor, tuning: Tensor, parts: Parts
) -> tuple[Tensor, Tensor]:
    """One update of `mean` (H, 4) from `noise` (S, H, 4); also returns the rollouts' places.

    `tuning` is the temperature, the share of a step that has gone by, and the costs' weights.
    """
    problem = unpack(packed)
    shifted = mean.lerp(torch.cat([mean[1:], mean[-1:]]), tuning[1])
    actions = bounded(shifted + noise, problem.bounds)
    rollouts = roll_out(actions, problem, parts)
    cost = functools.reduce(torch.add, weighted_costs(rollouts, problem, parts, tuning[2:]))
    shares = torch.softmax(-cost.mean(1) / tuning[0], 0)
    return (shares[:, None, None] * actions).sum(0), rollouts.places


@functools.cache
def _compiled(parts: Parts) -> Callable[..., tuple[Tensor, Tensor]]:
    logging.getLogger("torch.utils.cpp_extension").setLevel(logging.ERROR)  # It misses CUDA aloud.
    # One compile thread: a pool of workers would outlive its use and cost a gigabyte.
    step = functools.partial(improve, parts=parts)
    return torch.compile(step, fullgraph=True, dynamic=False, options={"compile_threads": 1})


class Mppi:
    """Fill in `problem`, then `step`."""

    def __init__(self, settings: MppiSettings, slide: SlideSettings, tool: Tool) -> None:
        require_device(settings.device)
        self._device = settings.device
        self.step_time = max(_SHORTEST_STEP, _SHORTEST_HORIZON / settings.horizon)  # s
        self.bounds = self.step_time * np.array([slide.speed, _RISE_SPEED, slide.turn_rate])
        self.parts, self.weights = load_parts(settings, tool)
        shift = COMMAND_PERIOD / self.step_time
        self.tuning = self._tensor(np.array([settings.temperature, shift, *self.weights.values()]))
        self.problem, (points, area) = Packed(), sample_face(tool)
        self.problem.set(bounds=self.bounds, face_points=points, face_area=area)
        self.problem.set(body_boxes=body_boxes(tool), goal_size=0.1)
        self._packed = torch.from_numpy(self.problem.vector)
        draws = _noise(settings.samples, settings.horizon) * self.bounds[[0, 0, 1, 2]]
        self._noise = [self._tensor(draw) for draw in draws]
        self._improve, self._steps = _compiled(self.parts), 0
        self.warm_start(np.zeros((settings.horizon, 4)))
        self.step(np.zeros(4))  # Compile now, not while the arm moves.
        self.warm_start(np.zeros((settings.horizon, 4)))

    def warm_start(self, actions: Array) -> None:
        self._mean, self.actions = self._tensor(actions), actions

    def step(self, start: Array) -> Plan:
        """Plan from the place `start`, a command period after the last plan."""
        self.problem.set(start=start, last_action=self.actions[0])
        noise, packed = self._noise[self._steps % _NOISE_DRAWS], self._packed.to(self._device)
        self._steps += 1
        self._mean, rollouts = self._improve(self._mean, noise, packed, self.tuning)
        self.actions = self._mean.cpu().numpy()
        return Plan(self.actions, rollouts)

    def contact_shift(self, place: Array) -> Array:
        """How far (4,) the contact lies from the face at `place`, as when the tool bends."""
        if self.parts.contact_model is rigid:
            return np.zeros(4)
        places, problem = self._tensor(place[None, None]), unpack(self._packed.to(self._device))
        contact = self.parts.contact_model(places, 0 * places, problem)
        shift = torch.cat([contact.center, contact.yaw[..., None]], -1) - places
        return np.asarray(shift.ravel().cpu().numpy() * (1, 1, 0, 1))

    def plan_costs(self) -> dict[str, float]:
        """Each weighted cost of the present plan, averaged over its horizon."""
        problem = unpack(self._packed.to(self._device))
        rollouts = roll_out(self._mean[None], problem, self.parts)
        each = weighted_costs(rollouts, problem, self.parts, self.tuning[2:])
        return {name: float(cost.mean()) for name, cost in zip(self.weights, each, strict=True)}

    def _tensor(self, values: Array) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(values, np.float32)).to(self._device)


def _noise(samples: int, horizon: int) -> Array:
    """Draws (_NOISE_DRAWS, samples, horizon, 4), mirrored so that equal costs give no action."""
    rng, knots = np.random.default_rng(0), 1 + -(-(horizon - 1) // _STEPS_PER_KNOT)
    shape = (_NOISE_DRAWS, samples // 2, knots, 4)
    # Scales spread over two decades both find the far optimum and refine the near one.
    scale = 10 ** rng.uniform(-1.7, 0.3, (*shape[:2], 1, 4))
    hats = np.clip(1 - np.abs(np.linspace(0, knots - 1, horizon)[:, None] - np.arange(knots)), 0, 1)
    half = hats @ (rng.standard_normal(shape) * scale)
    return np.concatenate([half, -half], axis=1)
