import cv2
import numpy as np
import pytest
from PIL import Image

from calamari_core.camera import Camera, make_frame
from calamari_core.errors import CalamariError
from calamari_core.frame_files import load_frame

CAMERA = """image_width: 64
image_height: 48
camera_matrix: {rows: 3, cols: 3, data: [60, 0, 32, 0, 60, 24, 0, 0, 1]}
"""
COLOR = np.full((48, 64, 3), (200, 100, 50), np.uint8)
MILLIMETRES = np.full((48, 64), 750, np.uint16)


def load(folder, color=COLOR, depth=MILLIMETRES, depth_name="depth.png", camera=CAMERA):
    Image.fromarray(color).save(folder / "color.png")
    if depth_name.endswith(".npy"):
        np.save(folder / depth_name, depth)
    else:
        Image.fromarray(depth).save(folder / depth_name)
    (folder / "camera.yaml").write_text(camera)
    return load_frame(folder / "color.png", folder / depth_name, folder / "camera.yaml")


@pytest.mark.parametrize("name", ["depth.tiff", "depth.npy"])
def test_float_metres_with_nan_equal_millimetres_with_zeros(tmp_path, name):
    metres, millimetres = np.full((48, 64), 0.75, np.float32), MILLIMETRES.copy()
    metres[3, 4], millimetres[3, 4] = np.nan, 0
    frame = load(tmp_path, depth=metres, depth_name=name)
    np.testing.assert_allclose(frame.depth, load(tmp_path, depth=millimetres).depth, rtol=1e-6)


def test_grey_is_read_as_colour(tmp_path):
    assert (load(tmp_path, color=COLOR[..., 1]).color == 100).all()


def test_alpha_is_dropped(tmp_path):
    frame = load(tmp_path, color=np.dstack([COLOR, np.full((48, 64), 255, np.uint8)]))
    np.testing.assert_array_equal(frame.color, COLOR)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"depth": MILLIMETRES[:40]}, "colour is 64x48, depth 64x40"),
        ({"depth": 0 * MILLIMETRES}, "all zero"),
        ({"depth": COLOR}, "16-bit millimetres"),
        ({"depth": MILLIMETRES.astype(np.float32), "depth_name": "d.npy"}, "median is 750 m"),
        ({"color": np.zeros((1, 5000, 3), np.uint8)}, "limit of 4096"),
        ({"camera": CAMERA.replace("[60", "[0")}, "fx"),
        ({"camera": CAMERA + f"base_from_camera: {(2 * np.eye(4)).tolist()}"}, "rotation"),
    ],
)
def test_bad_frames_are_answered_with_their_cause(tmp_path, change, cause):
    with pytest.raises(CalamariError, match=cause):
        load(tmp_path, **change)


def test_undistortion_puts_a_point_where_a_pinhole_would():
    matrix, lens = (
        np.array([[300, 0, 160], [0, 300, 120], [0, 0, 1.0]]),
        np.array([-0.3, 0.1, 0, 0, 0]),
    )
    point, color = np.array([[0.4, 0.3, 1.0]]), np.zeros((240, 320, 3), np.uint8)
    u, v = np.rint(cv2.projectPoints(point, np.zeros(3), np.zeros(3), matrix, lens)[0].ravel())
    color[int(v), int(u)] = 255
    frame = make_frame(color, np.ones((240, 320)), Camera(320, 240, matrix, np.eye(4)), lens)
    found = np.unravel_index(frame.color[..., 0].argmax(), (240, 320))
    assert found == pytest.approx((210, 280), abs=1)
