"""What several nodes must agree on: where and how the arm may go, and its controller's gains."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from calamari_core.errors import bad_input
from calamari_core.poses import Array
from calamari_core.settings import Metres, Range, Settings, setting

MAX_DRAG = 0.5  # Share of the force limit that a moving arm may add, to overcome its damping.
_LEVEL_TILT = 0.7  # rad
POSTURE_STIFFNESS, POSTURE_DAMPING = 30.0, 2.0  # N m/rad and N m s/rad, in the null space


class Workspace(Settings):
    """Boxes in the robot's base frame."""

    x: Range[Metres] = setting((0.2, 0.8), "m", "Where the hand's TCP may be, along x.")
    y: Range[Metres] = setting((-0.45, 0.45), "m", "Where the hand's TCP may be, along y.")
    z: Range[Metres] = setting((-0.1, 0.72), "m", "Where the hand's TCP may be, along z.")
    tilt: float = setting(0.6, "rad", "Most that the hand may lean from straight down.", gt=0, le=2)
    surface_x: Range[Metres] = setting((0.27, 0.75), "m", "The surface to work on, along x.")
    surface_y: Range[Metres] = setting((-0.36, 0.36), "m", "The surface to work on, along y.")
    surface_z: Range[Metres] = setting((-0.4, 0.72), "m", "The surface to work on, along z.")
    surface_corners: tuple[Metres, ...] | None = setting(
        None,
        "m",
        "In place of depth: x, y, z of three corners of a flat surface, in turn.",
        min_length=9,
        max_length=9,
    )

    @model_validator(mode="after")
    def _corners_span_a_rectangle(self) -> Self:
        if (corners := self.corners) is not None:
            sides = np.diff(corners[:3], axis=0)
            lengths = np.linalg.norm(sides, axis=1)
            if not (
                0.1 <= lengths.min() <= lengths.max() <= 2
                and abs(sides[0] @ sides[1]) < 0.1 * lengths.prod()
            ):
                raise ValueError(
                    "`surface_corners` must make a right angle, with sides of 0.1 to 2 m"
                )
        return self

    @property
    def corners(self) -> Array | None:
        """All four (4, 3) of a surface that is given."""
        if self.surface_corners is None:
            return None
        first, second, third = np.reshape(self.surface_corners, (3, 3))
        return np.array([first, second, third, first + third - second])

    @property
    def leans(self) -> bool:
        """Whether the cell is set up for more than level surfaces."""
        return self.tilt > _LEVEL_TILT

    @property
    def surface_tilt(self) -> float:
        """The steepest surface (rad) that the hand can follow, with room to lean further."""
        return max(self.tilt - 0.25, 0)

    @property
    def bounds(self) -> Array:
        """The TCP's lower and upper corner, (2, 3)."""
        return np.transpose([self.x, self.y, self.z])

    @property
    def surface_bounds(self) -> Array:
        """The lower and upper corner of the box that the surface lies in, (2, 3)."""
        return np.transpose([self.surface_x, self.surface_y, self.surface_z])

    def contains(self, position: Array) -> bool:
        return bool(inside(self.bounds, position))


class Limits(Settings):
    speed: float = setting(0.12, "m/s", "Fastest streamed motion.", gt=0, le=0.25)
    travel_speed: float = setting(
        0.05, "m/s", "Speed of paths; it sets impact force.", gt=0, le=0.25
    )
    turn_rate: float = setting(0.5, "rad/s", "Fastest rotation.", gt=0, le=1.5)
    force: float = setting(15.0, "N", "Force that halts the arm, and caps the lead.", ge=5, le=30)
    travel_force: float = setting(10.0, "N", "Force that halts a path.", ge=3, le=30)
    torque: float = setting(3.0, "N m", "Caps the rotational lead.", ge=0.5, le=5)
    command_timeout: float = setting(0.08, "s", "Age of a stale command.", ge=0.05, le=0.5)
    impact_force: float | None = setting(
        None, "N", "If given, no motion is so fast that a rigid hit would pass it.", ge=10, le=300
    )


class Impedance(Settings):
    """Gains of the Cartesian impedance controller, unless a task sets the stiffness."""

    stiffness: float = setting(900.0, "N/m", "Translational stiffness.", ge=100, le=3000)
    damping: float = setting(75.0, "N s/m", "Translational damping.", ge=10, le=200)
    rotational_stiffness: float = setting(60.0, "N m/rad", "Rotational stiffness.", ge=5, le=100)
    tilt_damping: float = setting(10.0, "N m s/rad", "Damping about base x and y.", ge=1, le=20)
    yaw_damping: float = setting(4.0, "N m s/rad", "Damping about base z.", ge=1, le=20)
    caps: tuple[Annotated[float, Field(le=3000)], Annotated[float, Field(le=300)]] = setting(
        (900.0, 60.0), "N/m, N m/rad", "Most stiffness that the controller accepts from a task."
    )

    @property
    def default_stiffness(self) -> Array:
        """(6,) along and about the base's axes."""
        return np.repeat([self.stiffness, self.rotational_stiffness], 3)

    @property
    def most(self) -> Array:
        """The highest stiffness (6,)."""
        return np.asarray(np.maximum(np.repeat(self.caps, 3), self.default_stiffness))

    @property
    def dampings(self) -> Array:
        return np.array([self.damping] * 3 + [self.tilt_damping] * 2 + [self.yaw_damping])

    def require_allowed(self, stiffness: Array) -> None:
        least, most = np.repeat((100, 5), 3), self.most
        if not ((least <= stiffness) & (stiffness <= most)).all():
            raise bad_input(
                f"The stiffness {stiffness.tolist()} is outside what the controller accepts, "
                f"{least[::3].tolist()} to {most[::3].tolist()}. Change it, or `impedance.caps`."
            )


def posture_for(leaning: bool) -> Array:
    """The weights (7,) of the controller's null-space spring.

    Holding joints 3 and 5 keeps the arm in one upright plane, where the wrist is strong. But a
    leaning hand turns joint 5 far: a spring there would wind up, and snap the elbow through.
    """
    return np.array([0, 0, 1, 0, int(not leaning), 0, 0])


def inside(bounds: Array, points: Array) -> Array:
    """Which points (..., D) lie in the box (2, D)."""
    return np.asarray(((points >= bounds[0]) & (points <= bounds[1])).all(axis=-1))
