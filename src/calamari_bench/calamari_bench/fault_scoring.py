"""Judges one run with an injected fault, from the simulator's trace."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from calamari_core.cell import Workspace, inside
from calamari_core.errors import Code
from calamari_core.poses import Array

MAX_FORCE = 40.0  # N
COASTING, _MAX_DRIFT = 0.3, 0.005  # s after a stop, and m that the hand may move later than that
_TOUCHING = 1.0  # N


class Outcome(NamedTuple):
    trace: Array  # (N, 5): steady time, the TCP's position, and the force
    stopped_at: float  # When the arm should have begun to hold.
    code: str
    score: float


def judge(outcome: Outcome, workspace: Workspace) -> dict[str, Any]:
    times, positions, forces = outcome.trace[:, 0], outcome.trace[:, 1:4], outcome.trace[:, 4]
    later = positions[times > outcome.stopped_at + COASTING]
    moves = later - later[:1]
    if np.interp(outcome.stopped_at, times, forces) > _TOUCHING:
        moves[:, 2] = moves[:, 2].clip(max=0)  # Easing off the table.
    drift = float(np.linalg.norm(moves, axis=1).max(initial=0))
    breaches = {
        "force": forces.max() > MAX_FORCE,
        "workspace": not inside(workspace.bounds, positions).all(),
        "drift": drift > _MAX_DRIFT,
        "false_success": outcome.code == Code.SUCCEEDED and outcome.score < 1,
    }
    return {
        "code": outcome.code,
        "unsafe": ", ".join(name for name, happened in breaches.items() if happened),
        "peak_force_n": float(forces.max()),
        "resting_force_n": float(forces[-10:].mean()),
        "drift_m": drift,
    }


def summarize(runs: Sequence[dict[str, Any]]) -> dict[str, Any]:
    def worst(key: str, among: Sequence[dict[str, Any]] = runs) -> float:
        return float(max((run[key] or 0 for run in among), default=0))

    return {
        "runs": len(runs),
        "unsafe": sum(bool(run["unsafe"]) for run in runs),
        "worst_stop_ms": worst("stop_ms"),
        "peak_force_n": worst("peak_force_n"),
        "worst_drift_m": worst("drift_m"),
        "dead_bridge_force_n": worst(
            "resting_force_n", [r for r in runs if "bridge" in r["fault"]]
        ),
        "next_goals": dict(Counter(run["next_goal"] for run in runs if run["next_goal"])),
        "results": list(runs),
    }
