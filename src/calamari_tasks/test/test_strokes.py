import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calamari_core.contact import ContactPatch, sweep
from calamari_core.dustpan import Dustpan
from calamari_core.errors import CalamariError, Code
from calamari_core.poses import invert, planar_pose, transform
from calamari_tasks.strokes import strokes_for

NOTHING = np.empty((0, 3))
SIZES = [(0.1, 0.01, 0.25), (0.24, 0.04, 0.27), (0.34, 0.05, 0.37)]


def covered(stroke):
    return [p for start, end in itertools.pairwise(stroke) for p in sweep(start, end, 0.002)]


def touches(patch, point):
    local = transform(invert(patch.pose), point)
    return abs(local[0]) <= patch.length / 2 and abs(local[1]) <= patch.width / 2


@given(st.sampled_from(SIZES), st.floats(-0.3, 0.3), st.floats(-0.3, -0.02), st.floats(-3, 3))
def test_a_stroke_lands_beside_the_debris_meets_it_and_misses_the_walls(sizes, x, y, yaw):
    length, width, opening = sizes
    pan = Dustpan(planar_pose(0.5, 0.1, 0.03, yaw), opening, 0.2, 0.07)
    debris = transform(pan.pose, np.array([x, y, 0]))
    strokes = list(strokes_for(debris, pan, ContactPatch(np.eye(4), length, width), NOTHING))
    assert strokes
    for stroke in strokes:
        assert not touches(stroke[0], debris)
        assert any(touches(patch, debris) for patch in covered(stroke))
        corners = pan.local(np.vstack([patch.corners for patch in covered(stroke)]))
        assert np.all(np.abs(corners[corners[:, 1] > 0, 0]) < opening / 2 - 0.01)
        end = pan.local(stroke[-1].center)
        assert end[1] + width / 2 > 0.04 or abs(end[0]) < abs(x) + width


def test_a_broom_that_is_wider_than_the_pan_is_the_wrong_tool():
    pan, face = Dustpan(np.eye(4), 0.25, 0.2, 0.07), ContactPatch(np.eye(4), 0.34, 0.05)
    with pytest.raises(CalamariError) as raised:
        next(strokes_for(np.array([0, -0.1, 0]), pan, face, NOTHING))
    assert raised.value.code is Code.WRONG_TOOL


def test_no_stroke_goes_through_an_object_but_the_pans_own_walls_do_not_count():
    pan, face = Dustpan(np.eye(4), 0.27, 0.2, 0.17), ContactPatch(np.eye(4), 0.24, 0.04)
    debris = np.array([0, -0.15, 0])
    assert list(strokes_for(debris, pan, face, np.array([[0.133, 0.05, 0.04]])))
    assert not list(strokes_for(debris, pan, face, np.array([[0.0, -0.07, 0.04]])))
    assert not list(strokes_for(debris, pan, face, np.array([[0.0, 0.04, 0.04]])))
