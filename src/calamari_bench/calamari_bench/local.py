"""The stack's protocols served in process, by the objects that the nodes wrap."""

from collections.abc import Callable, Sequence

from calamari_core.hand import HandCommand
from calamari_core.poses import Array, Pose
from calamari_core.protocols import (
    BRIDGE_PERIOD,
    COMMAND_PERIOD,
    ArmState,
    FramePolicy,
    Prediction,
    Query,
    require_ready,
)
from calamari_core.tool import Tool
from calamari_franka.bridge import Bridge
from calamari_franka.settings import BridgeSettings
from calamari_motion.kinematics import Kinematics
from calamari_sim.renderer import Renderer
from calamari_sim.simulated_arm import SimulatedArm
from calamari_sim.simulator import Simulator

PREDICTION_DELAY = 0.5  # s of simulated time, fixed so that results repeat.


class LocalArm:
    """Implements `Arm`: the real bridge in front of the simulator. Waiting advances time."""

    def __init__(
        self,
        simulator: SimulatedArm,
        settings: BridgeSettings,
        on_tick: Callable[[], None] = lambda: None,
    ) -> None:
        self._simulator, self._on_tick = simulator, on_tick
        self.bridge = Bridge(settings, simulator.reading)

    def state(self) -> ArmState:
        return require_ready(self.bridge.state)

    def command(self, target: Pose, stiffness: Array | None = None) -> ArmState:
        self.bridge.command(target, self._simulator.reading.stamp, stiffness)
        self.wait(COMMAND_PERIOD)
        return self.state()

    def keep(self) -> None:
        self.bridge.keep()

    def halt(self) -> None:
        self.bridge.halt()

    def follow_path(self, poses: Sequence[Pose]) -> None:
        self.bridge.follow_path(poses)
        self._wait_until_still()

    def tare(self) -> None:
        self.bridge.tare()

    def grip(self, command: HandCommand) -> float:
        self.bridge.grip(command)
        return self._wait_until_still().opening or 0.0

    def _wait_until_still(self) -> ArmState:
        while self.bridge.moving:
            self.wait(BRIDGE_PERIOD)
        return self.state()

    def wait(self, duration: float) -> None:
        for _ in range(round(duration / BRIDGE_PERIOD)):
            self._simulator.controller.set_target(self.bridge.update(self._simulator.step()))
            self._simulator.controller.stiffness = self.bridge.stiffness
            if command := self.bridge.fingers.command:
                self._simulator.command_hand(command)
            self._on_tick()


class LocalPredictor:
    """Implements `GoalPredictor`: a policy behind the simulated camera."""

    def __init__(
        self, policy: FramePolicy, simulator: Simulator, arm: LocalArm, tool: Tool, camera: Renderer
    ) -> None:
        self._policy, self._simulator, self._arm, self._camera = policy, simulator, arm, camera
        self._kinematics = Kinematics(tool)

    def request(self, query: Query) -> Callable[[], Prediction]:
        simulator = self._simulator
        frame = self._camera.render(simulator.data.qpos, simulator.specks_left)
        robot = self._kinematics.bodies(simulator.reading.joints)
        prediction = self._policy.predict(frame, robot, query)
        ready_at = simulator.reading.stamp + PREDICTION_DELAY

        def result() -> Prediction:
            self._arm.wait(ready_at - simulator.reading.stamp)
            return prediction

        return result
