"""Torque-level Cartesian impedance, with the control law of CRISP's Cartesian controller."""

import mujoco
import numpy as np

from calamari_core.cell import POSTURE_DAMPING, POSTURE_STIFFNESS, Impedance
from calamari_core.poses import Array, Pose

_TORQUE_LIMITS = np.array([87, 87, 87, 87, 12, 12, 12])  # N m


class ImpedanceController:
    """Holds its last target for ever, as CRISP does."""

    def __init__(
        self, model: mujoco.MjModel, data: mujoco.MjData, gains: Impedance, posture: Array
    ) -> None:
        """`posture` (7,) weighs each joint's null-space spring."""
        self._model, self._data, self._posture = model, data, posture
        self._site = data.site("tcp")
        self.stiffness = gains.default_stiffness
        self._damping = gains.dampings
        self._posture_torque = np.zeros(7)
        self._jacobian = np.zeros((6, model.nv))
        self._error = np.zeros(6)
        self._position, self._rotation = (
            self._site.xpos.copy(),
            self._site.xmat.reshape(3, 3).copy(),
        )
        self._quaternion = np.zeros(4)
        self.wrench: Array = np.zeros(6)  # Feed-forward, in base axes.

    def set_target(self, base_from_tcp: Pose) -> None:
        self._position, self._rotation = base_from_tcp[:3, 3], base_from_tcp[:3, :3]

    def update_posture(self) -> None:
        """Refresh the null-space torque, which changes too slowly to need every step."""
        data, jacobian = self._data, self._jacobian[:, :7]
        torque = -POSTURE_STIFFNESS * self._posture * data.qpos[:7]
        torque -= POSTURE_DAMPING * data.qvel[:7]
        task = np.linalg.solve(jacobian @ jacobian.T + 1e-6 * np.eye(6), jacobian @ torque)
        self._posture_torque = torque - task @ jacobian

    def apply(self) -> None:
        site, data, error = self._site, self._data, self._error
        mujoco.mj_jacSite(self._model, data, self._jacobian[:3], self._jacobian[3:], site.id)
        error[:3] = self._position - site.xpos
        mujoco.mju_mat2Quat(self._quaternion, (self._rotation @ site.xmat.reshape(3, 3).T).ravel())
        mujoco.mju_quat2Vel(error[3:], self._quaternion, 1)
        wrench = self.stiffness * error - self._damping * (self._jacobian @ data.qvel) + self.wrench
        torque = wrench @ self._jacobian[:, :7] + self._posture_torque
        data.qfrc_applied[:7] = np.minimum(np.maximum(torque, -_TORQUE_LIMITS), _TORQUE_LIMITS)
