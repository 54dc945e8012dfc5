"""From views of an object to the poses in which it would stand, best first."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from calamari_core.clouds import View, usable_views
from calamari_core.standing import AS_IT_RESTS, UP, Objective, StablePose
from calamari_core.weights_file import load_weights
from reorient_planner.proposals import propose
from reorient_planner.surface_points import Surface, surface_of
from reorient_planner.verifier import Verdicts, Verifier

_LOGIT_OF: dict[Objective, int] = {"tallest": 1, "most_stable": 2}
_MAX_POSES = 5
_MIN_STABILITY = 0.2  # Probability of standing at all, for a pose after the first.
_SAME_POSE = 0.25  # rad
_WORTH_MOVING = 0.1  # Confidence that another pose must gain over the present one.
_CONTACT_SLAB, _MIN_RIM = 0.004, 0.04  # m


class PosePredictor:
    def __init__(self, weights: Path) -> None:
        self._verifier = load_weights(Verifier(), weights, "pose verifier")

    def rank(self, views: Sequence[View], objective: Objective = "tallest") -> list[StablePose]:
        surface = surface_of(usable_views(views))
        normals, logits, margins, heights, centers = (
            part[0].numpy() for part in self._judge(surface)
        )
        normals, chances = normals.astype(float), 1 / (1 + np.exp(-logits))
        confidences = chances[:, _LOGIT_OF[objective]]
        resting = normals @ -UP > np.cos(AS_IT_RESTS)
        normals[resting] = -UP  # The table knows this plane better than any fit.

        upside_down = normals @ UP > np.cos(_SAME_POSE)
        if objective == "tallest" and _is_open_vessel(surface):
            # It hides its foot, but is as tall as it would be on its rim, and rests as it is.
            confidences[resting] = confidences[resting | upside_down].max(initial=0)
        stands_well = resting & (confidences > 0.5)
        merits = confidences + _WORTH_MOVING * stands_well
        if objective == "tallest" and stands_well.any():
            # Upside down is no taller, and would empty a bowl.
            merits[upside_down] = merits[upside_down].clip(max=0.5)

        poses: list[StablePose] = []
        for index in np.argsort(-merits):
            normal = normals[index]
            is_new = all(normal @ pose.contact_normal < np.cos(_SAME_POSE) for pose in poses)
            if is_new and (not poses or chances[index, 0] > _MIN_STABILITY):
                depths = surface.points @ normal
                touching = surface.points[depths > depths.max() - _CONTACT_SLAB]
                figures = (float(each[index]) for each in (heights, margins, confidences))
                poses.append(StablePose(normal, touching, centers[index].astype(float), *figures))
        return poses[:_MAX_POSES]

    @torch.inference_mode()
    def _judge(self, surface: Surface) -> Verdicts:
        batch = tuple(torch.tensor(part, dtype=torch.float32)[None] for part in surface)
        first = self._verifier(batch, torch.tensor(propose(surface), dtype=torch.float32)[None])
        verdicts: Verdicts = self._verifier(batch, first.normals)
        return verdicts


def _is_open_vessel(surface: Surface) -> bool:
    """Whether its middle is well below its rim."""
    heights = surface.points[:, 2]
    rim = surface.points[heights > 0.85 * heights.max(), :2]
    middle = (rim.min(axis=0) + rim.max(axis=0)) / 2
    inside = (
        np.linalg.norm(surface.points[:, :2] - middle, axis=1) < 0.25 * np.ptp(rim, axis=0).min()
    )
    return bool(
        np.ptp(rim, axis=0).min() > _MIN_RIM
        and heights[inside].max(initial=0) < 0.75 * heights.max()
    )
