"""The launch file under launch_testing. Also runs as `launch_test` on this file."""

# ruff: noqa: E402
import contextlib
import os
import unittest

import pytest

launch_testing = pytest.importorskip(
    "launch_testing", reason="needs `launch` and `launch_testing`, which only a ROS 2 install has"
)

from ament_index_python import get_package_share_path
from launch.actions import IncludeLaunchDescription

from calamari_interfaces.action import ExecuteInstruction
from calamari_interfaces.srv import GetScore
from calamari_ros import names
from calamari_ros.clients import GoalCaller, ServiceCaller
from calamari_ros.network import private_domain
from calamari_ros.node import StackNode, ros_session
from launch import LaunchDescription

_DOMAINS = contextlib.ExitStack()


@pytest.mark.launch_test
def generate_test_description():
    os.environ["ROS_DOMAIN_ID"] = str(_DOMAINS.enter_context(private_domain()))
    file = get_package_share_path("calamari_bringup") / "launch" / "wipe.launch.py"
    arguments = {"rviz": "false", "seed": "500003", "tool": "small_sponge"}
    stack = IncludeLaunchDescription(str(file), launch_arguments=arguments.items())
    return LaunchDescription([stack, launch_testing.actions.ReadyToTest()])


class TestWipe(unittest.TestCase):
    def test_an_instruction_cleans_the_table(self):
        with ros_session([]):
            node, phases = StackNode("tester"), set()
            executive = GoalCaller(node, ExecuteInstruction, names.EXECUTE_INSTRUCTION)
            executive.wait_until_ready()
            goal = ExecuteInstruction.Goal(instruction="wipe the dots up")
            result = executive.call(goal, lambda feedback: phases.add(feedback.phase))
            score = ServiceCaller(node, GetScore, names.SCORE).start(GetScore.Request())()
        assert result.code == "succeeded", result.message
        assert {"reaching", "lifting"} <= phases
        assert score.score >= 0.98


@launch_testing.post_shutdown_test()
class TestShutdown(unittest.TestCase):
    def test_every_node_ended_cleanly(self, proc_info):
        _DOMAINS.close()
        launch_testing.asserts.assertExitCodes(proc_info)
