"""The planner's step, beside pytorch_mppi's."""

import statistics
import time
from collections.abc import Callable, Iterator

import numpy as np
import pytorch_mppi
import torch
from torch import Tensor

from calamari_bench.local import LocalArm
from calamari_bench.methods import Setup
from calamari_bench.speed.timing import Row, median_ms, row
from calamari_core.poses import Array, Pose
from calamari_core.protocols import ArmState
from calamari_mppi.mppi import Mppi, bounded, weighted_costs
from calamari_mppi.problem import OBSTACLES, Problem, Rollouts, unpack
from calamari_mppi.reacher import Reacher
from calamari_mppi.settings import MppiSettings, SlideSettings
from calamari_sim.scene import draw_scene
from calamari_sim.simulator import Simulator

_START = np.array([0.12, -0.05, 0, 0.6])
_DRIVE_TIME = 3.0  # s
_PEER_NOISES = (0.25, 0.5, 1.0, 2.0)  # Shares of the largest action; its best one counts.


def rows(setup: Setup, seed: int) -> Iterator[Row]:
    yield _planner_step(setup, 1000, 1)
    yield _planner_step(setup, 1024, 16)
    yield _control_step(setup, seed)


def _planner_step(setup: Setup, samples: int, horizon: int) -> Row:
    """Both plan through a goal to the next, beside an obstacle, and then drive an ideal tool."""
    settings = MppiSettings(samples=samples, horizon=horizon)
    mppi = Mppi(settings, SlideSettings(), setup.tool)
    obstacles = np.array([(0.06 - 0.01 * index, 0.13, 0.1) for index in range(OBSTACLES)])
    mppi.problem.set(goal_size=(0.15, 0.07), then=(-0.08, -0.03, 0.2, 0.15, 0.07))
    mppi.problem.set(pass_reach=(0.045, 0.02), obstacles=obstacles, start=_START)
    problem = unpack(torch.from_numpy(mppi.problem.vector.copy()))
    peers = [_peer(mppi, problem, settings, noise) for noise in _PEER_NOISES]

    def ours(state: Tensor) -> Tensor:
        mppi.problem.set(pass_reach=9 if state[8] else problem.pass_reach.numpy())
        return torch.from_numpy(mppi.step(state[:4].numpy()).actions[0])

    def drive(command: Callable[[Tensor], Tensor]) -> float:
        state, costs = first, []
        for _ in range(round(_DRIVE_TIME / mppi.step_time)):
            state = _advance(state[None], command(state)[None], problem)[0]
            costs.append(float(_running_cost(state[None], mppi, problem)))
        return statistics.mean(costs)

    torch.manual_seed(0)
    first = torch.tensor([*_START, *[0.0] * 9], dtype=torch.float32)
    costs = {"ours_cost": drive(ours), "peer_cost": min(drive(peer.command) for peer in peers)}
    own, other = (
        median_ms(lambda: mppi.step(_START), 300),
        median_ms(lambda: peers[0].command(first), 60),
    )
    return row(f"mppi_{samples}x{horizon}", own, "pytorch_mppi", other) | costs


def _peer(mppi: Mppi, problem: Problem, settings: MppiSettings, noise: float) -> pytorch_mppi.MPPI:
    bound = problem.bounds[[0, 0, 1, 2]]
    return pytorch_mppi.MPPI(
        lambda state, action: _advance(state, action, problem),
        lambda state, _: _running_cost(state, mppi, problem) / settings.horizon,
        nx=13,
        noise_sigma=torch.diag((noise * bound) ** 2),
        num_samples=settings.samples,
        horizon=settings.horizon,
        lambda_=settings.temperature,
        u_min=-bound,
        u_max=bound,
    )


def _advance(state: Tensor, action: Tensor, problem: Problem) -> Tensor:
    """The peer's state (S, 13): place, last action, whether the goal is passed, and the change."""
    action = bounded(action, problem.bounds)
    place = state[:, :4] + action
    passed = (state[:, 8] > 0) | ((place[:, :2] / problem.pass_reach).square().sum(1) < 1)
    return torch.cat([place, action, passed[:, None], action - state[:, 4:8]], 1)


def _running_cost(state: Tensor, mppi: Mppi, problem: Problem) -> Tensor:
    places, actions, passed, changes = state[:, None].split([4, 4, 1, 4], -1)
    contact = mppi.parts.contact_model(places, actions, problem)
    rollouts = Rollouts(places, changes, passed[..., 0] > 0, contact)
    return torch.stack(weighted_costs(rollouts, problem, mppi.parts, mppi.tuning[2:])).sum(0)[:, 0]


def _control_step(setup: Setup, seed: int) -> Row:
    """All that the default planner does for one command, on one core: the 99th percentile."""
    simulator = Simulator(
        draw_scene(setup.scene, seed, setup.tool), setup.tool, setup.bridge.impedance
    )
    arm, durations, threads = _TimedArm(simulator, setup.bridge), [], torch.get_num_threads()
    torch.set_num_threads(1)
    reacher = Reacher(
        arm, setup.tool, setup.planner(MppiSettings()), lambda _: durations.append(arm.idle)
    )
    for x, y in ((0.5, -0.1), (0.55, 0.1), (0.45, 0)):
        goal = setup.tool.face.at(simulator.scene.table.pose_at(x, y, 0))
        reacher.reach(goal, setup.tasks[0].force, False, True)
    torch.set_num_threads(threads)
    return row("control_step_p99", 1000 * float(np.percentile(durations, 99)))


class _TimedArm(LocalArm):
    idle = _returned_at = 0.0  # s between one command's return and the next command

    def command(self, target: Pose, stiffness: Array | None = None) -> ArmState:
        self.idle = time.perf_counter() - self._returned_at
        state = super().command(target, stiffness)
        self._returned_at = time.perf_counter()
        return state
