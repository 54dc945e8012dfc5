"""The optimisation loop that the networks share."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from tqdm import trange

from calamari_core.devices import fastest_dtype, keep_freed_memory
from calamari_core.errors import bad_input

_CHECK_EVERY = 100  # steps


@dataclass
class Progress:
    """The curves of one training. With a `file`, it is saved there, and resumes from there."""

    file: Path | None = None
    job: str = ""  # What is trained, on what and how; only the same job may resume.
    losses: list[float] = field(default_factory=list)
    scores: list[tuple[int, float]] = field(default_factory=list)  # Held out, after so many steps.

    @property
    def final_loss(self) -> float:
        return float(np.mean(self.losses[-100:]))

    def save(self, network: nn.Module, optimizer: torch.optim.Optimizer) -> None:
        if self.file is None:
            return
        tensors = {f"network.{name}": value for name, value in network.state_dict().items()}
        for index, state in optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer.{index}.{name}": value for name, value in state.items()}
        tensors |= {"losses": torch.tensor(self.losses), "random": torch.get_rng_state()}
        tensors["scores"] = torch.tensor(self.scores).reshape(-1, 2)
        draft = self.file.with_name(f".{self.file.name}")
        save_file({k: v.contiguous() for k, v in tensors.items()}, draft, {"job": self.job})
        draft.replace(self.file)

    def resume(self, network: nn.Module, optimizer: torch.optim.Optimizer) -> None:
        if not (self.file and self.file.exists()):
            return
        try:
            with safe_open(self.file, "pt") as file:
                is_ours = (file.metadata() or {}).get("job") == self.job
        except SafetensorError:
            is_ours = False
        if not is_ours:
            raise bad_input(
                f"{self.file} is from a training with other episodes or options. Repeat those, or "
                "remove it."
            )
        tensors = load_file(self.file)
        network.load_state_dict({name: tensors[f"network.{name}"] for name in network.state_dict()})
        for index, parameter in enumerate(network.parameters()):
            for name in ("step", "exp_avg", "exp_avg_sq"):
                if (value := tensors.get(f"optimizer.{index}.{name}")) is not None:
                    # A fused step needs each moment to be laid out as its parameter is.
                    laid_out = value if name == "step" else torch.empty_like(parameter).copy_(value)
                    optimizer.state[parameter][name] = laid_out
        self.losses = tensors["losses"].tolist()
        self.scores = [(int(step), score) for step, score in tensors["scores"].tolist()]
        torch.set_rng_state(tensors["random"])


def mixed_precision() -> torch.autocast:
    return torch.autocast("cpu", enabled=fastest_dtype("cpu") is torch.bfloat16)


def optimize(
    network: nn.Module,
    batch_loss: Callable[[], Tensor],
    steps: int,
    learning_rate: float,
    progress: Progress | None = None,
    validate: Callable[[], float] | None = None,
) -> float:
    """Train in place, leave the network in evaluation mode, and return the smoothed last loss."""
    keep_freed_memory()
    progress = progress or Progress()
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, learning_rate, steps + 1, pct_start=0.1
    )
    progress.resume(network, optimizer)
    done = len(progress.losses)
    with warnings.catch_warnings(action="ignore"):  # That the optimiser has not stepped yet.
        for _ in range(done):
            schedule.step()
    bar = trange(done + 1, steps + 1, desc="Training", unit="step", initial=done, total=steps)
    for step in bar:
        loss = batch_loss()
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimizer.step()
        schedule.step()
        progress.losses.append(loss.item())
        if step % _CHECK_EVERY == 0 or step == steps:
            if validate:
                network.eval()
                progress.scores.append((step, validate()))
                network.train()
            progress.save(network, optimizer)
        bar.set_postfix(loss=f"{progress.final_loss:.3f}", refresh=False)
    network.eval()
    return progress.final_loss
