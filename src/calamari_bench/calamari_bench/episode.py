"""One seeded episode in process, through the same executive, planner and bridge as over ROS."""

import contextlib
from dataclasses import asdict
from typing import Any

from calamari_bench.baselines import BlindPolicy, PaperExecutive
from calamari_bench.local import LocalArm, LocalPredictor
from calamari_bench.methods import RIGID, Setup, policy_for
from calamari_bench.recording import PredictionRecorder, WaypointRecorder
from calamari_core.camera import Frame
from calamari_core.errors import CalamariError, Code
from calamari_core.protocols import ContactPlanner
from calamari_episodes.episode import KeyFrame
from calamari_mppi.reacher import Reacher
from calamari_mppi.settings import CostWeights, MppiSettings
from calamari_sim.renderer import Renderer
from calamari_sim.scene import draw_scene, name_target
from calamari_sim.simulator import Simulator
from calamari_tasks.executive import Executive

AREA_BUDGET = 0.07  # m^2; blind methods are stopped here, and no successful wipe touches more.
_SETTLING_TIME = 1.0  # s
_PLANNERS = {"no-iou": MppiSettings(weights=CostWeights(iou=0)), "rigid": RIGID}


class _StoppedError(Exception):
    """The scorer ends a baseline's episode. Its arguments are the status and the message."""


def run_episode(
    setup: Setup,
    seed: int,
    instruction: str,
    *,
    told: str | None = None,
    predictions: list[KeyFrame] | None = None,
    waypoints: list[KeyFrame] | None = None,
) -> dict[str, Any]:
    """The outcome, and the simulator's score for `instruction` even if the stack is `told` another.

    Key frames are appended to `predictions` and to `waypoints`.
    """
    instruction, target = name_target(setup.scene, instruction, seed)
    cell = setup.bridge
    simulator = Simulator(
        draw_scene(setup.scene, seed, setup.tool, target), setup.tool, cell.impedance
    )
    policy = policy_for(setup, simulator)
    is_blind = isinstance(policy, BlindPolicy)
    stops_when_done = setup.method == "paper" and simulator.task_score() < 1  # Its Algorithm 1.

    def judge() -> None:
        if is_blind and simulator.truth.area >= AREA_BUDGET:
            raise _StoppedError("area_budget", f"Stopped after touching {AREA_BUDGET} m^2.")
        if stops_when_done and simulator.task_score() == 1:
            raise _StoppedError(str(Code.SUCCEEDED), "The simulator reports the task complete.")

    arm = LocalArm(simulator, cell, judge)
    settings = setup.planner(_PLANNERS.get(setup.method, MppiSettings()))
    with contextlib.closing(Renderer(simulator)) as camera:

        def eye(_: float) -> tuple[float, Frame]:
            return simulator.reading.stamp, camera.render(
                simulator.data.qpos, simulator.specks_left
            )

        planner: ContactPlanner = Reacher(arm, setup.tool, settings, eye=eye)
        if predictions is not None:
            policy = PredictionRecorder(policy, simulator, predictions)
        if waypoints is not None:
            planner = WaypointRecorder(planner, simulator, camera, waypoints)
        predictor = LocalPredictor(policy, simulator, arm, setup.tool, camera)
        executive = (
            PaperExecutive(predictor, planner, setup.tasks[0])
            if is_blind or setup.method == "paper"
            else Executive(arm, predictor, planner, setup.tasks, setup.tool, cell.workspace)
        )
        try:
            status, message = str(Code.SUCCEEDED), executive.execute(told or instruction)
        except CalamariError as error:
            status, message = str(error.code), error.message
        except _StoppedError as stop:
            status, message = stop.args
    duration = simulator.reading.stamp
    if simulator.debris:  # It counts only at rest, and a baseline ends in the middle of a stroke.
        LocalArm(simulator, cell).wait(_SETTLING_TIME)  # A new bridge holds the measured pose.
    return {
        "seed": seed,
        "instruction": told or instruction,
        "status": status,
        "message": message,
        **asdict(simulator.score()),
        "force_in_band": simulator.pressure.share_near(setup.tasks[0].force),
        "goals": executive.goals,
        "sim_time_s": duration,
    }
