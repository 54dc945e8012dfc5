"""Where to carry a camera that is on the hand, so that it sees the rest of the surface."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from calamari_core.camera import Camera, HandMount
from calamari_core.masks import fill_hulls, grow
from calamari_core.memory import LOOK_MARGIN
from calamari_core.poses import Array, Pose, invert, planar_pose, transform
from calamari_core.surface import in_sight

_HEIGHTS = (0.52, 0.4, 0.3)  # m of the camera over the surface
_TURNS = (0, -0.8, 0.8, -1.6, 1.6)  # rad; the tool hides one side of the picture.
_STEP = 0.05  # m between the places that are tried
_LOOK_COST, _TURN_COST = 0.5, 0.1  # m of travel that a look is worth, and a radian
_PIXELS, _BORDER = 64, 4  # Of a coarse picture; the border is for an arm that stops a little short.
_MOST_POINTS = 300


def overview_paths(
    start: Pose, mount: HandMount, held: Sequence[Array], base_from_surface: Pose, unseen: Array
) -> Iterator[tuple[Pose, Pose]]:
    """Moves of the TCP that bring points (N, 3) into view, those that show most a metre first.

    Each rises to one pose before it goes across to the other, since what lies ahead is unseen.
    `held` are the hand and the tool as convex bodies, in the TCP's frame.
    """
    if not len(unseen):
        return
    picture, is_clear = _clear_view(mount, held)
    tcp = invert(base_from_surface) @ start
    points = transform(invert(base_from_surface), unseen[:: 1 + len(unseen) // _MOST_POINTS])
    low, high = points.min(axis=0) - 0.25, points.max(axis=0) + 0.25
    camera_height = (tcp @ mount.tcp_from_camera)[2, 3]
    across = (np.arange(low[axis], high[axis], _STEP) - tcp[axis, 3] for axis in (0, 1))
    shifts = np.array(list(itertools.product(*across, np.array(_HEIGHTS) - camera_height)))
    worth = np.zeros((len(_TURNS), len(shifts)))
    for row, turn in zip(worth, _TURNS, strict=True):
        local = transform(invert(_moved(tcp, np.zeros(3), turn)), points - shifts[:, None])
        u, v = np.moveaxis(picture.project(local).clip(0, _PIXELS - 1).astype(int), -1, 0)
        travel = np.linalg.norm(shifts, axis=1) + _TURN_COST * abs(turn)
        row[:] = (travel > _STEP) * is_clear[v, u].sum(axis=1) / (travel + _LOOK_COST)
    for index in np.argsort(-worth, axis=None)[: np.count_nonzero(worth)]:
        turn, shift = _TURNS[index // len(shifts)], shifts[index % len(shifts)]
        up = _moved(tcp, (shift * (0, 0, 1)).clip(min=0), 0)
        yield base_from_surface @ up, base_from_surface @ _moved(tcp, shift, turn)


def _moved(pose: Pose, shift: Array, turn: float) -> Pose:
    moved = planar_pose(0, 0, 0, turn) @ pose
    moved[:3, 3] = pose[:3, 3] + shift
    return moved


def _clear_view(mount: HandMount, held: Sequence[Array]) -> tuple[Camera, Array]:
    """A coarse camera in the TCP's frame, and which of its pixels show the surface well."""
    focal, middle = _PIXELS / 2 / mount.half_view, _PIXELS / 2
    matrix = np.array([[focal[0], 0, middle], [0, focal[1], middle], [0, 0, 1]])
    picture = Camera(_PIXELS, _PIXELS, matrix, mount.tcp_from_camera, True, mount.tcp_from_camera)
    hidden = fill_hulls((_PIXELS, _PIXELS), map(picture.project, in_sight(held, picture)))
    is_clear = ~grow(hidden, _BORDER + focal.max() * LOOK_MARGIN / _HEIGHTS[1])
    return picture, np.pad(is_clear[_BORDER:-_BORDER, _BORDER:-_BORDER], _BORDER)
