"""Where a rigid tool touches a plane.

Poses are (x, y, z, yaw) of the tool's face in the goal's frame, whose z = 0 is the surface.
"""

from typing import NamedTuple

import numpy as np
import torch
from scipy.stats import qmc
from torch import Tensor

from calamari_core.poses import Array, transform
from calamari_core.tool import Tool

FACE_POINTS = 128  # The same for every tool, so that one compiled step serves all.
CONTACT_GAP = 0.005  # m; contact fades out over this height.


class Contact(NamedTuple):
    """The contact at each of (samples, horizon) poses."""

    center: Tensor  # (S, H, 3)
    x: Tensor  # (S, H, P) face points relative to the centre
    y: Tensor
    area: Tensor  # (S, H) m^2
    gap: Tensor  # (S, H) m above the surface; negative when it penetrates


def sample_face(tool: Tool) -> tuple[Array, float]:
    """Even points (2, FACE_POINTS) of the contact face in its own frame, and its area (m^2)."""
    face = tool.face
    unit = qmc.Halton(2, scramble=False).random(32 * FACE_POINTS) - 0.5
    local = np.column_stack([unit * (face.length, face.width), np.zeros(len(unit))])
    on_face = tool.covers(transform(face.pose, local)[:, :2])
    points = local[on_face][:FACE_POINTS, :2]
    return (points - points.mean(axis=0)).T, float(on_face.mean() * face.length * face.width)


def rigid_contact(poses: Tensor, points: Tensor, face_area: Tensor) -> Contact:
    """The contact of a level face: poses (S, H, 4), points (2, P)."""
    cos, sin = poses[..., 3:].cos(), poses[..., 3:].sin()
    gap = poses[..., 2]
    return Contact(
        center=poses[..., :3],
        x=cos * points[0] - sin * points[1],
        y=sin * points[0] + cos * points[1],
        area=face_area * torch.clamp(1 - gap / CONTACT_GAP, 0, 1),
        gap=gap,
    )
