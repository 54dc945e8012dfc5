"""The things that stand on a table, as a seed draws them: buttons and props."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.random import Generator

from calamari_core.poses import Array
from calamari_sim.colors import PALETTE, ColorName, any_color, shade_of
from calamari_sim.scene_file import SceneFile

BUTTON_RADIUS, BUTTON_HEIGHT = 0.028, 0.028  # m; the radius is the paper's.
_SPACING = 0.115  # m between centres
_AREA = ((0.33, -0.3), (0.68, 0.3))


@dataclass(frozen=True, eq=False)
class Prop:
    shape: Literal["box", "cylinder", "sphere"]
    position: Array  # (2,)
    half_size: Array  # (3,)
    yaw: float
    color: Array


@dataclass(frozen=True, eq=False)
class Button:
    position: Array  # (2,)
    rise: float  # m; the height of the box that it stands on
    color: Array
    wanted: bool


def draw_clutter(count: int, specks: Array, rng: Generator) -> list[Prop]:
    """Low objects, clear of where the tool has to go."""
    spots = rng.uniform((0.25, -0.42), (0.8, 0.42), (50, 2))
    clearance = np.linalg.norm(spots[:, None] - specks, axis=-1).min(axis=1, initial=1)
    return [
        Prop(
            shape="cylinder" if rng.random() < 0.5 else "box",
            position=spot,
            half_size=rng.uniform((0.015, 0.015, 0.012), (0.045, 0.045, 0.028)),
            yaw=rng.uniform(0, np.pi),
            color=any_color(rng),
        )
        for spot in spots[clearance > 0.19][:count]
    ]


def draw_buttons(
    scene: SceneFile, target: ColorName, rng: Generator
) -> tuple[list[Button], list[Prop]]:
    """Buttons of different colours, the boxes under some, and distractors in their colours."""
    ranges = scene.buttons
    count = int(rng.integers(*ranges.count, endpoint=True))
    if not count:
        return [], []
    others = [name for name in PALETTE if name in scene.colors and name != target]
    names = [target] * ranges.target_present + [others[i] for i in rng.permutation(len(others))]
    names = names[:count]
    # The first distractor has the named colour, whether or not a button does.
    decoys = [target, *names[::-1]][: rng.integers(*ranges.distractors, endpoint=True)]
    spots = _spread(len(names) + len(decoys), rng)
    buttons, props = [], []
    for name, spot in zip(names, spots, strict=False):
        rise = rng.uniform(0.02, 0.06) if rng.random() < ranges.raised_share else 0.0
        buttons.append(Button(spot, rise, shade_of(name, rng), name == target))
        if rise:
            size = np.array([0.042, 0.042, rise / 2])
            props.append(Prop("box", spot, size, rng.uniform(0, np.pi), any_color(rng, 0.6, 0.3)))
    for name, spot in zip(decoys, spots[len(names) :], strict=False):
        size, yaw = np.full(3, rng.uniform(0.018, 0.028)), rng.uniform(0, np.pi)
        shape: Literal["box", "sphere"] = "box" if rng.random() < 0.6 else "sphere"
        props.append(Prop(shape, spot, size, yaw, shade_of(name, rng)))
    return buttons, props


def _spread(count: int, rng: Generator) -> list[Array]:
    """Up to `count` spots that are well apart, in random order."""
    spots: list[Array] = []
    for spot in rng.uniform(*_AREA, (3000, 2)):
        if len(spots) < count and all(np.hypot(*(spot - other)) > _SPACING for other in spots):
            spots.append(spot)
    return [spots[index] for index in rng.permutation(len(spots))]
