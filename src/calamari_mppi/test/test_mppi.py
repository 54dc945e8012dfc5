import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from calamari_core.errors import CalamariError
from calamari_core.poses import wrap
from calamari_motion.footprint import MARGIN, body_boxes, least_gaps
from calamari_mppi import costs
from calamari_mppi.mppi import Mppi, improve, roll_out
from calamari_mppi.parts import load_parts
from calamari_mppi.problem import Packed, unpack
from calamari_mppi.settings import MppiSettings, SlideSettings

SIZE = (0.15, 0.07)


@pytest.fixture
def mppi(sponge):
    planner = Mppi(MppiSettings(), SlideSettings(), sponge)
    planner.problem.set(goal_size=SIZE, then=(0, 0, 0, *SIZE))
    return planner


@pytest.fixture(scope="module")
def at(sponge):
    """What the costs see of a tool that stands at one place."""
    mppi = Mppi(MppiSettings(), SlideSettings(), sponge)

    def look(place, **problem):
        mppi.problem.set(start=place, **problem)
        unpacked = unpack(torch.from_numpy(mppi.problem.vector))
        return roll_out(torch.zeros(1, 1, 4), unpacked, mppi.parts), unpacked

    return look


def drive(mppi, start, steps=300):
    """The places of an ideal tool, every 20 ms."""
    places = [np.array(start, float)]
    for _ in range(steps):
        velocity = mppi.step(places[-1]).actions[0] / mppi.step_time
        assert np.hypot(*velocity[:2]) <= 0.1 + 1e-6
        assert abs(velocity[3]) <= 0.5 + 1e-6
        places.append(places[-1] + 0.02 * velocity)
    return np.array(places)


@given(st.floats(-3, 3), st.floats(0.05, 0.25), st.floats(0.03, 0.12), st.floats(-0.3, 0.3))
def test_the_iou_is_that_of_the_exact_polygons_wherever_the_tool_is(at, yaw, length, width, x):
    tool = cv2.boxPoints(((0, 0), (150, 70), np.degrees(yaw)))
    goal = cv2.boxPoints(((0, 0), (1000 * length + 1e-3, 1000 * width + 1e-3), 0))
    overlap = cv2.intersectConvexConvex(tool, goal)[0]
    exact = overlap / (150 * 70 + 1e6 * length * width - overlap)
    mismatch = costs.iou(*at((x, 0.1, 0, yaw), goal_size=(length, width)))
    assert 1 - mismatch.item() == pytest.approx(exact, abs=0.08)


@pytest.mark.parametrize(
    ("height", "lost", "penetrated"), [(0.004, 0.004, 0), (0, 0, 0), (-0.004, 0, 0.003)]
)
def test_the_constraints_penalise_hovering_and_digging(at, height, lost, penetrated):
    assert costs.lost_contact(*at((0, 0, height, 0))).item() == pytest.approx(lost)
    assert costs.penetration(*at((0, 0, height, 0))).item() == pytest.approx(penetrated)


@pytest.mark.parametrize(
    "start",
    [(0.2, -0.1, 0.004, 0.7), (-0.05, 0, -0.004, np.pi / 2), (0, 0.3, 0, 2.6), (0, 0, 0, 0)],
)
def test_it_reaches_the_goals_centre_direction_and_surface(mppi, start):
    x, y, z, yaw = drive(mppi, start)[-1]
    assert np.hypot(x, y) < 0.002
    assert abs(z) < 0.001
    assert abs(wrap(yaw, np.pi)) < 0.1


def test_it_flows_through_a_goal_only_if_another_follows(mppi):
    def speed_beside_the_goal():
        mppi.warm_start(np.zeros_like(mppi.actions))
        places = drive(mppi, (0.1, 0, 0, 0), steps=60)
        nearest = np.hypot(*places[:-1, :2].T).argmin()
        return np.linalg.norm(places[nearest + 1, :2] - places[nearest, :2]) / 0.02

    assert speed_beside_the_goal() < 0.03
    mppi.problem.set(then=(-0.05, 0.1, 0, *SIZE), pass_reach=(0.02, 0.02))
    assert speed_beside_the_goal() > 0.08


def test_it_stops_turning_at_a_joints_limit(mppi):
    place, turns = np.array([0.05, 0, 0, 0.8]), np.zeros((3, 7))
    turns[2, 6] = 1
    for _ in range(100):
        mppi.problem.set(joint_turns=turns, joint_room=np.outer([0.5 - place[3], 9], np.eye(7)[6]))
        place = drive(mppi, place, steps=1)[-1]
    assert place[3] == pytest.approx(0.5, abs=0.04)


def test_it_stops_short_of_where_the_arm_is_too_weak(mppi):
    place = np.array([0.1, 0, 0, 0])
    for _ in range(100):
        mppi.problem.set(leverage=(0.35 + 10 * (place[0] - 0.04), 10, 0, 0))
        place = drive(mppi, place, steps=1)[-1]
    assert place[0] == pytest.approx(0.04, abs=0.005)


@pytest.mark.parametrize("top", [(0.1, 0.04, 0.03), (0.1, 0.105, 0.1)])  # By the tool; the hand
def test_it_swerves_round_an_obstacle(mppi, sponge, top):
    mppi.problem.set(obstacles=top)
    places = drive(mppi, (0.22, 0, 0, 0))
    assert least_gaps(places, np.array([top]), body_boxes(sponge)).min() > 0.8 * MARGIN
    assert np.hypot(*places[-1, :2]) < 0.003


def test_equal_costs_give_no_action(mppi):
    mppi.tuning[0] = torch.inf  # At this temperature no cost matters.
    np.testing.assert_allclose(mppi.step(np.array([0.1, 0, 0, 0.3])).actions, 0, atol=1e-7)


def test_parts_from_another_package_steer_the_plan(sponge, tmp_path, monkeypatch):
    (tmp_path / "my_parts.py").write_text(
        "from calamari_mppi.contact_model import rigid\n"
        "def trailing(places, actions, problem):\n"
        "    contact = rigid(places, actions, problem)\n"
        "    return contact._replace(center=contact.center - 0.01)\n"
        "def keep_right(rollouts, problem):\n"
        "    return 50 * rollouts.places[..., 1].clamp(min=0)\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    settings = MppiSettings(extra_costs=("my_parts:keep_right",), contact_model="my_parts:trailing")
    parts, weights = load_parts(settings, sponge)
    problem = Packed()
    problem.set(bounds=0.02, goal_size=SIZE, face_area=0.01)
    noise = 0.01 * torch.randn(4000, 1, 4, generator=torch.Generator().manual_seed(0))
    tuning = torch.tensor([3e-4, 0, *(w * (name != "jerk") for name, w in weights.items())])
    action = improve(torch.zeros(1, 4), noise, torch.from_numpy(problem.vector), tuning, parts)[0][
        0
    ]
    assert action[0] == pytest.approx(0.01, abs=0.004)
    assert action[1] < 0.001


@pytest.mark.parametrize("name", ["no_such_package:cost", "math:no_such_cost", "math:pi", ""])
def test_a_part_that_is_not_there_is_named(sponge, name):
    with pytest.raises(CalamariError, match=f"part `{name}`"):
        load_parts(MppiSettings(extra_costs=(name,)), sponge)
