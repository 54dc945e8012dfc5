"""A stand-in for a person who guides the disabled arm, and paints with a slightly unsteady hand."""

from collections.abc import Iterator

import numpy as np

from calamari_core.covering import centres_for, cover
from calamari_core.grid import SurfaceGrid
from calamari_core.poses import Array, make_pose, planar_pose, transform
from calamari_core.protocols import BRIDGE_PERIOD, ArmReading
from calamari_core.tool import Tool
from calamari_sim.simulator import Simulator

_CELL = 0.0025  # m
_GRIP = np.array([3000.0] * 3 + [100.0] * 3)  # N/m and N m/rad of the person's hold
_ASIDE, _HOVER = (0.36, 0.36, 0.2), 0.03  # m in the table's layout, where the arm hides little
_TREMOR = 0.001  # m
_CORRECTION = 4.0  # 1/s at which the person makes up for the arm's friction


def guide(simulator: Simulator, tool: Tool) -> Iterator[ArmReading]:
    """Steps the simulator through one demonstration, and yields what the arm reports."""
    rng = np.random.default_rng([simulator.scene.seed, 11])
    controller, offset = simulator.controller, np.zeros(3)
    controller.stiffness = _GRIP
    force, speed, phases = rng.uniform(4, 7), rng.uniform(0.06, 0.1), rng.uniform(0, 7, 3)
    start = tool.face_at(simulator.reading.base_from_tcp).pose
    normal, wanted = start[:3, 2], start[:3, 3]
    for end, presses in _route(simulator, tool, rng):
        pace = speed if presses else 0.25
        steps = int(np.linalg.norm(end - wanted) / pace / BRIDGE_PERIOD) + 15
        for point in np.linspace(wanted, end, steps):
            reading = simulator.reading
            wanted = point + _TREMOR * np.sin(phases + reading.stamp * np.array([2.1, 3.4, 0]))
            error = wanted - tool.face_at(reading.base_from_tcp).center
            if presses and (felt := simulator.felt @ normal) > 0:
                error += normal * ((felt - force) / _GRIP[0] - error @ normal)
            offset += _CORRECTION * BRIDGE_PERIOD * error.clip(-0.005, 0.005)
            controller.set_target(make_pose(wanted + offset, start[:3, :3]) @ tool.face_from_tcp)
            reading = simulator.step()
            # The joints feel the person's push too, which all but cancels the surface's.
            reading.wrench[:3] += simulator.felt
            yield reading


def _route(
    simulator: Simulator, tool: Tool, rng: np.random.Generator
) -> Iterator[tuple[Array, bool]]:
    """Points for the tool's face, and whether it presses on the way to each."""
    paint, table = simulator.paint, simulator.scene.table
    assert paint
    reach = transform(planar_pose(0.02, 0.02), paint.corners), paint.corners - (0.02, 0.02, 0)
    grid = SurfaceGrid.around(table.surface.pose, np.vstack(reach), _CELL)
    face = np.array([tool.face.length, tool.face.width]) / _CELL
    inside = grid.coverage([paint.corners]) > 0.6
    yield table.pose_at(_ASIDE[0], rng.choice((-1, 1)) * _ASIDE[1], _ASIDE[2])[:3, 3], False
    last = None
    for cell, lands in cover(centres_for(inside, face), face):
        point = grid.origin.pose_at(*cell * _CELL)[:3, 3]
        if lands:
            for spot in (last, point) if last is not None else (point,):
                yield spot + _HOVER * grid.origin.normal, False
        yield point, True
        last = point
    yield point + 3 * _HOVER * grid.origin.normal, False
