import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from calamari_core.errors import CalamariError, Code
from calamari_core.poses import make_pose
from calamari_core.protocols import ArmReading, Mode
from calamari_franka.bridge import Bridge
from calamari_franka.settings import BridgeSettings


def down(x, y, z):
    return make_pose((x, y, z), np.diag([1, -1, -1]))


START, AWAY = down(0.78, 0, 0.2), down(0.5, 0, 0.2)


class Rig:
    """A bridge, and an arm that closes a share of the gap to its target each tick."""

    def __init__(self, start=START, start_enabled=True):
        self.now, self.pose, self.force = 0.0, start.copy(), 0.0
        self.bridge = Bridge(BridgeSettings(start_enabled=start_enabled), self.reading())

    def reading(self):
        return ArmReading(
            self.now, self.pose.copy(), np.array([0, 0, -self.force, 0, 0, 0]), np.zeros(7)
        )

    def tick(self, count=1, follow=0.5, command=None, period=0.01):
        for _ in range(count):
            if command is not None:
                self.bridge.command(command, self.now)
            self.now += period
            target = self.bridge.update(self.reading())
            self.pose[:3, 3] += follow * (target - self.pose)[:3, 3]
            if follow:
                self.pose[:3, :3] = target[:3, :3]
        return target

    @property
    def fault(self):
        return self.bridge.state.fault and self.bridge.state.fault.code


def turn(a, b):
    return Rotation.from_matrix(a[:3, :3] @ b[:3, :3].T).magnitude()


anything = st.one_of(st.floats(-2, 2), st.floats(allow_nan=True, allow_infinity=True, width=32))
targets = st.builds(
    lambda position, rotation: make_pose(
        position, Rotation.from_euler("xyz", rotation).as_matrix()
    ),
    st.tuples(anything, st.floats(-2, 2), st.floats(-2, 2)),
    st.tuples(st.floats(2.4, 3.9), st.floats(-0.5, 0.5), st.floats(-3, 3)),
)


@given(st.lists(st.tuples(targets, st.sampled_from([0, 0.1, 1]), st.integers(1, 30)), max_size=12))
def test_no_command_sequence_gets_a_target_past_the_limits(script):
    rig, last = Rig(), START
    for command, follow, ticks in script:
        rig.bridge.recover()
        for _ in range(ticks):
            before = rig.bridge.state.base_from_tcp
            last, measured = rig.bridge.state.base_from_target, rig.pose.copy()
            target = rig.tick(follow=follow, command=command)
            along, *across = (target - measured)[:3, 3] @ measured[:3, [2, 0, 1]]
            damping = min(75 * np.linalg.norm((measured - before)[:3, 3]) / 0.01, 7.5)
            assert 900 * abs(along) <= 15 + 1e-6
            assert 900 * np.hypot(*across) <= 15 + damping + 1e-6
            assert 60 * turn(target, measured) <= 3 + 1e-3
            assert np.all(target[:3, 3] >= np.array([0.2, -0.45, -0.1]) - 1e-9)
            assert np.all(target[:3, 3] <= np.array([0.8, 0.45, 0.65]) + 1e-9)
            assert -target[2, 2] >= np.cos(0.6) - 1e-6
            if not rig.fault:
                assert np.linalg.norm((target - last)[:3, 3]) <= 0.12 * 0.01 + 1e-9
                assert turn(target, last) <= 0.5 * 0.01 + 1e-4


def test_it_starts_from_the_measured_pose_even_outside_the_workspace():
    outside = down(0.85, 0, 0.2)
    rig = Rig(outside)
    np.testing.assert_array_equal(rig.tick(5), outside)
    assert rig.tick(20, command=down(2, 0, 0.2))[0, 3] == pytest.approx(0.85)
    assert rig.tick(10, command=AWAY)[0, 3] == pytest.approx(0.838)


def test_by_default_nothing_moves_until_enabled_and_a_fault_disables_again():
    rig = Rig(start_enabled=False)
    np.testing.assert_array_equal(rig.tick(10, command=AWAY), START)
    with pytest.raises(CalamariError, match="enable"):
        rig.bridge.follow_path([AWAY])
    rig.bridge.enable()
    assert rig.tick(10, command=AWAY)[0, 3] == pytest.approx(0.768)
    rig.bridge.trip(Code.STOPPED, "")
    rig.bridge.recover()
    assert rig.bridge.state.mode is Mode.DISABLED


def test_a_silent_stream_halts_within_100_ms_and_never_resumes_by_itself():
    rig = Rig()
    rig.tick(10, command=AWAY)
    held = rig.tick(9)
    assert rig.fault is Code.STALE_COMMAND
    np.testing.assert_allclose(rig.tick(50, command=AWAY), held, atol=1e-12)


@pytest.mark.parametrize("age", [0.5, np.nan])
def test_a_target_from_an_old_state_moves_nothing(age):
    rig = Rig()
    rig.tick(100)
    rig.bridge.command(AWAY, rig.now - age)
    np.testing.assert_array_equal(rig.tick(), START)
    assert rig.fault


def test_a_stream_that_is_ended_keeps_its_target():
    rig = Rig()
    pressing = rig.tick(8, follow=0, command=AWAY)
    rig.bridge.keep()
    np.testing.assert_allclose(rig.tick(100, follow=0), pressing, atol=1e-12)
    assert not rig.fault


def test_a_hold_is_latched_so_a_load_does_not_sink_the_arm():
    rig = Rig()
    rig.bridge.halt()
    rig.pose[2, 3] -= 0.005
    assert rig.tick(100, follow=0)[2, 3] == pytest.approx(0.2)


def test_a_late_reading_buys_no_long_step():
    assert Rig().tick(command=AWAY, period=0.07)[0, 3] == pytest.approx(0.7776)


@pytest.mark.parametrize(("travelling", "safe", "unsafe"), [(False, 14.5, 15.5), (True, 9.5, 10.5)])
def test_too_much_force_halts_at_the_measured_pose(travelling, safe, unsafe):
    rig, command = Rig(), None if travelling else AWAY
    if travelling:
        rig.bridge.follow_path([AWAY])
    rig.force = safe
    rig.tick(10, follow=0, command=command)
    assert not rig.fault
    rig.force = unsafe
    np.testing.assert_array_equal(rig.tick(follow=0, command=command), START)
    assert rig.fault is Code.FORCE_LIMIT


def test_a_non_finite_reading_is_a_fault_with_a_finite_target():
    rig = Rig()
    rig.force = np.nan
    assert np.isfinite(rig.tick(command=AWAY)).all()
    assert rig.fault is Code.ARM_STATE_LOST


def test_a_path_takes_its_length_over_the_travel_speed():
    rig = Rig()
    rig.bridge.follow_path([down(0.78, 0, 0.3), down(0.68, 0, 0.3)])
    rig.tick(399)
    assert not rig.bridge.arrived
    np.testing.assert_allclose(rig.tick(40)[:3, 3], (0.68, 0, 0.3))
    assert rig.bridge.arrived


def test_a_path_is_refused_whole_if_any_pose_is_outside():
    rig = Rig()
    with pytest.raises(CalamariError, match="workspace"):
        rig.bridge.follow_path([AWAY, down(0.5, 0.6, 0.2)])
    np.testing.assert_array_equal(rig.tick(5), START)


def test_a_path_that_the_arm_cannot_follow_ends():
    rig = Rig()
    rig.bridge.follow_path([AWAY])
    rig.tick(400, follow=0)
    assert rig.fault is Code.BLOCKED


def test_taring_removes_a_bias_but_not_a_contact():
    rig = Rig()
    rig.force = 2
    rig.tick(30)
    rig.bridge.tare()
    assert rig.bridge.state.wrench[2] == pytest.approx(0)
    rig.force = 8
    rig.tick(30)
    with pytest.raises(CalamariError, match="hang free"):
        rig.bridge.tare()


def test_a_pose_with_the_default_quaternion_does_not_flip_the_hand():
    rig, upwards = Rig(), make_pose((0.5, 0, 0.3))
    with pytest.raises(CalamariError, match="leans"):
        rig.bridge.follow_path([upwards])
    np.testing.assert_array_equal(rig.tick(5, command=upwards), START)
    assert rig.fault is Code.INVALID_COMMAND


def test_stiffness_is_ramped_and_the_lead_shrinks_with_it():
    rig, stiff = Rig(), np.array([3000.0] * 3 + [300.0] * 3)
    rig.bridge = Bridge(
        BridgeSettings(start_enabled=True, impedance={"caps": (3000, 300)}), rig.reading()
    )
    for _ in range(150):
        before = rig.bridge.stiffness
        rig.bridge.command(AWAY, rig.now, stiff)
        lead = np.linalg.norm((rig.tick(follow=0) - rig.pose)[:3, 3])
        assert (rig.bridge.stiffness / before).max() < 1.015
        assert rig.bridge.stiffness[0] * lead <= 15 + 1e-6
    np.testing.assert_array_equal(rig.bridge.stiffness, stiff)


@pytest.mark.parametrize("value", [3000, 0, -900, np.nan])
def test_a_stiffness_that_the_controller_would_not_take_is_a_fault(value):
    rig = Rig()
    rig.bridge.command(AWAY, rig.now, np.array([900, 900, value, 60, 60, 60]))
    np.testing.assert_array_equal(rig.tick(), START)
    assert rig.fault is Code.INVALID_COMMAND


def test_a_softer_setting_buys_no_longer_lead():
    rig = Rig()
    for _ in range(300):
        rig.bridge.command(AWAY, rig.now, np.array([100.0] * 3 + [10.0] * 3))
        target = rig.tick(follow=0)
    assert 900 * np.linalg.norm((target - rig.pose)[:3, 3]) == pytest.approx(15)


def test_a_gap_in_the_readings_ends_a_path():
    rig = Rig()
    rig.bridge.follow_path([AWAY])
    rig.tick(5)
    rig.tick(period=2.0)
    assert (rig.fault, rig.bridge.poses_left) == (Code.ARM_STATE_LOST, 0)


@pytest.mark.parametrize(("amplitude", "fault"), [(0.005, None), (0.04, Code.OSCILLATION)])
def test_a_wrist_that_shakes_is_a_fault(amplitude, fault):
    rig = Rig()
    for tick in range(100):
        turn = Rotation.from_euler("x", amplitude * np.sin(2 * np.pi * 8 * tick / 100))
        rig.pose[:3, :3] = turn.as_matrix() @ START[:3, :3]
        rig.tick(follow=0)
    assert rig.fault == fault


@pytest.mark.parametrize(("opening", "slips"), [(0.069, False), (0.065, True), (None, True)])
def test_a_tool_that_leaves_the_fingers_ends_the_motion(opening, slips):
    def reading(stamp, opening):
        return ArmReading(stamp, START, np.zeros(6), np.zeros(7), opening=opening)

    bridge = Bridge(BridgeSettings(start_enabled=True, grip_width=0.07), reading(0, 0.07))
    bridge.follow_path([AWAY])
    bridge.update(reading(0.01, opening))
    assert (bridge.state.fault and bridge.state.fault.code) == (
        Code.TOOL_SLIPPED if slips else None
    )


acts = st.sampled_from(["path", "stream", "keep", "halt", "stop", "recover", "enable", "disable"])


@given(st.lists(st.tuples(acts, targets, st.integers(1, 10)), max_size=25))
def test_no_sequence_of_calls_moves_a_cells_arm_unless_it_was_enabled_since_the_last_fault(script):
    rig, is_enabled = Rig(start=AWAY, start_enabled=False), False
    bridge = rig.bridge
    for act, pose, ticks in script:
        calls = {
            "path": lambda pose=pose: bridge.follow_path([pose]),
            "stream": lambda pose=pose: bridge.command(pose, rig.now),
            "stop": lambda: bridge.trip(Code.STOPPED, ""),
        }
        with contextlib.suppress(CalamariError):
            (calls.get(act) or getattr(bridge, act))()
            is_enabled = (is_enabled or act == "enable") and act != "disable"
        for _ in range(ticks):
            is_enabled &= not rig.fault
            before = bridge.state.base_from_target
            step = np.linalg.norm((rig.tick(follow=1) - before)[:3, 3])
            assert step <= (0.12 * 0.01 if is_enabled else 0) + 1e-9


def test_after_guiding_it_holds_the_new_pose_and_stiffens_gradually():
    rig = Rig(start_enabled=False)
    rig.pose = AWAY.copy()
    rig.tick(follow=0)
    rig.bridge.enable()
    stiffness = []
    for _ in range(110):
        np.testing.assert_allclose(rig.tick(), AWAY)
        stiffness.append(rig.bridge.stiffness[0])
    assert (stiffness[0] < 250, stiffness[-1]) == (True, 900)
    assert np.diff(stiffness).max() < 15


def test_shaking_is_noticed_after_another_fault_too():
    rig = Rig()
    rig.bridge.trip(Code.STOPPED, "Stopped.")
    for tick in range(60):
        rig.pose[2, 3] = 0.2 + 0.005 * (-1) ** tick
        rig.tick(follow=0)
    assert (rig.fault, rig.bridge.is_shaking) == (Code.STOPPED, True)
