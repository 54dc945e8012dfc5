"""The built-in costs. Each is a `Cost`, and has a weight of the same name in the settings."""

import torch
from torch import Tensor

from calamari_motion.footprint import MARGIN, gaps
from calamari_mppi.problem import Problem, Rollouts

_EDGE_WIDTH = 0.004  # m; soft edges make the IoU smooth in yaw.
_ALLOWED_PENETRATION = 0.001  # m
_WEAK = 0.35  # Leverage below which friction may stall the arm.


def distance(rollouts: Rollouts, problem: Problem) -> Tensor:
    """The way that is left, through the goal to the next one."""
    x, y, z = rollouts.contact.center.unbind(-1)
    then_x, then_y = problem.then[0], problem.then[1]
    via_goal = (x**2 + y**2 + z**2).sqrt() + (then_x**2 + then_y**2).sqrt()
    return torch.where(
        rollouts.passed, ((x - then_x) ** 2 + (y - then_y) ** 2 + z**2).sqrt(), via_goal
    )


def iou(rollouts: Rollouts, problem: Problem) -> Tensor:
    """One minus the IoU of contact and goal, with their centres aligned."""
    contact, passed, then = rollouts.contact, rollouts.passed, problem.then
    yaw = (contact.yaw - passed * then[2])[..., None]
    length, width = (torch.where(passed, then[3 + n], problem.goal_size[n]) for n in (0, 1))
    x, y = contact.points.unbind(-2)
    along, across = yaw.cos() * x - yaw.sin() * y, yaw.sin() * x + yaw.cos() * y
    along = torch.clamp((length[..., None] / 2 - along.abs()) / _EDGE_WIDTH + 0.5, 0, 1)
    across = torch.clamp((width[..., None] / 2 - across.abs()) / _EDGE_WIDTH + 0.5, 0, 1)
    overlap = contact.area * (along * across).mean(-1)
    return 1 - overlap / (contact.area + length * width - overlap)


def lost_contact(rollouts: Rollouts, problem: Problem) -> Tensor:
    return torch.relu(rollouts.contact.gap)


def penetration(rollouts: Rollouts, problem: Problem) -> Tensor:
    return torch.relu(-rollouts.contact.gap - _ALLOWED_PENETRATION)


def jerk(rollouts: Rollouts, problem: Problem) -> Tensor:
    """The squared change of speed along the surface, as a share of the top speed."""
    x, y, *_ = rollouts.changes.unbind(-1)
    return (x**2 + y**2) / problem.bounds[0] ** 2


def joint_limits(rollouts: Rollouts, problem: Problem) -> Tensor:
    """In rad beyond them, with the joints taken as linear in the motion."""
    x, y, _, yaw = (rollouts.places - problem.start).unbind(-1)
    total = torch.zeros_like(x)
    for slopes, (lower, upper) in zip(problem.joint_turns.T, problem.joint_room.T, strict=True):
        turn = x * slopes[0] + y * slopes[1] + yaw * slopes[2]
        total = total + torch.relu(lower - turn) + torch.relu(turn - upper)
    return total


def singularity(rollouts: Rollouts, problem: Problem) -> Tensor:
    """The leverage that is lacking, as at full stretch or with a straight wrist."""
    x, y, _, yaw = (rollouts.places - problem.start).unbind(-1)
    now, *slopes = problem.leverage
    return torch.relu(_WEAK - now - x * slopes[0] - y * slopes[1] - yaw * slopes[2])


def obstacles(rollouts: Rollouts, problem: Problem) -> Tensor:
    """How far (m) tool, hand and wrist reach into the margins around obstacles."""
    x, y, _, yaw = rollouts.places.unbind(-1)
    cos, sin = yaw.cos(), yaw.sin()
    least = torch.full_like(x, MARGIN)[..., None]
    for box in problem.body_boxes:
        each = gaps(
            x[..., None], y[..., None], cos[..., None], sin[..., None], problem.obstacles, box
        )
        least = torch.minimum(least, each)
    return MARGIN - least.amin(-1)
