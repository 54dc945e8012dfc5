"""Seeded episodes of standing up and stacking, through the same code as over ROS."""

import contextlib
import functools
import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from calamari_bench.local import LocalArm
from calamari_bench.parallel import map_jobs
from calamari_core.cell import Limits, Workspace
from calamari_core.errors import CalamariError, Code
from calamari_core.hand import HAND_TILT, HAND_TORQUE
from calamari_core.reorientation import read_request
from calamari_core.segmentation import FRAMES_PER_LOOK, mean_frame
from calamari_core.survey import Survey
from calamari_franka.settings import BridgeSettings
from calamari_motion.kinematics import Kinematics
from calamari_perception.locator import ThingLocator
from calamari_sim.hand_simulator import HandSimulator
from calamari_sim.renderer import Renderer
from calamari_sim.scene import draw_scene, name_target
from calamari_sim.scene_file import SceneFile
from calamari_tasks.reorienter import Reorienter
from calamari_tasks.settings import Handling
from reorient_planner.methods import Method, load_ranker
from reorient_planner.moves import PickAndPlacePlanner

BRIDGE = BridgeSettings(
    start_enabled=True, workspace=Workspace(tilt=HAND_TILT), limits=Limits(torque=HAND_TORQUE)
)
_LOOK_TIME = 0.5  # s of simulated time
_SETTLING_TIME = 2.0  # s
_ranker, _locator = functools.cache(load_ranker), functools.cache(ThingLocator)


@dataclass(frozen=True, eq=False)
class Setup:
    scene: SceneFile
    instruction: str  # May hold `{color}`, which a seed fills in.
    method: Method = "ours"
    weights: Path | None = None


class LocalLocator:
    """Implements `Locator`: the real one behind the simulated cameras."""

    def __init__(self, simulator: HandSimulator, arm: LocalArm, cameras: Renderer) -> None:
        self._simulator, self._arm, self._cameras = simulator, arm, cameras
        self._kinematics = Kinematics(None)

    def locate(self, description: str = "") -> Survey:
        simulator = self._simulator
        self._arm.wait(_LOOK_TIME)
        films = (
            self._cameras.film(simulator.data.qpos, simulator.specks_left, index)
            for index in range(len(simulator.scene.cameras))
        )
        frames = [mean_frame(list(itertools.islice(film, FRAMES_PER_LOOK))) for film in films]
        robot = self._kinematics.bodies(simulator.reading.joints)
        return _locator(BRIDGE.workspace).locate(frames, robot, description)


def benchmark(setup: Setup, seeds: Sequence[int]) -> dict[str, Any]:
    """A success scores 1, leaves the other objects alone, and is reported as one."""
    results = list(map_jobs(functools.partial(run_episode, setup), seeds, setup.method))

    def column(key: str) -> np.ndarray:
        return np.array([result[key] for result in results])

    claimed, done = column("status") == Code.SUCCEEDED, column("score") * column("kept") == 1
    return {
        "episodes": len(results),
        "mean_score": column("score").mean().item(),
        "success_rate": (claimed & done).mean().item(),
        "false_claims": (claimed & ~done).sum().item(),
        "peak_force_n": column("peak_force_n").max().item(),
        "mean_path_m": column("path_m").mean().item(),
        "mean_moves": column("moves").mean().item(),
        "mean_sim_time_s": column("sim_time_s").mean().item(),
        "shapes_excluded": Counter(why for result in results for why in result.pop("excluded")),
        "results": results,
    }


def run_episode(setup: Setup, seed: int) -> dict[str, Any]:
    instruction, target = name_target(setup.scene, setup.instruction, seed)
    return run_in(
        HandSimulator(draw_scene(setup.scene, seed, None, target), BRIDGE.impedance),
        instruction,
        setup,
    )


def run_in(simulator: HandSimulator, instruction: str, setup: Setup) -> dict[str, Any]:
    arm = LocalArm(simulator, BRIDGE)
    planner, ranker = PickAndPlacePlanner(BRIDGE.workspace), _ranker(setup.method, setup.weights)
    with contextlib.closing(Renderer(simulator)) as cameras:
        locator = LocalLocator(simulator, arm, cameras)
        reorienter = Reorienter(arm, locator, ranker, planner, BRIDGE.workspace, Handling())
        try:
            status, message = str(Code.SUCCEEDED), reorienter.execute(read_request(instruction))
        except CalamariError as error:
            status, message = str(error.code), error.message
    duration = simulator.reading.stamp
    arm.wait(_SETTLING_TIME)
    return {
        "seed": simulator.scene.seed,
        "instruction": instruction,
        "status": status,
        "message": message,
        **asdict(simulator.score()),
        "moves": reorienter.moves,
        "mass_kg": reorienter.mass,
        "sim_time_s": duration,
        "excluded": [why for piece in simulator.scene.pieces for why in piece.excluded],
    }
