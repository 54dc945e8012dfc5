"""`bench speed`: each hot path in Python, on growing inputs, as a command, and through nodes."""

import functools
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from PIL import Image
from ruamel.yaml import YAML
from tqdm import tqdm

from calamari_bench.methods import Setup
from calamari_bench.ros import timing as nodes
from calamari_bench.speed import models, planner, sizes
from calamari_bench.speed.timing import Look, Row, first_look, median_ms, row
from calamari_bringup.choices import Choices, choose_for_hand
from calamari_bringup.commands.nodes import await_nodes
from calamari_bringup.resources import find_config
from calamari_bringup.rig import choose_rig
from calamari_bringup.session import running
from calamari_core.camera import millimetres
from calamari_core.clouds import View
from calamari_core.errors import CalamariError, Code
from calamari_core.settings import load_yaml
from reorient_planner.paper.design import NetworkDesign


def bench(chosen: Choices, setup: Setup, seed: int) -> dict[str, Any]:
    with TemporaryDirectory(prefix="calamari-") as scratch:
        return {"rows": list(tqdm(_rows(chosen, setup, seed, Path(scratch)), "Timing", unit="row"))}


def _rows(chosen: Choices, setup: Setup, seed: int, scratch: Path) -> Iterator[Row]:
    look, views = first_look(setup, seed, chosen.instruction), models.scanned_object(seed)
    paper_size = load_yaml(NetworkDesign, find_config("network", "full"), "network file")
    yield from models.contact_goal(setup, look, scratch)
    yield from planner.rows(setup, seed)
    yield models.stable_pose(views, paper_size, scratch)
    yield from sizes.images(setup, seed, chosen.instruction)
    yield from sizes.words(setup, look)
    yield from sizes.objects(setup, look)
    yield from sizes.clouds(views)
    yield from sizes.tool_meshes(scratch)
    yield from _commands(look, views[0], scratch)
    yield from _nodes(chosen, setup, seed, look.instruction, views)


def _commands(look: Look, view: View, scratch: Path) -> Iterator[Row]:
    """Each from the start of its process."""
    color, depth, camera, cloud = (scratch / f for f in ("c.png", "d.png", "c.yaml", "c.npy"))
    lens = look.frame.camera
    Image.fromarray(look.frame.color).save(color)
    Image.fromarray(millimetres(look.frame.depth)).save(depth)
    size = {"image_width": lens.width, "image_height": lens.height}
    YAML().dump(size | {"camera_matrix": {"data": lens.matrix.ravel().tolist()}}, camera)
    np.save(cloud, view.points)
    files = ("--color", color, "--depth", depth, "--camera", camera)
    for arguments in (
        ("--help",),
        ("predict", *files, "--instruction", look.instruction),
        ("stable-pose", cloud, "--viewpoint", *view.viewpoint),
    ):
        run = functools.partial(_run, *arguments)
        yield row(f"command_{str(arguments[0]).strip('-')}", median_ms(run, 3))


def _run(*arguments: object) -> None:
    command = [sys.executable, "-m", "calamari_bringup", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode == 2 or "Traceback" in done.stderr:  # A decline takes its full time.
        raise CalamariError(Code.NOT_READY, f"A timed command failed: {done.stderr[-500:]}")


def _nodes(
    chosen: Choices, setup: Setup, seed: int, instruction: str, views: list[View]
) -> Iterator[Row]:
    rig, started = choose_rig(None), time.perf_counter()
    stack = chosen.stack(seed, setup.weights, rig)[0]
    with running(stack, private=True) as (client, supervisor):
        await_nodes(client, stack)
        yield row("nodes_ready", 1000 * (time.perf_counter() - started))
        yield from nodes.idle(client, supervisor)
        yield nodes.contact_goal_service(client, instruction)
    stack = choose_for_hand("reorient", None, None, None, "ours").stack(seed, None, rig)[0]
    with running([n for n in stack if n.name == "stable_pose"], private=True) as (client, _):
        yield nodes.stable_pose_service(client, views)
