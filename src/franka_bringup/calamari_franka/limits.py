"""The limits on every target that reaches the arm's controller."""

import numpy as np

from calamari_core.cell import Impedance, Workspace
from calamari_core.poses import Pose, limit_norm, make_pose, step_towards, tilt_of
from calamari_franka.settings import Limits


class TargetLimiter:
    def __init__(self, limits: Limits, workspace: Workspace, impedance: Impedance) -> None:
        self._turn_rate, self._max_tilt = limits.turn_rate, workspace.tilt
        self._bounds = workspace.bounds
        # If the bridge dies, its last target pushes with stiffness times lead.
        self.lead = limits.force / impedance.stiffness
        self.rotational_lead = limits.torque / impedance.rotational_stiffness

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

    def tether(self, target: Pose, measured: Pose) -> Pose:
        """Keep `target` within the lead of the arm. This outranks every other limit."""
        tethered = step_towards(measured, target, np.inf, self.rotational_lead)
        # Upright and level apart, so that dragging never costs the tool its pressure.
        lead = target[:3, 3] - measured[:3, 3]
        tethered[:2, 3] = measured[:2, 3] + limit_norm(lead[:2], self.lead)
        tethered[2:3, 3] = measured[2:3, 3] + limit_norm(lead[2:], self.lead)
        return tethered
