"""Each check judges what was measured. A failure's text names its remedy."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from calamari_core.camera import Frame
from calamari_core.cell import Workspace
from calamari_core.driver import DriverStatus
from calamari_core.errors import CalamariError
from calamari_core.hand import SLIP
from calamari_core.poses import Array, Pose, difference, invert, transform
from calamari_core.surface import fit_surface

_MIN_DEPTH_SHARE = 0.15
_MAX_SURFACE_ERROR = 0.012  # m; the tool feels for a surface within twice this.
_MAX_LOAD = 5.0  # N; the bridge tares no more.
_MAX_ELBOW = 0.5  # rad
_MIN_SUCCESS_RATE = 0.95


class Check(NamedTuple):
    name: str
    level: Literal["ok", "warning", "error"]
    message: str


def judged(name: str, passes: bool, found: str, remedy: str, fatal: bool = True) -> Check:
    if passes:
        return Check(name, "ok", found)
    return Check(name, "error" if fatal else "warning", f"{found} {remedy}")


def rate_of(stamps: Sequence[float]) -> float:
    """In Hz, from the stamps of the messages that came lately."""
    gaps = np.diff(np.unique(stamps))
    return float(1 / np.median(gaps)) if len(gaps) else 0.0


def rate(topic: str, stamps: Sequence[float], least: float, remedy: str) -> Check:
    if not (hertz := rate_of(stamps)):
        return judged(topic, False, f"{topic} is silent.", remedy)
    return judged(
        topic, hertz >= least, f"{topic} comes at {hertz:.0f} Hz.", f"It needs {least:g}. {remedy}"
    )


def driver(status: DriverStatus) -> list[Check]:
    return [
        judged(
            "arm",
            not status.problem,
            status.problem or f"The arm is driven by {status.versions}.",
            "Then call /recover.",
        ),
        judged(
            "real time",
            status.success_rate >= _MIN_SUCCESS_RATE,
            f"{status.success_rate:.0%} of the 1 kHz commands arrive in time.",
            "Give the robot a cable of its own, and move cameras and models to another computer.",
        ),
    ]


def payload(status: DriverStatus, expected: float, wrench: Array) -> Check:
    """The arm is told its payload when it is enabled."""
    force = float(np.linalg.norm(wrench[:3]))
    if status.active and abs(status.payload - expected) > 0.01:
        found = f"The arm's payload is {status.payload:.2f} kg, not {expected:.2f}."
        return judged("payload", False, found, "Disable it, and enable it again.")
    return judged(
        "payload",
        force < _MAX_LOAD,
        f"The arm feels {force:.1f} N.",
        "Clear what touches it, or correct the tool's `mass` or `arm.extra_mass`.",
        fatal=False,  # After a fault it may rest on something, and the next goal lifts it off.
    )


def hand_frame(reported: Pose, modelled: Pose) -> Check:
    shift, turn = (np.linalg.norm(part) for part in difference(reported, modelled))
    return judged(
        "hand frame",
        bool(shift < 0.005 and turn < 0.03),
        f"The hand is {1000 * shift:.0f} mm and {np.degrees(turn):.0f} degrees from the model's.",
        "Choose the Franka Hand as the end effector in Desk, with no extra offset.",
    )


def posture(joints: Array, weights: Array) -> Check:
    turn = float(np.abs(joints * weights).max())
    return judged(
        "posture",
        turn < _MAX_ELBOW,
        f"The arm is {np.degrees(turn):.0f} degrees out of its upright plane.",
        "Disable it, and guide its elbow upright: plans assume that.",
        fatal=False,
    )


def depth_coverage(name: str, frame: Frame, is_needed: bool) -> Check:
    share = float((frame.depth > 0).mean())
    return judged(
        f"{name} depth",
        share >= _MIN_DEPTH_SHARE,
        f"{share:.0%} of the pixels of `{name}` have depth.",
        "Keep the camera 0.3 to 2 m away. For a glossy surface, touch it and set `glossy`.",
        is_needed,
    )


def surface(
    frame: Frame, robot: Sequence[Array], workspace: Workspace, touched: Array | None, glossy: bool
) -> Check:
    """Compares the surface that depth shows with the corners (3, 3) that the tool touched."""
    if touched is None:
        remedy = "Run `calamari calibrate surface`, so that a camera that was moved is noticed."
        return judged("surface", False, "No touched surface is known.", remedy, fatal=False)
    try:
        seen = fit_surface(frame, workspace.surface_bounds, workspace.surface_tilt, robot)
    except CalamariError as error:
        return Check("surface", "warning" if glossy else "error", error.message)
    error_m = float(np.abs(transform(invert(seen), touched)[:, 2]).max())
    return judged(
        "surface",
        error_m < _MAX_SURFACE_ERROR,
        f"The seen surface lies {1000 * error_m:.0f} mm from the touched one.",
        "The camera or the surface has moved. Run `calamari calibrate` for it.",
        fatal=not glossy,
    )


def tool_grip(opening: float | None, width: float) -> Check:
    if opening is None:
        return judged("tool", False, "No gripper reports its opening.", "Start its driver.")
    found = f"The fingers are {1000 * opening:.0f} mm apart, for a tool of {1000 * width:.0f} mm."
    return judged("tool", abs(opening - width) < SLIP, found, "Run `calamari tool load`.")
