"""The executive's decisions, against a scripted predictor. Whole wipes are in calamari_bench."""

from unittest.mock import Mock

import numpy as np
import pytest

from calamari_core.cell import Workspace
from calamari_core.contact import ContactPatch
from calamari_core.errors import CalamariError, Code
from calamari_core.poses import planar_pose
from calamari_core.protocols import ArmState, Mode, Prediction
from calamari_core.task import Task
from calamari_motion.kinematics import READY_JOINTS
from calamari_tasks.executive import Executive


@pytest.fixture
def rig(sponge):
    """Makes an executive whose predictor answers with goals at these x, then with nothing."""

    def make(goal_xs, goal_limit=20):
        rig, pending = Mock(), list(goal_xs)
        pose = planar_pose(0.4, 0) @ sponge.tool_from_tcp
        rig.arm.state.return_value = ArmState(
            0, pose, np.zeros(6), READY_JOINTS, pose, Mode.HOLDING, None, np.ones(6)
        )
        rig.planner.reach.side_effect = lambda goal, *_, **__: [goal]

        def answer():
            rig.answered()
            goal = ContactPatch(planar_pose(pending.pop(0), 0), 0.15, 0.07) if pending else None
            return Prediction(goal, "wipe", np.eye(4), np.array([1.3, 0, 0.8]), np.empty((0, 3)))

        rig.predictor.request.return_value = answer
        task = Task(tool_kind="wiper", force=6, goal_limit=goal_limit)
        return rig, Executive(rig.arm, rig.predictor, rig.planner, [task], sponge, Workspace())

    return make


def steps(rig):
    return [name.split(".")[-1] for name, _, _ in rig.mock_calls if name != "arm.state"]


def test_the_next_goal_is_in_hand_and_the_one_after_is_predicted_while_the_arm_moves(rig):
    rig, executive = rig([0.4, 0.5, 0.45])
    executive.execute("wipe")
    assert steps(rig)[:10] == [*["request", "answered"] * 2, *["request", "reach", "answered"] * 2]
    thens = [call.args[4].then for call in rig.planner.reach.call_args_list]
    assert [then and then.center[0] for then in thens] == [0.5, 0.45, None]
    assert steps(rig)[-3:] == ["follow_path", "request", "answered"]
    third = rig.predictor.request.call_args_list[3].args[0]
    assert [patch.center[0] for patch in (*third.touched, third.planned[-1])] == [0.4, 0.45]


def test_a_clean_table_causes_no_motion(rig):
    rig, executive = rig([])
    assert "Nothing to do" in executive.execute("wipe")
    assert steps(rig) == ["request", "answered"]


def test_the_goal_limit_ends_the_work_with_the_tool_lifted(rig):
    rig, executive = rig([0.5] * 9, goal_limit=3)
    with pytest.raises(CalamariError) as raised:
        executive.execute("wipe")
    assert (raised.value.code, steps(rig).count("reach")) == (Code.GOAL_LIMIT, 3)
    assert "follow_path" in steps(rig)


@pytest.mark.parametrize(
    ("code", "last_step"),
    [
        (Code.CANCELLED, "halt"),
        (Code.FORCE_LIMIT, "halt"),
        (Code.UNREACHABLE, "halt"),
        (Code.BUSY, "reach"),
    ],
)
def test_a_failure_halts_the_arm_or_lifts_it_if_that_is_safe(rig, code, last_step):
    rig, executive = rig([0.5])
    rig.planner.reach.side_effect = CalamariError(code, "")
    with pytest.raises(CalamariError) as raised:
        executive.execute("wipe")
    assert (raised.value.code, steps(rig)[-1]) == (code, last_step)
    assert ("follow_path" in steps(rig)) == (code is Code.UNREACHABLE)


def test_a_cancel_during_the_lift_takes_the_pressure_off(rig):
    rig, executive = rig([0.5])
    rig.arm.follow_path.side_effect = CalamariError(Code.CANCELLED, "")
    with pytest.raises(CalamariError):
        executive.execute("wipe")
    assert steps(rig)[-1] == "halt"


def test_a_surface_that_stays_hidden_is_not_called_clean(rig):
    rig, executive = rig([])
    under_the_base = np.pad(
        np.random.default_rng(0).uniform(-0.03, 0.03, (100, 2)), ((0, 0), (0, 1))
    )
    view = Prediction(None, "wipe", np.eye(4), np.array([1.3, 0, 0.8]), under_the_base)
    rig.predictor.request.return_value = lambda: view
    with pytest.raises(CalamariError) as raised:
        executive.execute("wipe")
    assert raised.value.code is Code.VIEW_BLOCKED


def test_a_mark_that_the_tool_cannot_get_to_is_skipped_and_reported(rig):
    rig, executive = rig([1.2, 0.5])
    with pytest.raises(CalamariError, match="The rest is done") as raised:
        executive.execute("wipe")
    assert (raised.value.code, steps(rig).count("reach")) == (Code.UNREACHABLE, 1)
    assert rig.predictor.request.call_args.args[0].skipped[0].center[0] == 1.2
