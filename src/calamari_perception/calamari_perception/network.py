"""The contact-goal network: the paper's two transformers, conditioning a small U-Net.

The paper decodes a mask from one pooled vector, which blurs two valid goals into a wrong one.
This predicts a distribution over the patch's centre, and a shape for each possible centre.
"""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from calamari_perception.features import HISTORY, STRIDE, THUMBNAIL, Features

WIDTH, _HEADS, _LAYERS = 64, 2, 2
MIXED_MAPS = 4
MIN_SIDE = 128  # grid cells
_SKIP_TEMPORAL = 0.15  # Share of training samples, so that the network also runs without it.
_TYPICAL_SIZE = 0.1  # m
_NEARBY = 60.0  # grid cells; the scale of the distance from the last contact.


class GoalMaps(NamedTuple):
    logits: Tensor  # (B, rows, columns) of the centre; "nothing to do" has a logit of zero.
    direction: Tensor  # (B, 2, rows, columns) cosine and sine of twice the yaw
    size: Tensor  # (B, 2, rows, columns) length and width, m


def visual_language_transformer(width: int, hidden: int) -> nn.Module:
    layer = nn.TransformerDecoderLayer(width, _HEADS, hidden, batch_first=True)
    return nn.TransformerDecoder(layer, _LAYERS)


def temporal_transformer(width: int, hidden: int) -> nn.Module:
    layer = nn.TransformerEncoderLayer(width, _HEADS, hidden, batch_first=True)
    return nn.TransformerEncoder(layer, _LAYERS)


class LanguageEncoder(nn.Module):
    """Words attend to their heatmaps in each frame; then the frames attend to each other."""

    def __init__(self) -> None:
        super().__init__()
        self.embed_text = nn.Sequential(nn.Linear(512, WIDTH), nn.LayerNorm(WIDTH))
        self.embed_map = nn.Linear(THUMBNAIL**2, WIDTH)
        self.visual_language = visual_language_transformer(WIDTH, 2 * WIDTH)
        self.age = nn.Parameter(0.1 * torch.randn(HISTORY, WIDTH))
        self.temporal = temporal_transformer(WIDTH, 2 * WIDTH)
        self.mix = nn.Linear(WIDTH, MIXED_MAPS)

    def forward(self, features: Features) -> tuple[Tensor, Tensor]:
        """A context (B, WIDTH), and mixtures (B, MIXED_MAPS, rows, columns) of the word maps."""
        padding = (features.text == 0).all(-1)
        every_padding = padding.repeat_interleave(HISTORY, 0)
        queries = self.embed_text(features.text).repeat_interleave(HISTORY, 0)
        keys = self.embed_map(features.thumbnails.flatten(0, 1)) + queries[:, 1:]
        fused = self.visual_language(
            queries,
            keys,
            tgt_key_padding_mask=every_padding,
            memory_key_padding_mask=every_padding[:, 1:],
        ).unflatten(0, (-1, HISTORY))
        frames = fused[:, :, 0] + self.age
        context = self.temporal(frames)[:, -1]
        if self.training:
            skipped = torch.rand_like(context[:, :1]) < _SKIP_TEMPORAL
            context = torch.where(skipped, frames[:, -1], context)
        shares = self.mix(fused[:, -1, 1:]).masked_fill(padding[:, 1:, None], -torch.inf).softmax(1)
        return context, torch.einsum("bwk,bwrc->bkrc", shares, features.word_maps)


class Block(nn.Module):
    """Two convolutions, with the context scaling and shifting the first (FiLM)."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.first = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
        self.norm = nn.BatchNorm2d(outputs)
        self.second = nn.Conv2d(outputs, outputs, 3, 1, 1)
        self.film = nn.Linear(WIDTH, 2 * outputs)
        nn.init.zeros_(self.film.weight)

    def forward(self, maps: Tensor, context: Tensor) -> Tensor:
        scale, shift = self.film(context)[..., None, None].chunk(2, 1)
        maps = F.relu(self.norm(self.first(maps)) * (1 + scale) + shift)
        return F.relu(maps + self.second(maps))


class GoalNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.language = LanguageEncoder()
        self.detail = nn.Sequential(
            nn.Conv2d(5, 16, 3, 1, 1),
            nn.ReLU(),
            nn.Conv2d(16, 16, 4, 2, 1),
            nn.ReLU(),
            nn.Conv2d(16, 16, 3, 1, 1),
            nn.ReLU(),
        )
        self.down = nn.ModuleList(
            [Block(2 * 16 + 6 + MIXED_MAPS, 32), Block(32, 48, 2), Block(48, 64, 2)]
        )
        self.up = nn.ModuleList([Block(64 + 48, 48), Block(48 + 32, 32)])
        self.head = nn.Conv2d(32, 5, 1)

    def forward(self, features: Features) -> GoalMaps:
        """A raster under `MIN_SIDE` is padded: between two near edges, a lone mark is missed."""
        context, word_maps = self.language(features)
        rows, columns = word_maps.shape[-2:]
        top, left = (max(MIN_SIDE // STRIDE - side, 0) // 2 for side in (rows, columns))
        margins = (left, left, top, top)
        surface = F.pad(features.surface, [STRIDE * margin for margin in margins])
        last = features.last_contact + STRIDE * context.new_tensor([left, top, 0, 0, 0, 0])
        maps = self.decode(surface, last, context, F.pad(word_maps, margins, "replicate"))
        return GoalMaps(*(part[..., top : top + rows, left : left + columns] for part in maps))

    def decode(
        self, surface: Tensor, last_contact: Tensor, context: Tensor, word_maps: Tensor
    ) -> GoalMaps:
        contrast, seen, covered, _ = surface.split([3, 1, 1, 1], 1)
        # What the tool covers is unknown until it is seen again.
        contrast = torch.tanh(3 * contrast) * (1 - covered)
        strength = contrast.abs().amax(1, keepdim=True)
        detail = self.detail(torch.cat([contrast, strength, seen], 1))
        coverage = F.avg_pool2d(surface[:, 3:], STRIDE)
        last = _last_contact_maps(last_contact, cell_centers(coverage))
        pooled = [F.avg_pool2d(detail, 2), F.max_pool2d(detail, 2)]
        maps, skips = torch.cat([*pooled, coverage, last, word_maps], 1), []
        for block in self.down:
            maps = block(maps, context)
            skips.append(maps)
        for block, skip in zip(self.up, skips[-2::-1], strict=True):
            maps = block(torch.cat([F.interpolate(maps, scale_factor=2.0), skip], 1), context)
        with torch.autocast(maps.device.type, enabled=False):
            output = self.head(maps.float())
        return GoalMaps(4 * output[:, 0] - 8, output[:, 1:3], _TYPICAL_SIZE * output[:, 3:].exp())


def cell_centers(maps: Tensor) -> Tensor:
    """(rows, columns, 2): the centre of each cell of `maps`, as (column, row) of the grid."""
    rows, columns, device = *maps.shape[-2:], maps.device
    x, y = (
        torch.arange(count, device=device) * STRIDE + (STRIDE - 1) / 2 for count in (columns, rows)
    )
    return torch.stack(torch.meshgrid(x, y, indexing="xy"), -1)


def _last_contact_maps(last: Tensor, centers: Tensor) -> Tensor:
    """(B, 3, rows, columns): nearness to the last contact, and its direction."""
    offsets = centers - last[:, None, None, :2]
    nearness = (last[:, 4, None, None] > 0) * torch.exp(-offsets.norm(dim=-1) / _NEARBY)
    return torch.cat(
        [nearness[:, None], last[:, 2:4, None, None].expand(-1, -1, *centers.shape[:2])], 1
    )


def best_goal(maps: GoalMaps, min_logit: float = 0.0) -> Tensor | None:
    """The patch vector at the mode of the first map, or None if it is not likely enough."""
    logits = maps.logits[0]
    centers = cell_centers(logits)
    peak = centers.flatten(0, 1)[logits.argmax()]
    # Only the mode's own mass counts, so the size of the table does not matter.
    near = (centers - peak).norm(dim=-1) <= 1.5 * STRIDE
    if logits[near].logsumexp(0) < min_logit:
        return None
    values = torch.cat([centers.permute(2, 0, 1), maps.direction[0], maps.size[0]])
    return values[:, near] @ logits[near].softmax(0)
