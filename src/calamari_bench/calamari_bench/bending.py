"""Random slides of a brush in the simulator, from which its contact model learns."""

import contextlib
import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from calamari_bench.local import LocalArm
from calamari_bench.methods import BRIDGE, RIGID
from calamari_bench.parallel import map_jobs
from calamari_core.contact import ContactPatch
from calamari_core.errors import CalamariError
from calamari_core.poses import Array, Pose, invert, planar_pose, transform, yaw_of
from calamari_core.tool import Tool
from calamari_core.weights_file import load_weights, save_weights
from calamari_mppi.compliant.model import LineNetwork
from calamari_mppi.compliant.sensing import Sensed, sense
from calamari_mppi.compliant.training import Transition, compare, fit
from calamari_mppi.reacher import Reacher, Step
from calamari_mppi.settings import PlannerSettings
from calamari_sim.bristles import contact_line
from calamari_sim.renderer import Renderer
from calamari_sim.scene import draw_scene
from calamari_sim.scene_file import CameraRanges, SceneFile, SpeckRanges
from calamari_sim.simulator import Simulator

PER_EPISODE = 50  # transitions
_STEPS_APART, _MOMENTS = 10, 4  # Planner steps between moments; and moments in a transition
_SCENE = SceneFile(specks=SpeckRanges(count=(0, 0)), camera=CameraRanges(orbit=1.6))
_AREA = np.array([[0.38, -0.2, -1.2], [0.62, 0.2, 1.2]])  # x, y and yaw


def train(tool: Tool, seeds: Sequence[int], steps: int, out: Path) -> dict[str, Any]:
    """Also reports the error on a tenth as many further episodes."""
    held_out = range(seeds[-1] + 1, seeds[-1] + 2 + len(seeds) // 10)
    transitions = collect(tool, seeds)
    network = fit(transitions, steps, seeds[0])
    origin = {"tool": tool.name, "transitions": len(transitions), "first_seed": seeds[0]}
    save_weights(network, out, "tool contact", origin)
    return {"transitions": len(transitions), **compare(network, collect(tool, held_out))}


def measure(tool: Tool, weights: Path, seeds: Sequence[int]) -> dict[str, Any]:
    network, transitions = (
        load_weights(LineNetwork(), weights, "tool contact"),
        collect(tool, seeds),
    )
    return {"transitions": len(transitions), **compare(network, transitions)}


def collect(tool: Tool, seeds: Sequence[int]) -> list[Transition]:
    episodes = map_jobs(functools.partial(random_slides, tool), seeds, "Sliding")
    return [transition for episode in episodes for transition in episode]


def random_slides(tool: Tool, seed: int, count: int = PER_EPISODE) -> list[Transition]:
    rng, scene = np.random.default_rng([seed, 8]), draw_scene(_SCENE, seed, tool)
    simulator = Simulator(scene, tool, BRIDGE.impedance)
    arm, steps = LocalArm(simulator, BRIDGE), []
    moments: list[tuple[Sensed, Pose, Array]] = []
    unbent = np.outer((-0.5, 0.5), (tool.face.length, 0))

    def record(step: Step) -> None:
        steps.append(step.force)
        if len(steps) % _STEPS_APART == 1:
            state, frame = arm.state(), camera.render(simulator.data.qpos, simulator.specks_left)
            face = tool.face_at(state.base_from_tcp).pose
            level = planar_pose(face[0, 3], face[1, 3], face[2, 3], yaw_of(face))
            line = transform(invert(level), contact_line(simulator.data))[:, :2] - unbent
            moments.append((sense(tool, state, frame, step.goal.pose), level, line))

    reacher = Reacher(arm, tool, PlannerSettings(mppi=RIGID), record)
    place, force = rng.uniform(*_AREA), rng.uniform(3, 5.5)
    # A slide that sticks ends the episode early; what came before it is still true.
    with contextlib.closing(Renderer(simulator)) as camera, contextlib.suppress(CalamariError):
        while len(moments) < count + _MOMENTS - 1:
            pose = planar_pose(place[0], place[1], scene.table_height, place[2])
            goal = ContactPatch(pose, tool.face.length, tool.face.width)
            reacher.reach(goal, force, not steps, True)  # It lands straight down, as a sweep does.
            along, across, turn = rng.normal(0, (0.02, 0.09, 0.12))
            x, y, _ = transform(pose, np.array([along, across, 0]))
            place = np.clip((x, y, place[2] + turn), *_AREA)
    windows = (moments[n : n + _MOMENTS] for n in range(min(count, len(moments) - _MOMENTS + 1)))
    return [_transition(window) for window in windows]


def _transition(moments: Sequence[tuple[Sensed, Pose, Array]]) -> Transition:
    sensed, poses, lines = zip(*moments, strict=True)
    moved = [invert(poses[0]) @ pose for pose in poses]
    return Transition(sensed[0], np.array([(*m[:2, 3], yaw_of(m)) for m in moved]), np.array(lines))
