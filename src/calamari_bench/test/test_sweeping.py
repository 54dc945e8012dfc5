"""Finding the pan, and whole sweeps in process, on tuning seeds."""

import contextlib

import numpy as np
import pytest

from calamari_bench.episode import run_episode
from calamari_bench.methods import BRIDGE, Setup, learned_policy
from calamari_core.protocols import Query
from calamari_core.task import load_task
from calamari_core.tool import load_tool
from calamari_motion.kinematics import Kinematics
from calamari_sim.renderer import Renderer
from calamari_sim.scene import draw_scene
from calamari_sim.scene_file import SceneFile, load_scene_file
from calamari_sim.simulator import Simulator

SWEEP = "sweep dirt to dustpan"


@pytest.fixture
def setup(config):
    def make(tool="broom", scene="sweep", **changes):
        ranges = load_scene_file(config / f"scenes/{scene}.yaml").model_dump() | changes
        task, broom = (
            load_task(config / "tasks/sweep.yaml"),
            load_tool(config / f"tools/{tool}.yaml"),
        )
        return Setup([task], broom, SceneFile(**ranges), "ours", None)

    return make


def first_look(setup, seed):
    simulator = Simulator(draw_scene(setup.scene, seed, setup.tool), setup.tool, BRIDGE.impedance)
    with contextlib.closing(Renderer(simulator)) as camera:
        frame = camera.render(simulator.data.qpos, simulator.truth.remaining)
    robot = Kinematics(setup.tool).bodies(simulator.reading.joints)
    return learned_policy(None).predict(frame, robot, Query(SWEEP)), simulator.debris


@pytest.mark.parametrize("tool", ["broom", "long_broom", "side_broom"])
@pytest.mark.parametrize("seed", [500_003, 500_010])
def test_the_lip_is_found_within_5_mm_and_the_goal_is_on_a_cube(setup, tool, seed):
    view, truth = first_look(setup(tool), seed)
    np.testing.assert_allclose(view.pan.corners[::3], truth.pan.corners[::3], atol=0.005)
    assert np.linalg.norm(truth.positions - view.goal.center, axis=1).min() < 0.015


def test_boxes_and_cylinders_are_no_dustpan(setup):
    view, _ = first_look(setup(scene="wipe", objects=(6, 6)), 500_001)
    assert (view.pan, view.goal) == (None, None)


@pytest.mark.parametrize(
    ("tool", "seed"),
    [("broom", 500_001), ("side_broom", 500_000), ("long_broom", 500_073)],
    ids=["goes back for more", "arm nearly stretched", "lip behind the back wall"],
)
def test_each_broom_fills_its_pan_gently_and_stops(setup, tool, seed):
    result = run_episode(setup(tool), seed, SWEEP)
    assert (result["status"], result["score"]) == ("succeeded", 1)
    assert result["peak_force_n"] < 15


def test_cubes_off_to_one_side_are_first_brought_before_the_opening(setup):
    aside = {"count": (2, 2), "square": (0.04, 0.04), "gap": (0.05, 0.05), "offset": (0.19, 0.19)}
    assert run_episode(setup(debris=aside), 500_002, SWEEP)["score"] == 1


def test_crumbs_go_into_a_pan_that_can_slide(setup):
    assert run_episode(setup(scene="crumbs"), 500_000, SWEEP)["score"] >= 0.9


def test_nothing_is_touched_without_a_pan(setup):
    result = run_episode(setup(scene="wipe"), 500_001, SWEEP)
    assert (result["status"], result["peak_force_n"]) == ("target_not_found", 0)
