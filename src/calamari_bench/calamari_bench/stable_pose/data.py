"""Generates scans of procedural shapes, and trains the verifier or the paper's network on them."""

import functools
import itertools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from numpy.random import Generator

from calamari_bench.parallel import map_jobs
from calamari_core.clouds import View, usable_views
from calamari_core.errors import CalamariError
from calamari_core.poses import Array, Pose, planar_pose, pose_on_plane, transform
from calamari_core.weights_file import save_weights
from calamari_sim.shapes.generator import draw_shape
from calamari_sim.shapes.scanner import Rig, Scanner, any_rig, paper_rig
from calamari_sim.shapes.stability import Faces, resting_normal, stable_faces
from reorient_planner import training
from reorient_planner.paper import training as paper_training
from reorient_planner.paper.design import NetworkDesign

_SCANS_PER_SHAPE = 3
_SET_DOWN = 0.25  # Share of objects that stand on any stable face, as people leave them.


def train_verifier(out: Path, shape_seeds: range, steps: int) -> dict[str, Any]:
    examples = list(itertools.chain(*map_jobs(examples_of, shape_seeds, "Scanning", "shape")))
    network, final_loss = training.fit(examples, steps, shape_seeds.start)
    origin = {"shapes": len(shape_seeds), "steps": steps, "seed": shape_seeds.start}
    save_weights(network, out, "pose verifier", origin)
    return {"shapes": len(shape_seeds), "scans": len(examples), "final_loss": final_loss}


def train_cvae(out: Path, design: NetworkDesign, shape_seeds: range, steps: int) -> dict[str, Any]:
    work = functools.partial(standing_clouds_of, 2 * design.points)
    clouds = np.array(list(itertools.chain(*map_jobs(work, shape_seeds, "Scanning", "shape"))))
    network, final_loss = paper_training.fit(clouds, design, steps, shape_seeds.start)
    origin = {"shapes": len(shape_seeds), "steps": steps, "seed": shape_seeds.start}
    save_weights(network, out, "contact plane CVAE", origin | {"design": design.model_dump_json()})
    return {"shapes": len(shape_seeds), "scans": len(clouds), "final_loss": final_loss}


def examples_of(seed: int) -> list[training.Example]:
    rng = np.random.default_rng(seed)
    mesh = draw_shape(rng)
    faces = stable_faces(mesh)
    return [
        training.example_of(
            views,
            faces.normals @ pose[:3, :3].T,
            faces.heights,
            faces.margins,
            transform(pose, mesh.center_mass),
        )
        for pose, views in _scans(mesh, faces, any_rig, rng)
    ]


def standing_clouds_of(points: int, seed: int) -> list[Array]:
    """Where several faces are tallest, each scan is labelled with one of them."""
    rng = np.random.default_rng(seed)
    mesh = draw_shape(rng)
    faces = stable_faces(mesh)
    if not len(tallest := faces.normals[faces.tallest]):
        return []
    noise_free = paper_rig(4, 0, rng)._replace(noise=0)  # Noise is one of the augmentations.
    return [
        paper_training.standing_cloud(views, pose[:3, :3] @ rng.choice(tallest), points, rng)
        for pose, views in _scans(mesh, faces, lambda _: noise_free, rng)
    ]


def _scans(
    mesh: trimesh.Trimesh, faces: Faces, draw_rig: Callable[[Generator], Rig], rng: Generator
) -> Iterator[tuple[Pose, list[View]]]:
    """`table_from_mesh` and its views. There are none of a shape that is too small to see."""
    scanner = Scanner(mesh)
    for _ in range(_SCANS_PER_SHAPE if len(faces.normals) else 1):
        is_set_down = len(faces.normals) and rng.random() < _SET_DOWN
        down = rng.choice(faces.normals) if is_set_down else resting_normal(mesh, rng)
        pose = planar_pose(0, 0, 0, rng.uniform(0, 7)) @ pose_on_plane((0, 0, 0), -down).T
        placed = transform(pose, mesh.vertices)
        pose[:3, 3] = -np.r_[placed[:, :2].mean(axis=0), placed[:, 2].min()]
        try:
            yield pose, usable_views(scanner.scan(pose, draw_rig(rng), rng))
        except CalamariError:
            continue
