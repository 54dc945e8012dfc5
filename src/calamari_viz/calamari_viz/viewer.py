"""The browser's view of the robot and its work. Live runs and replays both draw on it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import trimesh
import yourdfpy
from viser.extras import ViserUrdf

from calamari_core.camera import Frame
from calamari_core.hand import MAX_OPENING
from calamari_core.names import JOINTS
from calamari_core.poses import Array, Pose, quaternion_of, transform
from calamari_core.robot_files import asset_dir
from calamari_viz.drawing import force_plot
from calamari_viz.local_server import LocalServer

_CLOUD_WIDTH = 240  # points
_FARTHEST = 1.3  # m from the base
_SET_BACK = 0.012  # m along each ray, or the depth's noise would bury lines on the surface.
_MOST_FACES = 1200  # of each part of the robot
_PLOT = (400, 110)


class Viewer:
    def __init__(self, port: int) -> None:
        self.server = server = LocalServer(port)
        self._robot = ViserUrdf(server, _light_robot(), root_node_name="/robot")
        self._hand = server.scene.add_frame("/hand", show_axes=False)
        self._lines: dict[str, Any] = {}
        # A text box, since Viser's labels and Markdown would interpret what users typed.
        self._status = server.gui.add_text("Status", "", multiline=True, disabled=True, order=10)
        blank = np.zeros((1, _PLOT[0], 3), np.uint8)
        self._plot = server.gui.add_image(blank, order=11)
        self._heatmaps = server.gui.add_image(blank, order=12)
        server.on_client_connect(_face_the_table)

    def show_status(self, text: str) -> None:
        self._status.value = text

    def show_arm(self, joints: Array, base_from_tcp: Pose, opening: float | None) -> None:
        angles, finger = dict(zip(JOINTS, joints, strict=True)), (opening or MAX_OPENING) / 2
        names = self._robot.get_actuated_joint_names()
        self._robot.update_cfg(np.array([angles.get(name, finger) for name in names]))
        self._hand.position = base_from_tcp[:3, 3]
        self._hand.wxyz = np.roll(quaternion_of(base_from_tcp), 1)

    def show_tool(self, triangles: Array, color: Sequence[float]) -> None:
        """Corners (3N, 3) in the TCP's frame."""
        faces = np.arange(len(triangles)).reshape(-1, 3)
        self.server.scene.add_mesh_simple(
            "/hand/tool", triangles, faces, color=_bytes(color), flat_shading=True
        )

    def show_cloud(self, frame: Frame) -> None:
        camera = frame.camera
        stride = max(camera.width // _CLOUD_WIDTH, 1)
        depth, color = frame.depth[::stride, ::stride], frame.color[::stride, ::stride]
        seen = camera.rays(stride) * (depth[..., None] + _SET_BACK)
        points = transform(camera.base_from_camera, seen)
        shown = (depth > 0) & (np.linalg.norm(points, axis=-1) < _FARTHEST)
        self.server.scene.add_point_cloud("/cloud", points[shown], color[shown], point_size=0.005)

    def show_lines(self, lines: dict[str, tuple[Array, Sequence[float]]]) -> None:
        """By name: base-frame ends (2N, 3), and a colour. They replace all earlier lines."""
        for name in self._lines.keys() - lines.keys():
            self._lines.pop(name).remove()
        for name, (ends, color) in lines.items():
            self._lines[name] = self.server.scene.add_line_segments(
                f"/lines/{name}", ends.reshape(-1, 2, 3), colors=_bytes(color), thickness=0.003
            )

    def show_forces(self, forces: Array) -> None:
        self._plot.image = force_plot(forces, *_PLOT)

    def show_heatmaps(self, sheet: Array) -> None:
        self._heatmaps.image = sheet


def _light_robot() -> yourdfpy.URDF:
    """At full detail, a browser with no GPU lags by many seconds, and so does its Stop button."""
    robot = yourdfpy.URDF.load(asset_dir() / "fr3.urdf", mesh_dir=str(asset_dir()))
    for name, mesh in robot.scene.geometry.items():
        if len(mesh.faces) > _MOST_FACES:
            light = trimesh.Trimesh(mesh.vertices, mesh.faces)
            light = light.simplify_quadric_decimation(face_count=_MOST_FACES)
            light.visual = trimesh.visual.TextureVisuals(material=mesh.visual.material)
            robot.scene.geometry[name] = light
    return robot


def _bytes(color: Sequence[float]) -> tuple[int, int, int]:
    red, green, blue = (round(255 * channel) for channel in color)
    return red, green, blue


def _face_the_table(client: Any) -> None:
    client.camera.position, client.camera.look_at = (1.15, -0.35, 0.6), (0.5, 0.22, 0.15)
