"""The limits on every target that reaches the arm's controller."""

import numpy as np

from calamari_core.cell import MAX_DRAG, Impedance, Limits, Workspace
from calamari_core.poses import Array, Pose, difference, make_pose, step_towards, tilt_of
from calamari_motion.kinematics import Kinematics

_STIFFENING = 4.0  # The factor by which stiffness may change in a second.


class TargetLimiter:
    def __init__(self, limits: Limits, workspace: Workspace, impedance: Impedance) -> None:
        self._turn_rate, self._max_tilt = limits.turn_rate, workspace.tilt
        self._bounds = workspace.bounds
        self._force, self._torque = limits.force, limits.torque
        self._damping, self._impact_force = impedance.damping, limits.impact_force
        self._kinematics = Kinematics(None) if limits.impact_force else None
        self.stiffness = self._usual_stiffness = impedance.default_stiffness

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

    def soften(self, target: Pose, step: Pose, joints: Array, duration: float) -> Pose:
        """Shorten a step on which the hand or the elbow would hit something too hard."""
        if not (self._kinematics and self._impact_force and duration > 0):
            return step
        shift, turn = difference(target, step)
        impact = self._kinematics.impact(joints, np.concatenate([shift, turn]) / duration)
        if impact <= self._impact_force:
            return step
        distance, angle = np.linalg.norm([shift, turn], axis=1) * self._impact_force / impact
        return step_towards(target, step, distance, angle)

    def leans_too_far(self, pose: Pose) -> bool:
        return tilt_of(pose) > self._max_tilt

    def tether(self, target: Pose, measured: Pose, velocity: Array) -> Pose:
        """Keep `target` within the lead of an arm that moves so (3,). It outranks other limits."""
        # If the bridge dies, its last target pushes with stiffness times lead. The controller
        # may have missed a softer setting, so that never buys a longer one.
        stiffness = np.maximum(self.stiffness, self._usual_stiffness)
        tethered = step_towards(measured, target, np.inf, self._torque / stiffness[3:].max())
        # Along the tool and across it apart, so that dragging never costs it its pressure.
        lead, axis = target[:3, 3] - measured[:3, 3], measured[:3, 2]
        along = axis * (lead @ axis)
        across = lead - along
        # A moving arm spends part of the pull on its damping.
        onward = velocity @ across / max(float(np.linalg.norm(across)), 1e-9)
        drag = np.clip(self._damping * onward, 0, MAX_DRAG * self._force)
        pulls = np.linalg.norm(stiffness[:3] * (along, across), axis=1)
        excess = np.maximum(pulls / (self._force, self._force + drag), 1)
        if excess.max() > 1:
            tethered[:3, 3] = measured[:3, 3] + along / excess[0] + across / excess[1]
        return tethered
