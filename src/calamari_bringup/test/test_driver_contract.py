"""What every driver of the arm must do, seen through the real bridge.

The direct driver speaks libfranka's protocol to franky-sim, in a network namespace of its own.
The franka_ros2 adapter is tested wherever its message packages are installed.
"""

import contextlib
import importlib.util
import os
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from calamari_bringup.rig import choose_rig
from calamari_bringup.session import running
from calamari_core.errors import CalamariError, Code
from calamari_core.hand import HandCommand
from calamari_core.poses import difference, planar_pose
from calamari_core.tool import load_tool
from calamari_interfaces.action import FollowPath
from calamari_interfaces.srv import InjectFault
from calamari_motion.glide import glide, mean_wrench, touch
from calamari_motion.kinematics import Kinematics
from calamari_ros import names
from calamari_ros.clients import GoalCaller, ServiceCaller, TriggerCaller
from calamari_ros.convert import to_pose
from calamari_ros.management import RemoteDriver
from calamari_ros.network import dds_environment
from calamari_ros.remote_arm import RemoteArm

HELPERS = Path(__file__).with_name("helpers")
IS_ISOLATED = "CALAMARI_TEST_NAMESPACE" in os.environ
DRIVERS = ["franky"] if IS_ISOLATED else ["simulator", "franka_ros2"]
NEEDS = {"franky": "pinocchio", "franka_ros2": "franka_msgs", "simulator": "mujoco"}


def require(driver):
    if not importlib.util.find_spec(NEEDS[driver]):
        pytest.skip(f"{NEEDS[driver]} is not installed")


@pytest.fixture(scope="module", params=DRIVERS)
def cell(request, tmp_path_factory, config):
    driver, folder = request.param, tmp_path_factory.mktemp("cell")
    require(driver)
    real = f"arm: {{driver: {driver}, address: 127.0.0.1, realtime: false}}\n"
    real += "cameras: [{driver: realsense2_camera}]\nlimits: {command_timeout: 0.11}\n"
    (file := folder / "cell.yaml").write_text(real)
    rig = choose_rig("simulated" if driver == "simulator" else str(file))
    tool = config / "tools/sponge.yaml"
    world = {"scene": str(config / "scenes/clean.yaml"), "tool": str(tool), "faults": True}
    shared = rig.shared({})
    held = None if driver == "franky" else (tool, load_tool(tool))
    nodes = [node for node in rig.arm_nodes(held, shared, world) if node.name != "doctor"]
    for node in nodes:
        if node.name == "bridge" and driver != "simulator":  # These run free, on a shared computer.
            node.parameters.update({"state_timeout": 1.0, "limits.command_timeout": 0.5})
    with contextlib.ExitStack() as stack:

        def serve(*command, **variables):
            environment = os.environ | dds_environment() | {"OPENBLAS_NUM_THREADS": "1"} | variables
            process = subprocess.Popen(
                [sys.executable, *command], env=environment, stdout=subprocess.PIPE
            )
            stack.enter_context(process)
            stack.callback(process.terminate)
            return process

        if driver == "franky":
            assert serve(HELPERS / "franky_server.py", "0.16").stdout.readline() == b"ready\n"
        client, _ = stack.enter_context(running(nodes, private=True))
        if driver == "franka_ros2":
            values = world | {"lockstep": False, "start_active": False}
            flags = [flag for pair in values.items() for flag in ("-p", "{}:={}".format(*pair))]
            domain = str(client.context.get_domain_id())
            serve(
                HELPERS / "franka_ros2_server.py", file, "--ros-args", *flags, ROS_DOMAIN_ID=domain
            )
        arm = RemoteArm(client)
        arm.wait_until_ready()
        yield SimpleNamespace(
            driver=driver,
            node=client,
            arm=arm,
            manager=RemoteDriver(client),
            call=lambda name: TriggerCaller(client, name).call(),
            mass=held[1].spec.mass if held else 0,
        )


def drift(cell):
    """How far (m) the hand moves in the half second that starts 0.3 s from now."""
    start, positions = cell.arm.observe().stamp, []
    for delay in (0.3, 0.8):
        while (state := cell.arm.observe()).stamp < start + delay:
            time.sleep(0.001)
        positions.append(state.base_from_tcp[:3, 3])
    return np.linalg.norm(positions[1] - positions[0])


def test_it_starts_disabled_and_enabling_moves_nothing(cell):
    before = cell.arm.observe().base_from_tcp
    with pytest.raises(CalamariError) as raised:
        cell.arm.follow_path([planar_pose(0, 0, 0.02) @ before])
    assert raised.value.code is Code.DISABLED
    cell.call(names.ENABLE)
    assert drift(cell) < 0.001
    assert np.linalg.norm(difference(before, cell.arm.state().base_from_tcp)[0]) < 0.003
    assert cell.node.spin_until(lambda: cell.manager.status.active, 5)
    assert cell.manager.status.payload == pytest.approx(cell.mass)


def test_poses_are_those_of_the_tcp_in_the_base_frame(cell):
    goal = planar_pose(0.02, 0.03, 0) @ cell.arm.state().base_from_tcp @ planar_pose(0, 0, 0, 0.2)
    cell.arm.follow_path([goal])
    state = cell.arm.state()
    for other, most in ((Kinematics(None).forward(state.joints), 0.002), (goal, 0.015)):
        shift, turn = map(np.linalg.norm, difference(state.base_from_tcp, other))
        assert shift < most
        assert turn < 4 * most


def test_a_guarded_touch_and_a_stroke_press_down_with_negative_z(cell):
    arm, start = cell.arm, cell.arm.state().base_from_tcp
    if cell.driver != "franky":
        arm.follow_path([start := planar_pose(0, 0, -0.12) @ start])
    touched = touch(arm, start, 0.08)
    assert glide(arm, planar_pose(0, 0, -0.02) @ touched, 0.008, lambda s: s.wrench[2] < -5)
    forces, target = [], arm.state().base_from_target
    while (state := arm.state()).base_from_tcp[1, 3] > touched[1, 3] - 0.05:
        forces.append(state.wrench[2])
        target = planar_pose(0, -0.001, -1e-4 * (5 + forces[-1])) @ target
        arm.command(target)
    arm.halt()
    arm.follow_path([start])
    assert np.median(forces) == pytest.approx(-5, abs=2)
    assert min(forces) > -15
    assert np.linalg.norm(mean_wrench(arm, 0.1)[:3]) < 1


def test_a_stop_holds_and_disables_until_recovery_and_enabling(cell):
    start = cell.arm.state().base_from_tcp
    goal = FollowPath.Goal(poses=[to_pose(planar_pose(0, 0, 0.15) @ start)])
    outcome = GoalCaller(cell.node, FollowPath, names.FOLLOW_PATH).send(goal).get_result_async()
    assert cell.node.spin_until(lambda: cell.arm.latest.pose.position.z > start[2, 3] + 0.02, 20)
    cell.call(names.STOP)
    assert drift(cell) < 0.005
    assert outcome.result().result.code == "stopped"
    cell.call(names.RECOVER)
    assert cell.arm.observe().mode == "disabled"
    cell.call(names.ENABLE)
    assert drift(cell) < 0.002


def test_after_a_reflex_nothing_resumes_by_itself(cell):
    if cell.driver == "franky":
        pytest.skip("franky-sim has no reflexes")
    ServiceCaller(cell.node, InjectFault, names.INJECT_FAULT).start(
        InjectFault.Request(fault="reflex")
    )()
    assert cell.node.spin_until(lambda: cell.arm.latest.fault_code == "reflex", 5)
    with pytest.raises(CalamariError):
        cell.call(names.ENABLE)
    cell.call(names.RECOVER)
    assert (cell.arm.observe().mode, cell.manager.status.active) == ("disabled", False)
    cell.call(names.ENABLE)
    assert drift(cell) < 0.002


def test_the_fingers_open_and_close(cell):
    assert cell.arm.grip(HandCommand(0.08)) == pytest.approx(0.08, abs=0.003)
    width = 0 if cell.driver == "franky" else 0.07
    assert cell.arm.grip(HandCommand(0, 30)) == pytest.approx(width, abs=0.003)


def test_disabling_frees_the_arm_for_guiding(cell):
    cell.call(names.DISABLE)
    assert cell.node.spin_until(lambda: not cell.manager.status.active, 10)
    assert cell.arm.observe().mode == "disabled"


if not IS_ISOLATED:

    def test_the_direct_driver_keeps_the_same_contract(isolated):
        require("franky")
        command = [sys.executable, "-m", "pytest", "-q", "-x", __file__]
        variables = os.environ | {"CALAMARI_TEST_NAMESPACE": "1"}
        done = subprocess.run(
            [*isolated, *command], env=variables, capture_output=True, text=True, timeout=600
        )
        assert "6 passed" in done.stdout, done.stdout[-4000:] + done.stderr[-2000:]
