"""Brings the tool to one contact goal after another, staying in contact between them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from calamari_core.contact import ContactPatch
from calamari_core.errors import bad_input
from calamari_core.poses import Pose, invert, is_rigid, transform
from calamari_core.protocols import Arm, ArmState, halting_on_failure
from calamari_core.surface import MAX_TILT
from calamari_core.task import MAX_FORCE, MIN_FORCE
from calamari_core.tool import Tool
from calamari_motion.kinematics import Kinematics
from calamari_motion.reach import Reach
from calamari_motion.travel import at_travel_height
from calamari_mppi.landing import HOVER_HEIGHT, land, pressing_force
from calamari_mppi.mppi import Mppi, Plan
from calamari_mppi.settings import PlannerSettings
from calamari_mppi.slide import Slide

_TRAIL_SPACING = 0.004  # m that a corner moves between recorded patches.
_SAME_SURFACE = 0.005  # m
_SAME_TARGET = 0.002  # m


class Step(NamedTuple):
    goal: ContactPatch
    plan: Plan
    distance: float  # m
    force: float  # N


class Reacher:
    """Implements `ContactPlanner`."""

    def __init__(
        self,
        arm: Arm,
        tool: Tool,
        settings: PlannerSettings,
        on_step: Callable[[Step], None] = lambda step: None,
    ) -> None:
        self._arm, self._tool, self._settings, self._on_step = arm, tool, settings, on_step
        self._mppi = Mppi(settings.mppi, tool)
        self._kinematics = Kinematics(tool)
        self._reach = Reach(tool, self._kinematics, settings.workspace)
        self._left_on: Pose | None = None  # The surface that the last goal left the tool on.
        self._kept_target: Pose = np.eye(4)

    def reach(
        self, goal: ContactPatch, force: float, press: bool, stay_in_contact: bool
    ) -> list[ContactPatch]:
        _check(goal, force)
        arm, tool = self._arm, self._tool
        state = arm.state()
        face = self._reach.face_pose(goal, state)
        with halting_on_failure(arm):
            if press or not self._is_pressing_on(goal, state):
                self._left_on = None
                state = land(arm, tool, goal, face, press)
            touched = self._slide(goal, face, force, press, state)
            arm.keep()
            self._left_on, self._kept_target = goal.pose, arm.state().base_from_target
            if not stay_in_contact:
                arm.follow_path([at_travel_height(arm.state().base_from_target, goal.pose, tool)])
        return touched

    def _is_pressing_on(self, goal: ContactPatch, state: ArmState) -> bool:
        if self._left_on is None:
            return False
        # A dip in the force is no reason to lift off in the middle of a stroke.
        kept = np.abs(state.base_from_target - self._kept_target).max() < _SAME_TARGET
        if pressing_force(state, goal) < MIN_FORCE / 2 and not kept:
            return False
        surface_from_base = invert(self._left_on)
        goal_heights = transform(surface_from_base, goal.corners)[:, 2]
        height = transform(surface_from_base, self._tool.face_at(state.base_from_tcp).center)[2]
        return bool(np.abs(goal_heights).max() < _SAME_SURFACE and height < 2 * HOVER_HEIGHT)

    def _slide(
        self, goal: ContactPatch, face_pose: Pose, force: float, press: bool, state: ArmState
    ) -> list[ContactPatch]:
        tool, settings = self._tool, self._settings
        slide = Slide(
            goal,
            face_pose,
            force,
            press,
            state,
            tool,
            self._mppi,
            self._kinematics,
            settings.slide,
            settings.impedance,
        )
        touched = [tool.face_at(state.base_from_tcp)]
        while (target := slide.next_target(state)) is not None:
            state = self._arm.command(target)
            face = tool.face_at(state.base_from_tcp)
            if np.abs(face.corners - touched[-1].corners).max() > _TRAIL_SPACING:
                touched.append(face)
            if slide.plan:
                self._on_step(Step(goal, slide.plan, slide.distance, pressing_force(state, goal)))
        return [*touched, tool.face_at(state.base_from_tcp)]


def _check(goal: ContactPatch, force: float) -> None:
    if not (is_rigid(goal.pose) and all(0 < side <= 1 for side in (goal.length, goal.width))):
        raise bad_input("Give the goal a finite pose, and a length and width between 0 and 1 m.")
    if goal.normal[2] < np.cos(MAX_TILT):
        raise bad_input(
            f"The goal's z axis is over {np.degrees(MAX_TILT):.0f} degrees from upright. "
            "Point it out of a level surface."
        )
    if not MIN_FORCE <= force <= MAX_FORCE:
        raise bad_input(f"The force is {force:g} N. Give {MIN_FORCE:g} to {MAX_FORCE:g} N.")
