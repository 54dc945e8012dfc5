"""Feeds the browser's viewer from the topics that RViz shows, and passes its buttons on."""

from collections import deque
from typing import Any

import numpy as np
from sensor_msgs.msg import Image
from std_srvs.srv import Trigger
from visualization_msgs.msg import Marker, MarkerArray

from calamari_interfaces.msg import BridgeState
from calamari_ros import names, qos
from calamari_ros.camera_feed import CameraFeed
from calamari_ros.clients import TriggerCaller
from calamari_ros.convert import from_points, from_state, from_xyz
from calamari_ros.images import from_image
from calamari_ros.node import StackNode
from calamari_viz.viewer import Viewer

_PERIOD, _CLOUD_EVERY = 0.1, 10  # s, and draws


class LiveView:
    def __init__(self, node: StackNode, port: int, instruction: str, takes_goals: bool) -> None:
        self.viewer = Viewer(port)
        self.asked: deque[str] = deque(maxlen=1)  # The instruction that the page sent.
        self._state, self._forces = BridgeState(), deque([0.0] * 500, maxlen=500)
        self._camera = CameraFeed(node, tcp_at=lambda _: from_state(self._state).base_from_tcp)
        self._markers: list[Marker] | None = None
        self._draws, self._cloud_stamp = 0, -1.0
        gui = self.viewer.server.gui
        box = gui.add_text("Instruction", instruction, disabled=not takes_goals)
        self.send_button = gui.add_button("Send", disabled=not takes_goals)
        self.send_button.on_click(lambda _: self.asked.append(box.value))
        for label, service, color in (
            ("Stop", names.STOP, "red"),
            ("Recover", names.RECOVER, None),
        ):
            # Viser calls back on its own threads; a guard condition crosses over to the node's.
            caller = TriggerCaller(node, service)
            guard = node.create_guard_condition(lambda c=caller: c.send(Trigger.Request()))
            gui.add_button(label, color=color).on_click(lambda _, g=guard: g.trigger())
        for topic in (names.PLAN_MARKERS, names.REORIENT_MARKERS):
            node.create_subscription(MarkerArray, topic, self._on_markers, qos.QUEUED)
        node.create_subscription(
            MarkerArray, names.REHEARSAL_MARKERS, self._on_markers, qos.LATCHED
        )
        node.create_subscription(MarkerArray, names.TOOL_MARKERS, self._on_tool, qos.LATCHED)
        node.create_subscription(Image, names.WORD_HEATMAPS, self._on_heatmaps, qos.LATEST)
        node.create_subscription(BridgeState, names.BRIDGE_STATE, self._on_state, qos.LATEST)
        node.create_timer(_PERIOD, self._draw)

    def _on_state(self, state: BridgeState) -> None:
        self._state = state
        self._forces.append(float(np.linalg.norm(from_xyz(state.wrench.force))))

    def _on_markers(self, message: MarkerArray) -> None:
        self._markers = [each for each in message.markers if each.type == Marker.LINE_LIST]

    def _on_tool(self, message: MarkerArray) -> None:
        self.viewer.show_tool(*_shape(message.markers[0]))

    def _on_heatmaps(self, message: Image) -> None:
        self.viewer.show_heatmaps(from_image(message))

    def _draw(self) -> None:
        viewer = self.viewer
        if not (self._state.mode and viewer.server.get_clients()):
            return
        state = from_state(self._state)
        viewer.show_arm(state.joints, state.base_from_tcp, state.opening)
        viewer.show_forces(np.array(self._forces))
        if self._markers is not None:
            viewer.show_lines({each.ns: _shape(each) for each in self._markers if each.points})
            self._markers = None
        if self._draws % _CLOUD_EVERY == 0 and not self._camera.missing(self._cloud_stamp + 1e-3):
            self._cloud_stamp, frame = self._camera.latest()
            viewer.show_cloud(frame)
        self._draws += 1


def _shape(marker: Marker) -> tuple[Any, tuple[float, float, float]]:
    return from_points(marker.points), (marker.color.r, marker.color.g, marker.color.b)
