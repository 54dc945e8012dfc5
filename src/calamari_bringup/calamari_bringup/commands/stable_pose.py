"""The commands for standing objects up: predicting, scoring, and training."""

from argparse import Namespace
from typing import Any

import numpy as np
from PIL import Image

from calamari_bringup.resources import (
    PICTURE_SUFFIXES,
    check_new_weights,
    check_output,
    find_config,
)
from calamari_core.cloud_files import load_cloud
from calamari_core.clouds import View, usable_views
from calamari_core.errors import bad_input
from calamari_core.poses import Array, Pose, invert, pose_on_plane, transform
from calamari_core.settings import load_yaml
from calamari_core.standing import StablePose, require_confidence
from calamari_viz.pose_picture import pose_picture
from reorient_planner.methods import load_ranker, usable_pose_weights
from reorient_planner.paper.design import NetworkDesign


def predict(arguments: Namespace) -> dict[str, Any]:
    if len(arguments.viewpoint) != len(arguments.files):
        raise bad_input(
            f"There are {len(arguments.files)} files and {len(arguments.viewpoint)} viewpoints. "
            "Give --viewpoint X Y Z once for each file, in the same order."
        )
    if arguments.picture:
        check_output(arguments.picture, PICTURE_SUFFIXES)
    input_from_table = _table(arguments.table, np.array(arguments.viewpoint[0]))
    onto = (
        input_from_table[:3, 2] if arguments.onto is None else _direction(arguments.onto, "--onto")
    )
    views = usable_views(
        [
            View(
                *(
                    transform(invert(input_from_table), part)
                    for part in (load_cloud(path), np.array(eye))
                )
            )
            for path, eye in zip(arguments.files, arguments.viewpoint, strict=True)
        ]
    )
    weights = usable_pose_weights(arguments.method, arguments.weights)
    poses = load_ranker(arguments.method, weights).rank(views, arguments.objective)
    if arguments.picture:
        points = np.vstack([view.points for view in views])
        panels = [(_caption(p), p.rotation_onto(np.eye(3)[2]), p.contact_points) for p in poses]
        Image.fromarray(pose_picture(points, panels)).save(arguments.picture)
    require_confidence(poses[0])
    described = [_described(pose, input_from_table, onto) for pose in poses]
    return {**described[0], "alternatives": described[1:]}


def bench(arguments: Namespace, seeds: range) -> dict[str, Any]:
    if arguments.objects is None:
        raise bad_input("`bench stable-pose` scores meshes. Name their folder with --objects.")
    if arguments.method not in ("ours", "paper", "box", "hull"):
        raise bad_input(
            "`bench stable-pose` has the methods ours, paper, box and hull. Choose one."
        )
    from calamari_bench.stable_pose.objects import load_objects

    objects, weights = load_objects(arguments.objects), None
    if arguments.method in ("ours", "paper"):
        weights = usable_pose_weights(arguments.method, arguments.weights)
    from calamari_bench.stable_pose.scoring import Protocol, benchmark

    cameras = (arguments.cameras or 4, arguments.calibration_error or 0.0)
    return benchmark(objects, Protocol(arguments.method, weights, seeds, *cameras))


def train_verifier(arguments: Namespace) -> dict[str, Any]:
    check_new_weights(arguments.out)
    from calamari_bench.stable_pose import data

    seeds = range(arguments.seed, arguments.seed + arguments.shapes)
    return {**data.train_verifier(arguments.out, seeds, arguments.steps), "out": str(arguments.out)}


def train_cvae(arguments: Namespace) -> dict[str, Any]:
    check_new_weights(arguments.out)
    design = load_yaml(NetworkDesign, find_config("network", arguments.network), "network file")
    if arguments.components is not None:
        design = design.model_copy(update={"components": arguments.components})
    from calamari_bench.stable_pose import data

    seeds = range(arguments.seed, arguments.seed + arguments.shapes)
    summary = data.train_cvae(arguments.out, design, seeds, arguments.steps)
    return {**summary, "out": str(arguments.out)}


def _direction(values: list[float], option: str) -> Array:
    if not (np.isfinite(values).all() and np.linalg.norm(values[:3]) > 0):
        raise bad_input(f"{option} is {values}, which gives no direction. Give a normal vector.")
    return np.asarray(np.array(values) / float(np.linalg.norm(values[:3])))


def _table(plane: list[float] | None, eye: Array) -> Pose:
    """`input_from_table`, for a x + b y + c z + d = 0. Up is the side that the camera is on."""
    if plane is None:
        return np.eye(4)
    *normal, offset = _direction(plane, "--table")
    up = np.copysign(1, eye @ normal + offset) * np.array(normal)
    return pose_on_plane(-offset * np.array(normal), up)


def _described(pose: StablePose, input_from_table: Pose, onto: Array) -> dict[str, Any]:
    axes = input_from_table[:3, :3]
    return {
        "contact_normal": (axes @ pose.contact_normal).tolist(),
        "confidence": pose.confidence,
        "rotation": (axes @ pose.rotation_onto(onto @ axes) @ axes.T).tolist(),
        "center_m": transform(input_from_table, pose.center).tolist(),
        "height_m": pose.height,
        "tipping_margin_rad": pose.margin,
        "already_stands": pose.is_present_pose,
    }


def _caption(pose: StablePose) -> str:
    margin = np.degrees(pose.margin)
    return f"{pose.confidence:.0%} sure, {100 * pose.height:.1f} cm, tips at {margin:.0f} deg"
