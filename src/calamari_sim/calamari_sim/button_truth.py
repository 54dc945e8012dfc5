"""Ground truth of pressing buttons. Only scorers and demonstrators may read it."""

import mujoco
import numpy as np

from calamari_sim.objects import BUTTON_HEIGHT
from calamari_sim.scene import Scene

TRAVEL = 0.001  # m that a button must go down.


class ButtonTruth:
    def __init__(self, scene: Scene, model: mujoco.MjModel) -> None:
        bodies = [model.body(f"button{index}") for index in range(len(scene.buttons))]
        self._owner = np.full(model.nbody, -1)
        for index, body in enumerate(bodies):
            self._owner[model.body_rootid == body.id] = index
        self._geom_bodies = model.geom_bodyid
        self._joints = [model.joint(body.name).qposadr[0] for body in bodies]
        self.wanted = np.array([button.wanted for button in scene.buttons], bool)
        self.tops = np.reshape(
            [(*b.position, scene.table_height + b.rise + BUTTON_HEIGHT) for b in scene.buttons],
            (-1, 3),
        )
        self._touched = np.zeros_like(self.wanted)
        self._pressed = np.zeros_like(self.wanted)

    def update(self, data: mujoco.MjData) -> None:
        if self._joints:
            owners = self._owner[self._geom_bodies[data.contact.geom]]
            self._touched[owners[owners >= 0]] = True
            self._pressed |= data.qpos[self._joints] >= TRAVEL

    def score(self) -> float:
        """1 for pressing the named button, and touching no other."""
        return float(self._pressed[self.wanted].all() and not self._touched[~self.wanted].any())
