"""An `ArmDriver` over ROS: what each driver's node serves, and the bridge's client of it."""

from collections.abc import Callable

from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger

from calamari_core.driver import ArmDriver, DriverStatus
from calamari_core.errors import CalamariError, Code
from calamari_core.hand import HandCommand
from calamari_core.names import FINGER_JOINTS
from calamari_interfaces import msg
from calamari_ros import names, qos
from calamari_ros.clients import TriggerCaller
from calamari_ros.node import SILENCE_TIMEOUT, StackNode
from calamari_ros.servers import serve_trigger

_STATUS_PERIOD = 0.1  # s


def serve_driver(node: StackNode, driver: ArmDriver) -> Callable[[], None]:
    """Returns a function that publishes the status at once, as after a reflex."""
    publisher = node.create_publisher(msg.DriverStatus, names.ARM_STATUS, qos.LATEST)

    def publish() -> None:
        publisher.publish(msg.DriverStatus(**driver.status._asdict()))

    def command_hand(message: JointState) -> None:
        driver.command_hand(HandCommand(sum(message.position), max(message.effort, default=0)))

    for name, act in (
        (names.ARM_ACTIVATE, driver.activate),
        (names.ARM_DEACTIVATE, driver.deactivate),
        (names.ARM_RECOVER, driver.recover),
    ):
        serve_trigger(node, name, act, waits=True)
    node.create_subscription(JointState, names.HAND_COMMAND, command_hand, qos.QUEUED)
    node.create_timer(_STATUS_PERIOD, publish)
    return publish


class RemoteDriver:
    """Implements `ArmDriver`. A call returns once the status shows its effect."""

    def __init__(self, node: StackNode, on_status: Callable[[], None] = lambda: None) -> None:
        self._node, self._on_status = node, on_status
        self.status, self.is_heard = DriverStatus(active=False), False
        node.create_subscription(msg.DriverStatus, names.ARM_STATUS, self._store, qos.LATEST)
        self._hand = node.create_publisher(JointState, names.HAND_COMMAND, qos.QUEUED)
        self._activate, self._deactivate, self._recover = (
            TriggerCaller(node, name)
            for name in (names.ARM_ACTIVATE, names.ARM_DEACTIVATE, names.ARM_RECOVER)
        )

    def activate(self) -> None:
        self._activate.call()
        self._await(lambda: self.status.active or self.status.problem)
        if self.status.problem:
            raise CalamariError(Code.REFLEX, self.status.problem)

    def deactivate(self) -> None:
        self._deactivate.call()
        self._await(lambda: not self.status.active)

    def deactivate_soon(self) -> None:
        """For callbacks, which cannot wait."""
        self._deactivate.send(Trigger.Request())

    def recover(self) -> None:
        self._recover.call()
        self._await(lambda: not self.status.problem)

    def command_hand(self, command: HandCommand) -> None:
        halves, forces = [float(command.opening) / 2] * 2, [float(command.force)] * 2
        self._hand.publish(JointState(name=FINGER_JOINTS, position=halves, effort=forces))

    def _await(self, condition: Callable[[], object]) -> None:
        self._node.wait_for(condition, SILENCE_TIMEOUT, names.ARM_STATUS)

    def _store(self, message: msg.DriverStatus) -> None:
        self.status = DriverStatus(*(getattr(message, name) for name in DriverStatus._fields))
        self.is_heard = True
        self._on_status()
