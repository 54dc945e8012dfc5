"""The simulated arm with a tool, and the truth about what the tool has done."""

import mujoco
import numpy as np

from calamari_core.cell import Impedance
from calamari_core.errors import bad_input
from calamari_core.hand import HandCommand
from calamari_core.poses import Array, Pose, planar_pose
from calamari_core.protocols import ArmReading
from calamari_core.tool import Tool
from calamari_motion.kinematics import READY_JOINTS, Kinematics
from calamari_sim.button_truth import ButtonTruth
from calamari_sim.canvas import PaintTruth
from calamari_sim.clutter import unmoved
from calamari_sim.pressure_truth import PressureTruth
from calamari_sim.scene import Scene
from calamari_sim.simulated_arm import Score, SimulatedArm
from calamari_sim.sweep_truth import SweepTruth
from calamari_sim.table import MIDDLE
from calamari_sim.tool_grip import ToolGrip
from calamari_sim.wipe_truth import WipeTruth
from calamari_sim.world import build_model

_START = (0.36, 0.0, 0.16)  # m: the tool's base x and y, and its height over the table.
_BOARD_START = (0.45, 0.0, 0.3)
_HIGHER = 0.06  # m; before a low whiteboard, joint 6 would be at its limit.
_WRIST_ROLL = np.array([0, 0, 0, 0, 1.4, 0, -1.4])


def _start_pose(scene: Scene, tool: Tool) -> Pose:
    height, yaw = _START[2], 0.0
    if scene.board:  # Clear of the table, however the hand leans.
        return scene.table.pose_at(*_BOARD_START) @ tool.tool_from_tcp
    if sweepings := scene.sweepings:
        height, yaw = max(height, sweepings.pan.height + 0.04), sweepings.broom_yaw
    x = _START[0] if scene.table.is_level else MIDDLE[0]
    return scene.table.pose_at(x, _START[1], height, yaw) @ tool.tool_from_tcp


def _start(scene: Scene, tool: Tool, kinematics: Kinematics) -> tuple[Pose, Array]:
    usual, leans = _start_pose(scene, tool), not scene.table.is_level
    # Leaning sideways with a straight wrist takes a quarter turn of joint 5, either way.
    guesses = [READY_JOINTS + turn * _WRIST_ROLL for turn in ((0, 1, -1) if leans else (0,))]
    for start in (usual, planar_pose(0, 0, _HIGHER) @ usual):
        found = [q for g in guesses if (q := kinematics.inverse(start, g, leans)) is not None]
        if found:
            return start, min(found, key=lambda q: 5 * abs(q[2]) + abs(q[4]))
    raise bad_input(f"The arm cannot hold {tool.name} over this table. Shorten the tool.")


class Simulator(SimulatedArm):
    def __init__(self, scene: Scene, tool: Tool, impedance: Impedance) -> None:
        kinematics = Kinematics(tool, leaning=not scene.table.is_level)
        start, joints = _start(scene, tool, kinematics)
        model = build_model(scene, tool, start)
        self.grip = ToolGrip(model, tool)
        super().__init__(scene, model, joints, impedance, kinematics.posture)
        self.truth = WipeTruth(scene, tool)
        self.paint = (
            None
            if scene.canvas is None
            else PaintTruth(scene.canvas, scene.table, scene.table_bounds, tool)
        )
        self.pressure = PressureTruth(scene.table)
        self.buttons = ButtonTruth(scene, model)
        self.debris = (
            None if scene.sweepings is None else SweepTruth(scene.sweepings, model, self.data)
        )
        self._pad, self._table = model.body("pad").id, model.geom("table").id

    @property
    def specks_left(self) -> Array:
        marks = self.truth.remaining
        return np.r_[marks, self.paint.dots_shown] if self.paint else marks

    @property
    def opening(self) -> float:
        return self.grip.opening

    def command_hand(self, command: HandCommand) -> None:
        self.grip.command = command

    def step(self) -> ArmReading:
        self.grip.update(self.data)
        reading = super().step()
        self.buttons.update(self.data)
        pad = self.body_pose("pad")
        self.truth.update(pad, force := self._table_force())
        if self.paint:
            self.paint.update(pad, force)
        self.pressure.update(pad[:3, 3], self.felt)
        return reading

    def task_score(self) -> float:
        if self.paint:
            return self.paint.score()
        if self.debris and len(self.debris.positions):
            return float(self.debris.in_pan.mean())
        if self.buttons.wanted.any():
            return self.buttons.score()
        return self.truth.removed if self.truth.wanted.any() else float(self.peak_force == 0)

    def score(self) -> Score:
        truth = self.truth
        still = unmoved(self.model, self.data, len(self.scene.obstacles))
        kept = truth.kept * float(np.mean(still or 1))
        return Score(self.task_score(), kept, self.peak_force, truth.path, truth.area)

    def _table_force(self) -> float:
        total, force = 0.0, np.zeros(6)
        geoms = self.data.contact.geom
        on_pad = (self.model.geom_bodyid[geoms] == self._pad).any(axis=1)
        for index in np.flatnonzero(on_pad & (geoms == self._table).any(axis=1)):
            mujoco.mj_contactForce(self.model, self.data, index, force)
            total += force[0]
        return total
