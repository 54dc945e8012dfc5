"""The doctor node: publishes the cameras' calibration, and checks the cell on /self_test."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from diagnostic_msgs.srv import SelfTest
from rclpy.callback_groups import ReentrantCallbackGroup
from tf2_msgs.msg import TFMessage

from calamari_core import names
from calamari_core.errors import CalamariError
from calamari_core.names import CAMERAS, CameraNames
from calamari_core.poses import Array
from calamari_franka.doctor import checks
from calamari_franka.doctor.checks import Check, judged
from calamari_franka.ros import graph_checks
from calamari_franka.ros.arm_feed import ArmFeed
from calamari_franka.ros.finger_feed import FingerFeed
from calamari_motion.kinematics import Kinematics, finger_opening
from calamari_ros import convert, qos
from calamari_ros.camera_feed import CameraFeed, StaticTransforms
from calamari_ros.management import RemoteDriver
from calamari_ros.names import ARM_STATUS, SELF_TEST
from calamari_ros.node import StackNode, run_node
from calamari_ros.parameters import declare_settings
from calamari_ros.settings import CellNodeSettings

_PERIOD, _PATIENCE = 10.0, 3.0  # s between rounds for /diagnostics; and for data to come
_ARM_RATE, _CAMERA_RATE = 45, 2  # Hz
_LEVELS = {
    "ok": DiagnosticStatus.OK,
    "warning": DiagnosticStatus.WARN,
    "error": DiagnosticStatus.ERROR,
}


class DoctorNode(StackNode):
    """It listens only during a round, since images and arm states would load the computer."""

    def __init__(self) -> None:
        super().__init__("doctor")
        self._cell, self._tool = declare_settings(self, CellNodeSettings).load()
        cell, self._workspace = self._cell, self._cell.workspace()
        self._cameras = [CameraNames(name) for name in CAMERAS[: len(cell.spec.cameras)]]
        self._calibrations = [cell.calibration(index) for index in range(len(self._cameras))]
        self._touched = cell.touched_corners()
        self._kinematics = Kinematics(self._tool, self._workspace.leans)
        self._transforms, self._driver = StaticTransforms(self), RemoteDriver(self)
        self._fingers = FingerFeed(self, _PATIENCE)
        self._mounts = self.create_publisher(TFMessage, names.TF_STATIC, qos.LATCHED)
        self._mounted, self._report = 0, list[DiagnosticStatus]()
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", qos.QUEUED)
        self.create_timer(0.2, self._mount_cameras)
        self.create_timer(1.0, self._publish)
        self.create_timer(_PERIOD, lambda: self.defer(self._examine))
        self.create_service(
            SelfTest, SELF_TEST, self._answer, callback_group=ReentrantCallbackGroup()
        )

    async def _answer(self, _: SelfTest.Request, response: SelfTest.Response) -> Any:
        response.status = await self.defer(self._examine)
        response.passed = bytes([all(s.level != DiagnosticStatus.ERROR for s in response.status)])
        return response

    def _publish(self) -> None:
        report = DiagnosticArray(header=convert.to_header(self.now(), ""), status=self._report)
        self._diagnostics.publish(report)

    def _mount_cameras(self) -> None:
        """On the driver's root frame: its optical frames have a parent already."""
        links = [
            convert.to_transform(
                convert.to_header(0, mount.parent), camera.frame, mount.parent_from_child @ inner
            )
            for camera, mount in zip(self._cameras, self._calibrations, strict=True)
            if mount and (inner := self._transforms.lookup(mount.child, camera.frame)) is not None
        ]
        if len(links) > self._mounted:
            self._mounted = len(links)
            self._mounts.publish(TFMessage(transforms=links))

    def _examine(self) -> list[DiagnosticStatus]:
        found = [*self._live_checks(), *graph_checks.commanders(self)]
        found += graph_checks.versions(self._cell.spec.is_simulated)
        self._report = [
            DiagnosticStatus(
                level=_LEVELS[check.level], name=f"calamari: {check.name}", message=check.message
            )
            for check in found
        ]
        return self._report

    def _live_checks(self) -> list[Check]:
        stamps: list[float] = []
        arm = ArmFeed(self, stamps.append)

        def tcp_at(_: float) -> Any:
            return reading.base_from_tcp if (reading := arm.reading()) else np.eye(4)

        feeds = [CameraFeed(self, camera, self._transforms, tcp_at) for camera in self._cameras]

        def hears_all() -> bool:
            """A new subscription loses messages at first, which must not pass for a low rate."""
            rates = [checks.rate_of(feed.stamps) / _CAMERA_RATE for feed in feeds]
            rates.append(checks.rate_of(stamps[-20:]) / _ARM_RATE)
            is_whole = len(set(stamps)) > 10 and not any(feed.missing(0) for feed in feeds)
            return is_whole and self._driver.is_heard and min(rates) >= 1

        try:
            self.spin_until(hears_all, _PATIENCE)
            remedy = "Start the arm's driver, under the same ROS_DOMAIN_ID."
            found = [checks.rate(names.ARM_POSE, stamps[-20:], _ARM_RATE, remedy)]
            found += self._arm_checks(arm)
            robot = self._kinematics.bodies(now.joints) if (now := arm.reading()) else []
            for index, feed in enumerate(feeds):
                found += self._camera_checks(index, feed, robot)
            return found
        finally:
            arm.close()
            for feed in feeds:
                feed.close()

    def _arm_checks(self, arm: ArmFeed) -> Iterator[Check]:
        status = self._driver.status
        if not (self._driver.is_heard and self.count_publishers(ARM_STATUS)):
            yield judged(
                "arm", False, f"{ARM_STATUS} is silent.", "Read the log of the arm's driver."
            )
        else:
            yield from checks.driver(status)
        if reading := arm.reading():
            yield checks.hand_frame(reading.base_from_tcp, self._kinematics.forward(reading.joints))
            yield checks.posture(reading.joints, self._kinematics.posture)
            yield checks.payload(status, self._cell.payload(self._tool).mass, reading.wrench)
        if self._tool:
            yield checks.tool_grip(self._fingers.opening, finger_opening(self._tool))

    def _camera_checks(self, index: int, feed: CameraFeed, robot: list[Array]) -> Iterator[Check]:
        camera, glossy = self._cameras[index], self._cell.spec.glossy
        yield graph_checks.image_qos(self, camera)
        yield checks.rate(camera.color, feed.stamps, _CAMERA_RATE, "Start the camera, on USB 3.")
        missing, twice = feed.missing(0), self._transforms.with_two_parents
        if missing and not missing.startswith(names.TF_STATIC):
            remedy = "Start the camera with `align_depth.enable` and `enable_sync`."
            yield judged(camera.depth, False, f"Nothing comes on {missing}.", remedy)
            return
        if twice:
            remedy = f"Publish the calibration to `{camera.frame}`, or name its file in the cell's."
            yield judged("transforms", False, f"The frame `{min(twice)}` has two parents.", remedy)
        placed = f"Nothing comes on {missing}." if missing else f"`{camera.frame}` is placed."
        remedy = "Run `calamari calibrate`, and name its file in the cell's."
        yield judged(f"{camera.frame} pose", not missing, placed, remedy)
        if missing:
            return
        try:
            frame = feed.latest()[1]
        except CalamariError as error:
            yield Check(camera.depth, "error", error.message)
            return
        may_lack_depth = glossy or frame.camera.mount is not None
        yield checks.depth_coverage(CAMERAS[index], frame, not may_lack_depth)
        if index == 0:
            yield checks.surface(frame, robot, self._workspace, self._touched, glossy)


def main() -> None:
    run_node(DoctorNode)
