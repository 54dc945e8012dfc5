"""Training curves."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from calamari_core.optimization import Progress


def plot_curves(curves: Mapping[str, Progress], path: Path) -> None:
    figure = Figure((9, 3 * len(curves)), layout="constrained")
    rows = figure.subplots(len(curves), 2, squeeze=False)
    for (name, progress), (loss, score) in zip(curves.items(), rows, strict=True):
        loss.semilogy(progress.losses, linewidth=0.5)
        loss.set_title(f"{name}: training loss", parse_math=False)
        score.plot(*np.reshape(progress.scores, (-1, 2)).T, marker=".")
        score.set(title="score on held-out episodes", ylim=(0, 1))
        for axes in (loss, score):
            axes.set_xlabel("step")
            axes.grid(alpha=0.3)
    figure.savefig(path, dpi=110)
