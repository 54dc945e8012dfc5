"""What one planning step is given, and what its costs see.

Places are (x, y, z, yaw) of the tool's face, unrolled about the goal: z = 0 is the surface, and the
goal lies at the origin along x. Shapes: S samples, H steps of the horizon.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from torch import Tensor

from calamari_core.poses import Array

FACE_POINTS, OBSTACLES = 64, 12  # Fixed, so that one compiled step serves every tool and scene.
MEMO = 16  # Numbers that a contact model may keep from an observation.


class Problem(NamedTuple):
    start: Tensor  # The present place.
    last_action: Tensor
    bounds: Tensor  # The largest action: along the surface (m), along the normal (m), in yaw (rad).
    goal_size: Tensor  # Length and width
    then: Tensor  # The next goal's x, y, yaw, length and width
    pass_reach: Tensor  # Half axes of the ellipse in which that one takes over; zero with none.
    joint_turns: Tensor  # How each joint turns with x, y and yaw.
    joint_room: Tensor  # rad to each joint's lower and upper limit
    leverage: Tensor  # Of the arm over its friction; then its slope in x, y and yaw.
    obstacles: Tensor  # The nearest tops.
    body_boxes: Tensor  # See `calamari_motion.footprint`.
    face_points: Tensor  # Even samples of the contact face, in its frame.
    face_area: Tensor  # m^2
    observed: Tensor  # What the contact model's `observe` returned, if it has one.
    observed_at: Tensor  # The place at that time.


_SHAPES = dict(
    zip(
        Problem._fields,
        [
            (4,),
            (4,),
            (3,),
            (2,),
            (5,),
            (2,),
            (3, 7),
            (2, 7),
            (4,),
            (OBSTACLES, 3),
            (4, 5),
            (2, FACE_POINTS),
            (),
            (MEMO,),
            (4,),
        ],
        strict=True,
    )
)
_SIZES = [math.prod(shape) for shape in _SHAPES.values()]


class Packed:
    """A `Problem` as one vector, since each further tensor costs a compiled call time."""

    def __init__(self) -> None:
        self.vector = np.zeros(sum(_SIZES), np.float32)
        parts = np.split(self.vector, np.cumsum(_SIZES)[:-1])
        self._views: dict[str, Array] = {
            name: part.reshape(shape)
            for (name, shape), part in zip(_SHAPES.items(), parts, strict=True)
        }
        self.set(joint_room=[[-9], [9]], leverage=(9, 0, 0, 0), obstacles=(9, 9, 0))

    def set(self, **values: ArrayLike) -> None:
        for name, value in values.items():
            self._views[name][...] = value


def unpack(vector: Tensor) -> Problem:
    parts = zip(vector.split(_SIZES), _SHAPES.values(), strict=True)
    return Problem(*(part.view(shape) for part, shape in parts))


class Contact(NamedTuple):
    """Where the tool would touch."""

    center: Tensor  # (S, H, 3)
    yaw: Tensor  # (S, H)
    points: Tensor  # (2, P), or (S, H, 2, P): even samples about the centre, before the yaw
    area: Tensor  # (S, H) m^2
    gap: Tensor  # (S, H) m above the surface; negative when it penetrates


class Rollouts(NamedTuple):
    places: Tensor  # (S, H, 4)
    changes: Tensor  # (S, H, 4) of the action, from the step before
    passed: Tensor  # (S, H) whether the goal is done, so that the next one counts
    contact: Contact


# It may also have a method `observe(Sensed)`, which gives MEMO numbers five times a second.
ContactModel = Callable[[Tensor, Tensor, Problem], Contact]  # From places and actions (S, H, 4).
Cost = Callable[[Rollouts, Problem], Tensor]  # (S, H), in metres of distance that it is worth.
