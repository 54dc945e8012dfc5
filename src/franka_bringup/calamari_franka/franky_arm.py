"""The arm through franky-control, whose C++ thread runs the 1 kHz torque loop."""

import contextlib
import threading
import time
from collections.abc import Iterator
from importlib.metadata import version

import franky
import numpy as np

from calamari_core.cell import POSTURE_DAMPING, POSTURE_STIFFNESS, posture_for
from calamari_core.cell_file import Cell, Payload
from calamari_core.driver import DriverStatus
from calamari_core.errors import CalamariError, Code
from calamari_core.hand import FINGER_SPEED, MAX_OPENING, HandCommand
from calamari_core.poses import Array, Pose
from calamari_core.protocols import ArmReading
from calamari_franka.advice import advice_for, stop_in_mode
from calamari_franka.controller import error_clip

# franky's exceptions share no base class.
_ERRORS: tuple[type[Exception], ...] = (
    RuntimeError,
    *(k for k in vars(franky).values() if isinstance(k, type) and issubclass(k, Exception)),
)
_HAND_PERIOD, _HAND_PATIENCE = 0.04, 0.5  # s


@contextlib.contextmanager
def _explained(doing: str) -> Iterator[None]:
    try:
        yield
    except _ERRORS as error:
        raise CalamariError(Code.NOT_READY, f"{doing} failed. {advice_for(str(error))}") from None


class FrankyArm:
    """Implements `ArmDriver`, and carries the poses too."""

    def __init__(self, cell: Cell, payload: Payload) -> None:
        self._spec, self._payload = cell.spec, payload
        address, realtime = str(cell.spec.arm.address), franky.RealtimeConfig
        with _explained(f"Connecting to the arm at {address}"):
            self._robot = franky.Robot(
                address,
                realtime_config=realtime.Enforce if cell.spec.arm.realtime else realtime.Ignore,
            )
            self._hand, self._state = franky.Gripper(address), self._robot.state
        self._tracker: franky.CartesianImpedanceTracker | None = None
        self._problem, self._versions = "", f"franky-control {version('franky-control')}"
        self._opening, self._hand_command = (-np.inf, 0.0), None
        self._closed = threading.Event()
        self._hand_thread = threading.Thread(target=self._watch_hand, daemon=True)
        self._hand_thread.start()

    @property
    def status(self) -> DriverStatus:
        state, active = self._state, self._tracker is not None
        rate = state.control_command_success_rate if active else 1.0
        return DriverStatus(active, self._problem, state.m_load, rate, self._versions)

    def read(self, stamp: float) -> ArmReading | None:
        """None if the arm has nothing new to say."""
        before = self._state.time.to_msec()
        try:
            if self._tracker and not self._tracker.is_running:
                self._tracker = None
                self._robot.join_motion()  # Raises what ended it.
                self._problem = "The arm ended its motion. Check Desk."
            self._state = state = self._robot.state
        except _ERRORS as error:
            self._problem = self._problem or advice_for(str(error))
            return None
        self._problem = self._problem or stop_in_mode(int(state.robot_mode))
        if state.time.to_msec() == before:
            return None
        heard_at, width = self._opening
        opening = width if time.monotonic() - heard_at < _HAND_PATIENCE else None
        wrench, joints = np.array(state.O_F_ext_hat_K), np.array(state.q)
        return ArmReading(stamp, np.array(state.O_T_EE.matrix), wrench, joints, opening=opening)

    def set_target(self, base_from_tcp: Pose) -> None:
        if self._tracker:
            self._tracker.set_target(franky.Affine(base_from_tcp))

    def set_stiffness(self, stiffness: Array) -> None:
        if self._tracker:
            self._tracker.set_gains(gains=self._gains(stiffness))

    def activate(self) -> None:
        if self._tracker:
            return
        if self._problem:
            raise CalamariError(Code.REFLEX, self._problem)
        arm, load, clip = self._spec.arm, self._payload, error_clip(self._spec)
        with _explained("Starting the controller"):
            self._robot.set_load(load.mass, load.center.tolist(), load.inertia.ravel().tolist())
            self._robot.set_collision_behavior(arm.reflex_torque, arm.reflex_force)
            # The spring holds the elbow where it is now, so that starting moves nothing.
            posture = franky.PostureTask(
                np.array(self._robot.state.q),
                POSTURE_STIFFNESS * posture_for(self._spec.workspace.leans),
                np.full(7, POSTURE_DAMPING),
            )
            self._tracker = franky.CartesianImpedanceTracker(
                self._robot,
                gains=self._gains(self._spec.impedance.default_stiffness),
                translational_error_clip=clip[:3],
                rotational_error_clip=clip[3:],
                posture_task=posture,
            )

    def deactivate(self) -> None:
        tracker, self._tracker = self._tracker, None
        if tracker:
            with _explained("Stopping the controller"):
                tracker.stop()

    def recover(self) -> None:
        self.deactivate()
        with _explained("Error recovery"):
            self._robot.recover_from_errors()
        self._problem = ""

    def command_hand(self, command: HandCommand) -> None:
        with contextlib.suppress(*_ERRORS):  # The bridge sees that the fingers did not move.
            if self._hand_command and not self._hand_command.wait(0):
                self._hand.stop()
            if command.force:  # At any width: outside its window, the hand would let go again.
                grasp = (0, FINGER_SPEED, command.force, MAX_OPENING, MAX_OPENING)
                self._hand_command = self._hand.grasp_async(*grasp)
            else:
                self._hand_command = self._hand.move_async(command.opening, FINGER_SPEED)

    def close(self) -> None:
        self._closed.set()
        self._hand_thread.join(1.0)
        self.deactivate()

    def _gains(self, stiffness: Array) -> "franky.CartesianImpedanceGains":
        gains = self._spec.impedance
        return franky.CartesianImpedanceGains.diagonal(
            stiffness.clip(max=gains.most), gains.dampings
        )

    def _watch_hand(self) -> None:
        """On its own thread, since each reading blocks until the hand's next report."""
        while not self._closed.wait(_HAND_PERIOD):
            with contextlib.suppress(*_ERRORS):
                width = self._hand.width
                self._opening = (time.monotonic(), width)
