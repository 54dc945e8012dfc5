"""What the builders of MuJoCo bodies share."""

import mujoco
import numpy as np

from calamari_core.poses import Array, Pose, quaternion_of

BOX, CYLINDER = mujoco.mjtGeom.mjGEOM_BOX, mujoco.mjtGeom.mjGEOM_CYLINDER
# Collision bits. A geom's `contype` says what it is, and its `conaffinity` what may touch it.
ARM, DEBRIS, PAN_BASE = 1, 2, 4


def placed(pose: Pose) -> dict[str, Array]:
    return {"pos": pose[:3, 3], "quat": np.roll(quaternion_of(pose), 1)}
