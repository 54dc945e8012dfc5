"""A brush's head as tufts of sprung, hinged segments; and the truth about where they touch."""

import mujoco
import numpy as np

from calamari_core.poses import Array
from calamari_core.tool import Tool
from calamari_sim.bodies import BOX

TUFTS, _SEGMENTS = 5, 3
_SIDEWAYS = 4.0  # How much stiffer a tuft is along the row, where its neighbours prop it up.
_SEGMENT_MASS = 0.0005  # kg


def add_bristles(pad: mujoco.MjsBody, tool: Tool, **surface: object) -> list[str]:
    """Hang the tufts from `pad`, whose frame is the tool's. Returns the names of their tips."""
    head, bristles = tool.spec.head, tool.spec.bristles
    assert head
    assert bristles
    rise, pitch = bristles.length / _SEGMENTS, head.length / TUFTS
    levers = rise * np.arange(1, _SEGMENTS + 1)
    spring = bristles.stiffness / TUFTS * (levers @ levers)  # N m/rad
    stock = (head.height - bristles.length) / 2
    half_size = (head.length / 2, head.width / 2, stock)
    pad.add_geom(type=BOX, pos=(0, 0, head.height - stock), size=half_size, mass=0, **surface)
    for tuft in range(TUFTS):
        parent, position = pad, ((tuft - TUFTS // 2) * pitch, 0, bristles.length)
        for segment in range(_SEGMENTS):
            parent, position = parent.add_body(pos=position), (0, 0, -rise)
            hinges = [((1, 0, 0), spring), ((0, 1, 0), _SIDEWAYS * spring)]
            for axis, stiffness in hinges[: 1 if segment else 2]:
                joint = parent.add_joint(axis=axis, armature=1e-4 * stiffness, frictionloss=0)
                joint.stiffness[0], joint.damping[0] = stiffness, 0.03 * stiffness
            geom = parent.add_geom(
                type=BOX,
                pos=(0, 0, -rise / 2),
                size=(pitch / 2, head.width / 2, rise / 2),
                mass=_SEGMENT_MASS,
                **surface,
            )
        geom.name = f"tip{tuft}"
        parent.add_site(name=geom.name, pos=position, group=5)
    return [f"tip{tuft}" for tuft in range(TUFTS)]


def contact_line(data: mujoco.MjData) -> Array:
    """The ends (2, 3) of the line through the tips. Only scorers and trainers may read it."""
    tips = [data.site(f"tip{tuft}").xpos for tuft in range(TUFTS)]
    slope, middle = np.polyfit(np.arange(TUFTS) - TUFTS // 2, tips, 1)
    return np.asarray(middle + np.outer((-0.5, 0.5), TUFTS * slope))
