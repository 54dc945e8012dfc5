"""Trains the verifier on scans whose stable faces are known exactly."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from calamari_core.clouds import TALL_ENOUGH, View
from calamari_core.optimization import optimize
from calamari_core.poses import Array
from reorient_planner.proposals import propose
from reorient_planner.surface_points import POINTS, surface_of
from reorient_planner.verifier import Verdicts, Verifier

_BATCH, _MAX_FACES = 16, 24
_STEADY_ENOUGH = 0.85  # Share of the best margin
_BASIN = 0.4  # rad; a proposal this near to a face should be turned onto it.
_SAFE_TILT = 0.8  # Share of the tipping margin; let go from further, it may rock over.
_JUDGEMENT_WEIGHTS = (2.0, 8.0, 2.0)  # Stands, tallest, most stable
_JITTER = 0.04  # rad


class Example(NamedTuple):
    """Arrays of float32, or their batches."""

    surface: tuple[Array, ...]
    proposals: Array  # (K, 3)
    faces: Array  # (_MAX_FACES, 5) true normal, height and margin; rows of zeros are padding.
    center: Array  # (3,) true centre of mass


def example_of(
    views: Sequence[View], normals: Array, heights: Array, margins: Array, center: Array
) -> Example:
    """From a scan, and the object's stable faces and centre of mass in the scan's frame."""
    surface = surface_of(views)
    faces = np.column_stack([normals, heights, margins])
    merit = np.maximum(heights / heights.max(initial=0), margins / margins.max(initial=0))
    faces = faces[np.argsort(-merit)[:_MAX_FACES]]
    faces = np.pad(faces, ((0, _MAX_FACES - len(faces)), (0, 0))).astype(np.float32)
    return Example(
        tuple(part.astype(np.float32) for part in surface),
        propose(surface).astype(np.float32),
        faces,
        center.astype(np.float32),
    )


def fit(examples: Sequence[Example], steps: int, seed: int) -> tuple[Verifier, float]:
    """A trained verifier, and its smoothed final loss."""
    torch.manual_seed(seed)
    surfaces, *rest = zip(*examples, strict=True)
    surface = [torch.from_numpy(np.stack(part)) for part in zip(*surfaces, strict=True)]
    proposals, faces, centers = (torch.from_numpy(np.stack(part)) for part in rest)
    network = Verifier()

    def batch_loss() -> Tensor:
        chosen, order = torch.randint(len(examples), (_BATCH,)), torch.randperm(POINTS)
        batch = (
            *(part[chosen][:, order] for part in surface[:4]),
            *(p[chosen] for p in surface[4:]),
        )
        normals = proposals[chosen]
        if torch.rand(()) < 0.4:  # Prediction takes a second look at straightened planes.
            with torch.no_grad():
                normals = network(batch, normals).normals
        else:
            normals[:, 1:] += _JITTER * torch.randn_like(normals[:, 1:])
        normals = F.normalize(normals, dim=-1)
        verdicts = network(batch, normals)
        return verdict_loss(verdicts, normals, faces[chosen], centers[chosen])

    return network, optimize(network, batch_loss, steps, learning_rate=3e-3)


def verdict_loss(verdicts: Verdicts, proposed: Tensor, faces: Tensor, center: Tensor) -> Tensor:
    def nearest(normals: Tensor) -> tuple[Tensor, ...]:
        """The angle to the nearest face, its normal, its height and its margin."""
        likeness = normals @ faces[..., :3].mT - 9 * (faces[:, None, :, 3] == 0)
        face = faces.gather(1, likeness.argmax(-1, keepdim=True).expand(-1, -1, 5))
        return (normals - face[..., :3]).norm(dim=-1), face[..., :3], face[..., 3], face[..., 4]

    best_height, best_margin = faces[..., 3:].amax(1, keepdim=True).clamp(min=1e-3).unbind(-1)
    start, normal, height, margin = nearest(proposed)
    height = height.clamp(min=1e-3)  # A shape may have no face at all.
    care = (start < _BASIN) * (1 + 2 * (height >= TALL_ENOUGH * best_height))
    miss = ((verdicts.normals - normal).square().sum(-1) + 1e-5).sqrt()
    shape = 12 * miss + (verdicts.margin - margin).abs() + 5 * (verdicts.height / height - 1).abs()
    shape = shape + 12 * (verdicts.center - center[:, None]).norm(dim=-1) / best_height

    # A verdict is on the plane as straightened, so its probability is that of success.
    angle, _, height, margin = nearest(verdicts.normals.detach())
    stands = angle < (_SAFE_TILT * margin).clamp(max=_BASIN * 0.6)
    tall, steady = height >= TALL_ENOUGH * best_height, margin >= _STEADY_ENOUGH * best_margin
    labels = torch.stack([stands, stands & tall, stands & steady], -1).float()
    judgement = F.binary_cross_entropy_with_logits(verdicts.logits, labels, reduction="none")
    loss = (judgement @ torch.tensor(_JUDGEMENT_WEIGHTS)).mean()
    total: Tensor = loss + (care * shape).sum() / care.sum().clamp(min=1)
    return total
