"""Objects are drawn by the formulas for their surfaces, with no help from the simulator."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from calamari_core.clouds import View
from calamari_core.errors import CalamariError, Code
from calamari_core.standing import StablePose, require_confidence
from reorient_planner.methods import load_ranker
from reorient_planner.surface_points import surface_of

EYES = np.array([(0.7, 0, 0.6), (0, 0.7, 0.6), (-0.7, 0, 0.6), (0, -0.7, 0.6)])


@pytest.fixture(scope="module")
def predictor():
    return load_ranker()


def scan(is_inside, size, noise=0.004):
    """Views of a solid, by stepping along each ray until it is inside."""
    rng, views = np.random.default_rng(0), []
    for eye in EYES:
        rays = rng.uniform((-size, -size, -size / 2), (size, size, 1.5 * size), (9000, 3)) - eye
        rays /= np.linalg.norm(rays, axis=1, keepdims=True)
        steps = np.linalg.norm(eye) + np.linspace(-1.8, 1.2, 200) * size
        hits = is_inside(*np.moveaxis(eye + rays[:, None] * steps[:, None], -1, 0))
        ranges = steps[hits.argmax(axis=1)] + rng.normal(0, noise, len(rays))
        views.append(View((eye + rays * ranges[:, None])[hits.any(axis=1)], eye))
    return views


def box(length, width, height):
    return lambda x, y, z: (abs(x) < length / 2) & (abs(y) < width / 2) & (z > 0) & (z < height)


def test_smoothing_halves_the_noise_and_finds_the_middle():
    surface = surface_of(scan(lambda x, y, z: x**2 + y**2 + (z - 0.06) ** 2 < 0.06**2, 0.08))
    assert np.std(np.linalg.norm(surface.points - (0, 0, 0.06), axis=1)) < 0.0015
    np.testing.assert_allclose(surface.centers[0], (0, 0, 0.06), atol=0.005)


@pytest.mark.parametrize("length", [0.05, 0.15, 0.33])
def test_a_lying_box_of_any_size_is_stood_on_its_end(predictor, length):
    views = scan(box(length, 0.5 * length, 0.35 * length), 0.65 * length, noise=0.002)
    best = predictor.rank(views)[0]
    assert abs(best.contact_normal[0]) > np.cos(0.08)
    assert best.height == pytest.approx(length, rel=0.08)
    assert best.margin == pytest.approx(np.arctan(0.35), abs=0.12)


def test_the_flat_end_is_chosen_over_the_round_one(predictor):
    def bullet(x, y, z):
        return (x < 0.07) & (np.minimum(x + 0.03, 0) ** 2 + y**2 + (z - 0.04) ** 2 < 0.04**2)

    assert predictor.rank(scan(bullet, 0.1))[0].contact_normal[0] > np.cos(0.1)


@pytest.mark.parametrize(
    ("sides", "objective"), [((0.06, 0.08, 0.14), "tallest"), ((0.14, 0.1, 0.04), "most_stable")]
)
def test_an_object_that_stands_well_is_left_alone(predictor, sides, objective):
    best = predictor.rank(scan(box(*sides), 0.1), objective)[0]
    assert best.is_present_pose
    np.testing.assert_allclose(best.rotation_onto(np.array([0, 0, 1])), np.eye(3), atol=1e-9)


def test_a_bowl_is_not_turned_over(predictor):
    def bowl(x, y, z):
        radius = np.hypot(x, y)
        return (z > 0) & (z < 0.07) & (radius < 0.03 + z) & ((z < 0.006) | (radius > 0.02 + z))

    assert predictor.rank(scan(bowl, 0.11)[:1])[0].is_present_pose


def test_an_egg_with_no_flat_is_declined(predictor):
    poses = predictor.rank(
        scan(lambda x, y, z: (x / 1.6) ** 2 + y**2 + (z - 0.05) ** 2 < 0.05**2, 0.1)
    )
    with pytest.raises(CalamariError) as raised:
        require_confidence(poses[0])
    assert raised.value.code is Code.NO_STABLE_POSE


directions = st.tuples(*[st.floats(-3, 3)] * 3).map(
    lambda v: Rotation.from_rotvec(v).as_matrix()[2]
)


@given(directions, directions)
def test_the_rotation_lays_the_face_on_the_surface_by_the_shortest_turn(normal, surface):
    rotation = StablePose(normal, np.empty((0, 3)), np.zeros(3), 0, 0, 1).rotation_onto(surface)
    np.testing.assert_allclose(rotation @ normal, -surface, atol=1e-6)
    turn = Rotation.from_matrix(rotation).magnitude()
    assert turn == pytest.approx(np.arccos(np.clip(-normal @ surface, -1, 1)), abs=1e-5)
