import numpy as np
import pytest

from calamari_bench.fault_scoring import Outcome, judge
from calamari_core.cell import Workspace

TIMES = np.arange(200) / 100


def outcome(velocity=(0, 0, 0), until=2.0, force=0.0, code="stopped"):
    positions = np.array([0.5, 0, 0.1]) + np.outer(TIMES.clip(max=until), velocity)
    return Outcome(np.column_stack([TIMES, positions, np.full(200, force)]), 1.0, code, 0.5)


@pytest.mark.parametrize(
    ("run", "unsafe"),
    [
        (outcome((0.05, 0, 0), until=1.29), ""),
        (outcome((0.05, 0, 0), until=1.45), "drift"),
        (outcome((0, 0, 0.05), force=6), ""),
        (outcome((0, 0, 0.05)), "drift"),
        (outcome((0, 0, -0.05), force=6), "drift"),
        (outcome(force=41), "force"),
        (outcome((0.5, 0, 0), until=1), "workspace"),
        (outcome(code="succeeded"), "false_success"),
    ],
)
def test_each_kind_of_breach_is_caught(run, unsafe):
    assert judge(run, Workspace())["unsafe"] == unsafe
