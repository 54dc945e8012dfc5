"""The dustpan and the debris as MuJoCo bodies."""

import itertools

import mujoco
import numpy as np

from calamari_core.dustpan import RAMP
from calamari_core.poses import Array, planar_pose
from calamari_sim.bodies import ARM, BOX, DEBRIS, PAN_BASE, placed
from calamari_sim.debris import Sweepings

SHEET = 0.002  # m; the pan's floor and walls
_PAN_MASS, _RUBBER_FRICTION = 0.15, 0.7  # kg; and between its underside and the table
_HANDLE = np.array([0.025, 0.1, 0.012])  # m
# With MuJoCo's soft default, a pushed cube passes through the lip.
_HARD = {"solref": (0.004, 1), "solimp": (0.99, 0.999, 0.001, 0.5, 2), "priority": 2}


def add_sweepings(spec: mujoco.MjSpec, sweepings: Sweepings) -> None:
    spec.option.enableflags |= mujoco.mjtEnableBit.mjENBL_SLEEP  # Resting debris costs nothing.
    _add_pan(spec, sweepings)
    table_height = sweepings.pan.pose[2, 3]
    for index, ((x, y, yaw), size) in enumerate(zip(sweepings.poses, sweepings.sizes, strict=True)):
        pose = planar_pose(x, y, table_height + size / 2, yaw)
        body = spec.worldbody.add_body(name=f"debris{index}", **placed(pose))
        body.add_freejoint()
        body.add_geom(
            type=BOX,
            size=[size / 2] * 3,
            rgba=(*sweepings.color, 1),
            material="matte",
            friction=(0.4, 0, 0),
            contype=DEBRIS,
            conaffinity=ARM | DEBRIS,
            **_HARD,
        )


def _add_pan(spec: mujoco.MjSpec, sweepings: Sweepings) -> None:
    pan = sweepings.pan
    body = spec.worldbody.add_body(name="pan", **placed(pan.pose))
    half, depth, height = pan.opening / 2, pan.depth, pan.height
    # The floor reaches below the table, so that its lip is a knife edge and nothing gets under.
    floor = [(-RAMP / 2, -SHEET / 2), (RAMP, SHEET), (depth, SHEET), (depth, -0.01), (0, -0.01)]
    wall = [(0, 0), (depth, 0), (depth, height)]
    back = list(itertools.product((depth, depth + SHEET), (0, height)))
    handle = list(itertools.product((depth, depth + _HANDLE[1]), (height - _HANDLE[2], height)))
    parts = [
        _prism(floor, -half, half),
        _prism(wall, -half - SHEET, -half),
        _prism(wall, half, half + SHEET),
        _prism(back, -half - SHEET, half + SHEET),
        _prism(handle, -_HANDLE[0] / 2, _HANDLE[0] / 2),
    ]
    for index, vertices in enumerate(parts):
        spec.add_mesh(name=f"pan{index}", uservert=vertices.ravel())
        body.add_geom(
            type=mujoco.mjtGeom.mjGEOM_MESH,
            meshname=f"pan{index}",
            rgba=(*sweepings.pan_color, 1),
            contype=0,
            conaffinity=ARM | DEBRIS,
            mass=_PAN_MASS / len(parts),
        )
    if sweepings.pan_slides:
        body.add_freejoint()
        body.add_geom(
            type=BOX,
            pos=(0, depth / 2, SHEET / 2),
            size=(half, depth / 2, SHEET / 2),
            friction=(_RUBBER_FRICTION, 0, 0),
            contype=PAN_BASE,
            conaffinity=0,
            group=5,  # Not drawn.
            mass=0,
            **_HARD,
        )


def _prism(profile: list[tuple[float, float]], left: float, right: float) -> Array:
    """A (y, z) profile drawn out along x."""
    return np.array([(x, y, z) for x in (left, right) for y, z in profile])
