"""What a Franka's control box and CRISP add to the arm: activation, payload and reflexes."""

import numpy as np

from calamari_core.driver import DriverStatus
from calamari_core.errors import CalamariError, Code
from calamari_core.hand import HandCommand
from calamari_core.poses import Array, Pose, make_pose
from calamari_sim.simulated_arm import SimulatedArm


class SimulatedDriver:
    """Implements `ArmDriver`."""

    def __init__(
        self, arm: SimulatedArm, active: bool, payload: float, reflex_force: float
    ) -> None:
        self._arm, self._reflex_force = arm, reflex_force
        self._waiting: Pose | None = None
        self.status = DriverStatus(active, payload=payload, versions="the simulator")

    def set_target(self, base_from_tcp: Pose) -> None:
        """As CRISP 2.1.0 does, it keeps a target that comes while it is inactive."""
        self._waiting = base_from_tcp
        if self.status.active:
            self._arm.controller.set_target(base_from_tcp)

    def set_stiffness(self, stiffness: Array) -> None:
        self._arm.controller.stiffness = stiffness

    def activate(self) -> None:
        if self.status.problem:
            raise CalamariError(Code.REFLEX, self.status.problem)
        self.status = self.status._replace(active=True)
        if self._waiting is not None:
            self.set_target(self._waiting)

    def deactivate(self) -> None:
        self.status = self.status._replace(active=False)
        self._arm.controller.set_target(self._arm.reading.base_from_tcp)

    def recover(self) -> None:
        self.status = self.status._replace(problem="")

    def command_hand(self, command: HandCommand) -> None:
        self._arm.command_hand(command)

    def guide(self, shift: Array) -> bool:
        """Move the hand as a person would. False if the controller would resist."""
        if not self.status.active:
            self._arm.controller.set_target(make_pose(shift) @ self._arm.reading.base_from_tcp)
        return not self.status.active

    def reflex(self) -> None:
        self.deactivate()
        self.status = self.status._replace(problem="The arm stopped in a reflex.")

    def is_overloaded(self) -> bool:
        return self.status.active and bool(np.linalg.norm(self._arm.felt) > self._reflex_force)
