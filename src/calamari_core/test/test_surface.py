import dataclasses
import itertools

import numpy as np
import pytest

from calamari_core.camera import Frame
from calamari_core.cell import Workspace
from calamari_core.contact import ContactPatch
from calamari_core.errors import CalamariError, Code
from calamari_core.memory import SurfaceMemory
from calamari_core.poses import planar_pose
from calamari_core.protocols import Query
from calamari_core.surface import fit_surface

DOT = np.array([[0.5, 0.1, 0.05]])
# Halfway between the dot and the camera.
BLOCK = np.array([0.825, 0.05, 0.45]) + 0.03 * np.array(list(itertools.product((-1, 1), repeat=3)))


@pytest.mark.parametrize("height", [-0.05, 0.0, 0.12])
def test_the_table_is_found_within_a_millimetre_despite_objects_and_holes(table_frame, height):
    frame = table_frame(height, box=(0.5, 0))
    frame.depth[np.random.default_rng(0).random(frame.depth.shape) < 0.5] = 0
    surface = fit_surface(frame, Workspace().surface_bounds)
    assert surface[2, 3] == pytest.approx(height, abs=0.001)
    np.testing.assert_allclose(surface[:3, :3], np.eye(3), atol=0.005)


def test_a_tool_that_hides_most_of_a_small_surface_is_not_taken_for_it(table_frame):
    frame, small = (
        table_frame(box=(0.5, 0)),
        Workspace(surface_x=(0.43, 0.55), surface_y=(-0.045, 0.045)),
    )
    tool = np.array(list(itertools.product((0.46, 0.54), (-0.04, 0.04), (0.099, 0.1))))
    assert fit_surface(frame, small.surface_bounds)[2, 3] == pytest.approx(0.1, abs=0.003)
    assert SurfaceMemory(frame, small, [tool]).grid.middle[2, 3] == pytest.approx(0.05, abs=0.003)


@pytest.mark.parametrize("x", [0.4, 0.5, 0.6])
def test_a_small_surface_is_level_within_a_fifth_of_a_degree(table_frame, x):
    small = Workspace(surface_x=(x, x + 0.08), surface_y=(0, 0.08))
    assert np.degrees(np.arccos(fit_surface(table_frame(), small.surface_bounds)[2, 2])) < 0.2


def test_a_surface_of_which_nothing_was_seen_does_not_pass_for_clean(table_frame):
    memory = SurfaceMemory(table_frame(), Workspace())
    memory.update(table_frame(0.3), [], Query("wipe"))
    assert len(memory.prediction(None, "wipe").unseen) > 5000


def test_a_table_beats_a_floor_that_fills_more_of_the_view(table_frame):
    frame = table_frame(-0.7)
    frame.depth[140:380, 150:500] = table_frame(0.05).depth[140:380, 150:500]
    assert fit_surface(frame)[2, 3] == pytest.approx(0.05, abs=0.002)


def test_without_calibration_a_table_beats_a_larger_wall(table_frame):
    frame = table_frame(0.05)
    rays = frame.camera.rays() @ frame.camera.base_from_camera[:3, :3].T
    wall = (0.65 - 1.15) / rays[..., 0]
    assert (wall < frame.depth).mean() > 0.5
    camera = dataclasses.replace(frame.camera, base_from_camera=np.eye(4), calibrated=False)
    surface = fit_surface(Frame(frame.color, np.minimum(frame.depth, wall), camera))
    np.testing.assert_allclose(surface[:3, 2], frame.camera.base_from_camera[2, :3], atol=0.02)


def test_noise_is_no_surface(table_frame):
    frame = table_frame()
    frame.depth[:] = np.random.default_rng(0).uniform(0.3, 3, frame.depth.shape)
    with pytest.raises(CalamariError) as raised:
        fit_surface(frame)
    assert raised.value.code is Code.SURFACE_NOT_FOUND


def test_a_dot_stands_out_where_it_lies_and_an_object_does_not(table_frame):
    frame = table_frame(dots=DOT[:, :2], box=(0.4, -0.2))
    memory = SurfaceMemory(frame, Workspace())
    memory.update(frame, [], Query("wipe"))
    marked = memory.grid.to_points(np.abs(memory.contrast).max(axis=-1) > 0.3)
    assert np.abs(marked - DOT).max() < 0.008
    np.testing.assert_allclose(marked.mean(axis=0), DOT[0], atol=0.002)


def test_what_the_arm_hides_is_remembered_and_needs_a_look_once_touched(table_frame):
    dirty, clean = table_frame(dots=DOT[:, :2]), table_frame()
    memory = SurfaceMemory(dirty, Workspace())

    def after(frame, robot, touched=()):
        memory.update(frame, robot, Query("wipe", touched=touched))
        masks = (memory.contrast.min(axis=-1) < -0.5, memory.covered)
        marked, covered = (memory.grid.sample(mask, DOT)[0] for mask in masks)
        return marked, covered, len(memory.prediction(None, "wipe").unseen) > 0

    assert after(dirty, [BLOCK]) == (False, False, True)
    assert after(dirty, []) == (True, False, False)
    assert after(clean, [BLOCK]) == (True, False, False)
    stroke = [ContactPatch(planar_pose(*DOT[0]), 0.1, 0.05)]
    assert after(clean, [BLOCK], stroke) == (True, True, True)
    assert after(clean, []) == (False, False, False)


def test_the_corner_of_a_shadow_is_no_mark(table_frame):
    frame = table_frame()
    frame.color[220:300, 280:380] //= 2
    memory = SurfaceMemory(frame, Workspace())
    memory.update(frame, [], Query("wipe"))
    assert np.abs(memory.contrast).max() < 0.05


def test_a_base_below_a_high_table_hides_none_of_it(table_frame):
    frame = table_frame(0.2)
    memory = SurfaceMemory(frame, Workspace())
    memory.update(frame, [BLOCK - BLOCK.mean(axis=0) + (0.15, 0, 0)], Query("wipe"))
    assert not len(memory.prediction(None, "wipe").unseen)
    assert memory.grid.sample(memory.visible, np.array([[0.39, 0, 0.2]])).all()


def test_a_spot_that_appears_later_counts_only_where_the_tool_has_been(table_frame):
    memory = SurfaceMemory(table_frame(), Workspace())
    memory.update(table_frame(), [], Query("wipe"))
    memory.update(table_frame(dots=DOT[:, :2]), [], Query("wipe"))
    assert np.abs(memory.contrast).max() < 0.05
    stroke = [ContactPatch(planar_pose(*DOT[0]), 0.1, 0.05)]
    memory.update(table_frame(dots=DOT[:, :2]), [], Query("wipe", touched=stroke))
    assert memory.contrast.min() < -0.5
