"""What several nodes must agree on: where the arm may go, and how its controller is tuned."""

import numpy as np

from calamari_core.poses import Array
from calamari_core.settings import Metres, Range, Settings, setting


class Workspace(Settings):
    """Boxes in the robot's base frame."""

    x: Range[Metres] = setting((0.2, 0.8), "m", "Where the hand's TCP may be, along x.")
    y: Range[Metres] = setting((-0.45, 0.45), "m", "Where the hand's TCP may be, along y.")
    z: Range[Metres] = setting((-0.1, 0.72), "m", "Where the hand's TCP may be, along z.")
    tilt: float = setting(0.6, "rad", "Most that the hand may lean from straight down.", gt=0, le=2)
    surface_x: Range[Metres] = setting((0.27, 0.75), "m", "The surface to work on, along x.")
    surface_y: Range[Metres] = setting((-0.36, 0.36), "m", "The surface to work on, along y.")

    @property
    def bounds(self) -> Array:
        """The TCP's lower and upper corner, (2, 3)."""
        return np.transpose([self.x, self.y, self.z])

    @property
    def surface_bounds(self) -> Array:
        """The lower and upper corner of the box that the surface lies in, (2, 3)."""
        return np.transpose([self.surface_x, self.surface_y, (self.z[0] - 0.3, self.z[1])])

    def contains(self, position: Array) -> bool:
        return bool(inside(self.bounds, position))


class Impedance(Settings):
    """Gains of the Cartesian impedance controller. On hardware they must match CRISP's."""

    stiffness: float = setting(900.0, "N/m", "Translational stiffness.", ge=100, le=3000)
    damping: float = setting(75.0, "N s/m", "Translational damping.", ge=10, le=200)
    rotational_stiffness: float = setting(60.0, "N m/rad", "Rotational stiffness.", ge=5, le=100)
    tilt_damping: float = setting(10.0, "N m s/rad", "Damping about base x and y.", ge=1, le=20)
    yaw_damping: float = setting(4.0, "N m s/rad", "Damping about base z.", ge=1, le=20)


def inside(bounds: Array, points: Array) -> Array:
    """Which points (..., D) lie in the box (2, D)."""
    return np.asarray(((points >= bounds[0]) & (points <= bounds[1])).all(axis=-1))
