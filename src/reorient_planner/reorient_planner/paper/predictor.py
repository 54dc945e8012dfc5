"""The paper's prediction: one sample of the contact points, and their plane."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import open3d
import torch

from calamari_core.clouds import View, usable_views
from calamari_core.errors import bad_input
from calamari_core.poses import Array
from calamari_core.settings import validate
from calamari_core.standing import AS_IT_RESTS, UP, Objective, StablePose, tipping_margin
from calamari_core.weights_file import check_weights, load_weights
from reorient_planner.paper.design import NetworkDesign
from reorient_planner.paper.network import ContactNetwork, normalized

_PAPER_POINTS = 2048  # A smaller network labels as many, in several draws.
_MIN_CONTACT_POINTS = 6
_INLIER_DISTANCE = 0.005  # m; about the depth's noise


class PaperPredictor:
    def __init__(self, weights: Path) -> None:
        stored = json.loads(check_weights(weights, "contact plane CVAE").get("design", "{}"))
        design = validate(NetworkDesign, stored, f"the design in {weights}")
        self._network = load_weights(ContactNetwork(design), weights, "contact plane CVAE")

    def rank(self, views: Sequence[View], objective: Objective = "tallest") -> list[StablePose]:
        """One pose. The paper never declines, so its confidence is always 1."""
        if objective != "tallest":
            raise bad_input("The paper's method knows only the objective `tallest`. Use ours.")
        points = np.vstack([view.points for view in usable_views(views)])
        order = np.random.default_rng(0).permutation(len(points))
        count = self._network.design.points
        batch = points[np.resize(order, (-(-_PAPER_POINTS // count), count))]
        with torch.inference_mode(), torch.random.fork_rng(devices=[]):
            torch.manual_seed(len(points))  # The same cloud gives the same sample.
            logits = self._network(normalized(torch.tensor(batch).float()))[0].numpy().ravel()
        drawn = batch.reshape(-1, 3)
        likeliest = drawn[np.argsort(-logits)[: max((logits > 0).sum(), _MIN_CONTACT_POINTS)]]
        center = points.mean(axis=0)
        normal, touching = contact_plane(likeliest, center)
        normal = -UP if normal @ -UP > np.cos(AS_IT_RESTS) else normal
        margin = max(tipping_margin(touching - center, normal), 0)
        return [StablePose(normal, touching, center, float(np.ptp(drawn @ normal)), margin, 1.0)]


def contact_plane(points: Array, center: Array) -> tuple[Array, Array]:
    """RANSAC's plane through points (N, 3): its normal, away from `center`, and its inliers."""
    open3d.utility.random.seed(0)
    cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points))
    plane, inliers = cloud.segment_plane(_INLIER_DISTANCE, ransac_n=3, num_iterations=500)
    touching = points[inliers] if len(inliers) else points
    outward = touching.mean(axis=0) - center
    normal = plane[:3] if plane[:3].any() else outward  # Points in a line fix no plane.
    return np.copysign(1, normal @ outward) * normal / np.linalg.norm(normal), touching
