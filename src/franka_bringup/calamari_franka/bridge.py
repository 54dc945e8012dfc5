"""The only source of targets for the arm: a state machine that each reading ticks."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from calamari_core.errors import CalamariError, Code
from calamari_core.hand import SLIP, HandCommand
from calamari_core.poses import Array, Pose, difference, is_rigid
from calamari_core.protocols import BRIDGE_PERIOD, ArmReading, ArmState, Mode, require_ready
from calamari_franka.fingers import Fingers
from calamari_franka.limits import TargetLimiter
from calamari_franka.settings import BridgeSettings
from calamari_franka.shaking import ShakeWatch

MAX_PATH_POSES = 1000
_LEANS = "A pose leans over `workspace.tilt`. Point the hand down, as with quaternion x = 1."
_MAX_BIAS = 5.0  # N; a larger reading is contact or an undeclared load, and must not be tared away.
_LIFT_ALLOWANCE = 3.0  # N that a path may add to the force it starts with, as in lifting off.
_TARE_READINGS = 20
_SETTLE_TIME = 0.3  # s that the arm gets to catch up at the end of a path.
_NEAR_ENOUGH = 0.006  # m, or 0.06 rad; joint friction can hold the tethered target this far off.
_STALL_TIME, _PROGRESS = 3.0, 0.003  # s without so many m of progress: the path is blocked.
_SOFT_START = 0.25  # Of the stiffness, which the ramp then restores in a second.
_LONGEST_GAP = 0.25  # s between readings


class Bridge:
    """Not thread-safe. All times are stamps of the arm's readings."""

    def __init__(self, settings: BridgeSettings, first: ArmReading) -> None:
        self._settings = settings
        self._limiter = TargetLimiter(settings.limits, settings.workspace, settings.impedance)
        self._idle_mode = Mode.HOLDING if settings.start_enabled else Mode.DISABLED
        self._mode = self._idle_mode
        self._fault: CalamariError | None = None
        self._reading = first
        self._target = first.base_from_tcp
        self._wanted = first.base_from_tcp
        self._wanted_stiffness = settings.impedance.default_stiffness
        self._commanded_at = self._progressed_at = first.stamp
        self._nearest, self._start_force = math.inf, 0.0
        self._path: deque[Pose] = deque()
        self._wrenches = deque([first.wrench], maxlen=_TARE_READINGS)
        self._bias: Array = np.zeros(6)
        self.arrived = False  # Whether the last path, or move of the fingers, ran to its end.
        self.is_shaking = False  # In any mode, and whichever fault came first.
        self.fingers, self._shakes = Fingers(), ShakeWatch(settings.limits)

    @property
    def state(self) -> ArmState:
        reading = self._reading
        return ArmState(
            reading.stamp,
            reading.base_from_tcp,
            reading.wrench - self._bias,
            reading.joints,
            opening=reading.opening,
            base_from_target=self._target,
            mode=self._mode,
            fault=self._fault,
            stiffness=self._limiter.stiffness,
            holds_something=self.fingers.hold(reading),
        )

    @property
    def stiffness(self) -> Array:
        return self._limiter.stiffness

    @property
    def poses_left(self) -> int:
        return len(self._path)

    @property
    def moving(self) -> bool:
        return self._mode in (Mode.STREAMING, Mode.TRAVELLING, Mode.GRIPPING)

    @property
    def _force(self) -> float:
        return float(np.linalg.norm((self._reading.wrench - self._bias)[:3]))

    @property
    def stamp(self) -> float:
        return self._reading.stamp

    def command_age(self, stamp: float) -> float:
        """How old (s) the newest streamed target is at `stamp`; zero if there is no stream."""
        return stamp - self._commanded_at if self._mode is Mode.STREAMING else 0.0

    def update(self, reading: ArmReading) -> Pose:
        """Take in a reading, and return the target for the controller."""
        if not is_usable(reading):
            self.trip(Code.ARM_STATE_LOST, "The arm reported a non-finite state. Check its driver.")
            return self._target
        elapsed = reading.stamp - self._reading.stamp
        self.is_shaking = self._shakes.is_shaking(self._reading, reading)
        shift = (reading.base_from_tcp - self._reading.base_from_tcp)[:3, 3]
        self._reading = reading
        self._wrenches.append(reading.wrench)
        if elapsed < 0:
            self.trip(Code.ARM_STATE_LOST, "The arm's clock ran backwards. Check the time source.")
        elif self.moving and elapsed > _LONGEST_GAP:
            self.trip(
                Code.ARM_STATE_LOST,
                f"The arm's readings skipped {elapsed:.1f} s. Check the time source.",
            )
        elif self.is_shaking and self._mode is not Mode.DISABLED:
            self.trip(
                Code.OSCILLATION, "The arm shakes. Lower its stiffness, or raise its damping."
            )
        elif self.moving:
            self._check_motion()
        # A late reading must not buy a long step.
        duration = min(elapsed, 2 * BRIDGE_PERIOD)
        limits = self._settings.limits
        if self._mode is Mode.DISABLED:  # Someone may guide the arm, and still hold it at `enable`.
            self._wanted_stiffness = self._settings.impedance.default_stiffness
            self._limiter.stiffness = _SOFT_START * self._wanted_stiffness
        elif self._mode is not Mode.FAULT:
            self._limiter.ramp(self._wanted_stiffness, max(duration, 0))
        if self._mode is Mode.STREAMING:
            self._advance(self._wanted, limits.speed, duration)
        elif self._mode is Mode.TRAVELLING:
            self._travel(min(limits.travel_speed, limits.speed), duration)
        elif self._mode is Mode.GRIPPING:
            self._await_fingers()
        velocity = shift / max(elapsed, BRIDGE_PERIOD) * (self._mode is Mode.STREAMING)
        self._target = self._limiter.tether(self._target, reading.base_from_tcp, velocity)
        return self._target

    def command(self, target: Pose, stamp: float, stiffness: Array | None = None) -> None:
        """Stream a target that was computed from the state at `stamp`."""
        if self._mode in (Mode.FAULT, Mode.DISABLED):
            return
        if self._mode in (Mode.TRAVELLING, Mode.GRIPPING):
            self.trip(Code.INVALID_COMMAND, "A target arrived during a goal. Use one at a time.")
        elif not is_rigid(target):
            self.trip(Code.INVALID_COMMAND, "A target was not a finite pose. Check its sender.")
        elif self._limiter.leans_too_far(target):
            self.trip(Code.INVALID_COMMAND, _LEANS)
        else:
            gains = self._settings.impedance
            stiffness = gains.default_stiffness if stiffness is None else stiffness
            try:
                gains.require_allowed(stiffness)
            except CalamariError as error:
                self.trip(Code.INVALID_COMMAND, error.message)
                return
            self._mode, self._wanted, self._wanted_stiffness = Mode.STREAMING, target, stiffness
            self._commanded_at = min(stamp, self._reading.stamp)

    def keep(self) -> None:
        if self._mode is Mode.STREAMING:
            self._mode = Mode.HOLDING

    def halt(self) -> None:
        """Hold the measured pose. It is latched once: following it would let a load sink."""
        self._target = self._reading.base_from_tcp
        self._path.clear()
        if self._mode is Mode.GRIPPING:
            self.fingers.stop(self._reading)
        if self.moving:
            self._mode = Mode.HOLDING

    def follow_path(self, poses: Sequence[Pose]) -> None:
        self._require_idle()
        if not 0 < len(poses) <= MAX_PATH_POSES or not all(map(is_rigid, poses)):
            raise CalamariError(Code.BAD_INPUT, f"Give a path 1 to {MAX_PATH_POSES} finite poses.")
        for pose in poses:
            if self._limiter.leans_too_far(pose):
                raise CalamariError(Code.BAD_INPUT, _LEANS)
            if not self._settings.workspace.contains(pose[:3, 3]):
                raise CalamariError(
                    Code.UNREACHABLE,
                    f"The path leaves the workspace at {pose[:3, 3].round(3).tolist()} m. "
                    "Choose a nearer goal, or widen the workspace.",
                )
        self._mode, self._path, self.arrived = Mode.TRAVELLING, deque(poses), False
        self._nearest, self._start_force = math.inf, self._force
        self._wanted_stiffness = self._settings.impedance.default_stiffness

    def grip(self, command: HandCommand) -> None:
        self._require_idle()
        self.fingers.start(command, self._reading)
        self._mode, self.arrived = Mode.GRIPPING, False

    def tare(self) -> None:
        if self.moving:
            raise CalamariError(Code.BUSY, "The arm is moving. Tare it when it hangs still.")
        bias = np.mean(self._wrenches, axis=0)
        if (force := np.linalg.norm(bias[:3])) > _MAX_BIAS:
            raise CalamariError(
                Code.NOT_READY,
                f"The arm feels {force:.1f} N where it should hang free. Clear what touches it, "
                "or correct the payload.",
            )
        self._bias = bias

    def trip(self, code: Code, cause: str) -> None:
        """Halt, and refuse all motion until `recover`. The first cause is the one reported."""
        if self._mode is not Mode.FAULT:
            self.halt()
            self._mode = Mode.FAULT
            self._fault = CalamariError(code, f"{cause} Then call /recover.")

    def recover(self) -> None:
        if self._mode is Mode.FAULT:
            self.halt()
            self._mode, self._fault = self._idle_mode, None

    def enable(self) -> None:
        if self._mode is Mode.DISABLED:
            self.halt()
            self._mode = Mode.HOLDING
        require_ready(self.state)

    def disable(self) -> None:
        if self._mode is not Mode.FAULT:
            self.halt()
            self._mode = Mode.DISABLED

    def _require_idle(self) -> None:
        require_ready(self.state)
        if self.moving:
            raise CalamariError(Code.BUSY, "The arm is moving. Wait, or cancel that motion.")

    def _await_fingers(self) -> None:
        try:
            if self.fingers.have_stopped(self._reading):
                self._mode, self.arrived = Mode.HOLDING, True
        except CalamariError as error:
            self.trip(error.code, error.message)

    def _check_motion(self) -> None:
        limits = self._settings.limits
        force = self._force
        limit = limits.force
        if self._mode is Mode.TRAVELLING:
            limit = min(limit, max(limits.travel_force, self._start_force + _LIFT_ALLOWANCE))
        if force > limit:
            self.trip(
                Code.FORCE_LIMIT,
                f"The arm met {force:.1f} N, over its limit of {limit:g} N. Clear the obstacle.",
            )
        elif self._mode is not Mode.GRIPPING and (problem := self._tool_problem()):
            self.trip(Code.TOOL_SLIPPED, problem)
        elif not self.command_age(self.stamp) <= limits.command_timeout:  # Also if it is NaN.
            self.trip(
                Code.STALE_COMMAND,
                f"The newest target is over {limits.command_timeout:g} s old. Check the planner.",
            )

    def _tool_problem(self) -> str:
        width, opening = self._settings.grip_width, self._reading.opening
        if width is None or (opening is not None and abs(opening - width) < SLIP):
            return ""
        if opening is None:
            return "The gripper went silent, so the tool may be gone. Check its driver."
        return (
            f"The fingers are {1000 * opening:.0f} mm apart, but the tool is {1000 * width:.0f} mm "
            "wide. Grip it again with `calamari tool load`, or measure it."
        )

    def _advance(self, wanted: Pose, speed: float, duration: float) -> None:
        step = self._limiter.advance(self._target, wanted, speed, duration)
        self._target = self._limiter.soften(self._target, step, self._reading.joints, duration)

    def _travel(self, speed: float, duration: float) -> None:
        self._advance(self._path[0], speed, duration)
        shift, turn = difference(self._target, self._path[0])
        remaining = float(np.linalg.norm(shift) + 0.1 * np.linalg.norm(turn))
        if remaining < self._nearest - _PROGRESS:
            self._nearest, self._progressed_at = remaining, self._reading.stamp
        waited = self._reading.stamp - self._progressed_at
        passed = remaining < 1e-6 and len(self._path) > 1
        if passed or (remaining < _NEAR_ENOUGH and waited > _SETTLE_TIME):
            self._path.popleft()
            self._nearest, self._start_force = math.inf, 0.0
            self.arrived = not self._path
            self._mode = Mode.HOLDING if self.arrived else Mode.TRAVELLING
        elif waited > _STALL_TIME:
            self.trip(Code.BLOCKED, "The arm cannot follow the path. Check its reach.")


def is_usable(reading: ArmReading) -> bool:
    values = np.concatenate([[reading.stamp], reading.wrench, reading.joints])
    return bool(np.isfinite(values).all()) and is_rigid(reading.base_from_tcp)
