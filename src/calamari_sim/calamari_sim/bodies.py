"""What the builders of MuJoCo bodies share."""

from typing import TYPE_CHECKING

import mujoco
import numpy as np

from calamari_core.poses import Array, Pose, quaternion_of

if TYPE_CHECKING:
    import trimesh

BOX, CYLINDER = mujoco.mjtGeom.mjGEOM_BOX, mujoco.mjtGeom.mjGEOM_CYLINDER
# Collision bits. A geom's `contype` says what it is, and its `conaffinity` what may touch it.
ARM, DEBRIS, PAN_BASE = 1, 2, 4


def set_solid_mass(body: mujoco.MjsBody, mesh: "trimesh.Trimesh", mass: float) -> None:
    inertia = mesh.moment_inertia * mass / mesh.mass
    body.explicitinertial, body.ipos, body.mass = True, mesh.center_mass, mass
    body.fullinertia = inertia[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]]


def placed(pose: Pose) -> dict[str, Array]:
    return {"pos": pose[:3, 3], "quat": np.roll(quaternion_of(pose), 1)}
