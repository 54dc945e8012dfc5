"""One spell of contact: MPPI steers from goal to goal, while a force loop presses."""

import numpy as np

from calamari_core.cell import MAX_DRAG
from calamari_core.contact import ContactPatch
from calamari_core.errors import CalamariError, Code
from calamari_core.poses import Array, Pose, limit_norm, make_pose, rotation_matrix, wrap
from calamari_core.protocols import COMMAND_PERIOD, ArmState, Course
from calamari_core.tool import Tool
from calamari_motion.footprint import body_boxes, least_gaps
from calamari_motion.kinematics import Kinematics
from calamari_mppi.compliant.watcher import Eye, Watcher
from calamari_mppi.mppi import Mppi, Plan
from calamari_mppi.pressure import Pressure
from calamari_mppi.problem import OBSTACLES
from calamari_mppi.settings import SlideSettings

_LEAD_FORCE, _LEAD_TORQUE = 14.4, 2.4  # N and N m; within the bridge's own.
_TRACK_GAIN, _TRACK_WIDTH, _SLOWEST_PACE = 5.0, 0.012, 0.25  # 1/s, m, and a share of the speed
_PRESSING_PACE = 0.8  # Of the sliding speed
_PASS_SHARE = 0.3  # Of the tool's length and width; a goal this near to its middle is well covered.
_CONTACT_FORCE, _SETTLED_FORCE = 1.0, 1.0  # N
_STALL_TIME, _AIR_TIME = 3.0, 0.5  # s without progress, and without contact.
_SLIPPED = 0.02  # m; a pad, a brush or a poorly seen surface gives less.
_STEPS_PER_SURVEY = 5  # The arm's posture and the nearest obstacles change slowly.


class Slide:
    """Places are (x, y, z, yaw) of the tool's face, unrolled about the present goal."""

    def __init__(
        self,
        start: ArmState,
        tool: Tool,
        mppi: Mppi,
        kinematics: Kinematics,
        settings: SlideSettings,
        damping: float,
        eye: Eye,
    ) -> None:
        self._tool, self._mppi, self._kinematics, self._settings = tool, mppi, kinematics, settings
        self._pressure = Pressure(tool, kinematics, settings.force_gain, start)
        self._watcher, self.shift = Watcher(tool, mppi, eye, start), np.zeros(4)
        self._damping, self._drag = damping, 0.0
        self._boxes = body_boxes(tool)
        self._goal: ContactPatch | None = None
        self._pressing = False
        self.plan: Plan | None = None
        mppi.warm_start(np.zeros_like(mppi.actions))

    @property
    def distance(self) -> float:
        """From the contact to the goal."""
        return float(np.hypot(*(self.place + self.shift)[:2]))

    def aim(
        self,
        goal: ContactPatch,
        face: Pose,
        force: float,
        press: bool,
        course: Course,
        state: ArmState,
    ) -> None:
        """Head for a goal. `face` is the pose on it that the arm was found to reach."""
        if self._goal:  # Carry the plan over, so that the stroke does not pause.
            actions, turn = self._mppi.actions.copy(), goal.pose[:3, :2].T @ self._goal.pose[:3, :2]
            actions[:, :2] = actions[:, :2] @ turn.T
            self._mppi.warm_start(actions)
        self._goal, self._force, self._press, self._flows = goal, force, press, bool(course.then)
        self._reference, self.place = (
            goal.place_of(pose @ self._tool.tcp_from_face)
            for pose in (state.base_from_target, state.base_from_tcp)
        )
        self._across = self.place[1::-1] * (1, -1) / max(np.hypot(*self.place[:2]), 1e-6)
        self._surface_height = self._first_height = self.place[2]  # As felt, not as seen.
        self._pressed_at = self._progressed_at = state.stamp
        self._least_left, self._steps = np.inf, 0
        self._tops = goal.places_of(course.obstacles)
        # If the goal takes no turn, the wrist needs no reserve.
        self._holds_yaw = (
            abs(wrap(goal.place_of(face)[3] - self.place[3])) < self._settings.yaw_tolerance
        )
        touch = self._tool.touch_at(face, goal.curvature)
        size = np.array([touch.length, touch.width])
        self._pass_reach = np.maximum(_PASS_SHARE * size, self._settings.tolerance)
        then = course.then or goal
        x, y, _, yaw = goal.place_of(then.pose)
        self._mppi.problem.set(
            goal_size=(goal.length, goal.width),
            then=(x, y, yaw, then.length, then.width),
            pass_reach=self._pass_reach * self._flows,
        )

    def next_target(self, state: ArmState) -> Pose | None:
        """The TCP's next target, or None when the goal is reached."""
        goal, settings, mppi = self._goal, self._settings, self._mppi
        assert goal
        before = self.place
        self.place = place = goal.place_of(state.base_from_tcp @ self._tool.tcp_from_face)
        self._drag = self._damping * float(np.hypot(*(place - before)[:2])) / COMMAND_PERIOD
        self._watcher.update(state, goal)
        self.shift = mppi.contact_shift(place)
        beneath, contact = goal.pose_at(*place), place + self.shift
        force = -float(state.wrench[:3] @ beneath[:3, 2])
        if force > _CONTACT_FORCE:
            self._surface_height += 0.2 * (place[2] - self._surface_height)
            self._pressed_at = state.stamp
        if self._press and force > 0.9 * self._force:
            return None
        # A press never slides: it would rub what it was asked to push.
        self._pressing |= force > 0.7 * self._force and not self._press
        if self._pressing and self._flows and np.hypot(*contact[:2] / self._pass_reach) < 1:
            return None

        axes = goal.pose_at(place[0], place[1])[:3, :3]
        if self._steps % _STEPS_PER_SURVEY == 0:
            self._survey(state, axes)
        self._steps += 1
        self.plan = mppi.step(place - (0, 0, self._surface_height, 0))
        velocity = self._pressing * self.plan.actions[0] / mppi.step_time
        is_turning = abs(self.plan.actions[:, 3].mean()) > 0.5 * mppi.bounds[2]
        is_square = abs(wrap(contact[3], np.pi)) < settings.yaw_tolerance or not is_turning
        # The arm may wait here for its next goal, and keeps whatever force it ends with.
        is_settled = abs(force - self._force) < _SETTLED_FORCE
        if self._pressing and self.distance < settings.tolerance and is_square and is_settled:
            return None
        self._check_progress(state.stamp)

        if not (self._flows or len(self._tops)):  # Otherwise the plan may rightly bend.
            velocity[:2] = self._on_track(velocity[:2])
        twist = np.concatenate([axes[:, :2] @ velocity[:2], axes[:, 2] * velocity[3]])
        if most := settings.impact_force:
            pace = most / max(self._kinematics.impact(state.joints, twist), most)
            velocity, twist = pace * velocity, pace * twist
        push = self._pressure.push(state, beneath[:3, 2], self._force, twist)
        if self._pressing:
            self._pressure.level(state, beneath)
        self._advance(velocity * COMMAND_PERIOD, push, state.stiffness, axes[:, 2])
        lean = make_pose(rotation=rotation_matrix(self._pressure.lean))
        return goal.pose_at(*self._reference) @ lean @ self._tool.face_from_tcp

    def _advance(self, step: Array, push: float, stiffness: Array, normal: Array) -> None:
        stride, firmness = (
            _PRESSING_PACE * self._settings.speed * COMMAND_PERIOD,
            stiffness[:3] @ normal**2,
        )
        step[2] = np.clip(step[2] - push / firmness, -stride, stride)
        # Integrating overcomes joint friction; bounding the lead keeps it from winding up.
        lead = self._reference + step - self.place
        pull = _LEAD_FORCE + min(self._drag, MAX_DRAG * _LEAD_FORCE)
        lead[:2] = limit_norm(lead[:2], pull / stiffness[:3].max())
        most = np.array([_LEAD_FORCE / firmness, _LEAD_TORQUE / stiffness[3:].max()])
        lead[2:] = np.clip((lead[2], wrap(lead[3])), -most, most)
        self._reference = self.place + lead

    def _survey(self, state: ArmState, axes: Array) -> None:
        """Tell the planner how the arm, and which obstacles, limit it here."""
        twists = np.zeros((3, 6))
        twists[:2, :3], twists[2, 3:] = axes.T[:2], axes[:, 2]
        turns, leverage = self._kinematics.trend(state.joints, twists)
        room = self._kinematics.joint_room(state.joints, reserve_wrist=not self._holds_yaw)
        nearness = least_gaps(self.place[None], self._tops, self._boxes)[0]
        nearest = np.vstack(
            [self._tops[np.argsort(nearness)[:OBSTACLES]], np.tile((9, 9, 0), (OBSTACLES, 1))]
        )
        self._mppi.problem.set(
            joint_turns=turns, joint_room=room, leverage=leverage, obstacles=nearest[:OBSTACLES]
        )

    def _on_track(self, velocity: Array) -> Array:
        """Joint friction bends a stroke. Steer back to its line, and slow down until then."""
        stray = self._across * (self._across @ self.place[:2])
        pace = max(1 - float(np.linalg.norm(stray)) / _TRACK_WIDTH, _SLOWEST_PACE)
        steered = pace * velocity - self._pressing * _TRACK_GAIN * stray
        return limit_norm(steered, self._settings.speed)

    def _check_progress(self, now: float) -> None:
        misalignment = abs(wrap(self.place[3], np.pi))
        if (left := self.distance + 0.05 * misalignment) < self._least_left - 0.001:
            self._least_left, self._progressed_at = left, now
        if abs(self._surface_height - self._first_height) > _SLIPPED:
            raise CalamariError(
                Code.TOOL_SLIPPED,
                f"The hand's height over the surface changed by {_SLIPPED} m within one stroke. "
                "Grip the tool again, or check the surface.",
            )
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
