"""Timings of the stack's hot paths, beside a peer where there is one."""

import contextlib
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pytorch_mppi
import torch

from calamari_bench.methods import BRIDGE, Setup, learned_policy
from calamari_core.protocols import Query
from calamari_motion.kinematics import Kinematics
from calamari_mppi.mppi import MAX_RISE, MAX_SHIFT, MAX_TURN, Mppi, pose_cost
from calamari_mppi.settings import MppiSettings
from calamari_sim.renderer import Renderer
from calamari_sim.scene import draw_scene, name_target
from calamari_sim.simulator import Simulator


def measure(setup: Setup, seed: int, instruction: str) -> list[dict[str, Any]]:
    return [_contact_goal(setup, seed, instruction), _planner_step(setup, 1000, 1)]


def _median_ms(call: Callable[[], object], repeats: int) -> float:
    durations = []
    for _ in range(repeats):
        started = time.perf_counter()
        call()
        durations.append(time.perf_counter() - started)
    return 1000 * statistics.median(durations)


def _contact_goal(setup: Setup, seed: int, instruction: str) -> dict[str, Any]:
    """A first look, which also fits the surface, so it is the slowest kind."""
    policy = learned_policy(setup.weights)
    instruction, target = name_target(setup.scene, instruction, seed)
    simulator = Simulator(
        draw_scene(setup.scene, seed, setup.tool, target), setup.tool, BRIDGE.impedance
    )
    with contextlib.closing(Renderer(simulator)) as camera:
        frame = camera.render(simulator.data.qpos, simulator.truth.remaining)
    robot = Kinematics(setup.tool).bodies(simulator.reading.joints)
    ours = _median_ms(lambda: policy.predict(frame, robot, Query(instruction)), 20)
    return {"name": "contact_goal", "ours_ms": ours, "peer": None, "peer_ms": None}


def _planner_step(setup: Setup, samples: int, horizon: int) -> dict[str, Any]:
    settings = MppiSettings(samples=samples, horizon=horizon)
    mppi = Mppi(settings, setup.tool)
    pose, goal_size, yaw_range = np.array([0.08, -0.05, 0, 0.6]), (0.15, 0.07), (-2.0, 2.0)
    problem = torch.tensor([*pose, *goal_size, *yaw_range], dtype=torch.float32)
    bound = torch.tensor([MAX_SHIFT, MAX_SHIFT, MAX_RISE, MAX_TURN])
    peer = pytorch_mppi.MPPI(
        lambda state, action: state + action,
        lambda state, _: pose_cost(state[:, None], problem, mppi.points, mppi.tuning)[:, 0],
        nx=4,
        noise_sigma=torch.diag((bound / 2) ** 2),
        num_samples=samples,
        horizon=horizon,
        lambda_=settings.temperature,
        u_min=-bound,
        u_max=bound,
    )
    return {
        "name": f"mppi_{samples}x{horizon}",
        "ours_ms": _median_ms(lambda: mppi.step(pose, goal_size, yaw_range), 500),
        "peer": "pytorch_mppi",
        "peer_ms": _median_ms(lambda: peer.command(problem[:4]), 200),
    }
