"""The paper's networks: a frozen ResNet18, two transformers, and a decoder without skips."""

import itertools

import torch
import torch.nn.functional as F
import torchvision
from safetensors.torch import load_file
from torch import Tensor, nn

from calamari_core.devices import fastest_dtype
from calamari_perception.features import HISTORY
from calamari_perception.hub import resnet_checkpoint
from calamari_perception.network import temporal_transformer, visual_language_transformer
from calamari_perception.paper.relevancy import SIDE

_WIDTH = 512
_CHANNELS = (128, 64, 32, 16, 8)  # At 4, 8, 16, 32 and 64 pixels.


class HeatmapEncoder:
    def __init__(self) -> None:
        network = torchvision.models.resnet18()
        network.load_state_dict(load_file(resnet_checkpoint()))
        network.fc = nn.Identity()
        self._dtype = fastest_dtype("cpu")
        network = network.to(self._dtype, memory_format=torch.channels_last)
        self._network = network.eval().requires_grad_(False)

    def __call__(self, heatmaps: Tensor) -> Tensor:
        """Pooled features (..., 512) of heatmaps (..., SIDE, SIDE)."""
        # The maps are smooth. Halving them is four times faster, and pooling forgets less of where.
        halved = F.avg_pool2d(heatmaps.reshape(-1, SIDE, SIDE), 2)
        grey = (halved[..., None] - 0.45) / 0.225  # As ImageNet's are scaled.
        pixels = grey.to(self._dtype).repeat(1, 1, 1, 3).permute(0, 3, 1, 2)
        features: Tensor = self._network(pixels).float().view(*heatmaps.shape[:-2], -1)
        return features


class PaperNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.standardize = nn.BatchNorm1d(_WIDTH, affine=False)
        self.visual_language = visual_language_transformer(_WIDTH, _WIDTH)
        self.age = nn.Parameter(0.1 * torch.randn(HISTORY, _WIDTH))
        self.temporal = temporal_transformer(_WIDTH, _WIDTH)
        self.seed = nn.Linear(_WIDTH, 16 * _CHANNELS[0])
        stages = (
            nn.Sequential(
                nn.ConvTranspose2d(inputs, outputs, 4, 2, 1, bias=False),
                nn.BatchNorm2d(outputs),
                nn.ReLU(),
            )
            for inputs, outputs in itertools.pairwise(_CHANNELS)
        )
        self.decoder = nn.Sequential(*stages, nn.Conv2d(_CHANNELS[-1], 4, 3, 1, 1))
        nn.init.zeros_(self.decoder.get_parameter(f"{len(_CHANNELS) - 1}.weight"))
        nn.init.zeros_(self.decoder.get_parameter(f"{len(_CHANNELS) - 1}.bias"))

    def forward(self, text: Tensor, heatmaps: Tensor) -> Tensor:
        """Masks (B, SIDE / 2, SIDE / 2).

        `text` is (B, 1 + words, 512); `heatmaps` is (B, HISTORY, words, 512), oldest first.
        """
        queries = _WIDTH**0.5 * text.repeat_interleave(HISTORY, 0)
        keys = self.standardize(heatmaps.flatten(0, 2)).view(-1, *heatmaps.shape[2:])
        fused = self.visual_language(queries, keys + queries[:, 1:]).mean(1)
        state = self.temporal(fused.unflatten(0, (-1, HISTORY)) + self.age)[:, -1]
        maps = F.relu(self.seed(state)).view(-1, 4, 4, _CHANNELS[0]).permute(0, 3, 1, 2)
        return F.pixel_shuffle(self.decoder(maps), 2)[:, 0].float()
