"""What every arm's driver does besides carrying poses: the simulator's, and both real ones."""

from typing import NamedTuple, Protocol

from calamari_core.hand import HandCommand


class DriverStatus(NamedTuple):
    active: bool  # Whether the impedance controller has the arm. If not, targets move nothing.
    problem: str = ""  # Why the arm has stopped itself, as in a reflex. It takes a recovery.
    payload: float = 0.0  # kg that the arm was told of, beyond its hand
    success_rate: float = 1.0  # Of the 1 kHz commands
    versions: str = ""


class ArmDriver(Protocol):
    """Each call raises `CalamariError` with the cause if the arm refuses it."""

    @property
    def status(self) -> DriverStatus: ...

    def activate(self) -> None:
        """Set payload and reflex thresholds, and then hold the measured pose compliantly."""

    def deactivate(self) -> None:
        """Leave the arm to its own idle control, in which it stays put and can be guided."""

    def recover(self) -> None:
        """Clear a problem. The controller stays inactive."""

    def command_hand(self, command: HandCommand) -> None:
        """Start the fingers, and return at once."""
