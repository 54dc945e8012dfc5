"""The pretrained CLIP checkpoint: from the cache if it is there, else from the model hub."""

import logging
from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache

from calamari_core.errors import CalamariError, Code

CLIP_REPOSITORY = "timm/vit_base_patch16_clip_224.openai"
CLIP_ARCHITECTURE = "ViT-B-16-quickgelu"
_CHECKPOINT = "open_clip_model.safetensors"


def clip_checkpoint() -> Path:
    cached = try_to_load_from_cache(CLIP_REPOSITORY, _CHECKPOINT)
    if isinstance(cached, str):
        return Path(cached)
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)  # It logs each retry.
    try:
        return Path(hf_hub_download(CLIP_REPOSITORY, _CHECKPOINT))
    except Exception as error:  # Network, proxy, disk and hub errors share no base class.
        raise CalamariError(
            Code.NOT_READY,
            f"CLIP ({CLIP_REPOSITORY}, 600 MB) is not cached, and the model hub cannot be reached "
            f"({type(error).__name__}). Connect to huggingface.co once, or point HF_HOME at a "
            "copy of another machine's cache.",
        ) from None
