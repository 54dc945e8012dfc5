"""The bridge's view of the gripper: what it was told, and whether it has done it."""

import math

from calamari_core.errors import CalamariError, Code, bad_input
from calamari_core.hand import MAX_GRIP, MAX_OPENING, MIN_GRIP, MIN_WIDTH, HandCommand
from calamari_core.protocols import ArmReading

_STILL = 0.0005  # m
_STILL_TIME = 0.4  # s; a Franka Hand reports at 15 Hz.
_START_TIME, _TIMEOUT = 1.0, 6.0  # s
_NEAR_ENOUGH = 0.003  # m


class Fingers:
    def __init__(self) -> None:
        self.command: HandCommand | None = None  # For the driver to pass on, whenever it is new.
        self._started_at = self._due_at = self._opening = 0.0
        self._had_hold = self._let_go = False

    def hold(self, reading: ArmReading) -> bool:
        """Whether they may hold something, as they may if they were found half closed."""
        opening = reading.opening or 0
        return not self._let_go and MIN_WIDTH < opening < MAX_OPENING - _NEAR_ENOUGH

    def start(self, command: HandCommand, reading: ArmReading) -> None:
        if reading.opening is None or not math.isfinite(reading.opening):
            raise CalamariError(Code.NOT_READY, "No gripper reports its opening. Start its driver.")
        if not 0 <= command.opening <= MAX_OPENING:
            raise bad_input(f"The opening is {command.opening} m. Give 0 to {MAX_OPENING} m.")
        if command.force and not MIN_GRIP <= command.force <= MAX_GRIP:
            raise bad_input(
                f"The grip is {command.force} N. Give {MIN_GRIP:g} to {MAX_GRIP:g} N, or 0 to move "
                "the fingers without gripping."
            )
        self._had_hold = bool(command.force and self.hold(reading))
        self._let_go = self._let_go and not command.force
        self.command, self._opening, self._started_at = command, reading.opening, reading.stamp
        is_there = not command.force and abs(reading.opening - command.opening) < _STILL
        self._due_at = reading.stamp + (0 if is_there else _START_TIME)

    def stop(self, reading: ArmReading) -> None:
        """Stay where they are. A grip that has closed on something is kept, so nothing drops."""
        is_closing = reading.stamp < self._due_at - _STILL_TIME / 2 and not self._had_hold
        if self.command and (is_closing or not self.command.force):
            self.command = HandCommand(self._opening)

    def have_stopped(self, reading: ArmReading) -> bool:
        opening, command = reading.opening, self.command
        if opening is None or not math.isfinite(opening) or command is None:
            raise CalamariError(Code.ARM_STATE_LOST, "The gripper went silent. Check its driver.")
        if abs(opening - self._opening) > _STILL:
            self._opening, self._due_at = opening, reading.stamp + _STILL_TIME
        stopped = reading.stamp >= self._due_at
        is_short = not command.force and abs(opening - command.opening) > _NEAR_ENOUGH
        if (stopped and is_short) or reading.stamp > self._started_at + _TIMEOUT:
            raise CalamariError(Code.BLOCKED, "The fingers did not reach their goal. Free them.")
        self._let_go |= stopped and not command.force
        return stopped
