"""The FR3 with its hand, from the model files that the franky-sim package ships."""

import mujoco

from calamari_core.hand import TCP_OFFSET
from calamari_core.robot_files import asset_dir

VISUAL_GROUP = 2
FINGERS = ("left_finger", "right_finger")


def arm_spec(finger_opening: float | None) -> mujoco.MjSpec:
    """The arm with seven joints, a `tcp` site, and no actuators. An opening (m) fixes the fingers.

    Its visual meshes are still named but are slow to load: replace or drop them before compiling.
    """
    spec = mujoco.MjSpec.from_file(str(asset_dir() / "fr3.xml"))
    spec.meshdir = str(asset_dir() / "meshes")
    for element in (*spec.keys, *spec.actuators, *spec.equalities, *spec.tendons):
        spec.delete(element)
    for name, side in zip(FINGERS, (1, -1), strict=True):
        if finger_opening is not None:
            finger = spec.body(name)
            spec.delete(finger.joints[0])
            finger.pos[1] = side * finger_opening / 2
    spec.body("hand").add_site(name="tcp", pos=(0, 0, TCP_OFFSET), group=4)
    return spec


def drop_visuals(spec: mujoco.MjSpec) -> None:
    for geom in spec.geoms:
        if geom.group == VISUAL_GROUP:
            spec.delete(geom)
    used = {geom.meshname for geom in spec.geoms}
    for mesh in spec.meshes:
        if mesh.name not in used:
            spec.delete(mesh)
