"""Calibration and tool measurement in process, against the simulator's truth."""

import contextlib
import itertools

import numpy as np
import pytest

from calamari_bench.local import LocalArm
from calamari_bench.methods import BRIDGE
from calamari_core.board import SQUARE
from calamari_core.errors import CalamariError, Code
from calamari_core.poses import difference, invert, planar_pose
from calamari_core.tool import load_tool, make_tool
from calamari_sim.renderer import Renderer
from calamari_sim.scene import draw_scene
from calamari_sim.scene_file import SceneFile, load_scene_file
from calamari_sim.simulator import Simulator
from calamari_tasks.commissioning import hand_eye
from calamari_tasks.commissioning.camera import show_board
from calamari_tasks.commissioning.surface import touch_corners
from calamari_tasks.commissioning.tool import measure_tool, take_tool

SEED = 500_001


def rig(tool, scene):
    simulator = Simulator(draw_scene(scene, SEED, tool), tool, BRIDGE.impedance)
    return simulator, LocalArm(simulator, BRIDGE)


@pytest.fixture(scope="module", params=["calibration", "calibration_on_hand"])
def shown(request, config, sponge):
    simulator, arm = rig(sponge, load_scene_file(config / f"scenes/{request.param}.yaml"))
    with contextlib.closing(Renderer(simulator)) as camera:

        def look():
            return list(
                itertools.islice(camera.film(simulator.data.qpos, simulator.specks_left, 0), 3)
            )

        return show_board(arm, look, BRIDGE.workspace, SQUARE), simulator.scene.camera


def test_the_camera_is_found_within_3_mm_and_a_third_of_a_degree(shown):
    views, true = shown
    found = hand_eye.solve(views, on_hand=bool(true.mount)).parent_from_camera
    shift, turn = difference(found, true.tcp_from_camera if true.mount else true.base_from_camera)
    assert np.linalg.norm(shift) < 0.003
    assert np.degrees(np.linalg.norm(turn)) < 0.3


@pytest.mark.parametrize(
    "mistake", ["other mounting", "board slipped", "printed small", "few views"]
)
def test_a_poor_calibration_is_refused(shown, mistake):
    views, on_hand = shown[0], bool(shown[1].mount)
    if mistake == "board slipped":
        views = views[:8] + [
            v._replace(corners=v.corners + np.array([0.006, 0, 0])) for v in views[8:]
        ]
    if mistake == "printed small":
        views = [view._replace(corners=view.corners / 0.94) for view in views]
    with pytest.raises(CalamariError) as raised:
        hand_eye.solve(
            views[: 5 if mistake == "few views" else None], on_hand ^ (mistake == "other mounting")
        )
    assert raised.value.code is Code.POOR_CALIBRATION


def test_three_touches_find_a_surface_that_the_tool_does_not_face_squarely(sponge):
    simulator, arm = rig(sponge, SceneFile())
    start = planar_pose(0.04, 0.1, -0.08) @ arm.state().base_from_tcp
    start[:3, :3] = (
        start[:3, :3] @ [[1, 0, 0.05], [0, 1, 0], [-0.05, 0, 1]] / np.array([1.00125, 1, 1.00125])
    )
    arm.follow_path([start])
    corners = touch_corners(arm, sponge, 0.2, 0.2)
    np.testing.assert_allclose(corners[:, 2], simulator.scene.table_height, atol=0.003)
    assert simulator.peak_force < 10


@pytest.mark.parametrize("name", ["handled_brush", "sponge"])
def test_a_tool_is_weighed_and_touched_off(config, tmp_path, name):
    true = load_tool(config / f"tools/{name}.yaml")
    simulator, arm = rig(true, SceneFile(faults={"grasp_tilt": 0.04}))
    simulator.grip.declared_mass, height = 0, simulator.scene.table_height
    arm.follow_path([planar_pose(0.08, 0, -0.1) @ arm.state().base_from_tcp])
    corners = np.array([[0, 0, height], [1, 0, height], [1, 1, height]])
    file = measure_tool(arm, take_tool(arm, print), "wiper", np.array([0.15, 0.07]), corners)
    measured = arm.state().base_from_tcp @ invert(make_tool(file, tmp_path).tool_from_tcp)
    held = simulator.body_pose("tool")
    assert file.mass == pytest.approx(true.spec.mass, abs=0.015)
    assert file.grip_width == pytest.approx(true.grip_width)
    assert file.grasp_offset[2] == pytest.approx(true.spec.grasp_offset[2], abs=0.002)
    assert np.linalg.norm(difference(measured, held)[1]) < 0.02
