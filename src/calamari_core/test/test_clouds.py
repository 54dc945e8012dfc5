import numpy as np
import pytest

from calamari_core.cloud_files import load_cloud
from calamari_core.clouds import View, usable_views
from calamari_core.errors import CalamariError

POINTS = np.random.default_rng(0).uniform(0, 0.1, (200, 3)).round(4)
EYE = np.array([0.7, 0, 0.6])
ROWS = "".join(f"{x} {y} {z} 7\n" for x, y, z in POINTS)
PLY = "ply\nformat ascii 1.0\nelement vertex 200\n{}end_header\n".format(
    "".join(f"property float {name}\n" for name in ("x", "y", "z", "intensity"))
)
PCD = (
    "VERSION .7\nFIELDS x y z intensity\nSIZE 4 4 4 4\nTYPE F F F F\nCOUNT 1 1 1 1\nWIDTH 200\n"
    "HEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS 200\nDATA ascii\n"
)


@pytest.mark.parametrize(("name", "head"), [("a b.ply", PLY), ("é.PCD", PCD)])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_text_clouds_give_their_points(tmp_path, name, head, newline):
    (tmp_path / name).write_text(head + ROWS, newline=newline)
    np.testing.assert_allclose(load_cloud(tmp_path / name), POINTS, atol=1e-6)


def test_an_organised_array_with_colours_and_holes_gives_its_finite_points(tmp_path):
    rows = np.vstack([np.hstack([POINTS, POINTS]), np.full((200, 6), np.nan)])
    np.save(tmp_path / "a.npy", rows.reshape(20, 20, 6))
    (view,) = usable_views([View(load_cloud(tmp_path / "a.npy"), EYE)])
    np.testing.assert_array_equal(view.points, POINTS)


@pytest.mark.parametrize("name", ["a.ply", "a.pcd", "a.npy", "a.xyz"])
def test_a_damaged_file_is_named(tmp_path, name):
    (tmp_path / name).write_text("not a cloud")
    with pytest.raises(CalamariError, match=name):
        load_cloud(tmp_path / name)


@pytest.mark.parametrize(
    ("points", "eye", "cause"),
    [
        (POINTS[:0], EYE, "0 finite points"),
        (POINTS * np.nan, EYE, "0 finite points"),
        (POINTS / 20, EYE, "m across"),
        (POINTS * 1000, EYE, "millimetres"),
        (POINTS * (1, 1, 0), EYE, "flat"),
        (POINTS + np.array([0, 0, 0.6]), EYE, "does not rest"),
        (POINTS, 0 * EYE, "viewpoint"),
    ],
)
def test_an_unusable_cloud_gets_its_cause(points, eye, cause):
    with pytest.raises(CalamariError, match=cause):
        usable_views([View(points, eye)])
