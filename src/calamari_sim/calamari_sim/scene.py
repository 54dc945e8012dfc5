"""One scene, drawn from a scene file by a seed. Positions are in the robot's base frame."""

import colorsys
from dataclasses import dataclass
from typing import get_args

import cv2
import numpy as np
from numpy.random import Generator

from calamari_core.camera import Camera
from calamari_core.poses import Array, make_pose, planar_pose, rotation_matrix, transform
from calamari_sim.scene_file import CameraRanges, SceneFile, SpeckRanges, Texture
from calamari_sim.textures import table_texture

_LOOK_AT = np.array([0.52, 0.0, 0.0])
_MIN_COLOR_DIFFERENCE = 30  # CIE76, between a speck and its table.


@dataclass(frozen=True, eq=False)
class Prop:
    round: bool
    position: Array  # (2,)
    half_size: Array  # (3,)
    yaw: float
    color: Array


@dataclass(frozen=True, eq=False)
class Scene:
    seed: int
    table_height: float
    table_bounds: Array  # (2, 2) lower and upper corner
    table_texture: Array  # RGB image
    floor_color: Array
    light_direction: Array
    light_color: Array
    ambient: float
    camera: Camera
    specks: Array  # (N, 2)
    speck_size: float
    speck_color: Array
    props: list[Prop]


def draw_scene(ranges: SceneFile, seed: int) -> Scene:
    rng = np.random.default_rng(seed)
    height = rng.uniform(*ranges.table.height)
    table_color = np.array(ranges.table.color or _any_color(rng, saturation=0.8, darkest=0.15))
    texture = ranges.table.texture or rng.choice(get_args(Texture))
    specks = _draw_specks(ranges.specks, rng)
    return Scene(
        seed=seed,
        table_height=height,
        table_bounds=np.array([[0.17, -0.48], [0.87, 0.48]])
        + rng.uniform(0, 0.25, (2, 2)) * [[0, -1], [1, 1]],
        table_texture=table_texture(texture, table_color, rng),
        floor_color=_any_color(rng, saturation=0.3, darkest=0.1),
        light_direction=np.array([*rng.uniform(-0.8, 0.8, 2), -1]),
        light_color=rng.uniform(0.3, 0.7) * rng.uniform(0.85, 1, 3),
        ambient=rng.uniform(0.25, 0.55),
        camera=_draw_camera(ranges.camera, height, rng),
        specks=specks,
        speck_size=rng.uniform(*ranges.specks.size),
        speck_color=np.array(ranges.specks.color or _color_that_shows(table_color, rng)),
        props=_draw_props(int(rng.integers(*ranges.objects, endpoint=True)), specks, rng),
    )


def _any_color(rng: Generator, saturation: float, darkest: float) -> Array:
    hsv = rng.uniform((0, 0, darkest), (1, saturation, 0.95))
    return np.array(colorsys.hsv_to_rgb(*hsv))


def _color_that_shows(table_color: Array, rng: Generator) -> Array:
    while True:
        color = _any_color(rng, saturation=1, darkest=0)
        lab = cv2.cvtColor(np.array([[color, table_color]], np.float32), cv2.COLOR_RGB2Lab)[0]
        if np.linalg.norm(lab[0] - lab[1]) >= _MIN_COLOR_DIFFERENCE:
            return color


def _draw_specks(ranges: SpeckRanges, rng: Generator) -> Array:
    count = round(rng.uniform(*np.sqrt(ranges.count)) ** 2)
    side, yaw = rng.uniform(*ranges.square), rng.uniform(0, np.pi / 2)
    bounds = np.transpose([ranges.x, ranges.y])
    slack = np.maximum(np.ptp(bounds, axis=0) - side * (np.cos(yaw) + np.sin(yaw)), 0)
    x, y = bounds.mean(axis=0) + slack * rng.uniform(-0.5, 0.5, 2)
    local = rng.uniform(-side / 2, side / 2, (count, 3))
    return transform(planar_pose(x, y, 0, yaw), local)[:, :2]


def _draw_camera(ranges: CameraRanges, table_height: float, rng: Generator) -> Camera:
    offset = ranges.position - _LOOK_AT + rng.uniform(-ranges.spread, ranges.spread, 3)
    offset = rotation_matrix((0, 0, rng.uniform(-ranges.orbit, ranges.orbit))) @ offset
    forward = rng.uniform(-0.02, 0.02, 3) - offset
    forward /= np.linalg.norm(forward)
    right = np.cross(forward, (0, 0, 1))
    right /= np.linalg.norm(right)
    rotation = np.column_stack([right, np.cross(forward, right), forward])
    rotation = rotation @ rotation_matrix((0, 0, rng.uniform(-0.05, 0.05)))
    focal = ranges.height / 2 / np.tan(ranges.field_of_view / 2)
    matrix = [[focal, 0, (ranges.width - 1) / 2], [0, focal, (ranges.height - 1) / 2], [0, 0, 1]]
    pose = make_pose(_LOOK_AT + offset + (0, 0, table_height), rotation)
    return Camera(ranges.width, ranges.height, np.array(matrix), pose)


def _draw_props(count: int, specks: Array, rng: Generator) -> list[Prop]:
    spots = rng.uniform((0.25, -0.42), (0.8, 0.42), (50, 2))
    clearance = np.linalg.norm(spots[:, None] - specks, axis=-1).min(axis=1, initial=1)
    return [
        Prop(
            round=rng.random() < 0.5,
            position=spot,
            half_size=rng.uniform((0.015, 0.015, 0.012), (0.045, 0.045, 0.028)),
            yaw=rng.uniform(0, np.pi),
            color=_any_color(rng, saturation=1, darkest=0),
        )
        for spot in spots[clearance > 0.19][:count]
    ]
