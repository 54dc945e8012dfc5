"""Draws a dry run's markers on the camera's picture."""

from pathlib import Path

from PIL import Image
from visualization_msgs.msg import MarkerArray

from calamari_ros import names, qos
from calamari_ros.camera_feed import CameraFeed
from calamari_ros.convert import from_points, from_pose
from calamari_ros.node import SILENCE_TIMEOUT, StackNode
from calamari_ros.remote_arm import RemoteArm
from calamari_viz.drawing import draw_segments


class RehearsalPicture:
    def __init__(self, node: StackNode) -> None:
        self._node, self._drawn, arm = node, list[MarkerArray](), RemoteArm(node)
        self._camera = CameraFeed(node, tcp_at=lambda _: from_pose(arm.latest.pose))
        for topic, profile in (
            (names.REHEARSAL_MARKERS, qos.LATCHED),
            (names.REORIENT_MARKERS, qos.QUEUED),
        ):
            node.create_subscription(MarkerArray, topic, self._drawn.append, profile)

    def save(self, path: Path) -> None:
        self._node.wait_for(lambda: self._drawn, SILENCE_TIMEOUT, names.REHEARSAL_MARKERS)
        frame = self._camera.wait_for_frame(since=0)[1]
        image = frame.color.copy()
        for line in (each for each in self._drawn[-1].markers if each.type == each.LINE_LIST):
            color = (255 * line.color.r, 255 * line.color.g, 255 * line.color.b)
            draw_segments(image, frame.camera, from_points(line.points), color, 2)
        Image.fromarray(image).save(path)
