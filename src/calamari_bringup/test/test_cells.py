"""A simulated cell through the commands, in the order of the commissioning guide."""

import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from calamari_core.calibration_files import CameraFile, SurfaceFile, save_new
from calamari_core.poses import planar_pose, quaternion_of
from calamari_sim.scene import draw_scene
from calamari_sim.scene_file import load_scene_file

SEED = 500_002
CELL = """arm: {driver: simulator}
cameras: [{driver: simulator, calibration: camera.yaml}]
surface: surface.yaml
"""


def calamari(*arguments):
    command = [sys.executable, "-m", "calamari_bringup", *map(str, arguments), "--json"]
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=400
    )
    assert done.stdout, done.stderr
    return done.returncode, json.loads(done.stdout)


@pytest.fixture
def cell(tmp_path, config):
    """Options for a cell whose camera has moved so far up since it was calibrated."""
    scene = draw_scene(load_scene_file(config / "scenes/wipe.yaml"), SEED, None)

    def write(moved=0.0):
        pose, height = planar_pose(0, 0, -moved) @ scene.camera.base_from_camera, scene.table_height
        camera = CameraFile(position=tuple(pose[:3, 3]), quaternion=tuple(quaternion_of(pose)))
        corners = [(0.35, -0.2, height), (0.65, -0.2, height), (0.65, 0.2, height)]
        save_new(camera, tmp_path / "camera.yaml")
        save_new(SurfaceFile(corners=corners), tmp_path / "surface.yaml")
        (tmp_path / "cell.yaml").write_text(CELL)
        return "--cell", tmp_path / "cell.yaml", "--seed", SEED

    return write


def test_a_sound_cell_passes_the_doctor(cell):
    status, report = calamari("doctor", *cell(), "--tool", "sponge")
    assert status == 0, report
    assert {check["level"] for check in report["checks"]} == {"ok"}
    assert {"surface", "payload", "network", "tool"} <= {
        check["check"] for check in report["checks"]
    }


def test_a_camera_that_was_moved_gates_the_goal(cell):
    status, result = calamari("run", "wipe", *cell(moved=0.02), "--enable")
    assert (status, result["status"], result["goals"]) == (1, "unfit", 0)
    assert "calamari calibrate" in result["message"]


def test_nothing_moves_unless_someone_enables_it(cell):
    assert calamari("run", "wipe", *cell())[1]["status"] == "disabled"


def test_a_dry_run_plans_and_draws_but_touches_nothing(cell, tmp_path):
    picture = tmp_path / "plan.png"
    status, result = calamari("run", "wipe", *cell(), "--dry-run", "--picture", picture)
    assert (status, result["score"], result["peak_force_n"]) == (0, 0, 0), result
    assert 3 <= result["goals"] <= 12
    assert (np.array(Image.open(picture)) == (255, 0, 255)).all(axis=-1).sum() > 500


def test_the_surface_is_touched_and_its_file_is_never_replaced(tmp_path, config):
    (scene := tmp_path / "high.yaml").write_text("table: {height: [0.05, 0.05]}")
    (cell := tmp_path / "cell.yaml").write_text(CELL + "limits: {impact_force: 150}")
    command = ("calibrate", "surface", "--cell", cell, "--scene", scene, "--size", 0.15, -0.15)
    status, result = calamari(*command)
    assert status == 0, result
    np.testing.assert_allclose(np.array(result["corners_m"])[:, 2], 0.05, atol=0.003)
    assert "exists already" in calamari(*command)[1]["message"]


def test_the_board_prints_at_its_true_size(tmp_path):
    assert calamari("calibrate", "board", "--out", tmp_path / "board.pdf")[0] == 0
    box = (tmp_path / "board.pdf").read_bytes().split(b"/MediaBox [")[1].split()
    assert float(box[2]) / 72 * 25.4 == pytest.approx(35 * (7 + 1 / 3), abs=0.1)


def test_parameters_cannot_loosen_a_cells_limits(tmp_path):
    (file := tmp_path / "p.yaml").write_text("bridge: {ros__parameters: {limits: {speed: 0.2}}}")
    status, result = calamari("run", "wipe", "--cell", "simulated", "--params-file", file)
    assert (status, "`limits.speed`" in result["message"]) == (2, True)
