"""The paper's labels, augmentations and loss."""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from numpy.random import Generator
from scipy.spatial.transform import Rotation
from torch import Tensor

from calamari_core.camera import depth_noise
from calamari_core.clouds import View
from calamari_core.optimization import mixed_precision, optimize
from calamari_core.poses import Array, pose_on_plane
from reorient_planner.paper.design import NetworkDesign
from reorient_planner.paper.network import ContactNetwork, normalized

_BATCH = 16
_SLAB = 0.02  # Share of the standing height that counts as contact.
_RECALL_WEIGHT = 2.0  # The paper's r
_DIVERGENCE_WEIGHT = 0.02
_MAX_SHEAR, _MAX_SCALE = 0.5, 2.0


def standing_cloud(views: Sequence[View], normal: Array, count: int, rng: Generator) -> Array:
    """Noise-free views, turned to stand on the outward `normal`.

    (count, 2, 3): each point, and one standard deviation of its depth noise along its ray.
    """
    points = np.vstack([view.points for view in views])
    rays = np.vstack([view.points - view.viewpoint for view in views])
    ranges = np.linalg.norm(rays, axis=1, keepdims=True)
    pairs = np.stack([points, rays / ranges * depth_noise(ranges)], axis=1)
    chosen = np.resize(rng.permutation(len(pairs)), count)
    return np.asarray(pairs[chosen] @ pose_on_plane((0, 0, 0), -normal)[:3, :3], np.float32)


def augmented(clouds: Array, rng: Generator) -> tuple[Array, Array]:
    """Points (B, N, 3) and contact labels (B, N) from standing clouds (B, N, 2, 3)."""
    points, noise, count = clouds[:, :, 0], clouds[:, :, 1], len(clouds)
    heights = points[..., 2] - points[..., 2].min(axis=1, keepdims=True)
    contact = heights <= _SLAB * heights.max(axis=1, keepdims=True)
    # Shear stays in the contact plane, and z is stretched most, so the label stays right.
    scales = np.sort(_MAX_SCALE ** rng.uniform(-1, 1, (count, 3)), axis=1)
    shape = scales[:, None] * np.eye(3)
    shape[:, 0, 1] = scales[:, 1] * rng.uniform(-_MAX_SHEAR, _MAX_SHEAR, count)
    points = points @ shape.swapaxes(1, 2) + noise * rng.standard_normal((*contact.shape, 1))
    return points @ Rotation.random(count, rng=rng).as_matrix(), contact


def contact_loss(logits: Tensor, contact: Tensor) -> Tensor:
    """Cross entropy in which a cloud's contact points weigh r times as much as all its others."""
    positives = contact.sum(1, keepdim=True)
    weights = contact * _RECALL_WEIGHT * (contact.shape[1] - positives) / positives + 1 - contact
    return F.binary_cross_entropy_with_logits(logits, contact, weights)


def fit(
    clouds: Array, design: NetworkDesign, steps: int, seed: int
) -> tuple[ContactNetwork, float]:
    """A trained network, and its smoothed final loss."""
    torch.manual_seed(seed)
    rng, network = np.random.default_rng(seed), ContactNetwork(design)

    def batch_loss() -> Tensor:
        batch = clouds[rng.integers(len(clouds), size=_BATCH)]
        batch = batch[:, rng.permutation(batch.shape[1])[: design.points]]
        points, contact = (torch.tensor(each).float() for each in augmented(batch, rng))
        with mixed_precision():
            logits, divergence = network(normalized(points), contact)
        loss: Tensor = contact_loss(logits, contact) + _DIVERGENCE_WEIGHT * divergence.mean()
        return loss

    return network, optimize(network, batch_loss, steps, learning_rate=4e-3)
