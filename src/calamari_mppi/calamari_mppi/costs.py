"""The cost terms, each (samples, horizon), for a goal centred on the origin and along x."""

import torch
from torch import Tensor

from calamari_mppi.contact_model import Contact

_EDGE_WIDTH = 0.004  # m; soft edges make the IoU smooth in yaw.
_ALLOWED_PENETRATION = 0.001  # m


def center_distance(contact: Contact) -> Tensor:
    return contact.center.square().sum(-1).sqrt()


def shape_mismatch(contact: Contact, goal_size: Tensor) -> Tensor:
    """One minus the IoU of contact and goal (length, width), with their centres aligned."""
    along = torch.clamp((goal_size[0] / 2 - contact.x.abs()) / _EDGE_WIDTH + 0.5, 0, 1)
    across = torch.clamp((goal_size[1] / 2 - contact.y.abs()) / _EDGE_WIDTH + 0.5, 0, 1)
    overlap = contact.area * (along * across).mean(-1)
    return 1 - overlap / (contact.area + goal_size[0] * goal_size[1] - overlap)


def lost_contact(contact: Contact) -> Tensor:
    return torch.relu(contact.gap)


def penetration(contact: Contact) -> Tensor:
    return torch.relu(-contact.gap - _ALLOWED_PENETRATION)


def wrist_overrun(yaw: Tensor, yaw_range: Tensor) -> Tensor:
    return torch.relu(yaw_range[0] - yaw) + torch.relu(yaw - yaw_range[1])
