"""Scripted policies that read the ground truth, wherever the camera could see it."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from calamari_core.camera import Frame
from calamari_core.cell import Workspace
from calamari_core.contact import ContactPatch
from calamari_core.cover_plan import CoverPlan
from calamari_core.dustpan import RAMP
from calamari_core.memory import CELL, SurfaceMemory
from calamari_core.poses import Array, planar_pose
from calamari_core.protocols import Prediction, Query
from calamari_core.relief import Relief
from calamari_core.surface import fit_surface
from calamari_core.tool import Tool
from calamari_core.work_area import work_area
from calamari_sim.button_truth import ButtonTruth
from calamari_sim.canvas import PaintTruth
from calamari_sim.sweep_truth import SweepTruth
from calamari_sim.wipe_truth import WipeTruth

# Aiming at tight clusters keeps the goal's centre on specks, which suits any size of tool.
_CLUSTER_RADIUS = 0.022  # m
_SHAPE_RADIUS = 0.06  # m; specks this near set the patch's direction.
_TRAVEL_SCALE = 0.25  # m at which a cluster is worth 1/e as much.
_TURN_RELUCTANCE = 0.001  # m^2 of elongation that balances keeping the present direction.


class WipeDemonstrator:
    """Closed loop, for one episode. Knowing no more than was seen keeps it learnable."""

    def __init__(self, truth: WipeTruth, tool: Tool, workspace: Workspace) -> None:
        self._truth, self._face, self._workspace = truth, tool.face, workspace
        self._memory: SurfaceMemory | None = None
        self._tops: Array = np.empty((0, 3))
        self._believed = np.zeros(len(truth.specks), bool)

    def predict(self, frame: Frame, robot: Sequence[Array], query: Query) -> Prediction:
        self._memory = memory = self._memory or SurfaceMemory(frame, self._workspace, robot)
        memory.update(frame, robot, query)
        grid, specks = memory.grid, self._truth.specks
        if not query.planned:
            self._tops = Relief(frame, grid.middle, robot, grid.curvature).obstacles(self._tops)
        visible = grid.sample(memory.visible, specks)
        self._believed[visible] = (self._truth.remaining & self._truth.wanted)[visible]
        wanted = specks[self._believed & ~grid.sample(memory.covered, specks)]
        if not len(wanted):
            return dataclasses.replace(memory.prediction(None, "wipe"), obstacles=self._tops)
        last = grid.origin.place_of(memory.last_contact.pose) if memory.last_contact else None
        x, y, yaw = _best_patch(grid.origin.places_of(wanted)[:, :2], last)
        pose = grid.origin.pose_at(x, y, 0, 0 if grid.curvature else yaw)
        goal = ContactPatch(pose, self._face.length, self._face.width, grid.curvature)
        return dataclasses.replace(memory.prediction(goal, "wipe"), obstacles=self._tops)


class SweepDemonstrator:
    """Points at the rearmost debris that was seen, so that the broom lands behind all of it."""

    def __init__(self, truth: SweepTruth, tool: Tool, workspace: Workspace) -> None:
        self._truth, self._face, self._workspace = truth, tool.face, workspace
        self._memory: SurfaceMemory | None = None

    def predict(self, frame: Frame, robot: Sequence[Array], query: Query) -> Prediction:
        self._memory = memory = self._memory or SurfaceMemory(
            frame, self._workspace, robot, loose=True
        )
        pan, debris = self._truth.pan, self._truth.positions
        memory.update(frame, robot, query, pan)
        local = pan.local(debris)
        known = memory.grid.sample(memory.seen & ~memory.covered, debris)
        local = local[known & (local[:, 1] < np.where(pan.covers(debris), RAMP, 0))]
        goal = None
        if len(local):
            x, y, _ = local[local[:, 1].argmin()]
            goal = ContactPatch(pan.pose @ planar_pose(x, y), self._face.length, self._face.width)
        obstacles = Relief(frame, memory.grid.base_from_grid, robot).obstacles()
        return dataclasses.replace(memory.prediction(goal, "sweep"), pan=pan, obstacles=obstacles)


class PaintDemonstrator:
    """Covers the true outline. It shows what the planner and the arm allow."""

    def __init__(self, truth: PaintTruth, tool: Tool, workspace: Workspace) -> None:
        self._truth, self._face, self._workspace = truth, tool.face, workspace
        self._plan: CoverPlan | None = None

    def predict(self, frame: Frame, robot: Sequence[Array], query: Query) -> Prediction:
        if self._plan is None:
            self._grid = grid = work_area(frame, self._workspace, CELL, robot)[0]
            inside = grid.coverage([self._truth.corners]) > 0.6
            self._plan = CoverPlan(grid, inside, (self._face.length, self._face.width))
        goal = self._plan.goal(query)
        return Prediction(goal, "cover", self._grid.middle, frame.camera.position, np.empty((0, 3)))


class PushDemonstrator:
    def __init__(self, truth: ButtonTruth, tool: Tool, workspace: Workspace) -> None:
        self._tops, self._face, self._workspace = truth.tops[truth.wanted], tool.face, workspace

    def predict(self, frame: Frame, robot: Sequence[Array], query: Query) -> Prediction:
        goal = None
        if len(self._tops):
            goal = ContactPatch(planar_pose(*self._tops[0]), self._face.length, self._face.width)
        surface = fit_surface(frame, self._workspace.surface_bounds, robot=robot)
        return Prediction(goal, "push", surface, frame.camera.position, np.empty((0, 3)), "button")


def _closeness(offsets: Array, radius: float) -> Array:
    return np.asarray(np.exp(-(offsets**2).sum(axis=-1) / (2 * radius**2)))


def _best_patch(specks: Array, last: Array | None) -> tuple[float, float, float]:
    closeness = _closeness(specks[:, None] - specks, _CLUSTER_RADIUS)
    worth = closeness.sum(axis=1)
    if last is not None:
        worth *= np.exp(-np.linalg.norm(specks - last[:2], axis=1) / _TRAVEL_SCALE)
    center = np.average(specks, axis=0, weights=closeness[worth.argmax()])

    # Directions are complex numbers of twice the angle, since a half turn changes nothing.
    offsets = specks - center
    doubled = (offsets @ (1, 1j)) ** 2
    direction = np.average(doubled, weights=_closeness(offsets, _SHAPE_RADIUS))
    if last is not None:
        direction += _TURN_RELUCTANCE * np.exp(2j * last[3])
    return center[0], center[1], float(np.angle(direction + 1e-5) / 2)
