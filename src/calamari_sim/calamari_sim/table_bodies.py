"""The work surface as MuJoCo geoms: a slab, a whiteboard, or part of a drum."""

import mujoco
import numpy as np

from calamari_core.contact import ContactPatch
from calamari_core.poses import make_pose, planar_pose, rotation_matrix
from calamari_sim.bodies import BOX, CYLINDER, placed
from calamari_sim.scene import Scene

_THICKNESS = 0.04  # m
_FRAME, _TRAY = 0.025, 0.07  # m that they stand out from a whiteboard
_FACETS = 80


def add_table(spec: mujoco.MjSpec, scene: Scene) -> None:
    rows, columns, _ = scene.table_texture.shape
    texture = spec.add_texture(
        name="table", type=mujoco.mjtTexture.mjTEXTURE_2D, width=columns, height=rows, nchannel=3
    )
    texture.data = scene.table_texture.tobytes()
    top = spec.add_material(name="table", specular=0.1, shininess=0.2)
    top.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = "table"
    table, world = scene.table, spec.worldbody
    if table.surface.curvature:
        _add_drum(spec, table.surface)
        return
    (x, y), half = scene.table_bounds.mean(axis=0), np.ptp(scene.table_bounds, axis=0) / 2
    slab = placed(table.pose_at(x, y, -_THICKNESS / 2))
    world.add_geom(name="table", type=BOX, size=(*half, _THICKNESS / 2), material="table", **slab)
    if table.is_whiteboard:
        bar = _FRAME / 2
        for across, along, size in (
            (half[0] + bar, 0, (bar, half[1] + _FRAME, _FRAME)),
            (-half[0] - bar, 0, (bar, half[1] + _FRAME, _TRAY)),
            *((0, side * (half[1] + bar), (half[0], bar, _FRAME)) for side in (1, -1)),
        ):
            where = placed(table.pose_at(x + across, y + along, 0))
            world.add_geom(type=BOX, size=size, rgba=(0.55, 0.56, 0.58, 1), **where)


def _add_drum(spec: mujoco.MjSpec, surface: ContactPatch) -> None:
    """An exact cylinder is what is touched, and a strip of it is what is seen."""
    radius, world = 1 / surface.curvature, spec.worldbody
    lying = planar_pose(0, 0, -radius) @ make_pose(rotation=rotation_matrix((0, np.pi / 2, 0)))
    size = (radius, surface.length / 2, 0)
    world.add_geom(name="table", type=CYLINDER, size=size, group=5, **placed(surface.pose @ lying))
    shares = np.stack(np.meshgrid((0, 1), np.linspace(0, 1, _FACETS + 1)), axis=-1).reshape(-1, 2)
    places = np.pad((shares - 0.5) * (surface.length, surface.width), ((0, 0), (0, 1)))
    spec.add_mesh(
        name="drum",
        uservert=surface.points_at(places).ravel(),
        usertexcoord=shares.ravel(),
        userface=(2 * np.arange(_FACETS)[:, None] + (0, 1, 3, 0, 3, 2)).ravel(),
        inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
    )
    world.add_geom(
        type=mujoco.mjtGeom.mjGEOM_MESH, meshname="drum", material="table", contype=0, conaffinity=0
    )
