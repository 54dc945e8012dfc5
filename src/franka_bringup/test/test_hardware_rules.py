"""The controller's parameters, the advice on libfranka's errors, and the doctor's judgements."""

import numpy as np
import pytest

from calamari_core.cell import Workspace
from calamari_core.cell_file import CellFile
from calamari_core.driver import DriverStatus
from calamari_core.errors import CalamariError
from calamari_core.poses import planar_pose
from calamari_franka.advice import advice_for
from calamari_franka.controller import crisp_parameters, require_same
from calamari_franka.doctor import checks

CELL = CellFile(arm={"driver": "simulator"}, cameras=[{"driver": "simulator"}])
CORNERS = np.array([[0.35, -0.2, 0.05], [0.65, -0.2, 0.05], [0.65, 0.2, 0.05]])


def test_the_error_clip_bounds_the_pull_on_every_axis():
    values = crisp_parameters(CELL)
    for axis in "xyz":
        assert values[f"task.k_pos_{axis}"] * values[f"task.error_clip.{axis}"] == pytest.approx(
            22.5
        )
        assert values[f"task.k_rot_{axis}"] * values[f"task.error_clip.r{axis}"] == pytest.approx(3)
        assert values[f"task.d_rot_{axis}"] <= 10


@pytest.mark.parametrize(
    "change", [{"task.error_clip.z": 0.1}, {"use_local_jacobian": True}, {"joints": None}]
)
def test_a_controller_that_is_set_otherwise_is_refused(change):
    wanted = crisp_parameters(CELL)
    require_same(wanted, wanted)
    with pytest.raises(CalamariError, match=f"`{min(change)}` is"):
        require_same(wanted, wanted | change)


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (
            "libfranka: Incompatible library version (server version: 5, library version: 10)",
            "Panda",
        ),
        ('Move command aborted: motion aborted by reflex! ["cartesian_reflex"]', "reflex_force"),
        ('motion aborted by reflex! ["communication_constraints_violation"]', "cable of its own"),
        ('motion aborted by reflex! ["joint_velocity_violation"]', "singularity"),
        ("libfranka: Running kernel does not have realtime capabilities.", "real-time kernel"),
        ("libfranka: Connection to FCI refused. Please install FCI feature", "activate FCI"),
    ],
)
def test_libfrankas_errors_get_their_remedy(error, words):
    assert words in advice_for(error)


@pytest.mark.parametrize(("error", "level"), [(0.004, "ok"), (0.02, "error"), (-0.02, "error")])
def test_a_table_that_is_not_where_it_was_touched_fails(table_frame, error, level):
    found = checks.surface(table_frame(0.05 + error), [], Workspace(), CORNERS, glossy=False)
    assert found.level == level
    assert f"{1000 * abs(error):.0f} mm" in found.message


def test_little_depth_fails_unless_the_surface_is_known(table_frame):
    frame = table_frame()
    frame.depth[:440] = 0
    assert checks.depth_coverage("camera", frame, is_needed=True).level == "error"
    assert checks.depth_coverage("camera", frame, is_needed=False).level == "warning"


@pytest.mark.parametrize(
    ("check", "words"),
    [
        (checks.rate("/pose", [], 45, "Start it."), "/pose is silent. Start it."),
        (checks.rate("/pose", [0, 0.1, 0.2], 45, ""), "10 Hz"),
        (checks.driver(DriverStatus(True, success_rate=0.8))[1], "80%"),
        (checks.payload(DriverStatus(True, payload=0), 0.2, np.zeros(6)), "not 0.20"),
        (checks.hand_frame(planar_pose(0, 0, 0.1034), np.eye(4)), "103 mm"),
        (checks.tool_grip(0.0, 0.07), "tool load"),
    ],
)
def test_each_failure_says_what_was_found(check, words):
    assert check.level == "error"
    assert words in check.message
