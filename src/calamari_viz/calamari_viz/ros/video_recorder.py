"""A video of a run, drawn from the topics that RViz shows."""

from collections import deque
from pathlib import Path

import cv2
import numpy as np
from geometry_msgs.msg import WrenchStamped
from sensor_msgs.msg import Image
from visualization_msgs.msg import Marker, MarkerArray

from calamari_core.poses import Array
from calamari_ros import names, qos
from calamari_ros.camera_feed import CameraFeed
from calamari_ros.convert import from_xyz
from calamari_ros.images import from_image
from calamari_ros.node import StackNode
from calamari_viz.drawing import draw_caption, draw_segments, force_plot
from calamari_viz.video_file import write_video

_VIEW, _PANEL = (640, 480), (320, 240)
_MAX_FRAMES = 2000


class VideoRecorder:
    def __init__(self, node: StackNode, title: str) -> None:
        self._title = title
        self._status = ""
        self._camera = CameraFeed(node)
        self._markers: list[Marker] = []
        self._heatmap: Array = np.zeros((0, _PANEL[0], 3), np.uint8)  # Not every task has one.
        self._forces = deque([0.0] * 400, maxlen=400)
        self._stamps: list[float] = []
        self._frames: list[Array] = []
        for topic in (names.PLAN_MARKERS, names.REORIENT_MARKERS):
            node.create_subscription(MarkerArray, topic, self._on_markers, qos.QUEUED)
        node.create_subscription(Image, names.HEATMAP, self._on_heatmap, qos.LATEST)
        node.create_subscription(WrenchStamped, names.BRIDGE_WRENCH, self._on_wrench, qos.QUEUED)
        node.create_timer(0.04, self._record)

    def show_status(self, status: str) -> None:
        """Caption the frames that follow. The first call starts the recording."""
        self._status = status

    def save(self, path: Path) -> bool:
        """Whether there was anything to save."""
        if len(self._frames) < 2:
            return False
        write_video(path, self._frames, 1 / float(np.diff(self._stamps).mean()))
        return True

    def _on_markers(self, message: MarkerArray) -> None:
        self._markers = [marker for marker in message.markers if marker.type == Marker.LINE_LIST]

    def _on_heatmap(self, message: Image) -> None:
        self._heatmap = cv2.resize(from_image(message), _PANEL, interpolation=cv2.INTER_AREA)
        draw_caption(self._heatmap, "CLIP heatmap, mean of the words")

    def _on_wrench(self, message: WrenchStamped) -> None:
        self._forces.append(float(np.linalg.norm(from_xyz(message.wrench.force))))

    def _record(self) -> None:
        since = self._stamps[-1] + 1e-3 if self._stamps else 0
        if not self._status or len(self._frames) == _MAX_FRAMES or self._camera.missing(since):
            return
        stamp, frame = self._camera.latest()
        image = frame.color.copy()
        for marker in self._markers:
            points = np.array([from_xyz(point) for point in marker.points])
            color = [255 * channel for channel in (marker.color.r, marker.color.g, marker.color.b)]
            draw_segments(image, frame.camera, points, color, max(1, round(500 * marker.scale.x)))
        image = cv2.resize(image, _VIEW, interpolation=cv2.INTER_AREA)
        draw_caption(image, f'"{self._title}"    {self._status}', bottom=True)
        plot = force_plot(np.array(self._forces), _PANEL[0], _VIEW[1] - len(self._heatmap))
        side = np.vstack([self._heatmap, plot])
        self._frames.append(np.hstack([image, side]))
        self._stamps.append(stamp)
