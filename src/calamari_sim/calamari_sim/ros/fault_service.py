"""Serves /simulator/inject_fault, for `calamari bench faults`."""

import array
import itertools
from collections.abc import Callable

import numpy as np
from rclpy.node import Node

from calamari_interfaces.srv import InjectFault
from calamari_ros.names import INJECT_FAULT
from calamari_sim.driver import SimulatedDriver
from calamari_sim.mishaps import Mishaps
from calamari_sim.ros.camera_publisher import CameraPublisher
from calamari_sim.simulator import Simulator

_CALIBRATION_ERROR, _CLOCK_JUMP = 0.02, 2.0  # m and s


def serve_faults(
    node: Node,
    simulator: Simulator,
    camera: CameraPublisher,
    driver: SimulatedDriver,
    reflex: Callable[[], None],
) -> Mishaps:
    mishaps, rng = Mishaps(simulator), np.random.default_rng([simulator.scene.seed, 9])

    def heal() -> None:
        mishaps.reset()
        camera.place()

    def restart() -> None:
        mishaps.trace.clear()
        simulator.truth.restore()

    def miscalibrate() -> None:
        direction = rng.standard_normal(3)
        camera.place(_CALIBRATION_ERROR * direction / np.linalg.norm(direction))

    def jump(by: float) -> None:
        mishaps.clock_error += by

    faults: dict[str, Callable[[], bool | None]] = {
        "": lambda: None,
        "heal": heal,
        "restart": restart,
        "camera_silent": lambda: setattr(mishaps, "camera_is_silent", True),
        "arm_silent": lambda: setattr(mishaps, "arm_is_silent", True),
        "clock_forward": lambda: jump(_CLOCK_JUMP),
        "clock_back": lambda: jump(-_CLOCK_JUMP),
        "reflex": reflex,
        "guide": lambda: driver.guide(np.append(rng.uniform(-0.02, 0.02, 2), 0.04)),
        "calibration": miscalibrate,
        "tool_blocked": lambda: mishaps.block("tool"),
        "hand_blocked": lambda: mishaps.block("hand"),
        "elbow_blocked": lambda: mishaps.block("elbow"),
        "tool_dropped": lambda: setattr(simulator.grip, "is_dropped", True),
    }

    def inject(
        request: InjectFault.Request, response: InjectFault.Response
    ) -> InjectFault.Response:
        response.success = request.fault in faults and faults[request.fault]() is not False
        if not request.fault:
            response.trace = array.array("d", itertools.chain.from_iterable(mishaps.trace))
        return response

    node.create_service(InjectFault, INJECT_FAULT, inject)
    return mishaps
