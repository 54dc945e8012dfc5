"""The arm, its controller and its sensors, stepped at the bridge's rate."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import mujoco
import numpy as np

from calamari_core.cell import Impedance
from calamari_core.hand import HandCommand
from calamari_core.poses import Array, Pose, make_pose
from calamari_core.protocols import BRIDGE_PERIOD, ArmReading
from calamari_sim.controller import ImpedanceController
from calamari_sim.scene import Scene
from calamari_sim.world import TIMESTEP

_WRENCH_BIAS = np.array([1.5, 1.5, 1.5, 0.2, 0.2, 0.2])  # N and N m, at most
_WRENCH_DRIFT = np.array([0.4, 0.4, 0.4, 0.05, 0.05, 0.05])  # The part that follows the joints.
_WRENCH_NOISE = np.array([0.15, 0.15, 0.15, 0.02, 0.02, 0.02])


@dataclass(frozen=True)
class Score:
    score: float  # Of the objects, debris, button or specks; with none, 1 for touching nothing.
    kept: float  # Share of the other specks or objects that were left alone.
    peak_force_n: float
    path_m: float = 0.0  # That the tool slid on the table.
    area_m2: float = 0.0  # Of the table that the tool touched.


class SimulatedArm(ABC):
    def __init__(
        self,
        scene: Scene,
        model: mujoco.MjModel,
        joints: Array,
        impedance: Impedance,
        posture: Array,
    ) -> None:
        """`joints` are the arm's seven angles, and then the fingers' places if they can move."""
        self.scene, self.model = scene, model
        self.data = data = mujoco.MjData(model)
        data.qpos[: len(joints)] = joints
        mujoco.mj_forward(model, data)
        self.controller = ImpedanceController(model, data, impedance, posture)
        self.peak_force = self.recent_peak = 0.0  # N: ever, and in the last period
        self.felt: Array = np.zeros(3)  # The true force on the arm, over the last period.
        self._base = model.body("base").id
        self._arm_bodies = slice(self._base, self._base + (model.body_rootid == self._base).sum())
        self._rng = np.random.default_rng([scene.seed, 1])
        self._bias = self._rng.uniform(-1, 1, 6) * _WRENCH_BIAS
        self._bias[2] = scene.wrench_bias or self._bias[2]
        self._drift = self._rng.normal(0, 0.5, (6, 7))
        self._ticks = 0
        self.reading = self._read(np.zeros(6))

    @property
    @abstractmethod
    def opening(self) -> float:
        """Between the fingers, in m."""

    @abstractmethod
    def command_hand(self, command: HandCommand) -> None: ...

    @property
    def specks_left(self) -> Array:
        return np.ones(len(self.scene.specks.positions), bool)

    def step(self) -> ArmReading:
        """Advance by one bridge period."""
        model, data = self.model, self.data
        external = np.zeros((round(BRIDGE_PERIOD / TIMESTEP), 6))
        is_loaded = data.xfrc_applied.any()
        for row in external:
            self.controller.apply()
            mujoco.mj_step(model, data)
            if data.ncon or is_loaded:
                mujoco.mj_rnePostConstraint(model, data)
                row[:] = data.cfrc_ext[self._arm_bodies].sum(axis=0)
        self.controller.update_posture()
        self._ticks += 1
        self.recent_peak = float(np.linalg.norm(external[:, 3:], axis=1).max())
        self.peak_force = max(self.peak_force, self.recent_peak)
        self.felt = external[:, 3:].mean(axis=0)
        self.reading = self._read(external.mean(axis=0))
        return self.reading

    def body_pose(self, name: str) -> Pose:
        body = self.data.body(name)
        return make_pose(body.xpos, body.xmat.reshape(3, 3))

    def _read(self, external: Array) -> ArmReading:
        """`external` is MuJoCo's (torque, force) on the arm, about its centre of mass."""
        site, joints = self.data.site("tcp"), self.data.qpos[:7].copy()
        force = external[3:]
        torque = external[:3] + np.cross(self.data.subtree_com[self._base] - site.xpos, force)
        error = self._bias + _WRENCH_DRIFT * np.sin(self._drift @ joints)
        error += _WRENCH_NOISE * self._rng.standard_normal(6)
        pose, wrench = make_pose(site.xpos, site.xmat.reshape(3, 3)), error - np.r_[force, torque]
        return ArmReading(self._ticks * BRIDGE_PERIOD, pose, wrench, joints, opening=self.opening)
