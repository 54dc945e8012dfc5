"""One seeded episode in process, through the same executive, planner and bridge as over ROS."""

import contextlib
import functools
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from calamari_bench.baselines import BlindPolicy, random_goals, raster_goals
from calamari_bench.local import LocalArm, LocalPredictor
from calamari_core.camera import Frame
from calamari_core.errors import CalamariError, Code
from calamari_core.poses import Array
from calamari_core.protocols import FramePolicy, Prediction, Query
from calamari_core.task import Task
from calamari_core.tool import Tool
from calamari_episodes.episode import KeyFrame
from calamari_franka.settings import BridgeSettings
from calamari_mppi.reacher import Reacher
from calamari_mppi.settings import PlannerSettings
from calamari_perception.policy import ContactPolicy
from calamari_perception.weights_file import SHIPPED_WEIGHTS
from calamari_sim.demonstrator import PushDemonstrator, WipeDemonstrator
from calamari_sim.renderer import Renderer
from calamari_sim.scene import draw_scene, name_target
from calamari_sim.scene_file import SceneFile
from calamari_sim.simulator import Simulator
from calamari_tasks.executive import Executive

Method = Literal["ours", "oracle", "raster", "random"]
AREA_BUDGET = 0.07  # m^2; blind methods are stopped here, and no success touches more.
BRIDGE = BridgeSettings(start_enabled=True)


@dataclass(frozen=True, eq=False)
class Setup:
    tasks: Sequence[Task]
    tool: Tool
    scene: SceneFile
    method: Method
    weights: Path | None  # None: the shipped ones.


class _AreaSpentError(Exception):
    pass


class _Recorder:
    """Implements `FramePolicy` by passing each query on, and keeping it with its answer."""

    def __init__(self, policy: FramePolicy, simulator: Simulator, record: list[KeyFrame]) -> None:
        self._policy, self._simulator, self._record = policy, simulator, record

    def predict(self, frame: Frame, robot: Sequence[Array], query: Query) -> Prediction:
        prediction, now = self._policy.predict(frame, robot, query), self._simulator.reading
        self._record.append(KeyFrame(now.stamp, frame, now.joints, query, prediction.goal))
        return prediction


def run_episode(
    setup: Setup, seed: int, instruction: str, record: list[KeyFrame] | None = None
) -> dict[str, Any]:
    """The outcome and the simulator's score. Key frames are appended to `record`."""
    instruction, target = name_target(setup.scene, instruction, seed)
    simulator = Simulator(draw_scene(setup.scene, seed, target), setup.tool, BRIDGE.impedance)
    policy = _policy(setup, simulator)

    def check_area() -> None:
        if isinstance(policy, BlindPolicy) and simulator.truth.area >= AREA_BUDGET:
            raise _AreaSpentError

    arm = LocalArm(simulator, BRIDGE, check_area)
    with contextlib.closing(Renderer(simulator)) as camera:
        source = policy if record is None else _Recorder(policy, simulator, record)
        executive = Executive(
            arm,
            LocalPredictor(source, simulator, arm, setup.tool, camera),
            Reacher(arm, setup.tool, PlannerSettings()),
            setup.tasks,
            setup.tool,
            BRIDGE.workspace,
        )
        try:
            status, message = str(Code.SUCCEEDED), executive.execute(instruction)
        except CalamariError as error:
            status, message = str(error.code), error.message
        except _AreaSpentError:
            status, message = "area_budget", f"Stopped after touching {AREA_BUDGET} m^2."
    return {
        "seed": seed,
        "instruction": instruction,
        "status": status,
        "message": message,
        **asdict(simulator.score()),
        "goals": executive.goals,
        "sim_time_s": simulator.reading.stamp,
    }


def _policy(setup: Setup, simulator: Simulator) -> FramePolicy:
    if setup.method == "ours":
        return learned_policy(setup.weights)
    if setup.method == "oracle" and simulator.scene.buttons:
        return PushDemonstrator(simulator.buttons, setup.tool, BRIDGE.workspace)
    if setup.method == "oracle":
        return WipeDemonstrator(simulator.truth, setup.tool, BRIDGE.workspace)
    # The blind methods are told where marks can be, so that they waste no area outside it.
    bounds, face = np.transpose([setup.scene.specks.x, setup.scene.specks.y]), setup.tool.face
    if setup.method == "raster":
        return BlindPolicy(raster_goals(bounds, face), face, BRIDGE.workspace)
    return BlindPolicy(random_goals(bounds, face, simulator.scene.seed), face, BRIDGE.workspace)


@functools.cache
def learned_policy(weights: Path | None) -> ContactPolicy:
    return ContactPolicy(BRIDGE.workspace, weights or SHIPPED_WEIGHTS)
