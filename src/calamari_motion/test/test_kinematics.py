import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calamari_core.poses import make_pose, planar_pose, rotation_matrix
from calamari_motion.kinematics import READY_JOINTS, Kinematics
from calamari_motion.travel import TRAVEL_HEIGHT, path_over

# Franka's published modified Denavit-Hartenberg table: a, d, alpha in quarter turns.
DH = [
    (0, 0.333, 0),
    (0, 0, -1),
    (0, 0.316, 1),
    (0.0825, 0, 1),
    (-0.0825, 0.384, -1),
    (0, 0, 1),
    (0.088, 0, 1),
]


def published_forward(joints):
    pose = np.eye(4)
    for (a, d, alpha), angle in zip(DH, joints, strict=True):
        twist = make_pose((a, 0, 0), rotation_matrix((alpha * np.pi / 2, 0, 0)))
        pose = pose @ twist @ planar_pose(0, 0, d, angle)
    return pose @ planar_pose(0, 0, 0.107 + 0.1034, -np.pi / 4)


@pytest.fixture(scope="module")
def kinematics(sponge):
    return Kinematics(sponge)


@given(st.tuples(*[st.floats(-2, 2)] * 7))
def test_forward_kinematics_match_the_published_table(kinematics, joints):
    np.testing.assert_allclose(
        kinematics.forward(np.array(joints)), published_forward(joints), atol=1e-5
    )


@given(st.floats(0.32, 0.68), st.floats(-0.28, 0.28), st.floats(-0.05, 0.08), st.floats(-1.2, 1.2))
def test_the_whole_work_area_is_in_reach(kinematics, sponge, x, y, z, yaw):
    wanted = planar_pose(x, y, z, yaw) @ sponge.tool_from_tcp
    joints = kinematics.inverse(wanted, READY_JOINTS)
    np.testing.assert_allclose(published_forward(joints), wanted, atol=0.006)


def test_a_pose_out_of_reach_has_no_solution(kinematics, sponge):
    assert kinematics.inverse(planar_pose(0.9, 0.3) @ sponge.tool_from_tcp, READY_JOINTS) is None


def test_travel_goes_up_before_it_goes_across(sponge):
    start, end = (planar_pose(x, 0, 0.12) @ sponge.tool_from_tcp for x in (0.4, 0.6))
    path = path_over(start, end, planar_pose(0, 0, 0.1), sponge)
    high = 0.1 + TRAVEL_HEIGHT
    faces = [sponge.face_at(pose).center for pose in path]
    np.testing.assert_allclose(faces, [(0.4, 0, high), (0.6, 0, high), (0.6, 0, 0.12)], atol=1e-9)
