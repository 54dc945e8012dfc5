"""The brush that bends, and the model that predicts where it touches."""

import numpy as np
import pytest

from calamari_bench.bending import random_slides
from calamari_bench.episode import run_episode
from calamari_bench.local import LocalArm
from calamari_bench.methods import BRIDGE, RIGID, Setup
from calamari_core.contact import ContactPatch
from calamari_core.poses import planar_pose
from calamari_core.task import load_task
from calamari_core.tool import load_tool
from calamari_core.weights_file import load_weights
from calamari_mppi.compliant.model import LineNetwork
from calamari_mppi.compliant.training import compare, fit
from calamari_mppi.reacher import Reacher
from calamari_mppi.settings import MppiSettings, PlannerSettings
from calamari_sim.bristles import contact_line
from calamari_sim.scene import draw_scene
from calamari_sim.scene_file import SceneFile, load_scene_file
from calamari_sim.simulator import Simulator

SEED = 500_001


@pytest.fixture(scope="module")
def brush(config):
    return load_tool(config / "tools/soft_brush.yaml")


@pytest.fixture(scope="module")
def transitions(brush):
    return random_slides(brush, SEED)


def test_the_shipped_model_has_under_half_the_rigid_error(brush, transitions):
    errors = compare(
        load_weights(LineNetwork(), brush.contact_weights, "tool contact"), transitions
    )
    assert errors["rigid_error_m"] > 0.005
    assert errors["learned_error_m"] < errors["rigid_error_m"] / 2


def test_training_learns_the_bend(transitions):
    errors = compare(fit(transitions, steps=300, seed=0), transitions)
    assert errors["learned_error_m"] < errors["rigid_error_m"] / 2


@pytest.mark.parametrize(("mppi", "least", "most"), [(MppiSettings(), 0, 0.01), (RIGID, 0.015, 1)])
def test_only_the_learned_model_brings_the_tips_to_the_goal(brush, mppi, least, most):
    simulator = Simulator(draw_scene(SceneFile(), SEED, brush), brush, BRIDGE.impedance)
    reacher = Reacher(LocalArm(simulator, BRIDGE), brush, PlannerSettings(mppi=mppi))
    for y in (-0.08, 0.08):
        goal = ContactPatch(planar_pose(0.5, y, simulator.scene.table_height), 0.1, 0.012)
        reacher.reach(goal, 4.5, press=y < 0, stay_in_contact=True)
    assert least < np.linalg.norm(contact_line(simulator.data).mean(axis=0) - goal.center) < most


def test_it_sweeps(config, brush):
    task, scene = (
        load_task(config / "tasks/sweep.yaml"),
        load_scene_file(config / "scenes/sweep.yaml"),
    )
    result = run_episode(Setup([task], brush, scene, "ours", None), SEED, "sweep dirt to dustpan")
    assert (result["status"], result["score"]) == ("succeeded", 1)
