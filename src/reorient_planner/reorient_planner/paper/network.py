"""Three DGCNNs: a posterior, a mixture prior, and the contact classifier that they condition.

Shapes: B clouds of N points.
"""

import itertools

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.distributions import Categorical, Independent, MixtureSameFamily, Normal

from reorient_planner.paper.design import NetworkDesign

_SLOPE = 0.2


class ContactNetwork(nn.Module):
    def __init__(self, design: NetworkDesign) -> None:
        super().__init__()
        self.design = design
        self.latent = design.latent if design.components else 0
        self.classifier = _Dgcnn(design, 3 + self.latent)
        width = design.embedding // 2
        self.local = nn.Linear(sum(design.widths), width)
        self.context = nn.Linear(2 * design.embedding, width)
        self.head = nn.Sequential(_Activation(width), _layer(width, width), nn.Linear(width, 1))
        if design.components:
            self.posterior = _Summary(design, 4, 2 * self.latent)
            self.prior = _Summary(design, 3, design.components * (1 + 2 * self.latent))

    def forward(self, points: Tensor, contact: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Contact logits (B, N), and the code's divergence from the prior (B,).

        With the true `contact` (B, N) the code comes from the posterior; without, one code
        comes from the prior, and the clouds are taken to be samples of one object.
        """
        graph = _nearest(points, self.design.neighbours)
        code, divergence = points.new_zeros(len(points), 0), points.new_zeros(len(points))
        if self.latent:
            mixture = self.prior(points, graph).unflatten(1, (self.design.components, -1))
            prior = MixtureSameFamily(
                Categorical(logits=mixture[..., 0]), _gaussian(mixture[..., 1:])
            )
            if contact is None:
                code = prior.sample()[:1].expand(len(points), -1)
            else:
                marked = torch.cat([points, contact[..., None]], -1)
                posterior = _gaussian(self.posterior(marked, graph))
                code = posterior.rsample()
                divergence = posterior.log_prob(code) - prior.log_prob(code)
        coded = torch.cat([points, code[:, None].expand(-1, points.shape[1], -1)], -1)
        local, whole = self.classifier(coded, graph)
        logits = self.head(self.local(local) + self.context(whole)[:, None])
        return logits[..., 0].float(), divergence


def normalized(points: Tensor) -> Tensor:
    """Clouds (..., N, 3) about their mean, with unit spread, so that size does not matter."""
    centered = points - points.mean(-2, keepdim=True)
    return centered / centered.std((-2, -1), keepdim=True)


def _gaussian(parameters: Tensor) -> "Independent[Normal]":
    mean, log_variance = parameters.float().chunk(2, -1)
    return Independent(Normal(mean, (log_variance.clamp(-6, 1) / 2).exp()), 1)


def _nearest(features: Tensor, count: int) -> Tensor:
    """Each point's neighbours (B * N, count), as rows of the flattened batch."""
    graphs = []
    for index, cloud in enumerate(features.detach().float().numpy()):  # Faster than torch's `topk`.
        remoteness = cloud @ (-2 * cloud.T) + np.square(cloud).sum(axis=1)
        graphs.append(np.argpartition(remoteness, count - 1)[:, :count] + index * len(cloud))
    return torch.from_numpy(np.concatenate(graphs))


class _Activation(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.BatchNorm1d(width)

    def forward(self, features: Tensor) -> Tensor:
        return F.leaky_relu(self.norm(features.flatten(0, -2)), _SLOPE).view_as(features)


def _layer(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, outputs, bias=False), _Activation(outputs))


class _EdgeConvolution(nn.Module):
    """An edge's feature is linear in its two ends, so the largest is found without forming any."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.own, self.other = (nn.Linear(inputs, outputs, bias=False) for _ in range(2))
        self.activation = _Activation(outputs)

    def forward(self, features: Tensor, graph: Tensor) -> Tensor:
        other = self.other(features).float()
        largest = F.embedding_bag(graph, other.flatten(0, 1), mode="max").view_as(other)
        output: Tensor = self.activation(largest - other + self.own(features))
        return output


class _Dgcnn(nn.Module):
    def __init__(self, design: NetworkDesign, inputs: int) -> None:
        super().__init__()
        pairs = itertools.pairwise((inputs, *design.widths))
        self.layers = nn.ModuleList(_EdgeConvolution(*pair) for pair in pairs)
        self.embed = _layer(sum(design.widths), design.embedding)

    def forward(self, features: Tensor, graph: Tensor) -> tuple[Tensor, Tensor]:
        """Features of each point, and of the cloud. After the first, a graph is over features."""
        outputs: list[Tensor] = []
        for layer in self.layers:
            features = layer(features, _nearest(features, graph.shape[1]) if outputs else graph)
            outputs.append(features)
        local = torch.cat(outputs, -1)
        embedded = self.embed(local)
        return local, torch.cat([embedded.max(1).values, embedded.mean(1)], -1)


class _Summary(nn.Module):
    def __init__(self, design: NetworkDesign, inputs: int, outputs: int) -> None:
        super().__init__()
        self.dgcnn = _Dgcnn(design, inputs)
        width = design.embedding // 2
        self.head = nn.Sequential(_layer(2 * design.embedding, width), nn.Linear(width, outputs))

    def forward(self, features: Tensor, graph: Tensor) -> Tensor:
        output: Tensor = self.head(self.dgcnn(features, graph)[1]).float()
        return output
