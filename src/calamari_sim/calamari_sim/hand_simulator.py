"""The simulated arm with a bare hand, and the truth about the objects that it moves."""

import numpy as np

from calamari_core.cell import Impedance, posture_for
from calamari_core.clouds import TALL_ENOUGH
from calamari_core.hand import FINGER_SPEED, MAX_OPENING, MIN_GRIP, HandCommand
from calamari_core.poses import Array, transform
from calamari_core.protocols import BRIDGE_PERIOD, ArmReading
from calamari_motion.kinematics import READY_JOINTS, Kinematics
from calamari_motion.routes import parking_pose
from calamari_sim.piece_bodies import FINGER_STIFFNESS
from calamari_sim.scene import Scene
from calamari_sim.simulated_arm import Score, SimulatedArm
from calamari_sim.world import build_model

_FINGER_JOINTS = slice(7, 9)
_SPIN_DECAY = 2.0  # 1/s; it stands in for rolling friction, without which an egg rocks for ever.
_MAX_SETTLING_TIME, _AT_REST = 6.0, 0.002  # s and rad/s
_SEATED, _UNMOVED, _STILL = 0.003, 0.005, 0.2  # m, m and rad/s


class HandSimulator(SimulatedArm):
    def __init__(self, scene: Scene, impedance: Impedance) -> None:
        model = build_model(scene, None)
        for index in range(len(scene.pieces)):
            body = model.body(f"piece{index}")
            model.dof_damping[body.dofadr[0] + 3 :][:3] = _SPIN_DECAY * body.inertia.mean()
        joints = Kinematics(None).inverse(
            parking_pose(0, scene.table_height), READY_JOINTS, settle=True
        )
        assert joints is not None
        super().__init__(
            scene,
            model,
            np.append(joints, [MAX_OPENING / 2] * 2),
            impedance,
            posture_for(leaning=True),
        )
        self.hand_command = HandCommand(MAX_OPENING)
        self.data.ctrl[:] = MAX_OPENING / 2
        for _ in range(round(_MAX_SETTLING_TIME / BRIDGE_PERIOD)):  # A round one may still roll.
            if np.abs(self.data.qvel).max() < _AT_REST and self.data.time > 0.3:
                break
            self.step()
        self._started_at = [self._vertices(index) for index in range(len(scene.pieces))]

    @property
    def opening(self) -> float:
        return float(self.data.qpos[_FINGER_JOINTS].sum())

    def command_hand(self, command: HandCommand) -> None:
        self.hand_command = command

    def step(self) -> ArmReading:
        """The fingers' drives run at a set speed, and stall at the commanded force."""
        command, drive, travel = (
            self.hand_command,
            self.data.ctrl[0],
            FINGER_SPEED / 2 * BRIDGE_PERIOD,
        )
        goal = np.clip(-1 if command.force else command.opening / 2, drive - travel, drive + travel)
        stall = (command.force or MIN_GRIP) / FINGER_STIFFNESS
        if abs(goal - self.opening / 2) > max(stall, abs(drive - self.opening / 2)):
            goal = self.opening / 2 + np.copysign(stall, goal - self.opening / 2)
        self.data.ctrl[:] = goal
        return super().step()

    def score(self) -> Score:
        """1 if the first object stands alone at its full height, or all do so as a tower."""
        pieces = self.scene.pieces
        now = [self._vertices(index) for index in range(len(pieces))]
        wanted = range(len(pieces) if self.scene.tower else min(len(pieces), 1))
        level, done = self.scene.table_height, True
        for index in sorted(wanted, key=lambda index: now[index][:, 2].min()):
            bottom, top = now[index][:, 2].min(), now[index][:, 2].max()
            is_tall = top - bottom >= TALL_ENOUGH * pieces[index].best_height
            done &= bool(is_tall and abs(bottom - level) < _SEATED and self._is_at_rest(index))
            level = top
        unmoved = [
            np.abs(now[index] - self._started_at[index]).max() < _UNMOVED
            for index in range(len(wanted), len(pieces))
        ]
        return Score(float(done), float(np.mean(unmoved or 1)), self.peak_force)

    def _vertices(self, index: int) -> Array:
        return transform(self.body_pose(f"piece{index}"), self.scene.pieces[index].mesh.vertices)

    def _is_at_rest(self, index: int) -> bool:
        """Whether it is still, with no help from the arm."""
        name, roots = f"piece{index}", self.model.body_rootid[self.model.geom_bodyid]
        touching = roots[self.data.contact.geom]
        held = np.isin(touching, (self._base, self.model.body(name).id)).all(axis=1).any()
        return bool(np.linalg.norm(self.data.joint(name).qvel) < _STILL and not held)
