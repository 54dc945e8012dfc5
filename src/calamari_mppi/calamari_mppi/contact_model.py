"""Where a rigid tool touches a surface."""

import numpy as np
import torch
from scipy.stats import qmc
from torch import Tensor

from calamari_core.poses import Array, transform
from calamari_core.tool import Tool
from calamari_mppi.problem import FACE_POINTS, Contact, Problem

CONTACT_GAP = 0.005  # m; contact fades out over this height.


def sample_face(tool: Tool) -> tuple[Array, float]:
    """Even points (2, FACE_POINTS) of the contact face in its own frame, and its area (m^2)."""
    face = tool.face
    unit = qmc.Halton(2, scramble=False).random(32 * FACE_POINTS) - 0.5
    local = np.column_stack([unit * (face.length, face.width), np.zeros(len(unit))])
    on_face = tool.covers(transform(face.pose, local)[:, :2])
    points = local[on_face][:FACE_POINTS, :2]
    return (points - points.mean(axis=0)).T, float(on_face.mean() * face.length * face.width)


def rigid(places: Tensor, actions: Tensor, problem: Problem) -> Contact:
    """The whole face touches, wherever it is."""
    gap = places[..., 2]
    area = problem.face_area * torch.clamp(1 - gap / CONTACT_GAP, 0, 1)
    return Contact(places[..., :3], places[..., 3], problem.face_points, area, gap)
