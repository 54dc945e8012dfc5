"""The bridge node: the only process that commands the arm."""

import contextlib
import dataclasses
import math
import time
from collections.abc import Iterator

import numpy as np
from geometry_msgs.msg import WrenchStamped

from calamari_core.errors import CalamariError, Code
from calamari_core.hand import HandCommand
from calamari_core.names import ARM_POSE, BASE_FRAME, TCP_FRAME
from calamari_core.protocols import BRIDGE_PERIOD, COMMAND_PERIOD, Mode, require_ready
from calamari_franka.bridge import Bridge, is_usable
from calamari_franka.doctor.checks import hand_frame
from calamari_franka.ros.arm_feed import ArmFeed
from calamari_franka.ros.crisp_targets import CrispTargets
from calamari_franka.ros.finger_feed import FingerFeed
from calamari_franka.ros.lease import Lease
from calamari_franka.settings import BridgeNodeSettings
from calamari_interfaces.action import FollowPath, Grip
from calamari_interfaces.msg import BridgeState, BridgeTarget
from calamari_motion.kinematics import Kinematics
from calamari_ros import convert, names, qos
from calamari_ros.management import RemoteDriver
from calamari_ros.node import SILENCE_TIMEOUT, StackNode, run_node, silent
from calamari_ros.parameters import declare_settings
from calamari_ros.servers import GoalServer, serve_trigger

_LOCKSTEP_PATIENCE = 5.0  # s of wall time that a simulated arm waits for a slow node.
_DISCOVERY_TIME = 1.0  # s in which another arm or bridge would have shown itself.
_HAND_PATIENCE = 0.5  # s; a Franka Hand reports at 15 Hz.
_JITTER = 0.002  # s
_BLIND = "The arm feels no force at all, as near a singularity. Guide it to a bent posture."


class BridgeNode(StackNode):
    def __init__(self) -> None:
        super().__init__("bridge")
        self._settings = settings = declare_settings(self, BridgeNodeSettings)
        self._patience = _LOCKSTEP_PATIENCE if settings.lockstep else settings.state_timeout
        self._core: Bridge | None = None
        self._started_at = self._ticked_at = self._answered_at = self._heard_at = time.monotonic()
        self._published_stamp = -math.inf
        self._withheld: float | None = None
        self._alone, self._kinematics = False, Kinematics(None)
        self._feed, self._targets = ArmFeed(self, self._on_stamp), CrispTargets(self)
        self._hand = FingerFeed(self, max(self._patience, _HAND_PATIENCE))
        self._hand_command: HandCommand | None = None
        self._driver, self._lease = (
            RemoteDriver(self, self._watch_driver),
            Lease(self, self._patience),
        )
        self._published_mode: Mode | None = None
        self._states = self.create_publisher(BridgeState, names.BRIDGE_STATE, qos.LATEST)
        self._wrenches = self.create_publisher(WrenchStamped, names.BRIDGE_WRENCH, qos.LATEST)
        self.create_subscription(BridgeTarget, names.BRIDGE_TARGET, self._on_target, qos.QUEUED)
        self._paths = GoalServer(self, FollowPath, names.FOLLOW_PATH, self._follow_path)
        GoalServer(self, Grip, names.GRIP, self._grip)
        serve_trigger(self, names.STOP, self._stop)
        serve_trigger(self, names.RECOVER, self._recover, waits=True)
        serve_trigger(self, names.ENABLE, self._enable, waits=True)
        serve_trigger(self, names.DISABLE, self._disable)
        serve_trigger(self, names.TARE, lambda: self._bridge.tare())
        self.create_timer(min(self._patience / 4, 0.25), self._watch_arm)
        self.create_timer(0.25, self._watch_graph)
        self.publish_health(self._health)

    @property
    def _bridge(self) -> Bridge:
        if self._core is None:
            raise silent(ARM_POSE)
        return self._core

    def run(self) -> None:
        super().run()
        if self._core and self._alone:  # CRISP would keep pressing with the last target.
            self._core.halt()
            self._publish()

    def _on_stamp(self, stamp: float) -> None:
        if not self._alone:
            return
        core = self._core
        if core and 0 <= stamp - core.stamp < BRIDGE_PERIOD / 2:
            # A real arm reports faster than we tick; a simulator repeats what went unanswered.
            if self._settings.lockstep and time.monotonic() - self._answered_at > 0.04:
                self._publish()
            return
        # Withholding the target pauses the simulator, so a slow planner is not a stale one.
        late = core and core.command_age(stamp) > 2 * COMMAND_PERIOD + _JITTER
        if (
            self._settings.lockstep
            and late
            and time.monotonic() - self._heard_at < self._patience / 2
        ):
            self._withheld = stamp
            return
        self._withheld = None
        reading = self._feed.reading()
        if reading is None or (core is None and not is_usable(reading)):
            return
        reading = dataclasses.replace(reading, opening=self._hand.opening)
        self._core = core or Bridge(self._settings, reading)
        if self._core.moving and not reading.wrench.any():
            self._core.trip(Code.ARM_STATE_LOST, _BLIND)
        was_shaking = self._core.is_shaking
        self._core.update(reading)
        if self._core.is_shaking and not was_shaking and self._driver.status.active:
            self._driver.deactivate_soon()  # Holding would go on shaking.
        if self._driver.is_heard and not self._driver.status.active and not self._core.moving:
            self._core.halt()  # Someone may guide the arm, and CRISP starts on its last target.
        self._ticked_at = time.monotonic()
        self._publish(throttle=True)

    def _waited(self) -> float:
        return time.monotonic() - self._ticked_at

    def _on_target(self, message: BridgeTarget) -> None:
        if not (core := self._core):
            return
        self._heard_at = time.monotonic()
        if message.kind == BridgeTarget.KEEP:
            core.keep()
        elif message.kind != BridgeTarget.MOVE:
            core.halt()
        elif message.header.frame_id not in ("", BASE_FRAME):
            core.trip(Code.INVALID_COMMAND, f"A target was not in the `{BASE_FRAME}` frame.")
        else:
            pose, stamp = convert.from_pose(message.pose), convert.stamp_of(message.header)
            core.command(pose, stamp, convert.from_stiffness(message.stiffness))
        if self._withheld is not None:
            self._on_stamp(self._withheld)

    def _follow_path(self, goal: FollowPath.Goal, _: FollowPath.Result) -> None:
        bridge = self._bridge
        bridge.follow_path([convert.from_pose(pose) for pose in goal.poses])
        with self._until_arrival():
            while left := bridge.poses_left:
                self._paths.publish_feedback(poses_left=left)
                self.wait_for(lambda: bridge.poses_left != left, math.inf, ARM_POSE)

    def _grip(self, goal: Grip.Goal, result: Grip.Result) -> None:
        bridge = self._bridge
        bridge.grip(HandCommand(goal.opening, goal.force))
        with self._until_arrival():
            self.wait_for(lambda: not bridge.moving, math.inf, ARM_POSE)
        result.opening = bridge.state.opening

    @contextlib.contextmanager
    def _until_arrival(self) -> Iterator[None]:
        bridge = self._bridge
        try:
            yield
        except BaseException:
            bridge.halt()
            raise
        require_ready(bridge.state)
        if not bridge.arrived:
            raise CalamariError(Code.STOPPED, "Another client halted the goal. Send it again.")

    def _stop(self) -> None:
        self._bridge.trip(Code.STOPPED, f"{names.STOP} was called. Make sure that all is safe.")
        self._publish()

    def _enable(self) -> None:
        bridge = self._bridge
        if self._settings.dry_run:
            raise CalamariError(Code.DISABLED, "This is a dry run. Start the nodes again to move.")
        if bridge.state.mode is Mode.DISABLED:
            self._activate()
        bridge.enable()

    def _disable(self) -> None:
        self._bridge.disable()
        self._publish()
        self._driver.deactivate_soon()

    def _recover(self) -> None:
        if self._core is None:  # A reflex before this node started has silenced the arm.
            self._driver.recover()
            return
        if (bridge := self._core).state.mode is not Mode.FAULT:
            return
        if self._driver.status.problem:
            self._driver.recover()
        if self._settings.start_enabled:
            self._activate()
        elif self._driver.status.active:
            self._driver.deactivate()
        bridge.recover()
        self._publish()

    def _activate(self) -> None:
        """Only once the controller has been sent the measured pose, and no feed-forward wrench."""
        since = time.monotonic() + 2 * BRIDGE_PERIOD
        self.wait_for(lambda: self._alone and self._ticked_at > since, SILENCE_TIMEOUT, ARM_POSE)
        # The controller would chase a target in another frame than its own, without end.
        state = self._bridge.state
        frames = hand_frame(state.base_from_tcp, self._kinematics.forward(state.joints))
        if frames.level != "ok":
            raise CalamariError(Code.UNFIT, frames.message)
        self._targets.clear_wrench()
        self._driver.activate()

    def _watch_driver(self) -> None:
        if (core := self._core) is None or (mode := core.state.mode) is Mode.FAULT:
            return
        status = self._driver.status
        if status.problem or not (status.active or mode is Mode.DISABLED):
            core.trip(Code.REFLEX, status.problem or "The arm's controller has stopped.")
            self._publish()

    def _watch_arm(self) -> None:
        if (core := self._core) is None:
            return
        if core.moving and self._waited() > self._patience:
            core.trip(Code.ARM_STATE_LOST, f"{ARM_POSE} went silent. Check the arm's driver.")
            self._publish()
        elif self._lease.has_run_out(core.moving):
            core.trip(Code.STALE_COMMAND, "The executive went silent. Check it, and the network.")
            self._publish()

    def _watch_graph(self) -> None:
        shared = self._targets.shared_topic()
        self._alone = not shared and time.monotonic() - self._started_at > _DISCOVERY_TIME
        if self._alone:
            self._targets.clear_wrench()
        elif shared and self._core:
            self._core.trip(Code.NOT_READY, f"{shared} has two publishers. Stop the other one.")
            self._publish()
            if self._driver.status.active:  # CRISP now drops all targets, and keeps pressing.
                self._driver.deactivate_soon()

    def _health(self) -> tuple[bool, str]:
        if shared := self._targets.shared_topic():
            problem = f"{shared} has two publishers. Stop the other one, or change ROS_DOMAIN_ID."
            self.get_logger().error(problem, throttle_duration_sec=30)
            return False, problem
        if self._core is None or self._waited() > self._patience:
            return False, silent(ARM_POSE).message
        state = self._core.state
        return state.mode is not Mode.FAULT, str(state.fault or state.mode)

    def _publish(self, throttle: bool = False) -> None:
        state = self._bridge.state
        if self._alone:
            self._targets.send(state.stamp, state.base_from_target, state.stiffness)
            if (command := self._bridge.fingers.command) and command is not self._hand_command:
                self._driver.command_hand(command)
                self._hand_command = command
        self._answered_at = time.monotonic()
        if state.mode is not self._published_mode:
            self._published_mode, throttle = state.mode, throttle and self._settings.lockstep
        if throttle and 0 <= state.stamp - self._published_stamp < COMMAND_PERIOD - _JITTER:
            return
        self._published_stamp = state.stamp
        self._states.publish(convert.to_state(state))
        if self._wrenches.get_subscription_count():
            in_tcp_axes = np.ravel(state.wrench.reshape(2, 3) @ state.base_from_tcp[:3, :3])
            header = convert.to_header(state.stamp, TCP_FRAME)
            self._wrenches.publish(
                WrenchStamped(header=header, wrench=convert.to_wrench(in_tcp_axes))
            )


def main() -> None:
    run_node(BridgeNode, controls_arm=True)
