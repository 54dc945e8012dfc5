import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from calamari_core.camera import Camera, Frame
from calamari_core.cell import Workspace
from calamari_core.contact import ContactPatch
from calamari_core.errors import CalamariError
from calamari_core.poses import looking_along, make_pose, transform
from calamari_core.settings import validate
from calamari_core.work_area import work_area

EYE, TOP = np.array([1.0, 0.1, 0.9]), np.array([0.5, 0, 0.1])
CAMERA = Camera(
    640, 480, np.array([[600, 0, 320], [0, 600, 240], [0, 0, 1.0]]), looking_along(EYE, TOP - EYE)
)
RAYS = CAMERA.rays() @ CAMERA.base_from_camera[:3, :3].T
LEANING = Workspace(tilt=1.15)


def frame_of(depth):
    near = np.linalg.norm(EYE + RAYS * depth[..., None] - TOP, axis=-1) < 0.25
    noisy = np.where(near, depth + np.random.default_rng(0).normal(0, 0.004, depth.shape), 2.5)
    return Frame(np.zeros((480, 640, 3), np.uint8), noisy.astype(np.float32), CAMERA)


@given(
    st.floats(0, 5), st.floats(-0.3, 0.3), st.floats(-0.3, 0.3), st.floats(0, 0.2), st.floats(-3, 3)
)
def test_a_place_on_a_drum_is_as_far_round_and_as_high_as_it_says(curvature, x, y, z, yaw):
    curvature = round(curvature, 2)
    patch = ContactPatch(
        make_pose(TOP, Rotation.from_rotvec((0.3, 0.2, 1)).as_matrix()), 1, 1, curvature
    )
    pose = patch.pose_at(x, y, z, yaw)
    np.testing.assert_allclose(patch.place_of(pose), (x, y, z, yaw), atol=1e-9)
    assert pose[:3, 2] @ patch.normal == pytest.approx(np.cos(y * curvature))
    if curvature:
        on_axis = transform(patch.pose, np.array([x, 0, -1 / curvature]))
        np.testing.assert_allclose(
            pose[:3, 3] - on_axis, (1 / curvature + z) * pose[:3, 2], atol=1e-9
        )


@pytest.mark.parametrize(("radius", "bearing"), [(0.3, 0.4), (0.3, 1.7), (0.8, -0.9)])
def test_a_drum_is_found_in_depth(radius, bearing):
    axis = np.array([np.cos(bearing), np.sin(bearing), 0])
    across = np.eye(3) - np.outer(axis, axis)
    rays, start = RAYS @ across, (EYE - TOP + (0, 0, radius)) @ across
    a, b = np.square(rays).sum(axis=-1), rays @ start
    depth = (-b - np.sqrt((b**2 - a * (start @ start - radius**2)).clip(0))) / a
    grid, _ = work_area(frame_of(depth), LEANING, 0.0025)
    assert grid.curvature == pytest.approx(1 / radius, rel=0.05)
    assert abs(grid.middle[:3, 0] @ axis) > 0.999
    assert grid.origin.places_of(TOP)[2] == pytest.approx(0, abs=0.001)


def test_a_steep_plane_is_flat_and_needs_a_cell_that_leans():
    normal = np.array([0.6, 0.3, 0.74]) / np.linalg.norm([0.6, 0.3, 0.74])
    frame = frame_of((TOP - EYE) @ normal / (RAYS @ normal))
    grid, is_surface = work_area(frame, LEANING, 0.0025)
    assert (grid.curvature, grid.middle[:3, 2] @ normal) == (0, pytest.approx(1, abs=1e-4))
    assert is_surface.sum() * 0.0025**2 == pytest.approx(np.pi * 0.24**2, rel=0.15)
    with pytest.raises(CalamariError, match="no surface"):
        work_area(frame, Workspace(), 0.0025)


def test_given_corners_replace_depth():
    corners = (0.4, -0.1, 0.1, 0.4, 0.2, 0.1, 0.6, 0.2, 0.1)
    grid, is_surface = work_area(
        frame_of(np.zeros((480, 640))), Workspace(surface_corners=corners), 0.0025
    )
    np.testing.assert_allclose(grid.middle[2, 2:], (1, 0.1), atol=1e-9)
    assert is_surface.sum() * 0.0025**2 == pytest.approx(0.06, rel=0.03)
    with pytest.raises(CalamariError, match="right angle"):
        validate(Workspace, {"surface_corners": (*corners[:6], 0.6, 0.4, 0.1)}, "it")
