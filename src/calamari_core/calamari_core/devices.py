"""Where torch runs, in which precision, and how it gets its memory."""

import ctypes

import torch

from calamari_core.errors import CalamariError, Code

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # From malloc.h


def require_device(device: str) -> None:
    if device == "cuda" and not torch.cuda.is_available():
        raise CalamariError(Code.NOT_READY, "No CUDA device was found. Set the device to `cpu`.")


def fastest_dtype(device: str) -> torch.dtype:
    """bfloat16 is three times faster where the processor has it, and far slower where not."""
    native = device == "cuda" or torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def keep_freed_memory() -> None:
    """glibc hands large blocks back to the system; faulting them in again can double a step."""
    for option, size in ((_TRIM_THRESHOLD, 2**30), (_MMAP_THRESHOLD, 2**25)):
        ctypes.CDLL(None).mallopt(option, size)
