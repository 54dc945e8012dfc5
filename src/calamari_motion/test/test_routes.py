import numpy as np
import pytest

from calamari_core.cell import Workspace
from calamari_core.hand import HAND_TILT
from calamari_core.poses import invert, make_pose, planar_pose
from calamari_motion.clearance import Clearance, Situation
from calamari_motion.kinematics import READY_JOINTS, Kinematics
from calamari_motion.routes import Router

NOTHING = np.empty((0, 3))


def down(x, y, z):
    return make_pose((x, y, z), np.diag([1.0, -1, -1]))


def block(low, high):
    return np.random.default_rng(0).uniform(low, high, (3000, 3))


@pytest.fixture(scope="module")
def kinematics():
    return Kinematics(None)


def router(kinematics, obstacles=NOTHING, load=None):
    return Router(kinematics, Workspace(tilt=HAND_TILT), Clearance(np.eye(4), obstacles, load))


@pytest.mark.parametrize("height", [0.05, 0.15, 0.25])
def test_a_route_takes_hand_and_load_over_a_wall(kinematics, height):
    start, end = down(0.5, -0.25, 0.12), down(0.5, 0.25, 0.12)
    wall = block((0.4, -0.01, 0), (0.7, 0.01, height))
    load = block((0.48, -0.27, 0.03), (0.52, -0.23, 0.13))  # It hangs 9 cm below the TCP.
    joints = kinematics.inverse(start, READY_JOINTS)
    leg = router(kinematics, wall, load).across(joints, start, end, Situation(None, invert(start)))
    np.testing.assert_allclose(leg.poses[-1], end, atol=1e-9)
    places = np.array(leg.poses)[:, :3, 3]
    assert places[np.abs(places[:, 1]) < 0.03, 2].min() > height + 0.09 + 0.02
    assert np.linalg.norm(np.diff(places, axis=0), axis=1).max() < 0.021


def test_the_elbow_is_checked_too(kinematics):
    pose, pole = down(0.6, 0, 0.1), block((0.28, -0.02, 0), (0.32, 0.02, 0.6))
    assert router(kinematics).reach(READY_JOINTS, pose, Situation()) is not None
    assert router(kinematics, pole).reach(READY_JOINTS, pose, Situation()) is None


def test_fingertips_come_near_the_table_only_on_the_slow_line(kinematics):
    reach, near = router(kinematics).reach, down(0.6, 0, 0.015)
    assert reach(READY_JOINTS, near, Situation()) is None
    assert reach(READY_JOINTS, near, Situation(close=True)) is not None
    assert reach(READY_JOINTS, planar_pose(0, 0, -0.007) @ near, Situation(close=True)) is None


@pytest.mark.parametrize(
    "joints",
    [
        (0.48, 0.69, -0.26, -1.14, -0.55, 0.85, -0.04),  # Stretched: friction stalls it.
        (-0.09, 0.23, 0.43, -2.54, 0.44, 2.92, -0.72),  # So does a straight wrist.
    ],
)
def test_poses_that_the_arm_could_not_leave_are_refused(kinematics, joints):
    joints = np.array(joints)
    pose, low_table = kinematics.forward(joints), planar_pose(0, 0, -0.3)
    refusing = Router(kinematics, Workspace(tilt=2), Clearance(low_table, NOTHING, None))
    assert refusing.line(joints, [pose, planar_pose(0, 0, 0.001) @ pose], Situation()) is None
