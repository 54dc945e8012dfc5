"""The direct arm node: serves what franka_ros2 and CRISP would, through franky-control."""

from calamari_core.protocols import BRIDGE_PERIOD
from calamari_franka.franky_arm import FrankyArm
from calamari_ros.arm_outlet import ArmOutlet
from calamari_ros.management import serve_driver
from calamari_ros.node import StackNode, run_node
from calamari_ros.parameters import declare_settings
from calamari_ros.settings import CellNodeSettings


class FrankyNode(StackNode):
    def __init__(self) -> None:
        super().__init__("franky")
        cell, tool = declare_settings(self, CellNodeSettings).load()
        self._arm = arm = FrankyArm(cell, cell.payload(tool))
        self._outlet = ArmOutlet(self, arm.set_target, arm.set_stiffness)
        self._publish_status = serve_driver(self, arm)
        self.create_timer(BRIDGE_PERIOD, self._tick)

    def run(self) -> None:
        try:
            super().run()
        finally:
            self._arm.close()

    def _tick(self) -> None:
        was_active = self._arm.status.active
        reading = self._arm.read(self.now())
        if was_active != self._arm.status.active:
            self._publish_status()
        if reading:
            self._outlet.publish(reading)


def main() -> None:
    run_node(FrankyNode, controls_arm=True)
