import numpy as np
import pytest

from calamari_tasks.tops import top_of


def post(top):
    """Noisy points of a round post at (0.1, 0.05), whose top's height is a function of place."""
    rng = np.random.default_rng(0)
    radii = 0.025 * np.sqrt(rng.uniform(0, 3, 6000)).clip(max=1)
    flat = radii * np.exp(2j * np.pi * rng.random(6000))
    heights = top(flat) * np.where(radii < 0.025, 1, rng.random(6000))
    return np.column_stack([flat.real + 0.1, flat.imag + 0.05, heights]) + rng.normal(
        0, 0.001, (6000, 3)
    )


def test_a_level_top_is_found_to_the_millimetre():
    top = top_of(post(lambda flat: 0.08))
    np.testing.assert_allclose(top.point, (0.1, 0.05, 0.08), atol=0.001)
    assert top.radius == pytest.approx(0.025, abs=0.004)


@pytest.mark.parametrize(
    "shape",
    [
        lambda flat: 0.08 - abs(flat),
        lambda flat: 0.08 + 0.5 * flat.real,
        lambda flat: 0.055 + np.sqrt(0.026**2 - abs(flat) ** 2),
    ],
)
def test_a_point_a_slope_and_a_dome_are_not_level(shape):
    assert top_of(post(shape)).radius < 0.004
