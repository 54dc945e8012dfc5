"""The ways in which a thing can lie, including on a curved side."""

import numpy as np

from calamari_core.poses import Array
from reorient_planner.proposals import thinned

_COUNT = 1500
_BASIN = 0.4  # rad
_LEVEL = 0.0007  # m; a side that rolls is no lower anywhere along it.


def resting_normals(points: Array, center: Array) -> Array:
    """Outward normals (N, 3) in which the centre of mass is locally lowest, lowest first."""
    heights = 1 - (2 * np.arange(_COUNT) + 1) / _COUNT
    turns = np.sqrt(1 - heights**2) * np.exp(2.39996j * np.arange(_COUNT))  # The golden angle.
    normals = np.column_stack([turns.real, turns.imag, heights])
    depths = (normals @ (points - center).T).max(axis=1)
    lowest_near = np.where(normals @ normals.T > np.cos(_BASIN), depths, np.inf).min(axis=1)
    resting = np.flatnonzero(depths < lowest_near + _LEVEL)
    return thinned(normals[resting[np.argsort(depths[resting])]], _BASIN, 16)
