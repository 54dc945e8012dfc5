"""One slide to a goal: MPPI steers along the surface while a force loop presses on it."""

import numpy as np

from calamari_core.cell import Impedance
from calamari_core.contact import ContactPatch
from calamari_core.errors import CalamariError, Code
from calamari_core.poses import Array, Pose, invert, limit_norm, planar_pose, wrap, yaw_of
from calamari_core.protocols import COMMAND_PERIOD, ArmState
from calamari_core.tool import Tool
from calamari_motion.kinematics import Kinematics
from calamari_mppi.landing import pressing_force
from calamari_mppi.mppi import Mppi, Plan
from calamari_mppi.settings import SlideSettings

_LOOKAHEAD = 0.2  # s in which the tool would complete an action.
_LEAD = np.array([0.016, 0.016, 0.04])  # Along the surface (m), into it (m), in yaw (rad).
_TRACK_GAIN, _TRACK_WIDTH, _SLOWEST_PACE = 5.0, 0.012, 0.25  # 1/s, m, and a share of the speed
_CONTACT_FORCE = 1.0  # N
_STALL_TIME, _AIR_TIME = 3.0, 0.5  # s without progress, and without contact.


class Slide:
    """Vectors are (x, y, z, yaw) of the tool's face in the goal's frame."""

    def __init__(
        self,
        goal: ContactPatch,
        face: Pose,
        force: float,
        press: bool,
        start: ArmState,
        tool: Tool,
        mppi: Mppi,
        kinematics: Kinematics,
        settings: SlideSettings,
        impedance: Impedance,
    ) -> None:
        self._goal, self._force, self._press, self._tool = goal, force, press, tool
        self._mppi, self._kinematics, self._settings = mppi, kinematics, settings
        self._compliance = 1 / impedance.stiffness
        self._goal_from_base = invert(goal.pose)
        self._reference = self._in_goal_frame(start.base_from_target)
        self._measured = self._in_goal_frame(start.base_from_tcp)
        self._across = self._measured[1::-1] * (1, -1) / max(self.distance, 1e-6)
        self._surface_height = self._measured[2]  # As felt, which beats the camera.
        self._pressed_at = self._progressed_at = start.stamp
        self._least_left = np.inf
        self._pressing = False
        # The arm was found to reach `face`. If that takes no turn, the wrist needs no reserve.
        turn = yaw_of(self._goal_from_base @ face) - self._measured[3]
        self._holds_yaw = abs(wrap(turn)) < settings.yaw_tolerance
        mppi.reset()
        self.plan: Plan | None = None

    @property
    def distance(self) -> float:
        return float(np.hypot(*self._measured[:2]))

    def next_target(self, state: ArmState) -> Pose | None:
        """The TCP's next target, or None when the goal is reached."""
        settings = self._settings
        self._measured = measured = self._in_goal_frame(state.base_from_tcp)
        force = pressing_force(state, self._goal)
        if force > _CONTACT_FORCE:
            self._surface_height += 0.2 * (measured[2] - self._surface_height)
            self._pressed_at = state.stamp
        if self._press and force > 0.9 * self._force:
            return None
        # A press never slides: it would rub what it was asked to push.
        self._pressing |= force > 0.7 * self._force and not self._press

        lower, upper = self._kinematics.wrist_room(state.joints)
        if self._holds_yaw:
            lower, upper = min(lower, -settings.yaw_tolerance), max(upper, settings.yaw_tolerance)
        self.plan = self._mppi.step(
            measured - (0, 0, self._surface_height, 0),
            (self._goal.length, self._goal.width),
            (measured[3] + lower, measured[3] + upper),
        )
        turn = abs(self.plan.action[3])
        if self._pressing and self.distance < settings.tolerance and turn < settings.yaw_tolerance:
            return None
        self._check_progress(state.stamp)

        velocity = self._pressing * self.plan.action / _LOOKAHEAD
        velocity[:2] = self._on_track(limit_norm(velocity[:2], settings.speed))
        velocity[2] -= settings.force_gain * self._compliance * (self._force - force)
        velocity[3] = np.clip(velocity[3], -settings.turn_rate, settings.turn_rate)
        # Integrating overcomes joint friction; bounding the lead keeps it from winding up.
        lead = self._reference + velocity * COMMAND_PERIOD - measured
        lead[:2] = limit_norm(lead[:2], _LEAD[0])
        lead[2:] = np.clip((lead[2], wrap(lead[3])), -_LEAD[1:], _LEAD[1:])
        self._reference = measured + lead
        return self._goal.pose @ planar_pose(*self._reference) @ self._tool.face_from_tcp

    def _on_track(self, velocity: Array) -> Array:
        """Joint friction bends a stroke. Steer back to its line, and slow down until then."""
        stray = self._across * (self._across @ self._measured[:2])
        pace = max(1 - float(np.linalg.norm(stray)) / _TRACK_WIDTH, _SLOWEST_PACE)
        steered = pace * velocity - self._pressing * _TRACK_GAIN * stray
        return limit_norm(steered, self._settings.speed)

    def _check_progress(self, now: float) -> None:
        misalignment = abs(wrap(self._measured[3], np.pi))
        if (left := self.distance + 0.05 * misalignment) < self._least_left - 0.001:
            self._least_left, self._progressed_at = left, now
        if now - self._pressed_at > _AIR_TIME:
            raise CalamariError(
                Code.CONTACT_LOST, "The tool left the surface. Keep goals away from its edges."
            )
        if now - self._progressed_at > _STALL_TIME:
            raise CalamariError(
                Code.BLOCKED,
                f"The tool stuck {self.distance:.3f} m from its goal. Clear its way, or lower "
                "the task's force.",
            )

    def _in_goal_frame(self, base_from_tcp: Pose) -> Array:
        pose = self._goal_from_base @ base_from_tcp @ self._tool.tcp_from_face
        return np.array([*pose[:3, 3], yaw_of(pose)])
