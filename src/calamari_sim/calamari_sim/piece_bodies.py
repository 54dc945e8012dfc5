"""The MuJoCo bodies of loose objects, and the fingers that pick them up."""

from typing import TYPE_CHECKING

import mujoco
import numpy as np

from calamari_motion.model import FINGERS, VISUAL_GROUP
from calamari_sim.bodies import ARM, BOX, DEBRIS, placed, set_solid_mass

if TYPE_CHECKING:
    from calamari_sim.pieces import Piece

_MESH = mujoco.mjtGeom.mjGEOM_MESH
_WOOD = (0.5, 0.002, 0)  # Friction: sliding, twisting (m) and rolling
_RUBBER = (0.9, 0.004, 0)  # A pad flattens to a patch, which resists twisting.
_FIRM = {"solref": (0.004, 1), "solimp": (0.98, 0.998, 0.0005, 0.5, 2)}
_FINGER_DRIVE_MASS = 1.0  # kg; the motor, as the fingers feel it through its gears.
FINGER_STIFFNESS = 20_000.0  # N/m
_COLLISION_GROUP = 3


def add_pieces(spec: mujoco.MjSpec, pieces: "list[Piece]") -> None:
    for index, piece in enumerate(pieces):
        name = f"piece{index}"
        body = spec.worldbody.add_body(name=name, **placed(piece.base_from_mesh))
        body.add_freejoint(name=name)
        set_solid_mass(body, piece.mesh, piece.mass)
        look = piece.mesh.smooth_shaded
        spec.add_mesh(
            name=name,
            uservert=look.vertices.ravel(),
            userface=look.faces.ravel(),
            inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
        )
        body.add_geom(
            type=_MESH,
            meshname=name,
            rgba=piece.color,
            group=VISUAL_GROUP,
            contype=0,
            conaffinity=0,
        )
        for number, part in enumerate(piece.parts):
            spec.add_mesh(name=f"{name}_{number}", uservert=part.ravel())
            body.add_geom(
                type=_MESH,
                meshname=f"{name}_{number}",
                group=_COLLISION_GROUP,
                contype=DEBRIS,
                conaffinity=ARM | DEBRIS,
                friction=_WOOD,
                priority=1,
                **_FIRM,
            )


def add_finger_drives(spec: mujoco.MjSpec) -> None:
    spec.option.impratio, spec.option.noslip_iterations = 10, 3  # Otherwise a held object creeps.
    joints = []
    for name in FINGERS:
        finger = spec.body(name)
        joints.append(joint := finger.joints[0])
        joint.armature, joint.frictionloss = _FINGER_DRIVE_MASS, 0
        joint.damping[0] = 2 * np.sqrt(FINGER_STIFFNESS * _FINGER_DRIVE_MASS)
        joint.solref_limit, joint.solimp_limit = _FIRM["solref"], _FIRM["solimp"]
        drive = spec.add_actuator(target=joint.name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        drive.set_to_position(kp=FINGER_STIFFNESS)
        pad, *studs = (geom for geom in finger.geoms if geom.type == BOX)
        for stud in studs:  # One flat pad is quicker than five, and no less true.
            spec.delete(stud)
        pad.pos[1], pad.priority, pad.condim, pad.friction = pad.size[1], 2, 4, _RUBBER
        pad.solref, pad.solimp = _FIRM["solref"], _FIRM["solimp"]
    gear = spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1=joints[0].name, **_FIRM)
    gear.name2, gear.data[:5] = joints[1].name, np.eye(5)[1]
