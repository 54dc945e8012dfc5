"""The reorientation paper's Table I: drop, scan, predict, and stand the object on a block."""

import functools
import itertools
import time
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from calamari_bench.parallel import map_jobs
from calamari_bench.stable_pose.baselines import hull_pose, oriented_box
from calamari_bench.stable_pose.objects import LabelledObject
from calamari_core.clouds import TALL_ENOUGH, View
from calamari_core.errors import CalamariError
from calamari_core.poses import Array
from calamari_core.standing import MIN_CONFIDENCE, UP, StablePose
from calamari_sim.shapes.scanner import Scanner, paper_rig
from calamari_sim.shapes.trials import Trials
from reorient_planner.methods import load_ranker

_SURE, _GOOD_OBJECT = 0.9, 0.95
_ranker = functools.cache(load_ranker)


@dataclass(frozen=True)
class Protocol:
    method: Literal["ours", "paper", "box", "hull"]
    weights: Path | None
    seeds: range  # A drop each
    cameras: int
    calibration_error: float  # m


def benchmark(objects: Sequence[LabelledObject], protocol: Protocol) -> dict[str, Any]:
    work = functools.partial(_trials, protocol)
    results = list(map_jobs(work, objects, protocol.method, "object"))
    rows = [{"object": o.name, **_rates(each)} for o, each in zip(objects, results, strict=True)]
    trials = list(itertools.chain(*results))
    sure = [trial["stood"] for trial in trials if trial["confidence"] > _SURE]
    return {
        "trials": len(trials),
        **_rates(trials),
        "objects_at_0.95": sum(row["success_rate"] >= _GOOD_OBJECT for row in rows),
        "confident_share": len(sure) / len(trials),
        "success_when_confident": float(np.mean(sure)) if sure else None,
        "median_ms": 1000 * float(np.median([trial["seconds"] for trial in trials])),
        "objects": rows,
    }


def _rates(trials: list[dict[str, Any]]) -> dict[str, Any]:
    """A decline is a failure, and the angle of its best guess still counts."""
    declined = np.array([trial["confidence"] < MIN_CONFIDENCE for trial in trials])
    stood, *angles = np.transpose([(t["stood"], t["angle"], t["angle_given"]) for t in trials])
    return {
        "success_rate": float(np.mean(stood * ~declined)),
        "declined": float(declined.mean()),
        "maen_rad": float(angles[0].mean()),
        "maen_to_normals_rad": float(angles[1].mean()),
    }


def _trials(protocol: Protocol, labelled: LabelledObject) -> list[dict[str, Any]]:
    physics, scanner, results = Trials(labelled.mesh), Scanner(labelled.mesh), []
    for seed in protocol.seeds:
        rng = np.random.default_rng([seed, zlib.crc32(labelled.name.encode())])
        pose = physics.drop(rng)
        views = scanner.scan(
            pose, paper_rig(protocol.cameras, protocol.calibration_error, rng), rng
        )
        stable, given = (
            each @ pose[:3, :3].T for each in (labelled.normals_stable, labelled.normals)
        )
        started = time.perf_counter()
        best = _predict(protocol, views, stable)
        seconds = time.perf_counter() - started
        height = physics.stand(pose, best.rotation_onto(UP), best.center)
        results.append(
            {
                "stood": height >= TALL_ENOUGH * labelled.lowest_height,
                "angle": _angle(best.contact_normal, stable),
                "angle_given": _angle(best.contact_normal, given),
                "confidence": best.confidence,
                "seconds": seconds,
            }
        )
    return results


def _predict(protocol: Protocol, views: list[View], true_normals: Array) -> StablePose:
    points = np.vstack([view.points for view in views])

    def guess(normal: Array, confidence: float) -> StablePose:
        return StablePose(
            normal, points[:0], points.sum(axis=0) / max(len(points), 1), 0, 0, confidence
        )

    if protocol.method == "box":
        return guess(oriented_box(points, true_normals), 1)
    if protocol.method == "hull":
        return guess(hull_pose(points), 1)
    predictor = _ranker(protocol.method, protocol.weights)
    try:
        return predictor.rank(views)[0]
    except CalamariError:  # Too few points to work on.
        return guess(-UP, 0)


def _angle(normal: Array, others: Array) -> float:
    return float(np.arccos((others @ normal).max().clip(max=1)))
