"""The limits on every target that reaches the arm's controller."""

import numpy as np

from calamari_core.cell import Impedance, Workspace
from calamari_core.poses import Array, Pose, limit_norm, make_pose, step_towards, tilt_of
from calamari_franka.settings import Limits

_STIFFENING = 4.0  # The factor by which stiffness may change in a second.


class TargetLimiter:
    def __init__(self, limits: Limits, workspace: Workspace, impedance: Impedance) -> None:
        self._turn_rate, self._max_tilt = limits.turn_rate, workspace.tilt
        self._bounds = workspace.bounds
        self._force, self._torque = limits.force, limits.torque
        self._damping, self._speed = impedance.damping, limits.speed
        self.stiffness = impedance.default_stiffness

    def ramp(self, wanted: Array, duration: float) -> None:
        """CRISP would take a new stiffness at once, and jerk the arm."""
        most = _STIFFENING**duration
        self.stiffness = wanted.clip(self.stiffness / most, self.stiffness * most)

    def advance(self, target: Pose, wanted: Pose, speed: float, duration: float) -> Pose:
        """Move `target` towards `wanted`, within the workspace and the speed limits."""
        # An arm that starts outside the workspace may only come nearer to it, without a jump.
        lower = np.minimum(self._bounds[0], target[:3, 3])
        upper = np.maximum(self._bounds[1], target[:3, 3])
        allowed = make_pose(np.clip(wanted[:3, 3], lower, upper), wanted[:3, :3])
        step = step_towards(target, allowed, speed * duration, self._turn_rate * duration)
        # The shortest turn between two upright poses can lean further than either.
        if tilt_of(step) > max(self._max_tilt, tilt_of(target)):
            step[:3, :3] = target[:3, :3]
        return step

    def leans_too_far(self, pose: Pose) -> bool:
        return tilt_of(pose) > self._max_tilt

    def tether(self, target: Pose, measured: Pose, velocity: Array) -> Pose:
        """Keep `target` within the lead of the arm, which moves so (3,). It outranks other limits."""
        # If the bridge dies, its last target pushes with stiffness times lead.
        most = self._force / self.stiffness[:3].max()
        tethered = step_towards(measured, target, np.inf, self._torque / self.stiffness[3:].max())
        # Along the tool and across it apart, so that dragging never costs it its pressure.
        lead, axis = target[:3, 3] - measured[:3, 3], measured[:3, 2]
        along = axis * (lead @ axis)
        # A moving arm spends part of the pull on its damping.
        onward = velocity @ (lead - along) / max(float(np.linalg.norm(lead - along)), 1e-9)
        most_across = most + self._damping * np.clip(onward, 0, self._speed) / self.stiffness[:3].max()
        if np.linalg.norm(along) > most or np.linalg.norm(lead - along) > most_across:
            tethered[:3, 3] = (
                measured[:3, 3] + limit_norm(along, most) + limit_norm(lead - along, most_across)
            )
        return tethered
