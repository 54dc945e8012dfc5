"""Word-wise heatmaps from frozen CLIP, in one pass over the image.

The paper averages gradient relevancy over 408 crops. Here the last block instead attends with
its queries alone and drops its residual and MLP (ClearCLIP; Lan et al., 2024), which makes each
patch token comparable with text.
"""

import functools
from typing import NamedTuple

import cv2
import open_clip
import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import Tensor

from calamari_core.devices import fastest_dtype
from calamari_core.poses import Array
from calamari_core.task import instruction_words
from calamari_perception.hub import CLIP, ClipModel, clip_checkpoint

LOGIT_SCALE = 100  # CLIP's own, from cosine similarity to logit.
_PATCH = 16  # pixels
_MAX_TOKENS = 256
_CONTRAST = 0.05  # The cosine similarity, over the map's mean, that counts as fully relevant.


class Text(NamedTuple):
    words: list[str]
    embeddings: Tensor  # (1 + words, 512), unit length: the sentence, then each word.


class Clip:
    def __init__(self, device: str = "cpu", which: ClipModel = CLIP) -> None:
        self._device, self._dtype = device, fastest_dtype(device)
        config = open_clip.get_model_config(which.architecture)
        with torch.device("meta"):  # Skips seconds of random initialisation.
            model = open_clip.CLIP(**config)
        weights = load_file(clip_checkpoint(which))
        weights = {name: value.to(device, self._dtype) for name, value in weights.items()}
        model.load_state_dict(weights, assign=True)
        self._model = model.eval().requires_grad_(False)
        self._tokenizer = open_clip.get_tokenizer(which.architecture)
        self._mean = torch.tensor(open_clip.OPENAI_DATASET_MEAN)
        self._std = torch.tensor(open_clip.OPENAI_DATASET_STD)
        self.text = functools.lru_cache(maxsize=64)(self._text)

    def _text(self, instruction: str) -> Text:
        words = instruction_words(instruction)
        return Text(words, self.embed([" ".join(words), *(f"a picture of a {w}." for w in words)]))

    def embed(self, sentences: list[str]) -> Tensor:
        """Unit embeddings (N, 512). Attention is causal, so the padding can be cut off."""
        model = self._model
        tokens = self._tokenizer(sentences).to(self._device)
        ends = tokens.argmax(-1)
        length = int(ends.max()) + 1
        hidden = model.token_embedding(tokens[:, :length]) + model.positional_embedding[:length]
        causal = torch.full((length, length), -torch.inf, device=self._device).triu(1)
        hidden = model.ln_final(model.transformer(hidden, attn_mask=causal))
        pooled = hidden[torch.arange(len(tokens)), ends] @ model.text_projection
        return F.normalize(pooled.float(), dim=-1).cpu()

    def heatmaps(self, image: Array, text: Text) -> Tensor:
        """Maps (words, rows, columns) from 0 to 1, a cell for each patch of an RGB image."""
        similarity = torch.einsum("rcd,wd->wrc", self._patch_features(image), text.embeddings[1:])
        return ((similarity - similarity.mean((1, 2), keepdim=True)) / _CONTRAST).clamp(0, 1)

    def _patch_features(self, image: Array) -> Tensor:
        visual = self._model.visual
        shrink = max(1, (image.shape[0] * image.shape[1] / _PATCH**2 / _MAX_TOKENS) ** 0.5)
        rows, columns = (max(1, int(side / shrink / _PATCH)) for side in image.shape[:2])
        image = cv2.resize(image, (columns * _PATCH, rows * _PATCH), interpolation=cv2.INTER_AREA)
        _, (query, _, value) = self._last_attention_inputs(image[None])
        attention = visual.transformer.resblocks[-1].attn
        mixed = F.scaled_dot_product_attention(query, query, value).transpose(1, 2).flatten(2)
        features: Tensor = visual.ln_post(attention.out_proj(mixed))[0, 1:] @ visual.proj
        return F.normalize(features.float(), dim=-1).view(rows, columns, -1).cpu()

    def _last_attention_inputs(self, images: Array) -> tuple[Tensor, Tensor]:
        """The last block's input, and its queries, keys and values (3, N, heads, tokens, 64)."""
        hidden = self._image_tokens(images)
        *blocks, last = self._model.visual.transformer.resblocks
        for block in blocks:
            hidden = block(hidden)
        projected = F.linear(last.ln_1(hidden), last.attn.in_proj_weight, last.attn.in_proj_bias)
        return hidden, projected.unflatten(-1, (3, last.attn.num_heads, -1)).permute(2, 0, 3, 1, 4)

    def embed_images(self, images: Array) -> Tensor:
        """Unit embeddings (N, 512) of RGB images (N, S, S, 3). Small ones cost less."""
        visual = self._model.visual
        hidden = visual.transformer(self._image_tokens(images))
        return F.normalize((visual.ln_post(hidden[:, 0]) @ visual.proj).float(), dim=-1).cpu()

    def _image_tokens(self, images: Array) -> Tensor:
        """The transformer's input, with its position embedding stretched to the images' size."""
        visual = self._model.visual
        pixels = ((torch.from_numpy(images) / 255 - self._mean) / self._std).permute(0, 3, 1, 2)
        patches = visual.conv1(pixels.to(self._device, self._dtype))
        positions = visual.positional_embedding[1:].T.unflatten(1, visual.grid_size)[None]
        patches += F.interpolate(positions.float(), patches.shape[2:], mode="bicubic")
        summary = (visual.class_embedding + visual.positional_embedding[0]).expand(
            len(images), 1, -1
        )
        tokens: Tensor = visual.ln_pre(torch.cat([summary, patches.flatten(2).mT], 1))
        return tokens
