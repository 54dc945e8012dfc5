"""How time grows with the size of each kind of input."""

import dataclasses
import functools
import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import trimesh

from calamari_bench.methods import Setup, learned_policy
from calamari_bench.speed.models import goal_ms
from calamari_bench.speed.timing import Look, Row, first_look, median_ms, row
from calamari_core.camera import Frame
from calamari_core.clouds import View
from calamari_core.poses import transform
from calamari_core.protocols import Query
from calamari_core.segmentation import survey_table
from calamari_core.tool import ToolFile, make_tool
from calamari_motion.kinematics import Kinematics
from reorient_planner.methods import load_ranker

_IMAGES = ((320, 240), (1280, 720), (1920, 1080))
_POLITE = "and then please wipe all of the little dots up from the table for me"


def images(setup: Setup, seed: int, instruction: str) -> Iterator[Row]:
    policy = learned_policy(setup.weights, setup.bridge.workspace)
    for width, height in _IMAGES:
        camera = setup.scene.camera.model_copy(update={"width": width, "height": height})
        sized = dataclasses.replace(setup, scene=setup.scene.model_copy(update={"camera": camera}))
        look = first_look(sized, seed, instruction)
        yield row(f"contact_goal_{width}x{height}", goal_ms(policy, look, 7))


def words(setup: Setup, look: Look) -> Iterator[Row]:
    """Of an instruction that is new, so that no cache holds it."""
    policy = learned_policy(setup.weights, setup.bridge.workspace)
    for count in (1, 30):
        text = " ".join(["wipe", *itertools.islice(itertools.cycle(_POLITE.split()), count - 1)])
        predict = functools.partial(policy.predict, look.frame, look.robot, Query(text))
        yield row(f"contact_goal_{count}_new_words", median_ms(predict, 1))


def objects(setup: Setup, look: Look) -> Iterator[Row]:
    """Finding blocks that are set into the frame's depth."""
    frame, workspace = look.frame, setup.bridge.workspace
    table = survey_table([frame], look.robot, workspace).base_from_table[2, 3]
    rays, eye = frame.camera.rays(), frame.camera.position
    to_top = (table + 0.035 - eye[2]) / (rays @ frame.camera.base_from_camera[2, :3])
    tops = transform(frame.camera.base_from_camera, rays * to_top[..., None])[..., :2]
    places = list(itertools.product(np.linspace(0.72, 0.42, 4), np.linspace(-0.28, 0.28, 5)))
    for count in (1, 20):
        is_top = np.any([np.abs(tops - xy).max(-1) < 0.02 for xy in places[:count]], axis=0)
        depth = np.where(is_top, to_top, frame.depth).astype(np.float32)
        frames = [Frame(frame.color, depth, frame.camera)]
        survey = functools.partial(survey_table, frames, look.robot, workspace)
        yield row(f"locate_{count}_objects", median_ms(survey, 5))


def clouds(views: list[View]) -> Iterator[Row]:
    ranker, rng = load_ranker(), np.random.default_rng(0)
    for count in (500, 50_000, 2_000_000):
        shape = (count // len(views), 3)
        drawn = [
            View(rng.choice(points, shape[0]) + rng.normal(0, 5e-4, shape), eye)
            for points, eye in views
        ]
        rank = functools.partial(ranker.rank, drawn)
        yield row(f"stable_pose_{count}_points", median_ms(rank, 5))


def tool_meshes(scratch: Path) -> Iterator[Row]:
    """From the file to the arm's model. The ball is the worst case: its hull keeps every face."""
    ball = trimesh.creation.uv_sphere(0.03, count=(392, 392))
    for mesh in (trimesh.creation.box((0.06, 0.06, 0.06)), ball):
        mesh.export(path := scratch / f"{len(mesh.faces)}.stl")
        yield row(f"tool_{path.stem}_faces", median_ms(functools.partial(_hold, path), 1))


def _hold(mesh: Path) -> None:
    middle = (0.0, 0.0, 0.03)
    held = {"kind": "wiper", "grasp_offset": middle, "mass": 0.1, "center_of_mass": middle}
    Kinematics(make_tool(ToolFile.model_validate(held | {"mesh": mesh.name}), mesh)).bodies(
        np.zeros(7)
    )
