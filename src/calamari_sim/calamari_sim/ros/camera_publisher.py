"""The simulated cameras on realsense2_camera's topics. They render on their own thread."""

from concurrent.futures import Future, ThreadPoolExecutor

from rclpy.node import Node

from calamari_core.names import BASE_FRAME, CAMERAS, TCP_FRAME, CameraNames
from calamari_core.poses import Array, planar_pose
from calamari_ros.camera_outlet import CameraOutlet
from calamari_sim.renderer import Renderer
from calamari_sim.simulated_arm import SimulatedArm


class CameraPublisher:
    def __init__(self, node: Node, simulator: SimulatedArm) -> None:
        self._simulator, self._cameras = simulator, simulator.scene.calibrated_cameras
        self._outlets = [CameraOutlet(node, CameraNames(n)) for n in CAMERAS[: len(self._cameras)]]
        self._thread = ThreadPoolExecutor(1)
        self._renderer = self._thread.submit(Renderer, simulator).result()
        self._rendering: Future[None] | None = None

    def place(self, error: Array | tuple[float, float, float] = (0, 0, 0)) -> None:
        """Publish where the cameras are, as a calibration that is so far (m) off would."""
        for outlet, camera in zip(self._outlets, self._cameras, strict=True):
            parent, pose = BASE_FRAME, camera.base_from_camera
            if camera.mount:
                parent, pose = TCP_FRAME, camera.mount.tcp_from_camera
            outlet.place(parent, planar_pose(*error) @ pose)

    def capture(self, stamp: float) -> None:
        """Start frames of the present state, unless some are under way or nobody listens."""
        if self._rendering:
            if not self._rendering.done():
                return
            self._rendering.result()
        if wanted := [index for index, outlet in enumerate(self._outlets) if outlet.is_wanted]:
            state = (self._simulator.data.qpos.copy(), self._simulator.specks_left)
            self._rendering = self._thread.submit(self._publish, wanted, stamp, *state)

    def close(self) -> None:
        self._thread.submit(self._renderer.close)
        self._thread.shutdown()

    def _publish(self, wanted: list[int], stamp: float, qpos: Array, remaining: Array) -> None:
        for index in wanted:
            self._outlets[index].publish(stamp, self._renderer.render(qpos, remaining, index))
