import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from calamari_core.cell import Workspace
from calamari_core.contact import ContactPatch
from calamari_core.errors import CalamariError
from calamari_core.poses import planar_pose, wrap, yaw_of
from calamari_core.protocols import Query
from calamari_perception.policy import ContactPolicy
from calamari_perception.shipped import SHIPPED_WEIGHTS

OURS = {"model": "calamari contact goal", "format": "1"}
WIPE = Query("wipe the dots up")


@pytest.fixture(scope="module")
def policy():
    return ContactPolicy(Workspace())


@pytest.mark.parametrize("ink", [(20, 20, 20), (250, 250, 250), (200, 30, 30)])
def test_the_goal_lands_on_a_single_dot(policy, table_frame, ink):
    goal = policy.predict(table_frame(dots=[(0.6, -0.17)], ink=ink), [], WIPE).goal
    np.testing.assert_allclose(goal.center, (0.6, -0.17, 0.05), atol=0.008)
    assert (goal.length, goal.width) == pytest.approx((0.15, 0.07), rel=0.1)


@pytest.mark.parametrize("dot", [(0.5, 0.0), (0.44, -0.06), (0.55, 0.07)])
def test_a_lone_faint_dot_is_found_on_a_small_surface(table_frame, dot):
    policy = ContactPolicy(Workspace(surface_x=(0.41, 0.57), surface_y=(-0.1, 0.1)))
    goal = policy.predict(table_frame(dots=[dot], ink=(130, 115, 95)), [], WIPE).goal
    np.testing.assert_allclose(goal.center[:2], dot, atol=0.01)


@pytest.mark.parametrize("yaw", [0.0, 0.7, -1.1])
def test_the_patch_lies_along_a_row_of_dots(policy, table_frame, yaw):
    dots = np.array([0.5, 0.05]) + np.outer(np.linspace(-0.06, 0.06, 9), (np.cos(yaw), np.sin(yaw)))
    goal = policy.predict(table_frame(dots=dots), [], WIPE).goal
    assert abs(wrap(yaw_of(goal.pose) - yaw, np.pi)) < 0.3


def test_two_valid_goals_are_not_blurred_into_one_between_them(policy, table_frame):
    frame = table_frame(dots=[(0.5, -0.1), (0.5, 0.1)])
    assert abs(policy.predict(frame, [], WIPE).goal.center[1]) == pytest.approx(0.1, abs=0.008)


def test_what_the_stroke_in_progress_will_cover_is_left_to_it(policy, table_frame):
    planned = [ContactPatch(planar_pose(0.5, -0.1, 0.05), 0.15, 0.07)]
    frame = table_frame(dots=[(0.5, -0.1), (0.51, -0.09), (0.5, 0.1)])
    goal = policy.predict(frame, [], Query("wipe", planned=planned)).goal
    assert goal.center[1] == pytest.approx(0.1, abs=0.008)


def test_it_does_not_slide_through_an_object_to_its_next_goal(policy, table_frame):
    query = Query("wipe", planned=[ContactPatch(planar_pose(0.5, -0.09, 0.05), 0.15, 0.07)])
    assert policy.predict(table_frame(dots=[(0.5, 0.1)]), [], query).goal
    assert not policy.predict(table_frame(dots=[(0.5, 0.1)], box=(0.5, 0)), [], query).goal


def test_a_clean_table_with_an_object_on_it_needs_nothing(policy, table_frame):
    assert policy.predict(table_frame(box=(0.5, 0)), [], WIPE).goal is None


def test_the_shipped_weights_are_small():
    assert SHIPPED_WEIGHTS.stat().st_size < 5e6


@pytest.mark.parametrize(
    ("metadata", "factor", "cause"),
    [
        (None, 1, "another model"),
        (OURS | {"format": "99"}, 1, "format 99"),
        (OURS, torch.nan, "damaged"),
    ],
)
def test_unusable_weights_are_named(tmp_path, metadata, factor, cause):
    weights = {name: value * factor for name, value in load_file(SHIPPED_WEIGHTS).items()}
    save_file(weights, tmp_path / "w.safetensors", metadata)
    with pytest.raises(CalamariError, match=cause):
        ContactPolicy(Workspace(), tmp_path / "w.safetensors")
