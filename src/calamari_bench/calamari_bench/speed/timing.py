"""The rows of `bench speed`, and the inputs that several share."""

import contextlib
import statistics
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from calamari_bench.methods import Setup
from calamari_core.camera import Frame
from calamari_core.poses import Array
from calamari_motion.kinematics import Kinematics
from calamari_sim.renderer import Renderer
from calamari_sim.scene import draw_scene, name_target
from calamari_sim.simulator import Simulator

Row = dict[str, Any]


class Look(NamedTuple):
    frame: Frame
    robot: list[Array]
    instruction: str


def row(name: str, ours_ms: float, peer: str | None = None, peer_ms: float | None = None) -> Row:
    return {"name": name, "ours_ms": ours_ms, "peer": peer, "peer_ms": peer_ms}


def median_ms(call: Callable[[], object], repeats: int) -> float:
    durations = []
    for _ in range(repeats):
        started = time.perf_counter()
        call()
        durations.append(time.perf_counter() - started)
    return 1000 * statistics.median(durations)


def first_look(setup: Setup, seed: int, instruction: str) -> Look:
    instruction, target = name_target(setup.scene, instruction, seed)
    scene = draw_scene(setup.scene, seed, setup.tool, target)
    simulator = Simulator(scene, setup.tool, setup.bridge.impedance)
    with contextlib.closing(Renderer(simulator)) as camera:
        frame = camera.render(simulator.data.qpos, simulator.specks_left)
    return Look(frame, Kinematics(setup.tool).bodies(simulator.reading.joints), instruction)
