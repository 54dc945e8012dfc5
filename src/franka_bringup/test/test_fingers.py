import numpy as np
import pytest

from calamari_core.errors import CalamariError, Code
from calamari_core.hand import HandCommand
from calamari_core.poses import make_pose
from calamari_core.protocols import ArmReading, Mode
from calamari_franka.bridge import Bridge
from calamari_franka.settings import BridgeSettings

POSE = make_pose((0.5, 0, 0.2), np.diag([1, -1, -1]))
SQUEEZE = HandCommand(0, 40)


class Rig:
    """A bridge, and fingers that move at 5 cm/s until they meet something `width` wide."""

    def __init__(self, opening=0.08, width=0.03, enabled=True):
        self.now, self.opening, self.width, self.force = 0.0, opening, width, 0.0
        self.bridge = Bridge(BridgeSettings(start_enabled=enabled), self.reading())

    def reading(self):
        wrench = np.array([self.force, 0, 0, 0, 0, 0])
        return ArmReading(self.now, POSE, wrench, np.zeros(7), opening=self.opening)

    def run(self, seconds):
        for _ in range(round(100 * seconds)):
            self.now += 0.01
            if (command := self.bridge.fingers.command) and self.opening is not None:
                goal = max(0 if command.force else command.opening, self.width)
                self.opening += np.clip(goal - self.opening, -0.0005, 0.0005)
            self.bridge.update(self.reading())
        return self.bridge.state


def test_a_grip_ends_once_the_fingers_are_still_and_no_path_starts_before():
    rig = Rig()
    rig.bridge.grip(SQUEEZE)
    assert rig.run(0.9).mode is Mode.GRIPPING
    with pytest.raises(CalamariError, match="moving"):
        rig.bridge.follow_path([POSE])
    state = rig.run(0.7)
    assert (state.mode, state.opening, state.holds_something) == (
        Mode.HOLDING,
        pytest.approx(0.03),
        True,
    )
    rig.bridge.grip(HandCommand(0.08))
    assert not rig.run(2).holds_something


def test_fingers_that_close_on_nothing_hold_nothing():
    rig = Rig(width=0)
    rig.bridge.grip(SQUEEZE)
    assert not rig.run(3).holds_something


def test_fingers_that_are_found_half_closed_may_hold_something():
    assert Rig(opening=0.03).bridge.state.holds_something


def test_a_stop_ends_a_closing_but_never_drops_a_load():
    closing, holding = Rig(), Rig()
    for rig, seconds in ((closing, 0.3), (holding, 2)):
        rig.bridge.grip(SQUEEZE)
        rig.run(seconds)
    holding.bridge.grip(SQUEEZE)
    for rig in (closing, holding):
        rig.bridge.trip(Code.STOPPED, "")
    assert closing.run(2).opening == pytest.approx(0.065, abs=0.002)
    assert holding.bridge.fingers.command == SQUEEZE


@pytest.mark.parametrize(
    "command", [(0.09, 0), (-0.01, 0), (np.nan, 0), (0, 5), (0, 200), (0, -40), (0, np.nan)]
)
def test_a_bad_command_never_reaches_the_hand(command):
    rig = Rig()
    with pytest.raises(CalamariError) as raised:
        rig.bridge.grip(HandCommand(*command))
    assert (raised.value.code, rig.bridge.fingers.command) == (Code.BAD_INPUT, None)


@pytest.mark.parametrize(
    ("rig", "code"), [({"enabled": False}, Code.DISABLED), ({"opening": None}, Code.NOT_READY)]
)
def test_a_disabled_arm_or_a_missing_hand_refuses(rig, code):
    with pytest.raises(CalamariError) as raised:
        Rig(**rig).bridge.grip(SQUEEZE)
    assert raised.value.code is code


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"opening": None}, Code.ARM_STATE_LOST),
        ({"force": 20}, Code.FORCE_LIMIT),
        ({"width": 0.05}, Code.BLOCKED),
    ],
)
def test_trouble_while_the_fingers_move_is_a_fault(change, code):
    rig = Rig(width=0)
    rig.bridge.grip(HandCommand(0.01))
    vars(rig).update(change)
    assert rig.run(3).fault.code is code
