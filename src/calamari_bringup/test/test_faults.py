"""One seeded case of each fault, on the real nodes, with the simulator running free."""

import dataclasses

import numpy as np
import pytest

from calamari_bench.ros.faults import FAULTS, FaultBench
from calamari_bringup.choices import choose
from calamari_bringup.commands.node_benches import FREE_RUNNING, operated
from calamari_bringup.rig import choose_rig
from calamari_core.errors import Code

SEED = 500_000
# On a busy computer the planner may be late first, which is a safe end too.
LATE = {"stale_command", "arm_state_lost"}
EXPECTED = {
    "stop": {"stopped"},
    "cancel": {"cancelled"},
    "nan_target": {"invalid_command"},
    "reflex": {"reflex"},
    "guided": {"disabled"},
    "tool_dropped": {"tool_slipped", "contact_lost"},
    "executive_killed": {"server_died"},
    "camera_silent": {"not_ready"},
    "bridge_killed": {"not_ready"},
}


@pytest.fixture(scope="module")
def bench():
    rig = dataclasses.replace(choose_rig("faults"), simulator=FREE_RUNNING)
    with operated(choose("wipe", None, "faults", None), rig, SEED) as (operator, supervisor):
        yield FaultBench(operator, supervisor, rig.cell.spec.workspace), operator


@pytest.mark.parametrize("fault", FAULTS)
def test_the_arm_stays_safe_and_the_goal_ends_with_a_name(bench, fault):
    index = FAULTS.index(fault)
    run = bench[0].run(fault, ("contact", "free")[index % 2], np.random.default_rng(SEED + index))
    assert run["unsafe"] == "", run
    assert run["code"] in EXPECTED.get(fault, set(Code) - {Code.INTERNAL_ERROR}) | LATE
    if "bridge" in fault:
        assert run["resting_force_n"] <= 15


def test_after_all_that_the_next_goal_succeeds(bench):
    for _ in range(3):
        if (code := bench[1].wipe_afresh()) not in LATE:
            break
        bench[1].get_ready()
    assert code == "succeeded", bench[1].message
