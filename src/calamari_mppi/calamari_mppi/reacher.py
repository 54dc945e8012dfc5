"""Brings the tool to one contact goal after another, staying in contact between them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from calamari_core.bends import MAX_CURVATURE
from calamari_core.contact import ContactPatch
from calamari_core.errors import CalamariError, Code, bad_input
from calamari_core.poses import Pose, is_rigid, planar_pose
from calamari_core.protocols import NO_COURSE, Arm, ArmState, Course, halting_on_failure
from calamari_core.task import MAX_FORCE, MIN_FORCE
from calamari_core.tool import Tool
from calamari_motion.footprint import MARGIN
from calamari_motion.kinematics import Kinematics
from calamari_motion.reach import Reach
from calamari_motion.travel import at_travel_height
from calamari_mppi.compliant.watcher import Eye
from calamari_mppi.landing import HOVER_HEIGHT, land, pressing_force
from calamari_mppi.mppi import Mppi, Plan
from calamari_mppi.settings import PlannerSettings
from calamari_mppi.slide import Slide

_TRAIL_SPACING = 0.004  # m that a corner moves between recorded patches.
_SAME_SURFACE = 0.005  # m
_SAME_TARGET = 0.002  # m


class Step(NamedTuple):
    goal: ContactPatch
    place: np.ndarray  # (4,) of the tool, about the goal
    plan: Plan
    force: float  # N


class Reacher:
    """Implements `ContactPlanner`."""

    def __init__(
        self,
        arm: Arm,
        tool: Tool,
        settings: PlannerSettings,
        on_step: Callable[[Step], None] = lambda step: None,
        eye: Eye = lambda since: None,
    ) -> None:
        """`eye` shows a contact model that observes how the tool bends."""
        self._eye = eye
        self._arm, self._tool, self._settings, self._on_step = arm, tool, settings, on_step
        self.mppi = Mppi(settings.mppi, settings.slide, tool)
        self._kinematics = Kinematics(tool, settings.workspace.leans)
        self._reach = Reach(tool, self._kinematics, settings.workspace)
        self._left_on: tuple[ContactPatch, Slide] | None = None  # As the last goal left the tool.
        self._kept_target: Pose = np.eye(4)

    def reach(
        self,
        goal: ContactPatch,
        force: float,
        press: bool,
        stay_in_contact: bool,
        course: Course = NO_COURSE,
    ) -> list[ContactPatch]:
        self._check(goal, force, course)
        arm, tool = self._arm, self._tool
        state = arm.state()
        face = self._reach.face_pose(goal, state)
        if self._reach.gap(goal, course.obstacles) < MARGIN / 2:
            raise CalamariError(
                Code.UNREACHABLE,
                "At the goal, the tool or the hand would meet an obstacle. Move one.",
            )
        if not stay_in_contact:
            course = course._replace(then=None)
        with halting_on_failure(arm):
            slide = None if press else self._slide_in_progress(goal, state)
            self._left_on = None
            if slide is None:
                state = land(arm, tool, goal, face, press, course)
                slide = Slide(
                    state,
                    tool,
                    self.mppi,
                    self._kinematics,
                    self._settings.slide,
                    self._settings.impedance.damping,
                    self._eye,
                )
            slide.aim(goal, face, force, press, course, state)
            touched = self._follow(slide, goal, course, state)
            arm.keep()
            self._left_on, self._kept_target = (goal, slide), arm.state().base_from_target
            if not stay_in_contact:
                arm.follow_path([at_travel_height(arm.state().base_from_target, goal.pose, tool)])
        return touched

    def _slide_in_progress(self, goal: ContactPatch, state: ArmState) -> Slide | None:
        if self._left_on is None:
            return None
        last, slide = self._left_on
        # A dip in the force is no reason to lift off in the middle of a stroke.
        kept = np.abs(state.base_from_target - self._kept_target).max() < _SAME_TARGET
        if pressing_force(state, last) < MIN_FORCE / 2 and not kept:
            return None
        on_the_surface = np.abs(last.places_of(goal.corners)[:, 2]).max() < _SAME_SURFACE
        height = last.places_of(self._tool.face_at(state.base_from_tcp).center)[2]
        return slide if on_the_surface and height < 2 * HOVER_HEIGHT else None

    def _follow(
        self, slide: Slide, goal: ContactPatch, course: Course, state: ArmState
    ) -> list[ContactPatch]:
        def contact() -> ContactPatch:
            face = self._tool.touch_at(state.base_from_tcp, goal.curvature)
            return face.moved(planar_pose(*goal.pose[:3, :3] @ slide.shift[:3]))

        touched = [contact()]
        while (target := slide.next_target(state)) is not None:
            state = self._arm.command(target, course.stiffness)
            face = contact()
            if np.abs(face.corners - touched[-1].corners).max() > _TRAIL_SPACING:
                touched.append(face)
            if slide.plan:
                self._on_step(Step(goal, slide.place, slide.plan, pressing_force(state, face)))
        return [*touched, contact()]

    def _check(self, goal: ContactPatch, force: float, course: Course) -> None:
        steepest = self._settings.workspace.surface_tilt
        for patch in filter(None, (goal, course.then)):
            if not (is_rigid(patch.pose) and all(0 < s <= 1 for s in (patch.length, patch.width))):
                raise bad_input("Give a goal a finite pose, and a length and width of 0 to 1 m.")
            if not 0 <= patch.curvature <= MAX_CURVATURE:
                raise bad_input(f"Give a goal a curvature of 0 to {MAX_CURVATURE:g} 1/m.")
        if goal.normal[2] < np.cos(steepest):
            raise bad_input(
                f"The goal's z axis is over {np.degrees(steepest):.0f} degrees from upright. "
                "Point it out of the surface, or raise `workspace.tilt`."
            )
        if not MIN_FORCE <= force <= MAX_FORCE:
            raise bad_input(f"The force is {force:g} N. Give {MIN_FORCE:g} to {MAX_FORCE:g} N.")
        if not np.isfinite(course.obstacles).all():
            raise bad_input("An obstacle is not finite. Leave such points out.")
        if course.stiffness is not None:
            self._settings.impedance.require_allowed(course.stiffness)
