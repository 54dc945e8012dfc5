"""Grips a tool, weighs it, and touches off its length and tilt."""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares
from tqdm import tqdm

from calamari_core.errors import CalamariError, Code
from calamari_core.hand import MAX_OPENING, HandCommand
from calamari_core.poses import Array, Pose, make_pose, planar_pose, rotation_matrix, transform
from calamari_core.protocols import Arm
from calamari_core.tool import FINGERTIP_REACH, Box, ToolFile
from calamari_motion.glide import mean_wrench, touch
from calamari_tasks.commissioning.surface import FEELING_RANGE

_GRIP = 50.0  # N
_GRAVITY = 9.81  # m/s^2
# rad. At any one lean, some tool's length and width cancel, and its tilt does not show.
_LEANS = (0.05, -0.05, 0.11, -0.11)
_CLEARANCE = 0.012  # m
_MAX_MISFIT, _MAX_TILT = 0.002, 0.1  # m and rad


class Grip(NamedTuple):
    width: float  # m
    mass: float  # kg beyond the declared payload


def take_tool(arm: Arm, ask: Callable[[str], None]) -> Grip:
    """`ask` returns when the user has done what it says."""
    ask("The fingers will open. Hold anything that is in them.")
    arm.grip(HandCommand(MAX_OPENING))
    empty = mean_wrench(arm, 1.0)
    ask("The fingers will close. Hold the tool between them, with your own fingers clear.")
    width = arm.grip(HandCommand(0, _GRIP))
    if not arm.state().holds_something:
        raise CalamariError(Code.NO_GRASP, "The fingers hold nothing under 77 mm wide. Try again.")
    ask("Let go of the tool, and stand clear.")
    return Grip(width, float((mean_wrench(arm, 1.0) - empty)[2]) / _GRAVITY)


def measure_tool(arm: Arm, grip: Grip, kind: str, face: Array, corners: Array) -> ToolFile:
    """For a tool held at the middle of a rectangular `face` (2,), just before a known surface."""
    start = arm.state().base_from_tcp
    normal = np.cross(*np.diff(corners, axis=0))
    normal *= -np.sign(normal @ start[:3, 2]) / np.linalg.norm(normal)
    touches = [touch(arm, start, FEELING_RANGE)]
    back_off = _CLEARANCE + np.linalg.norm(face) / 2 * np.sin(max(_LEANS))
    near = make_pose(touches[0][:3, 3] + back_off * normal, start[:3, :3])
    # A straight wrist cannot roll. So it only nods, on joint 6, and turns the tool in between.
    twist = arm.state().joints[6] - np.pi / 4
    nod = start[:3, :3] @ (np.sin(twist), np.cos(twist), 0)
    turned = near @ planar_pose(0, 0, 0, -np.copysign(np.pi / 2, twist + np.pi / 4))
    for upright, lean in tqdm(list(product((near, turned), _LEANS)), "Touching off", unit="touch"):
        leaning = make_pose(upright[:3, 3], rotation_matrix(lean * nod) @ upright[:3, :3])
        arm.follow_path([leaning])
        touches.append(touch(arm, leaning, 2 * back_off))
    arm.follow_path([near, start])
    length, tilt = _fit(touches, face, corners[0], normal)
    height = length + 0.002  # The fingers hold the top of it.
    return ToolFile(
        kind=kind,
        head=Box(length=face[0], width=face[1], height=round(height, 4)),
        grasp_offset=(0, 0, round(length, 4)),
        grasp_tilt=tuple(tilt.round(4)),
        grip_width=round(grip.width, 4),
        mass=round(max(grip.mass, 0.001), 3),
        center_of_mass=(0, 0, round(height / 2, 4)),
    )


def _fit(touches: list[Pose], face: Array, point: Array, normal: Array) -> tuple[float, Array]:
    """The length and tilt (2,) with which the face's lowest corner lay on the surface each time."""
    outline = np.array([(x, y, 0) for x in (-0.5, 0.5) for y in (-0.5, 0.5)]) * (*face, 0)

    def gaps(values: Array) -> Array:
        axes = rotation_matrix((*values[1:], 0)) * (1, -1, -1)
        in_tcp = (outline - (0, 0, values[0])) @ axes
        return np.array([((transform(pose, in_tcp) - point) @ normal).min() for pose in touches])

    # Which corner is lowest changes with the tilt, so there are several minima.
    starts = product([float((touches[0][:3, 3] - point) @ normal)], *[(-0.05, 0, 0.05)] * 2)
    fit = min((least_squares(gaps, start) for start in starts), key=lambda fit: fit.cost)
    length, tilt = float(fit.x[0]), fit.x[1:]
    if np.abs(fit.fun).max() > _MAX_MISFIT or np.abs(tilt).max() > _MAX_TILT:
        raise CalamariError(
            Code.POOR_CALIBRATION,
            f"The touches fit no such tool: they are {1000 * np.abs(fit.fun).max():.1f} mm off, at "
            f"a tilt of {np.degrees(np.abs(tilt).max()):.0f} degrees. Check `--face`, and grip "
            "the tool square and in its middle.",
        )
    if length < FINGERTIP_REACH + 0.005:
        raise CalamariError(
            Code.POOR_CALIBRATION,
            "The fingertips would touch the surface. Grip the tool higher up.",
        )
    return length, tilt
