import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from calamari_core.poses import wrap
from calamari_mppi import costs
from calamari_mppi.contact_model import rigid_contact, sample_face
from calamari_mppi.mppi import MAX_SHIFT, MAX_TURN, Mppi, pose_cost
from calamari_mppi.settings import MppiSettings

SIZE, FREE = (0.15, 0.07), (-9.0, 9.0)


@pytest.fixture(scope="module")
def mppi(sponge):
    return Mppi(MppiSettings(), sponge)


def settle(mppi, start, yaw_range=FREE):
    mppi.reset()
    pose = np.array(start, float)
    for _ in range(150):
        action = mppi.step(pose, SIZE, yaw_range).action
        assert np.hypot(*action[:2]) <= MAX_SHIFT + 1e-6
        assert abs(action[3]) <= MAX_TURN + 1e-6
        pose = pose + 0.2 * action
    return pose


@given(st.floats(-3, 3), st.floats(0.05, 0.25), st.floats(0.03, 0.12), st.floats(-0.3, 0.3))
def test_the_iou_is_that_of_the_exact_polygons_wherever_the_tool_is(sponge, yaw, length, width, x):
    points, area = sample_face(sponge)
    pose = torch.tensor([[[x, 0.1, 0, yaw]]])
    contact = rigid_contact(pose, torch.tensor(points).float(), torch.tensor(area))
    tool = cv2.boxPoints(((0, 0), (150, 70), np.degrees(yaw)))
    goal = cv2.boxPoints(((0, 0), (1000 * length + 1e-3, 1000 * width + 1e-3), 0))
    overlap = cv2.intersectConvexConvex(tool, goal)[0]
    exact = overlap / (150 * 70 + 1e6 * length * width - overlap)
    mismatch = costs.shape_mismatch(contact, torch.tensor([length, width]))
    assert 1 - mismatch.item() == pytest.approx(exact, abs=0.05)


@pytest.mark.parametrize(
    ("height", "lost", "penetrated"), [(0.004, 0.004, 0), (0, 0, 0), (-0.004, 0, 0.003)]
)
def test_the_constraints_penalise_hovering_and_digging(mppi, height, lost, penetrated):
    contact = rigid_contact(torch.tensor([[[0.0, 0, height, 0]]]), mppi.points, torch.tensor(0.01))
    assert costs.lost_contact(contact).item() == pytest.approx(lost)
    assert costs.penetration(contact).item() == pytest.approx(penetrated)


@pytest.mark.parametrize(
    "start",
    [(0.2, -0.1, 0.004, 0.7), (-0.05, 0, -0.004, np.pi / 2), (0, 0.3, 0, 2.6), (0, 0, 0, 0)],
)
def test_it_reaches_the_goals_centre_direction_and_surface(mppi, start):
    x, y, z, yaw = settle(mppi, start)
    assert np.hypot(x, y) < 0.002
    assert abs(z) < 0.0005
    assert abs(wrap(yaw, np.pi)) < 0.06


def test_it_stops_turning_at_the_wrists_limit(mppi):
    assert settle(mppi, (0.05, 0, 0, 0.8), (0.5, 1.0))[3] == pytest.approx(0.5, abs=0.08)


def test_the_compiled_step_improves_on_standing_still(mppi):
    mppi.reset()
    pose = np.array([0.03, 0.02, 0.002, 0.5])
    poses = torch.tensor(np.array([pose, pose + mppi.step(pose, SIZE, FREE).action])).float()
    problem = torch.tensor([*pose, *SIZE, *FREE]).float()
    before, after = pose_cost(poses[:, None], problem, mppi.points, mppi.tuning)
    assert after < 0.7 * before


def test_equal_costs_give_no_action(sponge):
    flat = Mppi(MppiSettings(), sponge)
    flat.tuning[0] = torch.inf  # At this temperature no cost matters.
    np.testing.assert_allclose(
        flat.step(np.array([0.1, 0, 0, 0.3]), SIZE, FREE).action, 0, atol=1e-6
    )
