"""Generates the verifier's training data, and trains on it."""

import itertools
from pathlib import Path
from typing import Any

import numpy as np

from calamari_bench.parallel import map_jobs
from calamari_core.clouds import usable_views
from calamari_core.errors import CalamariError
from calamari_core.poses import planar_pose, pose_on_plane, transform
from calamari_core.weights_file import save_weights
from calamari_sim.shapes.generator import draw_shape
from calamari_sim.shapes.scanner import Scanner, any_rig
from calamari_sim.shapes.stability import resting_normal, stable_faces
from reorient_planner.training import Example, example_of, fit

_SCANS_PER_SHAPE = 3
_SET_DOWN = 0.25  # Share of objects that stand on any stable face, as people leave them.


def train(out: Path, shape_seeds: range, steps: int) -> dict[str, Any]:
    examples = list(itertools.chain(*map_jobs(examples_of, shape_seeds, "Scanning", "shape")))
    network, final_loss = fit(examples, steps, shape_seeds.start)
    origin = {"shapes": len(shape_seeds), "steps": steps, "seed": shape_seeds.start}
    save_weights(network, out, "pose verifier", origin)
    return {"shapes": len(shape_seeds), "scans": len(examples), "final_loss": final_loss}


def examples_of(seed: int) -> list[Example]:
    """Scans of one shape. There are none if it cannot stand, or is too small to see."""
    rng = np.random.default_rng(seed)
    mesh = draw_shape(rng)
    faces, scanner, examples = stable_faces(mesh), Scanner(mesh), []
    for _ in range(_SCANS_PER_SHAPE if len(faces.normals) else 0):
        down = rng.choice(faces.normals) if rng.random() < _SET_DOWN else resting_normal(mesh, rng)
        pose = planar_pose(0, 0, 0, rng.uniform(0, 7)) @ pose_on_plane((0, 0, 0), -down).T
        placed = transform(pose, mesh.vertices)
        pose[:3, 3] = -np.r_[placed[:, :2].mean(axis=0), placed[:, 2].min()]
        try:
            views = usable_views(scanner.scan(pose, any_rig(rng), rng))
        except CalamariError:
            continue
        normals = faces.normals @ pose[:3, :3].T
        examples.append(
            example_of(
                views, normals, faces.heights, faces.margins, transform(pose, mesh.center_mass)
            )
        )
    return examples
