"""Whole episodes in process, on tuning seeds."""

import numpy as np
import pytest

from calamari_bench.episode import AREA_BUDGET, run_episode
from calamari_bench.local import LocalArm
from calamari_bench.methods import BRIDGE, Setup
from calamari_bench.scoring import summarize
from calamari_core.contact import ContactPatch
from calamari_core.errors import CalamariError, Code
from calamari_core.poses import planar_pose, wrap, yaw_of
from calamari_core.task import Task, load_task
from calamari_core.tool import load_tool
from calamari_mppi.reacher import Reacher
from calamari_mppi.settings import PlannerSettings
from calamari_sim.scene import draw_scene
from calamari_sim.scene_file import SceneFile, load_scene_file
from calamari_sim.simulator import Simulator

SEED = 500_001


@pytest.fixture
def wipe(config):
    def run(tool="sponge", method="ours", seed=SEED, **scene):
        task, held = load_task(config / "tasks/wipe.yaml"), load_tool(config / f"tools/{tool}.yaml")
        return run_episode(
            Setup([task], held, SceneFile(**scene), method, None), seed, "wipe the dots up"
        )

    return run


@pytest.mark.parametrize("tool", ["sponge", "small_sponge", "handled_brush"])
def test_each_tool_cleans_the_table_gently_and_stops(wipe, tool):
    result = wipe(tool)
    assert (result["status"], result["score"]) == ("succeeded", 1)
    assert result["peak_force_n"] <= 15
    assert result["area_m2"] <= AREA_BUDGET


def test_any_surface_is_cleaned_with_an_even_force(wipe, config):
    shares = []  # One episode's varies too much with rounding to be judged alone.
    for name in ("tilted", "whiteboard", "curved", "askew", "wrist_camera"):
        result = wipe(**dict(load_scene_file(config / f"scenes/{name}.yaml")))
        assert (result["status"], result["score"]) == ("succeeded", 1), name
        shares.append(result["force_in_band"])
    assert np.mean(shares) > 0.9


def test_a_hard_pad_holds_its_force_too(wipe, config):
    scene = dict(load_scene_file(config / "scenes/askew.yaml"))
    results = [wipe("hard_sponge", seed=SEED + index, **scene) for index in range(3)]
    assert np.mean([result["force_in_band"] for result in results]) > 0.9
    assert max(result["peak_force_n"] for result in results) < 15


def test_a_calibration_that_is_1_cm_off_does_not_make_the_arm_its_own_obstacle(config, sponge):
    scene, task = (
        load_scene_file(config / "scenes/askew.yaml"),
        load_task(config / "tasks/wipe.yaml"),
    )
    result = run_episode(Setup([task], sponge, scene, "ours", None), 500_012, "wipe the dots up")
    assert (result["status"], result["score"]) == ("succeeded", 1)


def test_patches_among_mugs_and_boxes_are_cleaned_and_none_of_those_moves(wipe, config):
    result = wipe(**dict(load_scene_file(config / "scenes/cluttered.yaml")))
    assert (result["status"], result["score"], result["kept"]) == ("succeeded", 1, 1)


def test_the_papers_stiffness_serves_in_the_simulator_but_is_refused_by_default(config, sponge):
    task = Task(tool_kind="wiper", force=6, goal_limit=40, stiffness="paper_rigid")
    assert (
        run_episode(Setup([task], sponge, SceneFile(), "oracle", None), SEED, "wipe")["score"] == 1
    )
    with pytest.raises(CalamariError, match="controller accepts"):
        BRIDGE.impedance.require_allowed(task.stiffness_vector)


def test_a_clean_table_is_not_touched(wipe):
    result = wipe(specks={"count": (0, 0)}, objects=(3, 3))
    assert (result["status"], result["goals"], result["peak_force_n"]) == ("succeeded", 0, 0)


def test_specks_that_the_arm_hides_at_first_are_found(wipe):
    overhead = {"position": (0.6, 0, 1.3), "spread": 0}
    hidden = {"count": (5, 5), "square": (0.04, 0.04), "x": (0.33, 0.33), "y": (0, 0)}
    result = wipe(camera=overhead, specks=hidden)
    assert (result["status"], result["score"]) == ("succeeded", 1)


def test_a_seed_repeats_exactly(wipe):
    assert wipe(method="oracle") == wipe(method="oracle")


@pytest.mark.parametrize("method", ["raster", "random"])
def test_blind_methods_stop_at_the_area_budget(wipe, method):
    result = wipe(method=method)
    assert result["status"] == "area_budget"
    assert result["area_m2"] == pytest.approx(AREA_BUDGET, rel=0.01)


def test_a_success_needs_every_speck_the_area_and_a_stop():
    good = {"status": "succeeded", "score": 1, "area_m2": 0.05, "peak_force_n": 9, "path_m": 1}
    good |= {"kept": 1, "goals": 5, "sim_time_s": 20}
    flaws = ({}, {"score": 0.99}, {"area_m2": 0.071}, {"status": "goal_limit", "peak_force_n": 12})
    summary = summarize([good | flaw for flaw in flaws], AREA_BUDGET)
    assert (summary["success_rate"], summary["peak_force_n"]) == (0.25, 12)


@pytest.fixture
def reach(sponge):
    simulator = Simulator(draw_scene(SceneFile(), SEED, sponge), sponge, BRIDGE.impedance)
    forces = []  # From the pad's spring, which no taring can fool.
    reacher = Reacher(
        LocalArm(simulator, BRIDGE),
        sponge,
        PlannerSettings(),
        lambda _: forces.append(2000 * simulator.data.qpos[7]),
    )

    def go(x, y, yaw=0.0, height_error=0.0, stay=True, press=False):
        pose = planar_pose(x, y, simulator.scene.table_height + height_error, yaw)
        return reacher.reach(ContactPatch(pose, 0.15, 0.07), 6.0, press, stay)

    return go, simulator, forces


@pytest.mark.parametrize("height_error", [-0.035, -0.012, 0.012])
def test_it_lands_by_touch_holds_its_force_and_lifts(reach, height_error):
    go, simulator, forces = reach
    go(0.45, -0.1, height_error=height_error)
    end = go(0.5, 0.15, 0.6, height_error, stay=False)[-1]
    np.testing.assert_allclose(end.center, (0.5, 0.15, simulator.scene.table_height), atol=0.006)
    assert abs(wrap(yaw_of(end.pose) - 0.6, np.pi)) < 0.2
    assert np.mean(forces) == pytest.approx(6, abs=0.5)
    assert simulator.score().peak_force_n < 15
    assert simulator.body_pose("pad")[2, 3] > simulator.scene.table_height + height_error + 0.06


def test_an_unreachable_goal_moves_nothing(reach):
    go, simulator, _ = reach
    with pytest.raises(CalamariError) as raised:
        go(0.79, 0.44)
    assert (raised.value.code, simulator.reading.stamp) == (Code.UNREACHABLE, 0)


@pytest.mark.parametrize(
    ("height_error", "code"), [(0.06, Code.SURFACE_NOT_FOUND), (-0.065, Code.FORCE_LIMIT)]
)
def test_a_surface_far_from_where_it_was_seen_ends_the_goal_gently(reach, height_error, code):
    go, simulator, _ = reach
    with pytest.raises(CalamariError) as raised:
        go(0.45, 0, height_error=height_error)
    assert raised.value.code is code
    assert simulator.score().peak_force_n < 15


def test_a_press_that_misses_its_button_does_not_succeed_on_the_table(reach):
    go, simulator, _ = reach
    with pytest.raises(CalamariError) as raised:
        go(0.45, 0, height_error=0.028, press=True)
    assert (raised.value.code, simulator.score().peak_force_n) == (Code.SURFACE_NOT_FOUND, 0)
