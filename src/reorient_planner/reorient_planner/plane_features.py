"""The object as seen from each proposed contact plane. Turning it about the normal changes nothing.

Shapes: B objects, K planes, P points.
"""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

NEAR, ANYWHERE = 80, 80  # Points nearest to the plane, and points from all over.
POINT_FEATURES, PLANE_FEATURES, BEARINGS = 14, 27, 6
_SLABS = (0.0015, 0.003, 0.006, 0.012)  # m; the support is what lies this near to the plane.
_ANGLES = torch.arange(12) * torch.pi / 6


class PlaneFeatures(NamedTuple):
    points: Tensor  # (B, K, P, POINT_FEATURES)
    plane: Tensor  # (B, K, PLANE_FEATURES)
    axes: Tensor  # (B, K, 2, 3) in the plane
    places: Tensor  # (B, K, P, 3) along those axes, and height over the plane; in object radii
    normals: Tensor  # (B, K, P, 3) along those axes, and along the plane's normal
    height: Tensor  # (B, K) m
    center: Tensor  # (B, 1, 3) of what was seen
    bearings: Tensor  # (B, K, BEARINGS, 3) m; directions in which the true centre may lie from it


def plane_features(surface: tuple[Tensor, ...], normals: Tensor) -> PlaneFeatures:
    """`surface` is a batched `Surface`, and `normals` is (B, K, 3)."""
    points, point_normals, rays, scatter, centers, summary = surface
    radius = (points - centers[:, :1]).norm(dim=-1).amax(1)[:, None, None]
    hint = torch.eye(3)[normals.abs().argmin(-1)]
    first = F.normalize(torch.linalg.cross(normals, hint), dim=-1)
    frame = torch.stack([first, torch.linalg.cross(normals, first), normals], -2)

    depths = normals @ points.mT
    nearest = depths.topk(NEAR)
    level = nearest.values[..., 1:4].mean(-1, keepdim=True)  # The very lowest point may be noise.
    height = level[..., 0] + (-depths).topk(4).values[..., 1:].mean(-1)
    chosen = torch.cat([nearest.indices, torch.arange(ANYWHERE).expand(*depths.shape[:2], -1)], -1)
    packed = torch.cat([points, point_normals, rays, scatter[..., None]], -1)
    packed = packed[torch.arange(len(points))[:, None, None], chosen]
    local, facing, sight = (packed[..., start : start + 3] @ frame.mT for start in (0, 3, 6))
    rise = level - local[..., 2]

    touch = (-rise[..., :NEAR] / (0.001 + 0.03 * radius)).softmax(-1)
    middle = touch[..., None, :] @ local[..., :NEAR, :2]
    across = (local[..., :2] - middle) / radius[..., None]
    masses = centers[:, None] @ frame.mT
    leans = (masses[..., :2] - middle) / radius[..., None]  # (B, K, 2 centres, 2)
    mass_heights = ((level - masses[..., 2]) / radius).clamp(min=0.01)
    lean = F.normalize(leans[..., 1:, :], dim=-1)
    distance = across.norm(dim=-1)
    point_features = [
        rise / radius,
        torch.tanh(rise / 0.003),
        torch.tanh(rise / 0.01),
        torch.tanh(5 * rise / radius),
        distance,
        torch.tanh(distance * radius / 0.012),
        (across * lean).sum(-1),
        facing[..., 2],
        (facing[..., :2] * across).sum(-1) / (distance + 0.02),
        sight[..., 2],
        (sight * facing).sum(-1),
        packed[..., 2] / radius,
        torch.tanh(packed[..., 2] / 0.008),
        packed[..., 9] / 0.004,
    ]

    directions = torch.stack([_ANGLES.cos(), _ANGLES.sin()])
    reach, lean_reach = directions.T @ across[..., :NEAR, :].mT, leans @ directions
    margins = []
    for slab in _SLABS:
        support = (reach - 9.0 * (rise[..., None, :NEAR] > slab)).amax(-1)[..., None, :]
        margins.append(2 * torch.atan((support - lean_reach).amin(-1) / mass_heights))
        margins.append(2 * support.mean(-1))
    shared = [
        radius[:, 0].log() + 3,
        summary[:, :1] / 2 - 1,
        summary[:, 1:2],
        summary[:, 2:] / 0.002,
    ]
    shared += [scatter.median(1, keepdim=True).values / 0.004]
    plane = [
        *margins,
        mass_heights,
        3 * leans.norm(dim=-1),
        height[..., None] / radius,
        torch.tanh(10 * (1 - height / height.amax(1, keepdim=True)))[..., None],
        normals[..., 2:],
        ((-normals[..., 2:] - 1) / 0.01).exp(),
        sight[..., 2].amax(-1, keepdim=True),
        nearest.values[..., :1].sub(nearest.values[..., -1:]) / radius * 3,
        torch.cat(shared, 1)[:, None].expand(-1, normals.shape[1], -1),
    ]
    places = torch.cat([across, (rise / radius)[..., None]], -1)
    center, toward_cameras = centers[:, 1:], rays.mean(1, keepdim=True)
    up = torch.eye(3)[2]
    offsets = [centers[:, :1] - center, points.mean(1, keepdim=True) - center]
    offsets.append(-(leans[..., 1:, :] @ frame[..., :2, :])[..., 0, :] * radius)
    bearings = torch.broadcast_tensors(
        *offsets, *(radius * b for b in (toward_cameras, up, normals))
    )
    return PlaneFeatures(
        points=torch.stack(point_features, -1),
        plane=torch.cat(plane, -1),
        axes=frame[..., :2, :],
        places=places,
        normals=facing,
        height=height,
        center=center,
        bearings=torch.stack(bearings, -2),
    )
