import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from calamari_core.poses import invert, planar_pose, step_towards, transform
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
