"""Turns the frames of one episode into the network's features."""

from collections import deque
from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from calamari_core.camera import Frame
from calamari_core.cell import Workspace
from calamari_core.memory import SurfaceMemory
from calamari_core.poses import Array, invert, transform
from calamari_core.protocols import Query
from calamari_core.relief import Relief
from calamari_perception.features import HISTORY, STRIDE, THUMBNAIL, Features, patch_vector
from calamari_perception.grounding.colors import ColorJudge
from calamari_perception.grounding.marks import MarkSelector
from calamari_perception.grounding.objects import ObjectFinder
from calamari_perception.grounding.pans import PanTracker
from calamari_perception.heatmaps import Clip
from calamari_perception.language.reader import Reader

_TARGET_SPREAD = 4.0  # grid cells
_PAN_RANGE = 0.5  # m
_AIM_RADIUS = 0.025  # m


class Senses:
    """The models that come before the goal network. Episodes share them."""

    def __init__(self, device: str = "cpu") -> None:
        self.reader = Reader()
        self.clip = Clip(device)
        self.colors = ColorJudge(self.clip)
        self.objects = ObjectFinder(self.clip, self.colors)


class Observer:
    def __init__(
        self,
        senses: Senses,
        instruction: str,
        first: Frame,
        robot: Sequence[Array],
        workspace: Workspace | None,
    ) -> None:
        self._senses = senses
        self.intent = senses.reader.read(instruction)
        self.text = senses.clip.text(instruction)
        self.memory = SurfaceMemory(first, workspace, robot, loose=self.intent.skill == "sweep")
        self.pans = PanTracker(self.memory.grid)
        self._tops: Array = np.empty((0, 3))
        self._aimed_at = np.zeros(self.memory.grid.shape, bool)
        self.attempts = np.zeros(self.memory.grid.shape, int)  # Strokes that were aimed at a cell.
        self.target_height = 0.0  # m above the surface, of the object to press.
        self.marks: MarkSelector | None = None
        if self.intent.colors and self.intent.skill != "push":
            self.marks = MarkSelector(senses.colors, self.intent.colors, self.memory.grid.shape)
        self._thumbnails: deque[Tensor] = deque(maxlen=HISTORY)

    @property
    def obstacles(self) -> Array:
        """The tops (N, 3) of what stands on the surface. Depth misses the pan's thin rim."""
        return np.vstack([self._tops, self.pans.pan.rim]) if self.pans.pan else self._tops

    def note_aim(self, point: Array) -> None:
        self._aimed_at = np.linalg.norm(self.memory.grid.points - point, axis=-1) < _AIM_RADIUS

    def observe(self, frame: Frame, robot: Sequence[Array], query: Query) -> Features:
        memory = self.memory
        skill, grid = self.intent.skill, memory.grid
        # A wipe moves nothing, so the looks before its landings are enough.
        is_usable = memory.can_use(frame, query)
        if is_usable and (skill == "sweep" or (skill == "wipe" and not query.planned)):
            frame_of_relief = grid.middle if grid.curvature else grid.base_from_grid
            relief = Relief(frame, frame_of_relief, robot, grid.curvature)
            if skill == "sweep":
                self.pans.update(relief)
            self._tops = relief.obstacles(self._tops)
        if query.touched:
            self.attempts += self._aimed_at
        self._aimed_at[:] = False
        memory.update(frame, robot, query, self.pans.pan)
        contrast, target = memory.contrast, np.zeros(memory.grid.shape, np.float32)
        if memory.is_untouched:  # Light is no reason to touch a clean table.
            contrast = contrast * ~memory.sunlit[..., None]
        if pan := self.pans.pan:
            # A slope down to the lip. Its sign sets it apart from a thing to press.
            inward = pan.local(memory.grid.points)[..., 1]
            target = -(1 + inward / _PAN_RANGE).clip(0, 1).astype(np.float32)
        if self.intent.skill == "push":
            contrast, target = np.zeros_like(contrast), self._target_map(frame, robot)
        elif self.marks:
            if is_usable:
                self.marks.update(frame, memory)
            contrast = contrast * ~self.marks.others[..., None]

        heatmaps = self._senses.clip.heatmaps(memory.color, self.text)
        thumbnail = F.adaptive_avg_pool2d(heatmaps, THUMBNAIL).flatten(1)
        self._thumbnails.extend([thumbnail] * (1 if self._thumbnails else HISTORY))
        size = [side // STRIDE for side in memory.grid.shape]
        layers = np.dstack([contrast, memory.seen, memory.covered, target])
        return Features(
            surface=torch.from_numpy(layers).permute(2, 0, 1),
            word_maps=F.interpolate(heatmaps[None], size, mode="bilinear")[0],
            thumbnails=torch.stack(list(self._thumbnails)),
            text=self.text.embeddings,
            last_contact=patch_vector(memory.last_contact, memory.grid),
        )

    def _target_map(self, frame: Frame, robot: Sequence[Array]) -> Array:
        """A bump under the named object's top; all zero if it is not in view."""
        grid = self.memory.grid
        top = self._senses.objects.find(frame, grid, robot, self.intent)
        if top is None:
            return np.zeros(grid.shape, np.float32)
        self.target_height = float(transform(invert(grid.base_from_grid), top)[2])
        rows, columns = np.indices(grid.shape)
        column, row = grid.to_cells(top)
        squared = (columns - column) ** 2 + (rows - row) ** 2
        return np.asarray(np.exp(-squared / (2 * _TARGET_SPREAD**2)), np.float32)
