"""The simulator node. It stands in for franka_ros2, franka_gripper, CRISP and realsense2_camera."""

import dataclasses
import itertools
import time
from pathlib import Path

import numpy as np
from geometry_msgs.msg import WrenchStamped
from rosgraph_msgs.msg import Clock

from calamari_core.names import TARGET_WRENCH
from calamari_core.protocols import BRIDGE_PERIOD
from calamari_core.tool import load_tool
from calamari_interfaces.srv import GetScore
from calamari_ros import convert, qos
from calamari_ros.arm_outlet import ArmOutlet
from calamari_ros.management import serve_driver
from calamari_ros.names import SCORE
from calamari_ros.node import StackNode, run_node
from calamari_ros.parameters import declare_settings
from calamari_sim.driver import SimulatedDriver
from calamari_sim.hand_simulator import HandSimulator
from calamari_sim.ros.camera_publisher import CameraPublisher
from calamari_sim.ros.fault_service import serve_faults
from calamari_sim.scene import draw_scene
from calamari_sim.scene_file import load_scene_file
from calamari_sim.settings import SimulatorSettings
from calamari_sim.simulator import Simulator

_REPEAT_AFTER = 0.05  # s; the arm's state is best-effort, so an unanswered one is sent again.
_MAX_CATCH_UP = 0.1  # s


class SimulatorNode(StackNode):
    def __init__(self) -> None:
        super().__init__("simulator")
        self._settings = settings = declare_settings(self, SimulatorSettings)
        tool = load_tool(Path(settings.tool)) if settings.tool else None
        ranges, gains = load_scene_file(Path(settings.scene)), settings.impedance
        scene = draw_scene(ranges, settings.seed, tool, settings.target)
        self._simulator = arm = (
            Simulator(scene, tool, gains) if tool else HandSimulator(scene, gains)
        )
        payload = (
            (tool.spec.mass if tool else 0.0) if settings.payload is None else settings.payload
        )
        self._driver = SimulatedDriver(arm, settings.start_active, payload, settings.reflex_force)
        self._outlet = ArmOutlet(self, self._driver.set_target, self._driver.set_stiffness)
        self._publish_status = serve_driver(self, self._driver)
        self._camera, self._mishaps = CameraPublisher(self, arm), None
        if settings.calibrated:
            self._camera.place()
        if isinstance(arm, Simulator):
            arm.grip.declared_mass = payload
            if settings.faults:
                self._mishaps = serve_faults(self, arm, self._camera, self._driver, self._reflex)
        self._sim_clock = self.create_publisher(Clock, "/clock", qos.LATEST)
        self.create_subscription(WrenchStamped, TARGET_WRENCH, self._on_wrench, qos.LATEST)
        self.create_service(GetScore, SCORE, self._score)

    @property
    def _stamp(self) -> float:
        return self._simulator.reading.stamp + (self._mishaps.clock_error if self._mishaps else 0)

    def run(self) -> None:
        settings, mishaps, due = self._settings, self._mishaps, time.monotonic()
        ticks_per_frame = round(1 / settings.camera_rate / BRIDGE_PERIOD)
        for tick in itertools.takewhile(lambda _: not self.stopping, itertools.count()):
            self._publish_arm()
            if tick % ticks_per_frame == 0 and not (mishaps and mishaps.camera_is_silent):
                self._camera.capture(self._stamp)
            while settings.lockstep and not self.spin_until(self._may_step, _REPEAT_AFTER):
                self._publish_arm()
            due = max(
                due + BRIDGE_PERIOD / settings.real_time_factor, time.monotonic() - _MAX_CATCH_UP
            )
            if not settings.lockstep:
                self.spin_once(0)
            while (left := due - time.monotonic()) > 0:
                self.spin_once(left)
            self.run_job()
            self._simulator.step()
            if self._driver.is_overloaded():
                self._reflex()
            if mishaps:
                mishaps.record()
        self._camera.close()

    def _may_step(self) -> bool:
        return self.stopping or self._outlet.answered > self._stamp - 1e-6

    def _reflex(self) -> None:
        self._driver.reflex()
        self._publish_status()

    def _on_wrench(self, message: WrenchStamped) -> None:
        self._simulator.controller.wrench = np.nan_to_num(convert.from_wrench(message.wrench))

    def _score(self, _: GetScore.Request, __: GetScore.Response) -> GetScore.Response:
        return GetScore.Response(**dataclasses.asdict(self._simulator.score()))

    def _publish_arm(self) -> None:
        self._sim_clock.publish(Clock(clock=convert.to_time(self._stamp)))
        if not (self._mishaps and self._mishaps.arm_is_silent):
            self._outlet.publish(dataclasses.replace(self._simulator.reading, stamp=self._stamp))


def main() -> None:
    run_node(SimulatorNode)
