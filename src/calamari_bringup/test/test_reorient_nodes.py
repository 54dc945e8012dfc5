"""The ROS interface of the nodes of `calamari up reorient`. The tests share one simulated arm."""

import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from visualization_msgs.msg import MarkerArray

from calamari_core.hand import HandCommand
from calamari_interfaces.action import Reorient
from calamari_interfaces.srv import GetScore, LocateObject, PlanMove, PredictStablePose
from calamari_ros import names, qos
from calamari_ros.clients import GoalCaller, ServiceCaller
from calamari_ros.network import private_domain
from calamari_ros.node import StackNode, ros_session
from calamari_ros.remote_arm import RemoteArm

FAST = "simulator: {ros__parameters: {real_time_factor: 10.0}}"


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    (parameters := tmp_path_factory.mktemp("up") / "fast.yaml").write_text(FAST)
    command = [sys.executable, "-m", "calamari_bringup", "up", "reorient", "--seed", "500001"]
    with private_domain() as domain, ros_session([], domain):
        environment = os.environ | {"ROS_DOMAIN_ID": str(domain)}
        with subprocess.Popen(
            [*command, "--params-file", parameters],
            env=environment,
            stderr=subprocess.PIPE,
            text=True,
        ) as process:
            try:
                assert any(line.startswith("Ready") for line in process.stderr)
                node = StackNode("tester")
                yield SimpleNamespace(
                    node=node,
                    reorient=GoalCaller(node, Reorient, names.REORIENT).call,
                    ask=lambda kind, name, **request: ServiceCaller(node, kind, name).start(
                        kind.Request(**request)
                    )(),
                )
                node.destroy_node()
            finally:
                process.terminate()


def test_a_located_object_can_be_passed_to_the_predictor(stack):
    survey = stack.ask(LocateObject, names.LOCATE_OBJECT).survey
    (seen,) = survey.objects
    assert len(seen.views) == 4
    answer = stack.ask(
        PredictStablePose, names.PREDICT_STABLE_POSE, views=seen.views, table=survey.table
    )
    assert answer.code == "succeeded"
    assert answer.poses[0].height == pytest.approx(0.142, abs=0.006)  # This seed's object.


def test_bad_requests_are_answered_with_their_cause(stack):
    assert stack.ask(PredictStablePose, names.PREDICT_STABLE_POSE).code == "bad_input"
    assert stack.ask(PlanMove, names.PLAN_MOVE).code == "bad_input"
    assert "most_stable" in stack.reorient(Reorient.Goal(objective="prettiest")).message
    assert stack.reorient(Reorient.Goal(tower=True, object="red")).code == "bad_input"


def test_the_object_is_stood_up_and_the_plan_is_drawn(stack):
    drawn, phases, arm = set(), set(), RemoteArm(stack.node)

    def note(message):
        drawn.update(marker.ns for marker in message.markers)

    stack.node.create_subscription(MarkerArray, names.REORIENT_MARKERS, note, qos.QUEUED)
    arm.wait_until_ready()
    assert arm.grip(HandCommand(0.03)) == pytest.approx(0.03, abs=0.002)
    result = stack.reorient(Reorient.Goal(), lambda feedback: phases.add(feedback.phase))
    assert (result.code, stack.ask(GetScore, names.SCORE).score) == ("succeeded", 1), result
    assert drawn >= {"contact_points", "contact_plane", "grasp"}
    assert phases >= {"picking", "carrying"}
    assert np.isclose(arm.state().opening, 0.08, atol=0.002)
