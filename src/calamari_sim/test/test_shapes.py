import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from calamari_core.camera import depth_noise
from calamari_core.poses import planar_pose, transform
from calamari_sim.shapes.generator import draw_shape
from calamari_sim.shapes.scanner import Scanner, paper_rig
from calamari_sim.shapes.stability import resting_normal, stable_faces
from calamari_sim.shapes.trials import Trials

SEED = 500_000
BOX = trimesh.creation.box((0.04, 0.06, 0.2))


def test_a_box_has_six_faces_with_the_margins_of_its_sides():
    faces = stable_faces(BOX)
    np.testing.assert_allclose(sorted(faces.heights), np.repeat((0.04, 0.06, 0.2), 2))
    np.testing.assert_allclose(np.abs(faces.normals[faces.tallest]), [(0, 0, 1)] * 2, atol=1e-9)
    np.testing.assert_allclose(faces.margins[faces.tallest], np.arctan(0.04 / 0.2), atol=1e-4)


def test_curved_sides_and_points_are_no_faces():
    cone = stable_faces(trimesh.creation.cone(0.04, 0.1, sections=64))
    np.testing.assert_allclose(cone.normals, [(0, 0, -1)], atol=1e-9)
    assert cone.margins[0] == pytest.approx(np.arctan(0.04 / 0.025), abs=0.01)
    assert not len(stable_faces(trimesh.creation.icosphere(4, 0.05)).normals)


def test_generated_shapes_are_solid_and_in_range_and_rest_on_their_hull():
    for seed in range(SEED, SEED + 25):
        rng = np.random.default_rng(seed)
        mesh = draw_shape(rng)
        assert mesh.is_volume
        assert 0.03 <= mesh.extents.max() <= 0.35
        depths = mesh.vertices @ resting_normal(mesh, rng)
        assert np.sum(depths > depths.max() - 1e-6) >= 3


def test_a_scan_has_the_d435s_noise_along_its_rays():
    rng = np.random.default_rng(SEED)
    ball = trimesh.creation.icosphere(4, 0.1)
    (view,) = Scanner(ball).scan(planar_pose(0, 0, 0.1), paper_rig(1, 0, rng), rng)
    rays = view.points - view.viewpoint
    ranges = np.linalg.norm(rays, axis=1)
    to_center = (0, 0, 0.1) - view.viewpoint
    along = rays @ to_center / ranges
    exact = along - np.sqrt(0.1**2 - to_center @ to_center + along**2)
    assert np.std((ranges - exact) / depth_noise(exact)) == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize(
    ("tilt", "offset", "stands"), [(0, 0, True), (0.1, 0, True), (0.3, 0, False), (0, 0.04, False)]
)
def test_a_box_stands_only_within_its_margin_and_over_the_block(tilt, offset, stands):
    rotation = Rotation.from_rotvec((0, tilt, 0)).as_matrix()
    height = Trials(BOX).stand(np.eye(4), rotation, np.array([offset, 0, 0]))
    assert (height > 0.196) == stands


def test_a_dropped_box_ends_flat_on_the_table():
    heights = transform(Trials(BOX).drop(np.random.default_rng(SEED)), BOX.vertices)[:, 2]
    np.testing.assert_allclose(np.sort(heights)[:4], 0, atol=0.001)
