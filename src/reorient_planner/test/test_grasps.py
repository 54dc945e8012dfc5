import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calamari_core.poses import invert, planar_pose, transform
from reorient_planner.grasps import find_grasps
from reorient_planner.resting import resting_normals


def box_points(sides):
    """On the faces of a box that lies on the table."""
    points = np.random.default_rng(0).uniform(-1, 1, (3000, 3))
    return (points / np.abs(points).max(axis=1, keepdims=True) + (0, 0, 1)) * np.array(sides) / 2


@settings(max_examples=12)
@given(st.floats(0.09, 0.25), st.floats(0.02, 0.068), st.floats(0.025, 0.06), st.floats(-3, 3))
def test_a_lying_box_is_held_by_its_sides_with_the_hand_clear_of_it(length, width, height, yaw):
    turn, box = planar_pose(0, 0, 0, yaw), box_points((length, width, height))
    center, end = np.array([0, 0, height / 2]), turn[:3, 0]
    grasp = next(find_grasps(transform(turn, box), center, end, max_tilt=1.4))
    in_box = invert(turn) @ grasp.table_from_tcp
    assert abs(in_box[1, 1]) > 0.995
    assert grasp.width == pytest.approx(width, abs=0.002)
    assert abs(in_box[1, 3]) < 0.002
    assert min(-in_box[2, 2], in_box[0, 2]) > np.cos(1.4)  # It leans little enough at both ends.
    local = transform(invert(in_box), box)
    assert local[np.abs(local[:, 0]) < 0.032, 2].min() > -0.037  # The palm
    tips = transform(in_box, np.array([(x, 0.04, 0.009) for x in (-0.01, 0.01)]))
    assert tips[:, 2].min() > 0


def test_what_is_wider_than_the_hand_has_no_grasp():
    points, center = box_points((0.2, 0.085, 0.05)), np.array([0, 0, 0.025])
    assert not list(find_grasps(points, center, np.array([1.0, 0, 0]), 1.4))


def test_no_single_grasp_turns_a_box_upside_down_but_its_sides_are_stepping_stones():
    points, center = box_points((0.06, 0.05, 0.04)), np.array([0, 0, 0.02])
    assert not list(find_grasps(points, center, np.array([0, 0, 1.0]), 1.4))
    normals = resting_normals(points, center)
    assert len(normals) == 6
    assert np.abs(normals).max(axis=1).min() > 0.995
