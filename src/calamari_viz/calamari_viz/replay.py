"""Scrubs through a recording in the viewer."""

import bisect
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from tqdm import tqdm

from calamari_core.contact import ContactPatch
from calamari_core.errors import CalamariError, bad_input
from calamari_core.poses import Array
from calamari_core.protocols import ArmReading
from calamari_episodes.bag import is_whole, read_events, read_info
from calamari_episodes.episode import Goal, KeyFrame, Result, Shot
from calamari_motion.kinematics import Kinematics, finger_opening
from calamari_viz.viewer import Viewer

Perceive = Callable[[Shot], tuple[ContactPatch | None, Array]]  # A goal, and its heatmaps
Timed = TypeVar("Timed", ArmReading, Shot, Goal)
_MOST_SHOTS = 200  # kept in memory; a longer recording is thinned evenly.
_PLOTTED = 500  # readings
_RECORDED, _RERUN = (1.0, 0.0, 1.0), (0.1, 0.9, 0.2)


class Timeline:
    """Also of a recording that was cut short."""

    def __init__(self, path: Path) -> None:
        self.info, self.outcome = read_info(path, partial=True), "no result"
        self.readings, self.shots, self.goals = list[ArmReading](), list[Shot](), list[Goal]()
        count, stride = 0, 1
        for event in tqdm(read_events(path, partial=True), "Reading", unit=" messages"):
            if isinstance(event, KeyFrame | Goal):
                patch = event.patch if isinstance(event, Goal) else event.goal
                self.goals.append(Goal(event.stamp, patch))
            elif isinstance(event, Shot):
                self.shots += [event] * (count % stride == 0)
                count += 1
                if len(self.shots) > _MOST_SHOTS:
                    self.shots, stride = self.shots[::2], 2 * stride
            elif isinstance(event, ArmReading):
                self.readings.append(event)
            elif isinstance(event, Result):
                self.outcome = event.code
        if not self.shots:
            raise bad_input(f"{path} holds no camera frame, so there is nothing to show.")
        if not is_whole(path):
            self.outcome = "cut short"
        stamps = [each.stamp for events in (self.shots, self.readings) for each in events]
        self.start, self.duration = min(stamps), max(stamps) - min(stamps)


class Replay:
    def __init__(self, timeline: Timeline, port: int, perceive: Perceive) -> None:
        self.viewer, self._timeline, self._perceive = Viewer(port), timeline, perceive
        self._kinematics, self._lock = Kinematics(tool := timeline.info.tool), threading.Lock()
        self._forces = np.array([np.linalg.norm(each.wrench[:3]) for each in timeline.readings])
        self._shot: Shot | None = None
        self._lines: dict[str, Any] = {}
        self._title = f"{timeline.info.instruction}: {timeline.outcome}"
        gui = self.viewer.server.gui
        self._time = gui.add_slider("Time (s)", 0.0, max(timeline.duration, 0.1), 0.02, 0.0)
        self._time.on_update(lambda _: self._show())
        gui.add_button("Run perception on this frame").on_click(lambda _: self._rerun())
        if tool:
            self.viewer.show_tool(tool.triangles, tool.spec.color)
        self._show()

    def _show(self) -> None:
        with self._lock:
            timeline, viewer = self._timeline, self.viewer
            now = timeline.start + self._time.value
            shot = timeline.shots[max(_count(timeline.shots, now) - 1, 0)]
            if shot is not self._shot:
                self._shot = shot
                viewer.show_cloud(shot.frame)
            joints = shot.joints
            if count := _count(timeline.readings, now):
                joints = timeline.readings[count - 1].joints
                viewer.show_forces(np.r_[np.zeros(_PLOTTED), self._forces[:count]][-_PLOTTED:])
            opening = finger_opening(timeline.info.tool)
            viewer.show_arm(joints, self._kinematics.forward(joints), opening)
            goals = timeline.goals[: _count(timeline.goals, now)][-1:]
            patch = goals[0].patch if goals else None
            self._lines = {"goal": (patch.edges, _RECORDED)} if patch else {}
            viewer.show_lines(self._lines)
            viewer.show_status(self._title)

    def _rerun(self) -> None:
        with self._lock:
            assert self._shot
            self.viewer.show_status("Running perception.")
            try:
                goal, heatmaps = self._perceive(self._shot)
            except CalamariError as error:
                self.viewer.show_status(error.message)
                return
            self.viewer.show_heatmaps(heatmaps)
            self.viewer.show_lines(self._lines | ({"rerun": (goal.edges, _RERUN)} if goal else {}))
            self.viewer.show_status("The new goal is green." if goal else "It finds nothing to do.")


def _count(events: Sequence[Timed], until: float) -> int:
    return bisect.bisect_right(events, until + 1e-6, key=lambda event: event.stamp)
