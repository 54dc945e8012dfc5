import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calamari_core.poses import invert, planar_pose, step_towards, transform
from calamari_core.tool import load_tool
from calamari_motion.kinematics import Kinematics
from calamari_motion.travel import path_clear_of

spots = st.tuples(st.floats(0.3, 0.7), st.floats(-0.3, 0.3), st.floats(0, 0.2))


@given(spots, spots, st.floats(-1.5, 1.5), st.lists(spots, max_size=8))
def test_the_tool_passes_above_every_obstacle(sponge, start, end, yaw, tops):
    obstacles = np.reshape(tops, (-1, 3))
    ends = [planar_pose(*start), planar_pose(*end, yaw)]
    path = path_clear_of(obstacles, *(e @ sponge.tool_from_tcp for e in ends), np.eye(4), sponge)
    np.testing.assert_allclose([path[0][:2, 3], path[-1][:2, 3]], [start[:2], end[:2]], atol=1e-6)
    for first, second in itertools.pairwise(path):
        for pose in (first, step_towards(first, second, 0.007, 0.03), second):
            face = sponge.face_at(pose).pose
            local = transform(invert(face), obstacles)
            beneath = (np.abs(local[:, :2]) < (0.075, 0.035)).all(axis=1)
            assert face[2, 3] >= 0.08 - 1e-9
            assert np.all(local[beneath, 2] < -0.015)
            under_the_hand = (np.abs(local[:, :2]) < (0.03, 0.1)).all(axis=1)
            assert np.all(local[under_the_hand, 2] < 0.06)


@pytest.mark.parametrize(("yaw", "clear"), [(0, False), (np.pi, True), (np.pi / 2, True)])
def test_a_wide_tool_may_not_swing_into_the_robots_column(config, yaw, clear):
    kinematics = Kinematics(load_tool(config / "tools/side_broom.yaml"))
    hand_down = planar_pose(0.36, 0, 0.2, yaw) @ np.diag([1, -1, -1, 1])
    assert kinematics.clears_the_base(hand_down) == clear
