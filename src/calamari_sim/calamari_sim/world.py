"""The MuJoCo model of a scene: table, specks, light, camera, and the arm with its tool."""

import mujoco
import numpy as np

from calamari_core.hand import TCP_OFFSET
from calamari_core.poses import Array, Pose, invert, make_pose, planar_pose, rotation_matrix
from calamari_core.tool import Tool
from calamari_motion.kinematics import finger_opening
from calamari_motion.model import arm_spec
from calamari_sim.board_body import add_board
from calamari_sim.bodies import ARM, BOX, CYLINDER, DEBRIS, PAN_BASE, placed
from calamari_sim.bristles import add_bristles
from calamari_sim.canvas import DOT_SIZE
from calamari_sim.clutter import add_obstacles
from calamari_sim.objects import BUTTON_HEIGHT, BUTTON_RADIUS, Button
from calamari_sim.piece_bodies import add_finger_drives, add_pieces
from calamari_sim.robot_visuals import lighten_visuals
from calamari_sim.scene import Scene
from calamari_sim.sweep_bodies import add_sweepings
from calamari_sim.table_bodies import add_table

TIMESTEP = 0.001  # s; the impedance loop is unstable at 250 Hz.
_FLOOR_DROP = 0.75  # m below the table top
_SPECK_HEIGHT = 0.0005  # m
_FRICTION = 0.4
_MIN_SPAN = 0.04  # m; a thinner head is held upright by its own stiffness, not by the pad's.
_SHAPES = {"box": BOX, "cylinder": CYLINDER, "sphere": mujoco.mjtGeom.mjGEOM_SPHERE}
_BUTTON_STIFFNESS = 2500.0  # N/m
INTRUDER_RADIUS = 0.02  # m
_UNSEEN = {"group": 5, "contype": 0, "conaffinity": ARM}
_VISUAL_ONLY = {"contype": 0, "conaffinity": 0}


def build_model(scene: Scene, tool: Tool | None, start: Pose | None = None) -> mujoco.MjModel:
    """Fingers that hold a tool are fixed. A board faces the camera with the TCP at `start`."""
    spec = arm_spec(finger_opening(tool) if tool else None)
    spec.option.timestep = TIMESTEP
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    lighten_visuals(spec)
    if tool:
        _add_tool(spec, tool, scene.grasp_tilt)
    else:
        add_finger_drives(spec)
    for geom in spec.geoms:
        geom.conaffinity = 0  # The arm collides with the world, not with itself.
    for body in spec.bodies[1:]:
        body.gravcomp = 1  # As a Franka does, given the right payload.
    _add_furniture(spec, scene)
    _add_cameras_and_light(spec, scene)
    for index, button in enumerate(scene.buttons):
        _add_button(spec, f"button{index}", button, scene.table_height)
    specks = scene.specks
    marks = [
        (*mark, specks.size, 1.0) for mark in zip(specks.positions, specks.colors, strict=True)
    ]
    if scene.canvas and tool:
        marks += [(dot, tool.spec.color, DOT_SIZE, 0.5) for dot in scene.canvas.dots]
    for index, (position, color, size, thickness) in enumerate(marks):
        spec.worldbody.add_geom(
            name=f"speck{index}",
            type=BOX,
            **placed(scene.table.pose_at(position[0], position[1], 0)),
            size=(size / 2, size / 2, thickness * _SPECK_HEIGHT),
            rgba=(*color, 1),
            material="matte",
            **_VISUAL_ONLY,
        )
    for geom in spec.geoms:
        if geom.conaffinity:
            geom.contype, geom.conaffinity = 0, ARM | DEBRIS | PAN_BASE  # Fixtures never collide.
    if scene.sweepings:
        add_sweepings(spec, scene.sweepings)
    add_obstacles(spec, scene.obstacles, scene.table_height)
    add_pieces(spec, scene.pieces)
    if scene.board and start is not None:
        add_board(spec, scene, start)
    intruder = spec.worldbody.add_body(mocap=True, pos=(0, 0, 5))  # Out of the way until a fault.
    intruder.add_geom(name="intruder", size=(INTRUDER_RADIUS, 0, 0), priority=2, **_UNSEEN)
    return spec.compile()


def _add_tool(spec: mujoco.MjSpec, tool: Tool, tilt: Array) -> None:
    hand_from_tool = make_pose((0, 0, TCP_OFFSET), rotation_matrix(tilt)) @ invert(
        tool.tool_from_tcp
    )
    grip = spec.body("hand").add_body(name="tool", **placed(hand_from_tool))
    # A rigid pad chatters. This one gives as foam does: an even bed of springs under its face.
    pad = grip.add_body(name="pad")
    stiffness, spans = tool.spec.pad_stiffness, np.ptp(tool.outline, axis=0).clip(_MIN_SPAN)
    for kind, axis, spring in (
        (mujoco.mjtJoint.mjJNT_SLIDE, (0, 0, 1), stiffness),
        (mujoco.mjtJoint.mjJNT_HINGE, (1, 0, 0), stiffness * spans[1] ** 2 / 12),
        (mujoco.mjtJoint.mjJNT_HINGE, (0, 1, 0), stiffness * spans[0] ** 2 / 12),
    ):
        joint = pad.add_joint(type=kind, axis=axis, armature=2e-5 * spring, frictionloss=0)
        joint.stiffness[0], joint.damping[0] = spring, 0.01 * spring
    size = np.ptp(np.vstack(tool.parts), axis=0)
    for body in (grip, pad):
        body.explicitinertial, body.mass = True, tool.spec.mass / 2
        body.ipos = tool.spec.center_of_mass
        body.inertia = body.mass / 12 * (size @ size - size**2)
    surface = {"friction": (_FRICTION, 0, 0), "solref": (0.005, 1), "priority": 1}
    touching = ["tool0"]
    for index, part in enumerate(tool.parts):
        color = (0.45, 0.3, 0.18, 1) if index else (*tool.spec.color, 1)
        if tool.spec.bristles and not index:
            touching = add_bristles(pad, tool, rgba=color, **surface)
            continue
        spec.add_mesh(name=f"tool{index}", uservert=part.ravel(), maxhullvert=64)
        (grip if index else pad).add_geom(
            name=f"tool{index}",
            type=mujoco.mjtGeom.mjGEOM_MESH,
            meshname=f"tool{index}",
            rgba=color,
            **surface,
        )
    # MuJoCo's stiff friction lifts whatever slides, which makes a hard pad hop.
    for name in touching:
        rubbing = spec.add_pair(geomname1=name, geomname2="table", solreffriction=(0.1, 1))
        rubbing.friction[:2], rubbing.solref = _FRICTION, (0.005, 1)


def _add_furniture(spec: mujoco.MjSpec, scene: Scene) -> None:
    add_table(spec, scene)
    spec.add_material(name="matte", specular=0)
    world, height = spec.worldbody, scene.table_height
    floor = height - _FLOOR_DROP
    for position, size, color in (
        ((0, 0, floor), (6, 6, 0.01), scene.floor_color),
        ((-0.03, 0, floor / 2), (0.14, 0.14, -floor / 2), (0.25, 0.25, 0.27)),
    ):
        world.add_geom(type=BOX, pos=position, size=size, rgba=(*color, 1), **_VISUAL_ONLY)
    for prop in scene.props:
        length, _, rise = prop.half_size
        world.add_geom(
            type=_SHAPES[prop.shape],
            size=(length, rise, 0) if prop.shape == "cylinder" else prop.half_size,
            rgba=(*prop.color, 1),
            **placed(planar_pose(prop.position[0], prop.position[1], height + rise, prop.yaw)),
        )


def _add_button(spec: mujoco.MjSpec, name: str, button: Button, table_height: float) -> None:
    """A sprung, coloured cap in a steel collar."""
    collar_height, cap_height = 0.5 * BUTTON_HEIGHT, 0.7 * BUTTON_HEIGHT
    collar = spec.worldbody.add_body(name=name, pos=(*button.position, table_height + button.rise))
    cap = collar.add_body(gravcomp=1)
    joint = cap.add_joint(name=name, type=mujoco.mjtJoint.mjJNT_SLIDE, axis=(0, 0, -1))
    joint.range, joint.stiffness[0], joint.damping[0] = (0, 0.002), _BUTTON_STIFFNESS, 20
    for body, radius, height, top, color in (
        (collar, BUTTON_RADIUS + 0.007, collar_height, collar_height, (0.5, 0.5, 0.52)),
        (cap, BUTTON_RADIUS, cap_height, BUTTON_HEIGHT, button.color),
    ):
        size, position = (radius, height / 2, 0), (0, 0, top - height / 2)
        body.add_geom(type=CYLINDER, size=size, pos=position, rgba=(*color, 1))


def _add_cameras_and_light(spec: mujoco.MjSpec, scene: Scene) -> None:
    optical_from_opengl = np.diag([1.0, -1, -1, 1])
    for camera in scene.cameras:
        body, pose = spec.worldbody, camera.base_from_camera
        if camera.tcp_from_camera is not None:
            body, pose = spec.body("hand"), planar_pose(0, 0, TCP_OFFSET) @ camera.tcp_from_camera
        body.add_camera(
            fovy=np.degrees(2 * np.arctan(camera.height / 2 / camera.matrix[1, 1])),
            **placed(pose @ optical_from_opengl),
        )
    direction = scene.light_direction / np.linalg.norm(scene.light_direction)
    spec.worldbody.add_light(
        type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL,
        pos=(0.45, 0, 0) - 2 * direction,
        dir=direction,
        diffuse=scene.light_color,
    )
    spec.stat.extent, spec.stat.center = 1.0, (0.45, 0, 0.2)
    visual = spec.visual
    visual.headlight.ambient = [scene.ambient] * 3
    visual.headlight.diffuse, visual.headlight.specular = [0.15] * 3, [0] * 3
    visual.global_.offwidth, visual.global_.offheight = camera.width, camera.height
    visual.quality.offsamples, visual.quality.shadowsize, visual.quality.numslices = 0, 1024, 24
    visual.map.znear, visual.map.zfar, visual.map.shadowclip = 0.1, 10, 0.8
    if scene.camera.mount:
        visual.map.znear = 0.02
