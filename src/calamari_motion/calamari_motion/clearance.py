"""Whether the arm, with its hand open, keeps clear of itself, the table and what stands on it."""

import itertools
from enum import IntEnum
from typing import NamedTuple

import mujoco
import numpy as np

from calamari_core.hand import MAX_OPENING
from calamari_core.poses import Array, Pose, make_pose, quaternion_of
from calamari_motion.model import FINGERS, arm_spec, drop_visuals

_CELL = 0.03  # m; obstacles become one column for each such square of the table.
_TRAVEL_GAP = 0.022  # m; the arm can stray from a path by the bridge's lead.


class _Part(IntEnum):
    COLUMN = 0  # The robot's base and shoulder.
    ELBOW = 1
    WRIST = 2
    PALM = 3
    FINGER = 4
    LOAD = 5  # The thing to be moved.
    TABLE = 6
    OBSTACLE = 7


class Situation(NamedTuple):
    base_from_load: Pose | None = None  # While it rests. Its points are in this frame.
    tcp_from_load: Pose | None = None  # While it is held.
    close: bool = False  # On the short, slow line to or from a grasp or a release.


def _least_gaps(close: bool, held: bool) -> Array:
    """In m, for each pair of parts; minus infinity where they may touch."""
    gaps = np.full((len(_Part), len(_Part)), -np.inf)
    arm, hand = slice(_Part.ELBOW, _Part.FINGER + 1), slice(_Part.PALM, _Part.FINGER + 1)
    gaps[_Part.COLUMN, _Part.WRIST : _Part.FINGER + 1] = _TRAVEL_GAP
    gaps[_Part.ELBOW, hand] = 0.005
    gaps[arm, _Part.LOAD :] = 0.008 if close else _TRAVEL_GAP
    gaps[_Part.ELBOW : _Part.PALM, _Part.TABLE :] = [[0.035], [0.015 if close else _TRAVEL_GAP]]
    if close:
        gaps[hand, _Part.TABLE] = 0.002
    if close or held:
        gaps[hand, _Part.LOAD] = -np.inf  # A grasp is checked on the points, not on their hull.
    if held:
        gaps[_Part.WRIST, _Part.LOAD], gaps[_Part.COLUMN, _Part.LOAD] = 0.005, _TRAVEL_GAP
        gaps[_Part.LOAD, _Part.TABLE :] = (-np.inf, -0.004) if close else _TRAVEL_GAP
    return np.asarray(np.maximum(gaps, gaps.T))


_LEAST_GAPS = {case: _least_gaps(*case) for case in itertools.product((False, True), (False, True))}
_PART_OF_BODY = {
    **{f"fr3_link{n}": _Part(n // 3) for n in range(8)},
    **dict.fromkeys(FINGERS, _Part.FINGER),
    "hand": _Part.PALM,
    "load": _Part.LOAD,
    "table": _Part.TABLE,
    "obstacles": _Part.OBSTACLE,
}


class Clearance:
    def __init__(
        self, base_from_table: Pose, obstacles: Array, load: Array | None, with_table: bool = True
    ) -> None:
        """`obstacles` and `load` are points (N, 3) in the table's frame."""
        spec = arm_spec(MAX_OPENING)
        drop_visuals(spec)
        for geom in spec.geoms:
            if geom.type != mujoco.mjtGeom.mjGEOM_MESH:
                spec.delete(geom)
        where = {"pos": base_from_table[:3, 3], "quat": np.roll(quaternion_of(base_from_table), 1)}
        table = spec.worldbody.add_body(name="table", **where)
        if with_table:  # It is endless, so a leaning one would cut through the robot.
            table.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=(0, 0, 1))
        fixed = spec.worldbody.add_body(name="obstacles", **where)
        for low, high in _columns(obstacles):
            fixed.add_geom(
                type=mujoco.mjtGeom.mjGEOM_BOX, pos=(low + high) / 2, size=(high - low) / 2
            )
        if load is not None:
            spec.add_mesh(name="load", uservert=load.ravel(), maxhullvert=128)
            body = spec.worldbody.add_body(name="load")
            body.add_freejoint()
            body.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname="load")
        ever_checked = np.isfinite(np.max([*_LEAST_GAPS.values()], axis=0))
        for geom in spec.geoms:
            part = _PART_OF_BODY[geom.parent.name]
            geom.contype, geom.conaffinity = (
                1 << part,
                ever_checked[part] @ 2 ** np.arange(len(_Part)),
            )
            geom.margin = 0.035 if part is _Part.ELBOW else _TRAVEL_GAP
        spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_MULTICCD
        self._model = model = spec.compile()
        self._data = mujoco.MjData(model)
        self._parts = np.array([_PART_OF_BODY[model.body(body).name] for body in model.geom_bodyid])

    def is_clear(self, joints: Array, base_from_tcp: Pose, situation: Situation) -> bool:
        model, data = self._model, self._data
        data.qpos[:7], held = joints, situation.tcp_from_load
        if model.nq > 7:
            load = situation.base_from_load if held is None else base_from_tcp @ held
            load = make_pose((0, 0, 9)) if load is None else load
            data.qpos[7:10] = load[:3, 3]
            mujoco.mju_mat2Quat(data.qpos[10:], load[:3, :3].ravel())
        mujoco.mj_kinematics(model, data)
        mujoco.mj_collision(model, data)
        least = _LEAST_GAPS[situation.close, held is not None]
        return bool((data.contact.dist >= least[tuple(self._parts[data.contact.geom].T)]).all())


def _columns(points: Array) -> list[Array]:
    """Boxes (2, 3) around the points and down to the table, since depth hides undersides."""
    cells, cell_of = np.unique(np.floor(points[:, :2] / _CELL) @ (1, 1000), return_inverse=True)
    members = (points[cell_of == cell] for cell in range(len(cells)))
    return [
        np.array([(*own.min(axis=0)[:2] - 0.001, 0), own.max(axis=0) + 0.001]) for own in members
    ]
