"""A dustpan and the loose cubes in front of it, as a seed draws them."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from calamari_core.cell import inside
from calamari_core.dustpan import Dustpan
from calamari_core.errors import bad_input
from calamari_core.poses import Array, planar_pose, transform, wrap
from calamari_core.tool import Tool
from calamari_sim.scene_file import DebrisRanges, PanRanges

_PAN_CLEARANCE = 0.025  # m by which an opening must be wider than the broom.
_RUN_UP, _RUN_IN = 0.05, 0.05  # m of a stroke behind the debris, and inside the pan.
_STROKE_AREA = np.array([[0.3, -0.3], [0.7, 0.3]])
_STROKE_RADIUS = (0.35, 0.65)  # m from the base's axis; the arm holds a 42 cm broom there.
_TABLE_EDGE = 0.17  # m; nearer the robot, the pan would overhang.
_TRIES, _TRIES_PER_YAW = 30_000, 10_000


@dataclass(frozen=True, eq=False)
class Sweepings:
    pan: Dustpan
    pan_color: Array
    pan_slides: bool
    poses: Array  # (N, 3) each cube's base x, y and yaw
    sizes: Array  # (N,)
    color: Array
    broom_yaw: float  # At the start.


def draw_sweepings(
    debris: DebrisRanges,
    pans: PanRanges,
    tool: Tool,
    colors: tuple[Array, Array],
    table_height: float,
    rng: Generator,
) -> Sweepings:
    """The pan faces any way, wherever the arm can reach the whole stroke into it.

    `colors` are the debris' and the pan's.
    """
    fitting = (size for size in pans.sizes if size[0] >= tool.face.length + _PAN_CLEARANCE)
    size = next(fitting, max(pans.sizes))
    for attempt in range(_TRIES):
        if attempt % _TRIES_PER_YAW == 0:  # Seldom, or the yaws that fit easily would prevail.
            yaw = rng.uniform(-np.pi, np.pi)
        side, gap, offset = (
            rng.uniform(*ends) for ends in (debris.square, debris.gap, debris.offset)
        )
        x, y = rng.uniform(*_STROKE_AREA)
        pan = Dustpan(planar_pose(x, y, table_height, yaw), *size)
        if _is_workable(pan, side, gap, offset):
            break
    else:
        raise bad_input(
            "The debris lies too far from the pan for the arm to reach both. Lower the scene's "
            "`debris.square`, `debris.gap` or `debris.offset`."
        )
    sizes = rng.uniform(*debris.size, int(rng.integers(*debris.count, endpoint=True)))
    local = _scatter(sizes, side, rng) + np.array([offset, -gap - side / 2, 0])
    poses = transform(pan.pose, local)
    poses[:, 2] = rng.uniform(0, np.pi, len(poses))
    broom_yaw = wrap(yaw + rng.uniform(-pans.broom_turn, pans.broom_turn), np.pi)
    return Sweepings(pan, colors[1], pans.slides, poses, sizes, colors[0], broom_yaw)


def _is_workable(pan: Dustpan, side: float, gap: float, offset: float) -> bool:
    rear = -gap - side
    stroke = [(0, _RUN_IN, 0), (0, -gap, 0), (offset, rear - _RUN_UP, 0), (0, rear - _RUN_UP, 0)]
    square = [(offset + x, y, 0) for x in (-side / 2, side / 2) for y in (rear, -gap)]
    points = transform(pan.pose, np.array(stroke + square))[:, :2]
    radii = np.linalg.norm(points, axis=1)
    reachable = (radii > _STROKE_RADIUS[0]) & (radii < _STROKE_RADIUS[1])
    on_table = pan.corners[:, 0].min() > _TABLE_EDGE
    return bool(on_table and (reachable & inside(_STROKE_AREA, points)).all())


def _scatter(sizes: Array, side: float, rng: Generator) -> Array:
    """Spots (N, 3) in a square, at which cubes of these sizes do not touch."""
    spots = np.empty((0, 2))
    for spot in rng.uniform(-side / 2, side / 2, (_TRIES, 2)):
        if len(spots) == len(sizes):
            return np.pad(spots, ((0, 0), (0, 1)))
        if (np.linalg.norm(spots - spot, axis=1) > 1.5 * sizes.max()).all():
            spots = np.vstack([spots, spot])
    raise bad_input("The debris does not fit its square. Raise the scene's `debris.square`.")
