"""Records the camera, the arm and the planner's goals from their topics."""

import contextlib
import itertools
import math
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from calamari_core.errors import CalamariError, Code
from calamari_core.protocols import ArmReading
from calamari_episodes.bag import FLUSH_PERIOD, Recorder
from calamari_episodes.episode import EpisodeInfo, Goal, Result, Shot
from calamari_interfaces.msg import BridgeState, ContactPatch
from calamari_ros import names, qos
from calamari_ros.camera_feed import CameraFeed
from calamari_ros.convert import from_patch, from_state
from calamari_ros.node import StackNode


def new_path(folder: Path, name: str) -> Path:
    stem = f"{name}_{time.strftime('%Y%m%d_%H%M%S')}"
    paths = (folder / f"{stem}{f'_{n}' * (n > 1)}.mcap" for n in itertools.count(1))
    return next(path for path in paths if not path.exists())


class LiveRecording:
    """A failure to write ends the recording, and never the run."""

    def __init__(self, node: StackNode, frame_rate: float) -> None:
        self._node, self._period = node, 1 / frame_rate
        self._recent: deque[ArmReading] = deque(maxlen=50)
        self._camera = CameraFeed(node, tcp_at=lambda stamp: self._nearest(stamp).base_from_tcp)
        self._file: Recorder | None = None
        self._last: Path | None = None
        self._frame_due, self.problem = -math.inf, ""
        node.create_subscription(BridgeState, names.BRIDGE_STATE, self._on_state, qos.QUEUED)
        node.create_subscription(ContactPatch, names.PLAN_GOAL, self._on_goal, qos.QUEUED)
        node.create_timer(FLUSH_PERIOD / 2, self._flush)

    @property
    def is_hearing(self) -> bool:
        return bool(self._recent) and not self._camera.missing(0)

    def start(self, path: Path, info: EpisodeInfo) -> None:
        self._frame_due, self._last, self.problem = -math.inf, None, ""
        with self._writing():
            self._file = Recorder(path, info, self._recent[-1].stamp if self._recent else 0)

    def finish(self, result: Result) -> None:
        if file := self._file:
            with self._writing():
                file.add(result)
                file.close()
                self._file, self._last = None, file.path

    def last(self) -> Path | None:
        if self.problem:
            raise CalamariError(Code.NOT_READY, self.problem)
        return self._last

    def _nearest(self, stamp: float) -> ArmReading:
        return min(self._recent, key=lambda reading: abs(reading.stamp - stamp))

    def _on_state(self, message: BridgeState) -> None:
        self._recent.append(reading := from_state(message))
        if file := self._file:
            with self._writing():
                file.add(reading)
                self._frame_due = min(self._frame_due, reading.stamp + self._period)  # Clocks jump.
                if not self._camera.missing(self._frame_due):
                    stamp, frame = self._camera.latest()
                    file.add(Shot(stamp, frame, self._nearest(stamp).joints))
                    self._frame_due = stamp + 0.9 * self._period

    def _on_goal(self, message: ContactPatch) -> None:
        if self._file and self._recent:
            with self._writing():
                self._file.add(Goal(self._recent[-1].stamp, from_patch(message)))

    def _flush(self) -> None:
        if self._file:
            with self._writing():
                self._file.flush_if_due()

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except (OSError, CalamariError) as error:
            self.problem = f"The recording stopped early ({error}). What came before is kept."
            self._node.get_logger().error(self.problem)
            if self._file:
                self._file.abandon()
            self._file = None
