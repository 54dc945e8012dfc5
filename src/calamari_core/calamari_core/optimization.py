"""The optimisation loop that the networks share."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import trange

from calamari_core.devices import fastest_dtype, keep_freed_memory


def mixed_precision() -> torch.autocast:
    return torch.autocast("cpu", enabled=fastest_dtype("cpu") is torch.bfloat16)


def optimize(
    network: nn.Module, batch_loss: Callable[[], Tensor], steps: int, learning_rate: float
) -> float:
    """Train in place, leave the network in evaluation mode, and return the smoothed last loss."""
    keep_freed_memory()
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, learning_rate, steps + 1, pct_start=0.1
    )
    losses = []
    for _ in (progress := trange(steps, desc="Training", unit="step")):
        loss = batch_loss()
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimizer.step()
        schedule.step()
        losses.append(loss.item())
        progress.set_postfix(loss=f"{np.mean(losses[-100:]):.3f}", refresh=False)
    network.eval()
    return float(np.mean(losses[-100:]))
