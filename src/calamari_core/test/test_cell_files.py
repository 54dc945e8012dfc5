import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from calamari_core.calibration_files import CameraFile, load_calibration, save_new
from calamari_core.cell_file import load_cell
from calamari_core.errors import CalamariError

CELL = """format: 1
arm: {driver: franky, address: 127.0.0.1}
cameras: [{driver: pyrealsense2}]
"""
EASY_HANDEYE = """parameters:
  name: mine
  calibration_type: %s
  robot_base_frame: fr3_link0
  robot_effector_frame: fr3_link8
  tracking_base_frame: camera_link
  tracking_marker_frame: marker
  freehand_robot_movement: true
  move_group_namespace: /
  move_group: manipulator
transform:
  translation: {x: 1.0, y: 2.0e-01, z: 0.5}
  rotation: {w: 0.8, x: 0.0, y: 0.6, z: 0.0}
"""


@pytest.fixture
def cell(tmp_path):
    def load(text):
        (tmp_path / "cell.yaml").write_text(text)
        return load_cell(tmp_path / "cell.yaml")

    return load


def test_limits_that_a_cell_leaves_out_stay_those_of_hardware(cell):
    limits = cell(CELL + "limits: {force: 14}").spec.limits
    assert (limits.speed, limits.impact_force) == (0.05, 40)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CELL.replace(", address: 127.0.0.1", ""), "needs its `address`"),
        (CELL.replace("127.0.0.1", "1270001"), "`arm.address`"),
        (CELL + "limits: {speed: 0.1}", "at most 0.057 m/s"),
        (CELL + "limits: {force: 25}", "`arm.reflex_force`"),
        (CELL + "impedance: {stiffness: 3000, damping: 150}", "one late command adds 12 N"),
        (CELL + "impedance: {damping: 20}", "overshoot"),
        (CELL + "limits: {sped: 0.01}", "did you mean `limits.speed`"),
        (CELL + "glossy: true", "needs a `surface`"),
        (CELL.replace("pyrealsense2", "simulator"), "or to none"),
        (CELL.replace("}]", "}, {driver: pyrealsense2}]"), "own `serial`"),
        (CELL.replace("}]", ", serial: 0123}]"), "serial"),
    ],
)
def test_an_unsafe_or_unclear_cell_is_refused_with_the_cause(cell, text, words):
    with pytest.raises(CalamariError, match=words):
        cell(text)


def test_the_shipped_example_names_no_robot(config):
    with pytest.raises(CalamariError, match="needs its `address`"):
        load_cell(config / "cells/example.yaml")


def test_the_payload_is_in_the_flanges_frame(cell, sponge):
    text = CELL.replace("127.0.0.1", "127.0.0.1, extra_mass: 0.09, extra_center: [0.04, 0, 0.02]")
    payload = cell(text).payload(sponge)
    # The sponge's 30 g lie 13 mm beyond the TCP, which is 103.4 mm from the flange.
    assert payload.mass == pytest.approx(0.12)
    np.testing.assert_allclose(payload.center, (0.03, 0, 0.015 + 0.1164 / 4), atol=1e-6)


def test_a_glossy_surface_is_worked_on_as_it_was_touched(cell, tmp_path):
    (tmp_path / "s.yaml").write_text("corners: [[0.3, 0, 0], [0.6, 0, 0], [0.6, 0.2, 0]]")
    assert cell(CELL + "surface: s.yaml").workspace().corners is None
    corners = cell(CELL + "surface: s.yaml\nglossy: true").workspace().corners
    np.testing.assert_allclose(corners[3], (0.3, 0.2, 0))


@pytest.mark.parametrize(
    ("kind", "parent"), [("eye_on_base", "fr3_link0"), ("eye_in_hand", "fr3_link8")]
)
def test_easy_handeye2_files_are_read(tmp_path, kind, parent):
    (file := tmp_path / "mine.calib").write_text(EASY_HANDEYE % kind)
    found = load_calibration(file, "optical")
    assert (found.parent, found.child) == (parent, "camera_link")
    np.testing.assert_allclose(found.parent_from_child[:3, 3], (1, 0.2, 0.5))
    turn = Rotation.from_euler("y", 2 * np.arctan2(0.6, 0.8)).as_matrix()
    np.testing.assert_allclose(found.parent_from_child[:3, :3], turn, atol=1e-9)


def test_a_calibration_is_saved_whole_and_never_over_another(tmp_path):
    file, path = (
        CameraFile(position=(1, 0, 0.5), quaternion=(0, 0, 1, 0), on_hand=True),
        tmp_path / "c.yaml",
    )
    save_new(file, path)
    with pytest.raises(FileExistsError):
        save_new(file.model_copy(update={"on_hand": False}), path)
    found = load_calibration(path, "optical")
    assert (found.parent, found.child) == ("fr3_hand_tcp", "optical")
    np.testing.assert_allclose(
        found.parent_from_child[:3], [[-1, 0, 0, 1], [0, -1, 0, 0], [0, 0, 1, 0.5]]
    )
