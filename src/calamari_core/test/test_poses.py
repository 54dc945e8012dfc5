import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from calamari_core import poses
from calamari_core.contact import ContactPatch, sweep

vectors = st.tuples(*[st.floats(-1.7, 1.7)] * 3).map(np.array)
rigid = st.builds(
    lambda p, r: poses.make_pose(p, Rotation.from_rotvec(r).as_matrix()), vectors, vectors
)


def angle_between(a, b):
    return Rotation.from_matrix(a[:3, :3] @ b[:3, :3].T).magnitude()


@given(rigid)
def test_invert_is_the_matrix_inverse(pose):
    np.testing.assert_allclose(poses.invert(pose), np.linalg.inv(pose), atol=1e-9)


@given(rigid)
def test_quaternions_round_trip(pose):
    again = poses.pose_from_quaternion(pose[:3, 3], poses.quaternion_of(pose))
    np.testing.assert_allclose(again, pose, atol=1e-9)


@given(rigid, rigid, st.floats(0, 1), st.floats(0, 1))
def test_a_step_is_bounded_and_heads_straight_for_its_end(start, end, distance, angle):
    step = poses.step_towards(start, end, distance, angle)
    gap = np.linalg.norm(end[:3, 3] - start[:3, 3])
    assert np.linalg.norm(step[:3, 3] - start[:3, 3]) <= distance + 1e-9
    assert np.linalg.norm(end[:3, 3] - step[:3, 3]) == pytest.approx(
        max(gap - distance, 0), abs=1e-9
    )
    assert angle_between(step, start) <= angle + 1e-4
    assert angle_between(end, step) == pytest.approx(
        max(angle_between(end, start) - angle, 0), abs=1e-4
    )


@given(vectors.filter(lambda v: np.linalg.norm(v) > 0.1))
def test_a_pose_on_a_plane_is_rigid_with_z_along_the_normal(normal):
    pose = poses.pose_on_plane((1, 2, 3), normal)
    assert poses.is_rigid(pose)
    np.testing.assert_allclose(pose[:3, 2], normal / np.linalg.norm(normal), atol=1e-9)


@pytest.mark.parametrize("xyzw", [(0, 0, 0, 0), (np.nan, 0, 0, 1), (0, 0, 0, 2), (np.inf, 0, 0, 0)])
def test_a_broken_quaternion_gives_no_pose(xyzw):
    assert not poses.is_rigid(poses.pose_from_quaternion((0, 0, 0), xyzw))


def test_a_mirror_is_not_rigid():
    assert not poses.is_rigid(np.diag([1.0, 1, -1, 1]))


def test_a_sweep_turns_a_rectangle_the_short_way():
    start = ContactPatch(poses.planar_pose(0, 0, 0, np.radians(170)), 0.15, 0.07)
    patches = sweep(start, start.at(poses.planar_pose(0.1, 0)))
    assert np.degrees(poses.yaw_of(patches[0].pose)) == pytest.approx(-10)
    np.testing.assert_allclose(
        [patches[0].center, patches[-1].center], [(0, 0, 0), (0.1, 0, 0)], atol=1e-12
    )
    assert np.abs(np.diff([patch.corners for patch in patches], axis=0)).max() <= 0.005
