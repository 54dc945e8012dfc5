"""The seams of the stack. Over ROS these are clients of other nodes; in process, the objects.

Every call that waits raises `CalamariError` on a fault or a cancel.
"""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple, Protocol

import numpy as np

from calamari_core.camera import Frame, HandMount
from calamari_core.contact import ContactPatch
from calamari_core.dustpan import Dustpan
from calamari_core.errors import CalamariError, Code
from calamari_core.hand import HandCommand
from calamari_core.poses import Array, Pose

BRIDGE_PERIOD = 0.01  # s between the bridge's targets for the controller.
COMMAND_PERIOD = 0.02  # s between the planner's targets for the bridge.


class Mode(StrEnum):
    DISABLED = "disabled"
    HOLDING = "holding"
    STREAMING = "streaming"
    TRAVELLING = "travelling"
    GRIPPING = "gripping"
    FAULT = "fault"


@dataclass(frozen=True, eq=False)
class ArmReading:
    stamp: float  # s, on the arm's clock
    base_from_tcp: Pose
    wrench: Array  # (6,) N and N m in base axes; robot on environment, as Franka reports it.
    joints: Array  # (7,) rad
    opening: float | None = field(default=None, kw_only=True)  # m between fingers that can move


@dataclass(frozen=True, eq=False)
class ArmState(ArmReading):
    """A reading with a tared wrench, and what the bridge is doing."""

    base_from_target: Pose
    mode: Mode
    fault: CalamariError | None
    stiffness: Array  # (6,) along and about the base's axes
    holds_something: bool = False


def require_ready(state: ArmState) -> ArmState:
    """Raise the reason why the bridge would refuse to move, if there is one."""
    if state.fault:
        raise CalamariError(state.fault.code, state.fault.message)
    if state.mode is Mode.DISABLED:
        raise CalamariError(Code.DISABLED, "The arm is disabled. Call /bridge/enable.")
    return state


class Arm(Protocol):
    """The arm, behind the bridge's limits. Poses are `base_from_tcp`."""

    def state(self) -> ArmState:
        """The latest state. Raises if the bridge would refuse to move."""

    def command(self, target: Pose, stiffness: Array | None = None) -> ArmState:
        """Stream one target, with any stiffness (6,); return the state a command period later."""

    def keep(self) -> None:
        """End the stream, and keep its last target."""

    def halt(self) -> None:
        """End the stream, and hold the measured pose."""

    def follow_path(self, poses: Sequence[Pose]) -> None:
        """Travel through free space in straight lines, stopping at any contact."""

    def tare(self) -> None:
        """Take the present wrench as zero."""

    def grip(self, command: HandCommand) -> float:
        """Move the fingers, and return their opening (m) once they are still."""


@contextlib.contextmanager
def halting_on_failure(arm: Arm) -> Iterator[None]:
    """Never leave the tool pressing after a failure. A busy arm's motion is someone else's."""
    try:
        yield
    except BaseException as error:
        if not (isinstance(error, CalamariError) and error.code is Code.BUSY):
            arm.halt()
        raise


@dataclass(frozen=True, eq=False)
class Query:
    instruction: str
    episode: str = ""  # Queries with the same name share a memory of the surface.
    touched: Sequence[ContactPatch] = ()  # Since the episode's last query.
    planned: Sequence[ContactPatch] = ()  # On the way to the goal in progress.
    skipped: Sequence[ContactPatch] = ()  # Where the tool cannot go; never a goal again.


@dataclass(frozen=True, eq=False)
class Prediction:
    goal: ContactPatch | None  # None: nothing to do in what has been seen.
    skill: str  # What the instruction asks for. It selects the task.
    base_from_surface: Pose
    viewpoint: Array  # (3,) the camera's position
    unseen: Array  # (N, 3) surface points hidden so far, or touched and not seen since.
    target: str = ""  # What the instruction singles out, such as "red button".
    gave_up: bool = False  # The only marks left are ones that do not come off.
    pan: Dustpan | None = None  # When sweeping; the goal is then on the debris to fetch next.
    obstacles: Array = field(default_factory=lambda: np.empty((0, 3)))  # Tops; not for a press.
    mount: HandMount | None = None  # If the camera is on the hand.


class FramePolicy(Protocol):
    def predict(self, frame: Frame, robot: Sequence[Array], query: Query) -> Prediction:
        """The next goal. `robot` holds the arm and tool as convex bodies (N, 3), to mask out."""


class GoalPredictor(Protocol):
    def request(self, query: Query) -> Callable[[], Prediction]:
        """Start predicting from a fresh frame. Calling the result waits for the answer."""


class Course(NamedTuple):
    """What a planner may know besides its goal."""

    then: ContactPatch | None = None  # The next goal. With one, the tool does not stop.
    obstacles: Array = np.empty((0, 3))  # Their tops.
    stiffness: Array | None = None  # (6,)


NO_COURSE = Course()


class ContactPlanner(Protocol):
    def reach(
        self,
        goal: ContactPatch,
        force: float,
        press: bool,
        stay_in_contact: bool,
        course: Course = NO_COURSE,
    ) -> list[ContactPatch]:
        """Slide or press the tool onto the goal with `force` (N); return what it touched."""
