"""The calibration board, placed as a user would: in the hand, or beneath a camera that is on it."""

import mujoco
import numpy as np

from calamari_core.board import SQUARE, board_image
from calamari_core.hand import TCP_OFFSET
from calamari_core.poses import Pose, invert, looking_along, planar_pose
from calamari_sim.bodies import placed
from calamari_sim.scene import Scene

_PIXELS, _MARGIN = 96, 24
_AHEAD = 0.15  # m from the TCP towards the camera, so that the hand hides none of it.


def add_board(spec: mujoco.MjSpec, scene: Scene, base_from_tcp: Pose) -> None:
    image = np.repeat(board_image(_PIXELS, _MARGIN)[..., None], 3, axis=-1)
    rows, columns, _ = image.shape
    texture = spec.add_texture(
        name="board", type=mujoco.mjtTexture.mjTEXTURE_2D, width=columns, height=rows, nchannel=3
    )
    texture.data = image.tobytes()
    material = spec.add_material(name="board", specular=0)
    material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = "board"
    tcp = base_from_tcp[:3, 3]
    if scene.camera.mount:
        body, pose = (
            spec.worldbody,
            planar_pose(tcp[0] + 0.14, 0, scene.table_height + 0.002, np.pi / 2),
        )
    else:
        towards = (scene.camera.position - tcp) / np.linalg.norm(scene.camera.position - tcp)
        facing = looking_along(tcp + _AHEAD * towards, towards)
        body, pose = (
            spec.body("hand"),
            planar_pose(0, 0, TCP_OFFSET) @ invert(base_from_tcp) @ facing,
        )
    half = np.array([columns, rows]) * SQUARE / _PIXELS / 2
    # A thin box shows a flat texture once on its top.
    body.add_geom(
        type=mujoco.mjtGeom.mjGEOM_BOX,
        size=(*half, 0.001),
        material="board",
        contype=0,
        conaffinity=0,
        mass=0,
        **placed(pose),
    )
