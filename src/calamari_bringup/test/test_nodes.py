"""The ROS interface of nodes that `calamari up` started. The tests share one simulated arm."""

import contextlib
import os
import signal
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped
from rclpy.action import ActionClient
from ruamel.yaml import YAML
from std_srvs.srv import Trigger

from calamari_core.names import ARM_POSE
from calamari_interfaces.action import ExecuteInstruction
from calamari_interfaces.msg import BridgeTarget
from calamari_ros import names, qos
from calamari_ros.clients import ServiceCaller
from calamari_ros.convert import from_state, stamp_of
from calamari_ros.network import private_domain
from calamari_ros.node import StackNode, ros_session
from calamari_ros.remote_arm import RemoteArm

COMMAND = [sys.executable, "-m", "calamari_bringup"]


@contextlib.contextmanager
def up():
    with private_domain() as domain:
        environment = os.environ | {"ROS_DOMAIN_ID": str(domain)}
        command = [*COMMAND, "up", "wipe", "--seed", "500003"]
        with subprocess.Popen(
            command, env=environment, stderr=subprocess.PIPE, text=True
        ) as process:
            try:
                assert any(line.startswith("Ready") for line in process.stderr)
                yield process, domain, environment
            finally:
                process.terminate()


@pytest.fixture(scope="module")
def stack():
    with up() as (process, domain, environment), ros_session([], domain):
        node = StackNode("tester")
        arm, action = (
            RemoteArm(node),
            ActionClient(node, ExecuteInstruction, names.EXECUTE_INSTRUCTION),
        )
        arm.wait_until_ready()
        assert node.spin_until(action.server_is_ready, 30)
        children = {
            child.cmdline()[1].split("/")[-1]: child
            for child in psutil.Process(process.pid).children()
        }
        yield SimpleNamespace(
            node=node, arm=arm, action=action, children=children, environment=environment
        )
        node.destroy_node()


def done(stack, future):
    assert stack.node.spin_until(future.done, 60)
    return future.result()


def send(stack, instruction="wipe the dots up", feedback=None):
    goal = ExecuteInstruction.Goal(instruction=instruction)
    return done(stack, stack.action.send_goal_async(goal, feedback))


def code_of(stack, goal):
    return done(stack, goal.get_result_async()).result.code


def call(stack, service):
    assert ServiceCaller(stack.node, Trigger, service).start(Trigger.Request())().success


def wait_for_mode(stack, mode):
    assert stack.node.spin_until(lambda: stack.arm.latest.mode == mode, 60)


def drift(stack):
    """How far (m) the hand moves in the second that starts 0.3 simulated seconds from now."""
    start, positions = stamp_of(stack.arm.latest.header), []
    for delay in (0.3, 1.3):
        assert stack.node.spin_until(
            lambda d=delay: stamp_of(stack.arm.latest.header) > start + d, 30
        )
        positions.append(from_state(stack.arm.latest).base_from_tcp[:3, 3])
    return np.linalg.norm(np.diff(positions, axis=0))


def test_five_processes_talk_on_loopback_only(stack):
    assert set(stack.children) == {"simulator", "perception", "planner", "bridge", "executive"}
    addresses = {c.laddr.ip for child in stack.children.values() for c in child.net_connections()}
    assert addresses == {"127.0.0.1"}


def test_the_bridge_shares_no_memory_whose_lock_a_frozen_node_could_hold(stack):
    def shares(name):
        return any("fastrtps_port" in each.path for each in stack.children[name].memory_maps())

    assert (shares("bridge"), shares("perception")) == (False, True)


def test_every_topic_in_the_rviz_config_is_published_with_its_displays_type(stack, config):
    for display in YAML(typ="safe").load(config / "rviz/calamari.rviz")["Visualization Manager"][
        "Displays"
    ]:
        topic = (display.get("Topic") or display["Description Topic"])["Value"]
        if topic == names.REORIENT_MARKERS:
            continue  # The nodes for a bare hand publish it.
        assert stack.node.spin_until(lambda t=topic: stack.node.count_publishers(t), 10), topic
        kind = display["Class"].split("/")[1]
        expected = {"RobotModel": "String", "Wrench": "WrenchStamped"}.get(kind, kind)
        assert stack.node.get_publishers_info_by_topic(topic)[0].topic_type.endswith(f"/{expected}")


def test_an_empty_instruction_is_refused_with_no_motion(stack):
    assert code_of(stack, send(stack, "")) == "bad_input"
    assert drift(stack) < 0.001


def test_a_second_goal_is_busy_and_a_cancel_holds_the_arm(stack):
    phases = []
    first = send(stack, feedback=lambda update: phases.append(update.feedback.phase))
    wait_for_mode(stack, "travelling")
    assert code_of(stack, send(stack)) == "busy"
    assert drift(stack) > 0.02
    first.cancel_goal_async()
    outcome = done(stack, first.get_result_async())
    assert (outcome.status, outcome.result.code) == (GoalStatus.STATUS_CANCELED, "cancelled")
    assert drift(stack) < 0.002
    assert "reaching" in phases


def test_a_stop_ends_the_goal_and_refuses_more_until_recovery(stack):
    goal = send(stack)
    wait_for_mode(stack, "streaming")
    call(stack, names.STOP)
    assert code_of(stack, goal) == "stopped"
    assert code_of(stack, send(stack)) == "stopped"
    assert drift(stack) < 0.002
    call(stack, names.RECOVER)
    wait_for_mode(stack, "holding")


def test_a_non_finite_target_is_a_fault(stack):
    publisher = stack.node.create_publisher(BridgeTarget, names.BRIDGE_TARGET, qos.QUEUED)
    assert stack.node.spin_until(publisher.get_subscription_count, 10)
    target = BridgeTarget(header=stack.arm.latest.header)
    target.pose.position.x = float("nan")
    publisher.publish(target)
    wait_for_mode(stack, "fault")
    assert stack.arm.latest.fault_code == "invalid_command"
    call(stack, names.RECOVER)
    wait_for_mode(stack, "holding")


def test_a_second_arm_on_the_same_topics_is_a_fault(stack):
    publisher = stack.node.create_publisher(PoseStamped, ARM_POSE, qos.ARM_STATE)
    wait_for_mode(stack, "fault")
    assert "two publishers" in stack.arm.latest.fault_message
    stack.node.destroy_publisher(publisher)
    assert drift(stack) < 0.001
    call(stack, names.RECOVER)
    wait_for_mode(stack, "holding")


def test_a_frozen_planner_halts_the_arm(stack):
    goal = send(stack)
    assert stack.node.spin_until(lambda: stack.arm.latest.wrench.force.z < -4, 60)
    wait_for_mode(stack, "streaming")
    stack.children["planner"].suspend()
    try:
        assert code_of(stack, goal) == "stale_command"
        assert drift(stack) < 0.002
    finally:
        stack.children["planner"].resume()
    drift(stack)  # Time for the planner to learn of the fault.
    call(stack, names.RECOVER)
    wait_for_mode(stack, "holding")


def test_after_all_that_send_still_cleans_the_table(stack):
    sent = subprocess.run(
        [*COMMAND, "send", "erase the marks"],
        env=stack.environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert sent.returncode == 0, sent.stderr
    assert "The surface is clean after" in sent.stdout


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_no_process_is_left_behind(how):
    with up() as (process, _, _):
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(how)
        assert len(children) >= 5
        _, alive = psutil.wait_procs(children, timeout=20)
        assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
