"""The paper's two uses of physics: dropping an object, and standing it on a block."""

import mujoco
import numpy as np
import trimesh
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from calamari_core.poses import Array, Pose, make_pose, transform
from calamari_sim.bodies import BOX, placed, set_solid_mass

_TIMESTEP = 0.002  # s
_DROP_HEIGHT, _DROP_TIME = 0.4, 2.0  # m and s
_STAND_TIME = 500 / 240  # s; the paper's 500 steps
_BLOCK = np.array([0.06, 0.119, 0.03])  # m
_BLOCK_AT = np.array([100.0, 0, 0])  # Out of a drop's way.
_RELEASE_GAP = 0.0005  # m
_SPREAD = 0.05  # m from the middle of the table


class Trials:
    """Contact is with the mesh's convex hull, which is exact on a table. Mass is the solid's."""

    def __init__(self, mesh: trimesh.Trimesh) -> None:
        self._vertices = np.asarray(mesh.convex_hull.vertices)
        spec = mujoco.MjSpec()
        spec.option.timestep, spec.option.cone = _TIMESTEP, mujoco.mjtCone.mjCONE_ELLIPTIC
        spec.default.geom.solref, spec.default.geom.friction = (0.005, 1), (0.6, 0.005, 0.0001)
        spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=(0, 0, 1))
        spec.worldbody.add_geom(type=BOX, pos=_BLOCK_AT + _BLOCK * (0, 0, 0.5), size=_BLOCK / 2)
        spec.add_mesh(name="hull", uservert=self._vertices.ravel())
        body = spec.worldbody.add_body()
        set_solid_mass(body, mesh, 700 * mesh.volume)  # Wood.
        body.add_freejoint()
        body.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname="hull")
        self._model = spec.compile()
        self._data = mujoco.MjData(self._model)

    def drop(self, rng: Generator) -> Pose:
        """`table_from_mesh` after a fall from a random orientation, moved back into view."""
        start = make_pose((0, 0, _DROP_HEIGHT), Rotation.random(rng=rng).as_matrix())
        pose = self._simulate(start, _DROP_TIME)
        middle = transform(pose, self._vertices).mean(axis=0)
        pose[:2, 3] += rng.uniform(-_SPREAD, _SPREAD, 2) - middle[:2]
        return pose

    def stand(self, table_from_mesh: Pose, rotation: Array, center: Array) -> float:
        """Turn it about `center`, set that over the block, let go; how high (m) it then stands."""
        pose = make_pose(_BLOCK_AT, rotation) @ make_pose(-center) @ table_from_mesh
        pose[2, 3] += _BLOCK[2] + _RELEASE_GAP - transform(pose, self._vertices)[:, 2].min()
        heights = transform(self._simulate(pose, _STAND_TIME), self._vertices)[:, 2] - _BLOCK[2]
        return float(heights.max()) if heights.min() > -_BLOCK[2] / 2 else 0.0

    def _simulate(self, start: Pose, duration: float) -> Pose:
        data = self._data
        mujoco.mj_resetData(self._model, data)
        data.qpos = np.concatenate(list(placed(start).values()))
        mujoco.mj_step(self._model, data, round(duration / _TIMESTEP))
        return make_pose(data.qpos[:3], Rotation.from_quat(np.roll(data.qpos[3:], -1)).as_matrix())
