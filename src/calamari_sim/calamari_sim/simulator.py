"""The arm, its controller and its sensors, stepped at the bridge's rate."""

from dataclasses import dataclass

import mujoco
import numpy as np

from calamari_core.cell import Impedance
from calamari_core.errors import bad_input
from calamari_core.poses import Array, Pose, make_pose, planar_pose
from calamari_core.protocols import BRIDGE_PERIOD, ArmReading
from calamari_core.tool import Tool
from calamari_motion.kinematics import READY_JOINTS, Kinematics
from calamari_sim.button_truth import ButtonTruth
from calamari_sim.controller import ImpedanceController
from calamari_sim.scene import Scene
from calamari_sim.sweep_truth import SweepTruth
from calamari_sim.wipe_truth import WipeTruth
from calamari_sim.world import TIMESTEP, build_model

_START = (0.36, 0.0, 0.16)  # m: the tool's base x and y, and its height over the table.
_WRENCH_BIAS = np.array([1.5, 1.5, 1.5, 0.2, 0.2, 0.2])  # N and N m, at most
_WRENCH_DRIFT = np.array([0.4, 0.4, 0.4, 0.05, 0.05, 0.05])  # The part that follows the joints.
_WRENCH_NOISE = np.array([0.15, 0.15, 0.15, 0.02, 0.02, 0.02])


@dataclass(frozen=True)
class Score:
    score: float  # Of the debris, button or specks; with none, 1 for touching nothing.
    kept: float  # Share of the other specks that were left alone.
    peak_force_n: float
    path_m: float  # In contact with the table.
    area_m2: float  # Of the table that the tool touched.


def _start_pose(scene: Scene, tool: Tool) -> Pose:
    height, yaw = _START[2], 0.0
    if sweepings := scene.sweepings:
        height, yaw = max(height, sweepings.pan.height + 0.04), sweepings.broom_yaw
    return planar_pose(*_START[:2], scene.table_height + height, yaw) @ tool.tool_from_tcp


class Simulator:
    def __init__(self, scene: Scene, tool: Tool, impedance: Impedance) -> None:
        self.scene = scene
        self.model = model = build_model(scene, tool)
        self.data = data = mujoco.MjData(model)
        joints = Kinematics(tool).inverse(_start_pose(scene, tool), READY_JOINTS)
        if joints is None:
            raise bad_input(f"The arm cannot hold {tool.name} over this table. Shorten the tool.")
        data.qpos[:7] = joints
        mujoco.mj_forward(model, data)
        self.controller = ImpedanceController(model, data, impedance)
        self.truth = WipeTruth(scene, tool)
        self.buttons = ButtonTruth(scene, model)
        self.debris = scene.sweepings and SweepTruth(scene.sweepings, model, data)
        self._peak_force = 0.0
        self._pad, self._table = model.body("pad").id, model.geom("table").id
        self._base = model.body("base").id
        self._arm_bodies = slice(self._base, self._base + (model.body_rootid == self._base).sum())
        self._rng = np.random.default_rng([scene.seed, 1])
        self._bias = self._rng.uniform(-1, 1, 6) * _WRENCH_BIAS
        self._drift = self._rng.normal(0, 0.5, (6, 7))
        self._ticks = 0
        self.reading = self._read(np.zeros(6))

    def step(self) -> ArmReading:
        """Advance by one bridge period."""
        model, data = self.model, self.data
        external = np.zeros((round(BRIDGE_PERIOD / TIMESTEP), 6))
        for row in external:
            self.controller.apply()
            mujoco.mj_step(model, data)
            if data.ncon:
                mujoco.mj_rnePostConstraint(model, data)
                row[:] = data.cfrc_ext[self._arm_bodies].sum(axis=0)
        self.controller.update_posture()
        self._ticks += 1
        peak = float(np.linalg.norm(external[:, 3:], axis=1).max())
        self._peak_force = max(self._peak_force, peak)
        self.buttons.update(data)
        self.truth.update(self.body_pose("pad"), self._table_force())
        self.reading = self._read(external.mean(axis=0))
        return self.reading

    def task_score(self) -> float:
        if self.debris and len(self.debris.positions):
            return float(self.debris.in_pan.mean())
        if self.buttons.wanted.any():
            return self.buttons.score()
        return self.truth.removed if self.truth.wanted.any() else float(self._peak_force == 0)

    def score(self) -> Score:
        truth = self.truth
        return Score(self.task_score(), truth.kept, self._peak_force, truth.path, truth.area)

    def body_pose(self, name: str) -> Pose:
        body = self.data.body(name)
        return make_pose(body.xpos, body.xmat.reshape(3, 3))

    def _table_force(self) -> float:
        total, force = 0.0, np.zeros(6)
        geoms = self.data.contact.geom
        on_pad = (self.model.geom_bodyid[geoms] == self._pad).any(axis=1)
        for index in np.flatnonzero(on_pad & (geoms == self._table).any(axis=1)):
            mujoco.mj_contactForce(self.model, self.data, index, force)
            total += force[0]
        return total

    def _read(self, external: Array) -> ArmReading:
        """`external` is MuJoCo's (torque, force) on the arm, about its centre of mass."""
        site, joints = self.data.site("tcp"), self.data.qpos[:7].copy()
        force = external[3:]
        torque = external[:3] + np.cross(self.data.subtree_com[self._base] - site.xpos, force)
        error = self._bias + _WRENCH_DRIFT * np.sin(self._drift @ joints)
        error += _WRENCH_NOISE * self._rng.standard_normal(6)
        pose = make_pose(site.xpos, site.xmat.reshape(3, 3))
        return ArmReading(self._ticks * BRIDGE_PERIOD, pose, error - np.r_[force, torque], joints)
