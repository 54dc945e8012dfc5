"""The learned verifier: it straightens each proposed plane, and judges it against the others."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from reorient_planner.plane_features import (
    BEARINGS,
    NEAR,
    PLANE_FEATURES,
    POINT_FEATURES,
    PlaneFeatures,
    plane_features,
)

_POINT_WIDTH, _WIDTH = 48, 96
_MAX_CORRECTION = 0.4  # rad


class Verdicts(NamedTuple):
    """For B objects with K planes each."""

    normals: Tensor  # (B, K, 3), straightened
    logits: Tensor  # (B, K, 3) that it stands; and is also the tallest; or the most stable
    margin: Tensor  # (B, K) rad
    height: Tensor  # (B, K) m
    center: Tensor  # (B, K, 3) of mass


class Verifier(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.points = _layers(POINT_FEATURES, 32, _POINT_WIDTH)
        self.plane = _layers(4 * _POINT_WIDTH + PLANE_FEATURES, 2 * _WIDTH, _WIDTH)
        self.to_points = nn.Linear(_WIDTH, _POINT_WIDTH)
        self.evidence = nn.Linear(_POINT_WIDTH, 5)
        self.fit = nn.Linear(3, _WIDTH)
        layer = nn.TransformerEncoderLayer(
            _WIDTH, 4, 2 * _WIDTH, 0.0, batch_first=True, norm_first=True
        )
        self.compare = nn.TransformerEncoder(layer, 2, nn.LayerNorm(_WIDTH), False)
        self.opposite = nn.Linear(_WIDTH, _WIDTH)
        self.head = nn.Linear(_WIDTH, 5 + BEARINGS)

    def forward(self, surface: tuple[Tensor, ...], normals: Tensor) -> Verdicts:
        with torch.no_grad():
            features = plane_features(surface, normals)
        points = self.points(features.points)
        halves = points.unflatten(2, (-1, NEAR))
        pooled = torch.cat([halves.mean(3), halves.max(3).values], 2).flatten(2)
        planes = self.plane(torch.cat([pooled, features.plane], -1))
        evidence = self.evidence((points + self.to_points(planes)[:, :, None]).relu_())
        tilt, firmness = _straighten(features, evidence)
        straight = F.normalize(normals + (tilt[..., None, :] @ features.axes)[..., 0, :], dim=-1)
        fit = torch.cat([5 * tilt.norm(dim=-1, keepdim=True), firmness], -1).detach()
        # Which end is the flat one is best judged by comparing the two.
        opposites = (-30 * normals @ normals.mT).softmax(-1)
        planes = planes + self.fit(fit) + self.opposite(opposites @ planes)
        output = self.head(self.compare(planes))
        height = features.height * (1 + 0.05 * output[..., 4])
        # The cameras see one side more than the other, so the seen middle is not the true one.
        center = features.center + (0.2 * output[..., None, 5:] @ features.bearings)[..., 0, :]
        margin = 0.3 * F.softplus(output[..., 3])
        return Verdicts(straight, 2 * output[..., :3], margin, height, center)


def _layers(*widths: int) -> nn.Module:
    first, middle, last = widths
    return nn.Sequential(
        nn.Linear(first, middle), nn.ReLU(True), nn.Linear(middle, last), nn.ReLU(True)
    )


def _straighten(features: PlaneFeatures, evidence: Tensor) -> tuple[Tensor, Tensor]:
    """The tilt (B, K, 2) that best fits three cues, and how firmly (B, K, 2) they hold it.

    Points lie on the plane; side walls all slope alike; other faces are parallel to it. The
    network says how far each point bears out each cue.
    """
    places, normals = features.places, features.normals
    weights = torch.exp(evidence[..., :3].clamp(max=8) - 3)
    rows = torch.stack([places[..., :2], normals[..., :2]], -3)
    targets = torch.stack([places[..., 2], -normals[..., 2]], -2) + 0.05 * evidence[..., 3:].mT
    shares = (weights[..., :2] * torch.tensor([10, 1])).mT[..., None]
    rows = rows - (shares * rows).sum(-2, keepdim=True) / (shares.sum(-2, keepdim=True) + 1e-9)
    weighted = (shares * rows).flatten(-3, -2).mT
    parallel = weights[..., 2:]
    stiffness = weighted @ rows.flatten(-3, -2)
    stiffness = stiffness + (1 + parallel.sum(-2, keepdim=True)) * torch.eye(2)
    pull = weighted @ targets.flatten(-2)[..., None]
    pull = pull[..., 0] + (parallel * normals[..., :2] * normals[..., 2:]).sum(-2)
    tilt = torch.linalg.solve(stiffness, pull)
    tilt = tilt * _MAX_CORRECTION / tilt.norm(dim=-1, keepdim=True).clamp(min=_MAX_CORRECTION)
    return tilt, torch.linalg.eigvalsh(stiffness.detach()).clamp(min=1).log() / 3
