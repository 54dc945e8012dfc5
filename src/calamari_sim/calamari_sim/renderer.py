"""The simulated cameras. They have their own copy of the state, so a thread can run them."""

import contextlib
import copy
import dataclasses
import importlib
from collections.abc import Iterator

import mujoco
import numpy as np

from calamari_core.camera import Frame, millimetres
from calamari_core.errors import CalamariError, Code
from calamari_core.poses import Array, make_pose
from calamari_sim.gloss import Gloss
from calamari_sim.sensor_noise import noisy_color, noisy_depth
from calamari_sim.simulated_arm import SimulatedArm

_HIDDEN_GROUP = 5


class Renderer:
    """Create, use and close it on one thread."""

    def __init__(self, simulator: SimulatedArm) -> None:
        # Loading Triton, as torch does, after Mesa has made a context kills the process.
        with contextlib.suppress(ImportError):
            importlib.import_module("triton")
        self._model = model = copy.copy(simulator.model)
        self._data = mujoco.MjData(model)
        self._cameras, camera = simulator.scene.cameras, simulator.scene.camera
        self._specks = np.array(
            [model.geom(f"speck{index}").id for index in range(len(simulator.specks_left))], int
        )
        self._calibrated = simulator.scene.calibrated_cameras
        table, gloss_rng = simulator.scene.table, np.random.default_rng([simulator.scene.seed, 7])
        self._scene_seed, self._board = simulator.scene.seed, table.surface
        self._gloss = [
            Gloss(table.surface, c, gloss_rng) for c in self._cameras if table.is_whiteboard
        ]
        self._rng = np.random.default_rng([simulator.scene.seed, 2])
        try:
            from mujoco.egl import GLContext  # Importing it already loads EGL.

            self._gl = GLContext(camera.width, camera.height)
            self._gl.make_current()
        except (ImportError, RuntimeError, AttributeError) as error:
            raise CalamariError(
                Code.NOT_READY,
                f"The simulator cannot render ({error}). "
                "Run: sudo apt-get install libegl1 libegl-mesa0 libgl1-mesa-dri",
            ) from None
        self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        self._scene = mujoco.MjvScene(model, maxgeom=model.ngeom)
        self._view = mujoco.MjvCamera()
        self._view.type = mujoco.mjtCamera.mjCAMERA_FIXED

    def render(self, qpos: Array, remaining: Array, index: int = 0) -> Frame:
        """One camera's noisy frame of the model at `qpos`, showing the specks that remain."""
        return next(self.film(qpos, remaining, index))

    def film(self, qpos: Array, remaining: Array, index: int) -> Iterator[Frame]:
        """Endless frames of a still scene, which differ in their noise."""
        model, data, camera = self._model, self._data, self._calibrated[index]
        data.qpos, self._view.fixedcamid = qpos, index
        model.geom_group[self._specks] = np.where(remaining, 0, _HIDDEN_GROUP)
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_camlight(model, data)
        if camera.tcp_from_camera is not None:
            tcp = data.site("tcp")
            pose = make_pose(tcp.xpos, tcp.xmat.reshape(3, 3)) @ camera.tcp_from_camera
            camera = dataclasses.replace(camera, base_from_camera=pose)
            if self._gloss:
                rng = np.random.default_rng([self._scene_seed, 7])
                self._gloss[index] = Gloss(self._board, camera, rng)
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(
            model, data, mujoco.MjvOption(), None, self._view, everything, self._scene
        )
        color = np.empty((camera.height, camera.width, 3), np.uint8)
        buffer = np.empty((camera.height, camera.width), np.float32)
        viewport = mujoco.MjrRect(0, 0, camera.width, camera.height)
        self._gl.make_current()
        mujoco.mjr_render(viewport, self._scene, self._context)
        mujoco.mjr_readPixels(color, buffer, viewport, self._context)
        near, far = (model.stat.extent * z for z in (model.vis.map.znear, model.vis.map.zfar))
        depth = np.float32(near) / (1 - buffer[::-1] * np.float32(1 - near / far))
        color, lost = color[::-1], None
        if self._gloss:
            color, lost = (
                self._gloss[index].brightened(color, depth),
                self._gloss[index].lost(depth),
            )
        while True:
            sensed = millimetres(noisy_depth(depth, camera.matrix[0, 0], self._rng))
            if lost is not None:
                sensed[lost] = 0
            yield Frame(noisy_color(color, self._rng), sensed * np.float32(0.001), camera)

    def close(self) -> None:
        self._gl.make_current()
        self._context.free()
        self._gl.free()
