"""Frames are ray-cast from boxes by formula, with no help from the simulator."""

import itertools

import numpy as np
import pytest

from calamari_core.camera import Camera, Frame
from calamari_core.cell import Workspace
from calamari_core.errors import CalamariError
from calamari_core.poses import looking_along, planar_pose, transform
from calamari_core.segmentation import mean_frame, survey_table

TABLE = 0.04
EYES = np.array([(1.1, 0.5, 0.75), (0.0, -0.55, 0.75), (1.1, -0.5, 0.75), (0.0, 0.55, 0.75)])
MATRIX = np.array([[300, 0, 200], [0, 300, 150], [0, 0, 1.0]])


def box(x, y, length, width, height, bottom=TABLE):
    return np.array(
        [(x - length / 2, y - width / 2, bottom), (x + length / 2, y + width / 2, bottom + height)]
    )


def corners(bounds):
    return np.array(list(itertools.product(*bounds.T)))


def shoot(boxes, cameras=4, miscalibrated=0.0):
    frames, rng = [], np.random.default_rng(0)
    for index, eye in enumerate(EYES[:cameras]):
        pose = looking_along(eye, (0.5, 0, 0.1) - eye)
        rays = Camera(400, 300, MATRIX, pose).rays() @ pose[:3, :3].T
        depth = (TABLE - eye[2]) / rays[..., 2]
        for bounds in boxes:
            ends = (bounds[:, None, None] - eye) / (rays + 1e-12)
            near, far = ends.min(axis=0).max(axis=-1), ends.max(axis=0).min(axis=-1)
            depth = np.where(near < far, np.minimum(depth, near), depth)
        depth = (depth + rng.normal(0, 0.002, depth.shape)).astype(np.float32)
        believed = planar_pose(0, 0, miscalibrated * index) @ pose
        frames.append(
            Frame(np.zeros((300, 400, 3), np.uint8), depth, Camera(400, 300, MATRIX, believed))
        )
    return frames


def extent(survey, thing):
    points = transform(survey.base_from_table, thing.points)
    return np.percentile(points, (0.2, 99.8), axis=0)


@pytest.mark.parametrize("cameras", [1, 2, 4])
@pytest.mark.parametrize("sides", [(0.03, 0.03, 0.03), (0.35, 0.1, 0.06), (0.08, 0.08, 0.35)])
def test_a_box_of_any_size_is_one_thing(sides, cameras):
    bounds = box(0.52, 0.05, *sides)
    survey = survey_table(shoot([bounds], cameras), [], Workspace())
    (thing,) = survey.things
    assert len(thing.views) == cameras
    np.testing.assert_allclose(extent(survey, thing), bounds, atol=0.009)


def test_the_arm_is_removed_and_what_is_off_the_work_surface_is_only_clutter():
    arm, outside = box(0.4, 0, 0.1, 0.2, 0.1, bottom=0.4), box(0.5, 0.46, 0.08, 0.08, 0.1)
    near, far = box(0.5, -0.1, 0.05, 0.05, 0.05), box(0.5, -0.02, 0.05, 0.05, 0.1)
    survey = survey_table(shoot([arm, outside, near, far]), [corners(arm)], Workspace())
    tops = sorted(extent(survey, thing)[1, 2] for thing in survey.things)
    np.testing.assert_allclose(tops, [near[1, 2], far[1, 2]], atol=0.005)
    clutter = transform(survey.base_from_table, survey.clutter)
    assert len(clutter) > 100
    assert clutter[:, 1].min() > 0.4
    assert not survey.arm_in_the_way


def test_a_thing_that_the_arm_cuts_off_is_flagged():
    arm, thing = box(0.74, 0.25, 0.1, 0.1, 0.1, bottom=0.27), box(0.5, 0, 0.1, 0.2, 0.1)
    assert survey_table(shoot([arm, thing], 1), [corners(arm)], Workspace()).arm_in_the_way


def test_a_bare_table_has_no_things():
    assert survey_table(shoot([]), [], Workspace()).things == []


def test_cameras_that_disagree_on_the_table_are_refused():
    with pytest.raises(CalamariError, match="disagree by 30 mm"):
        survey_table(shoot([], 2, miscalibrated=0.03), [], Workspace())


def test_a_mean_frame_skips_holes_and_drops_flickering_pixels():
    depths = np.array([[[1, 0, 0]], [[2, 4, 0]], [[3, 6, 9]]], np.float32)
    assert mean_frame([Frame(None, depth, None) for depth in depths]).depth.tolist() == [[2, 5, 0]]
