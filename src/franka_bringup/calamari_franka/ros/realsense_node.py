"""The direct camera node: publishes what realsense2_camera would, through pyrealsense2."""

import pyrealsense2 as rs

from calamari_core.names import CAMERAS, CameraNames
from calamari_franka.realsense import RealSense, find_device
from calamari_ros.camera_outlet import CameraOutlet
from calamari_ros.node import StackNode, run_node
from calamari_ros.parameters import declare_settings
from calamari_ros.settings import CellNodeSettings

_POLL_PERIOD = 0.01  # s


class RealSenseNode(StackNode):
    def __init__(self) -> None:
        super().__init__("realsense")
        cell, _ = declare_settings(self, CellNodeSettings).load()
        self._usb = rs.context()
        self._cameras = [
            (
                RealSense(find_device(self._usb.devices, setup.serial), setup),
                CameraOutlet(self, CameraNames(name)),
            )
            for name, setup in zip(CAMERAS, cell.spec.cameras, strict=False)
            if setup.driver == "pyrealsense2"
        ]
        self.create_timer(_POLL_PERIOD, self._poll)

    def run(self) -> None:
        super().run()
        for camera, _ in self._cameras:
            camera.close()

    def _poll(self) -> None:
        for camera, outlet in self._cameras:
            stamp = self.now()
            if outlet.is_wanted and (frame := camera.newest()):
                outlet.publish(stamp, frame)


def main() -> None:
    run_node(RealSenseNode)
