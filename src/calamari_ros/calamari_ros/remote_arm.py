"""The `Arm` protocol, as a client of the bridge node."""

import contextlib
import time
from collections.abc import Iterator, Sequence

import numpy as np
from std_msgs.msg import Bool

from calamari_core.hand import HandCommand
from calamari_core.poses import Array, Pose
from calamari_core.protocols import ArmState, Mode, require_ready
from calamari_interfaces.action import FollowPath, Grip
from calamari_interfaces.msg import BridgeState, BridgeTarget
from calamari_ros import names, qos
from calamari_ros.clients import GoalCaller, TriggerCaller, raise_on_failure
from calamari_ros.convert import from_state, from_xyz, stamp_of, to_pose, to_stiffness
from calamari_ros.node import SILENCE_TIMEOUT, START_TIMEOUT, StackNode, silent

_HEARTBEAT = 0.05  # s


class RemoteArm:
    def __init__(self, node: StackNode) -> None:
        self._node = node
        self.latest = BridgeState()
        self._heard_at: float | None = None
        node.create_subscription(BridgeState, names.BRIDGE_STATE, self._store, qos.LATEST)
        self._targets = node.create_publisher(BridgeTarget, names.BRIDGE_TARGET, qos.QUEUED)
        self._paths = GoalCaller(node, FollowPath, names.FOLLOW_PATH)
        self._grips = GoalCaller(node, Grip, names.GRIP)
        self._tare = TriggerCaller(node, names.TARE)
        self._heartbeats = node.create_publisher(Bool, names.HEARTBEAT, qos.LATEST)

    @property
    def force(self) -> float:
        """The latest, in N."""
        return float(np.linalg.norm(from_xyz(self.latest.wrench.force)))

    def wait_until_ready(self) -> None:
        self._node.wait_for(lambda: self._heard_at, START_TIMEOUT, names.BRIDGE_STATE)

    def check(self) -> None:
        """Raise if the bridge has faulted or gone silent. A guard for long waits."""
        if self._heard_at is None or time.monotonic() - self._heard_at > SILENCE_TIMEOUT:
            raise silent(names.BRIDGE_STATE)
        if self.latest.fault_code:
            require_ready(from_state(self.latest))

    @contextlib.contextmanager
    def in_charge(self) -> Iterator[None]:
        """Within it, a fault ends any wait, and the bridge halts if this node falls silent."""
        self._heartbeats.publish(Bool(data=True))
        timer = self._node.create_timer(
            _HEARTBEAT, lambda: self._heartbeats.publish(Bool(data=True))
        )
        try:
            with self._node.guarded_by(self.check):
                yield
        finally:
            self._node.destroy_timer(timer)
            self._heartbeats.publish(Bool(data=False))

    def state(self) -> ArmState:
        return require_ready(self.observe())

    def observe(self) -> ArmState:
        """Waits for the next state, so that it shows the effect of the call before."""
        before = stamp_of(self.latest.header)

        def is_newer() -> bool:
            return stamp_of(self.latest.header) != before

        if self.latest.fault_code:  # It may have just been cleared; or the arm may be silent.
            self._node.spin_until(is_newer, 0.5)
        self._node.wait_for(
            lambda: is_newer() or self.latest.fault_code, SILENCE_TIMEOUT, names.BRIDGE_STATE
        )
        return from_state(self.latest)

    def command(self, target: Pose, stiffness: Array | None = None) -> ArmState:
        gains = to_stiffness(stiffness)
        self._targets.publish(
            BridgeTarget(header=self.latest.header, pose=to_pose(target), stiffness=gains)
        )
        return self.state()

    def keep(self) -> None:
        self._end_stream(BridgeTarget.KEEP)

    def halt(self) -> None:
        self._end_stream(BridgeTarget.HALT)

    def follow_path(self, poses: Sequence[Pose]) -> None:
        self._catch_up()
        with self._node.guarded_by(self.check):
            raise_on_failure(self._paths.call(FollowPath.Goal(poses=[to_pose(p) for p in poses])))

    def tare(self) -> None:
        self._tare.call()
        self.state()

    def grip(self, command: HandCommand) -> float:
        goal = Grip.Goal(opening=float(command.opening), force=float(command.force))
        self._catch_up()
        with self._node.guarded_by(self.check):
            return float(raise_on_failure(self._grips.call(goal)).opening)

    def _catch_up(self) -> None:
        """A script that has not spun for a while must not take the bridge for silent."""
        if self._heard_at is None or time.monotonic() - self._heard_at > SILENCE_TIMEOUT / 2:
            self.observe()

    def _store(self, message: BridgeState) -> None:
        self.latest, self._heard_at = message, time.monotonic()

    def _end_stream(self, kind: int) -> None:
        self._targets.publish(BridgeTarget(header=self.latest.header, kind=kind))
        # A path that is sent next must not overtake this message.
        self._node.spin_until(lambda: self.latest.mode != Mode.STREAMING, 1.0)
