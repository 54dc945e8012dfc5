"""Mugs and boxes that stand close to the marks, and that must not be moved."""

from dataclasses import dataclass

import mujoco
import numpy as np
from numpy.random import Generator

from calamari_core.poses import Array, invert, planar_pose, transform
from calamari_sim.bodies import ARM, BOX, CYLINDER, DEBRIS, placed
from calamari_sim.colors import any_color
from calamari_sim.scene_file import ObstacleRanges

_AREA = ((0.3, -0.38), (0.78, 0.38))
_HANDLE = np.array([0.012, 0.005, 0.025])  # m; half sizes
_BETWEEN = 0.04  # m between the circles around two of them
_MASS = 0.2  # kg; light, so that any real touch moves it.
_UNMOVED = 0.005  # m


@dataclass(frozen=True, eq=False)
class Obstacle:
    is_mug: bool
    place: Array  # x, y and yaw
    half_size: Array  # (3,) a mug's radius is the first.
    color: Array

    def gaps(self, points: Array) -> Array:
        """From its outline to points (N, 2)."""
        pose = planar_pose(self.place[0], self.place[1], 0, self.place[2])
        local = transform(invert(pose), np.pad(points, ((0, 0), (0, 1))))[:, :2]
        if not self.is_mug:
            return np.asarray(np.hypot(*(np.abs(local) - self.half_size[:2]).clip(0).T))
        to_handle = (np.abs(local - (self.half_size[0] + _HANDLE[0], 0)) - _HANDLE[:2]).clip(0)
        return np.asarray(
            np.minimum(np.hypot(*local.T) - self.half_size[0], np.hypot(*to_handle.T))
        )

    @property
    def radius(self) -> float:
        return float(
            self.half_size[0] + 2 * _HANDLE[0] if self.is_mug else np.hypot(*self.half_size[:2])
        )


def draw_obstacles(ranges: ObstacleRanges, specks: Array, rng: Generator) -> list[Obstacle]:
    count, drawn = rng.integers(*ranges.count, endpoint=True), list[Obstacle]()
    for _ in range(2000 if count else 0):
        size = rng.uniform((0.03, 0.025, ranges.height[0] / 2), (0.048, 0.07, ranges.height[1] / 2))
        place = np.append(rng.uniform(*_AREA), rng.uniform(0, 2 * np.pi))
        new = Obstacle(bool(rng.integers(2)), place, size, any_color(rng))
        gap = new.gaps(specks).min() if len(specks) else ranges.gap[0]
        apart = (np.hypot(*(place - o.place)[:2]) > new.radius + o.radius + _BETWEEN for o in drawn)
        if len(drawn) < count and ranges.gap[0] <= gap <= ranges.gap[1] and all(apart):
            drawn.append(new)
    return drawn


def add_obstacles(spec: mujoco.MjSpec, obstacles: list[Obstacle], table_height: float) -> None:
    for index, obstacle in enumerate(obstacles):
        spec.option.enableflags |= mujoco.mjtEnableBit.mjENBL_SLEEP  # At rest they cost nothing.
        (x, y, yaw), (radius, _, rise) = obstacle.place, obstacle.half_size
        pose = planar_pose(x, y, table_height + rise, yaw)
        body = spec.worldbody.add_body(name=f"obstacle{index}", **placed(pose))
        body.add_freejoint()
        look = {"rgba": (*obstacle.color, 1), "contype": DEBRIS, "conaffinity": ARM | DEBRIS}
        if obstacle.is_mug:
            body.add_geom(type=CYLINDER, size=(radius, rise, 0), mass=_MASS, **look)
            body.add_geom(type=BOX, size=_HANDLE, pos=(radius + _HANDLE[0], 0, 0), mass=0, **look)
        else:
            body.add_geom(type=BOX, size=obstacle.half_size, mass=_MASS, **look)


def unmoved(model: mujoco.MjModel, data: mujoco.MjData, count: int) -> list[bool]:
    """Whether no part of each obstacle is over 5 mm from where it began."""
    result = []
    for body in (model.body(f"obstacle{index}") for index in range(count)):
        now = data.body(body.id)
        turn = 2 * np.arccos(min(abs(now.xquat @ body.quat), 1))
        reach = model.geom_rbound[body.geomadr[0]]
        result.append(bool(np.linalg.norm(now.xpos - body.pos) + turn * reach < _UNMOVED))
    return result
