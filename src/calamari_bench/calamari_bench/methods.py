"""The policy behind each method and control of the benchmarks."""

import copy
import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from torch import nn

from calamari_bench.baselines import BlindPolicy, random_goals, raster_goals
from calamari_core.cell import Workspace
from calamari_core.protocols import FramePolicy
from calamari_core.settings import nest
from calamari_core.task import Task
from calamari_core.tool import Tool
from calamari_franka.settings import BridgeSettings
from calamari_mppi.settings import MppiSettings, PlannerSettings
from calamari_perception.features import Features
from calamari_perception.paper.policy import PaperPolicy
from calamari_perception.policy import ContactPolicy
from calamari_perception.shipped import SHIPPED_WEIGHTS
from calamari_sim.demonstrator import (
    PaintDemonstrator,
    PushDemonstrator,
    SweepDemonstrator,
    WipeDemonstrator,
)
from calamari_sim.scene_file import SceneFile
from calamari_sim.simulator import Simulator

Method = Literal[
    "ours", "paper", "oracle", "raster", "random", "no-iou", "no-temporal", "no-heatmaps", "rigid"
]
BRIDGE = BridgeSettings(start_enabled=True)
RIGID = MppiSettings(contact_model="calamari_mppi.contact_model:rigid")


@dataclass(frozen=True, eq=False)
class Setup:
    tasks: list[Task]  # The first is the one that is scored.
    tool: Tool
    scene: SceneFile
    method: Method
    weights: Path | None  # None: the shipped ones.

    @property
    def bridge(self) -> BridgeSettings:
        return BridgeSettings(start_enabled=True, **nest(self.scene.cell))

    def planner(self, mppi: MppiSettings) -> PlannerSettings:
        cell = self.bridge
        return PlannerSettings(mppi=mppi, workspace=cell.workspace, impedance=cell.impedance)


def policy_for(setup: Setup, simulator: Simulator) -> FramePolicy:
    """A policy that is ready for a new episode."""
    workspace, face = setup.bridge.workspace, setup.tool.face
    # The blind methods are told where marks can be, so that they waste no area outside it.
    bounds = np.transpose([setup.scene.specks.x, setup.scene.specks.y])
    match setup.method:
        case "paper":
            return paper_policy(setup.weights)
        case "oracle":
            return _demonstrator(setup.tool, simulator, workspace)
        case "raster":
            return BlindPolicy(raster_goals(bounds, face), face, workspace)
        case "random":
            return BlindPolicy(random_goals(bounds, face, simulator.scene.seed), face, workspace)
        case "no-temporal" | "no-heatmaps":
            return _ablated(learned_policy(setup.weights, workspace), setup.method)
        case _:
            return learned_policy(setup.weights, workspace)


@functools.lru_cache(maxsize=1)
def learned_policy(weights: Path | None, workspace: Workspace = BRIDGE.workspace) -> ContactPolicy:
    return ContactPolicy(workspace, weights or SHIPPED_WEIGHTS)


@functools.lru_cache(maxsize=1)
def paper_policy(weights: Path) -> PaperPolicy:
    return PaperPolicy(BRIDGE.workspace, weights)


def _demonstrator(tool: Tool, simulator: Simulator, workspace: Workspace) -> FramePolicy:
    if simulator.paint:
        return PaintDemonstrator(simulator.paint, tool, workspace)
    if simulator.debris:
        return SweepDemonstrator(simulator.debris, tool, workspace)
    if simulator.scene.buttons:
        return PushDemonstrator(simulator.buttons, tool, workspace)
    return WipeDemonstrator(simulator.truth, tool, workspace)


def _ablated(whole: ContactPolicy, method: Method) -> ContactPolicy:
    policy = copy.copy(whole)
    policy.network = copy.deepcopy(whole.network)
    if method == "no-temporal":
        policy.network.language.temporal = nn.Identity()
    else:
        policy.network.register_forward_pre_hook(lambda _, inputs: _without_heatmaps(*inputs))
    return policy


def _without_heatmaps(features: Features) -> tuple[Features]:
    """Zeroes every map that words give: the dense ones, and that of the named object."""
    surface = features.surface.clone()
    surface[:, -1] = 0
    maps, thumbnails = 0 * features.word_maps, 0 * features.thumbnails
    return (features._replace(surface=surface, word_maps=maps, thumbnails=thumbnails),)
