"""The pretrained models: from the cache if they are there, else from the model hub."""

import logging
from pathlib import Path
from typing import NamedTuple

from huggingface_hub import hf_hub_download, try_to_load_from_cache

from calamari_core.errors import CalamariError, Code


class ClipModel(NamedTuple):
    repository: str
    architecture: str


CLIP = ClipModel("timm/vit_base_patch16_clip_224.openai", "ViT-B-16-quickgelu")
PAPER_CLIP = ClipModel("timm/vit_base_patch32_clip_224.openai", "ViT-B-32-quickgelu")
SENTENCE_REPOSITORY = "sentence-transformers/all-MiniLM-L12-v2"
_SENTENCE_FILES = ("config.json", "tokenizer_config.json", "tokenizer.json", "model.safetensors")


def clip_checkpoint(model: ClipModel = CLIP) -> Path:
    return _fetch(model.repository, "open_clip_model.safetensors")


def resnet_checkpoint() -> Path:
    return _fetch("timm/resnet18.tv_in1k", "model.safetensors")


def sentence_encoder_folder() -> Path:
    paths = [_fetch(SENTENCE_REPOSITORY, name) for name in _SENTENCE_FILES]
    return paths[0].parent


def _fetch(repository: str, name: str) -> Path:
    cached = try_to_load_from_cache(repository, name)
    if isinstance(cached, str):
        return Path(cached)
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)  # It logs each retry.
    try:
        return Path(hf_hub_download(repository, name))
    except Exception as error:  # Network, proxy, disk and hub errors share no base class.
        raise CalamariError(
            Code.NOT_READY,
            f"The model {repository} is not cached, and the model hub cannot be reached "
            f"({type(error).__name__}). Connect to huggingface.co once, or point HF_HOME at a "
            "copy of another machine's cache.",
        ) from None
