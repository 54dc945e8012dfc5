"""The arm's recent joint angles, to pair with a camera's frames."""

from collections import deque

from sensor_msgs.msg import JointState

from calamari_core.names import JOINT_STATES
from calamari_core.poses import Array
from calamari_ros import qos
from calamari_ros.convert import from_joint_state, stamp_of
from calamari_ros.node import SILENCE_TIMEOUT, StackNode


class JointFeed:
    def __init__(self, node: StackNode) -> None:
        self._node = node
        self._recent: deque[tuple[float, Array]] = deque(maxlen=100)
        node.create_subscription(JointState, JOINT_STATES, self._store, qos.LATEST)

    @property
    def last_stamp(self) -> float | None:
        return self._recent[-1][0] if self._recent else None

    def next_stamp(self) -> float:
        """Wait for a new reading. Its stamp is the present, by the arm's clock."""
        last = self.last_stamp
        self._node.wait_for(lambda: self.last_stamp != last, SILENCE_TIMEOUT, JOINT_STATES)
        return self._recent[-1][0]

    def nearest(self, stamp: float) -> Array:
        return min(self._recent, key=lambda entry: abs(entry[0] - stamp))[1]

    def _store(self, message: JointState) -> None:
        if (joints := from_joint_state(message)) is not None:
            self._recent.append((stamp_of(message.header), joints))
