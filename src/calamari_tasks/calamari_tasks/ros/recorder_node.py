"""The recorder node: a new recording for each goal of the executive."""

import hashlib
import json
from pathlib import Path

from std_msgs.msg import String
from std_srvs.srv import Trigger

from calamari_core.errors import CalamariError, Code
from calamari_core.tool import load_tool
from calamari_episodes.episode import EpisodeInfo, Result
from calamari_ros import names, qos
from calamari_ros.node import StackNode, run_node
from calamari_ros.parameters import declare_settings
from calamari_tasks.ros.recording import LiveRecording, new_path
from calamari_tasks.settings import RecorderSettings


class RecorderNode(StackNode):
    def __init__(self) -> None:
        super().__init__("recorder")
        self._settings = settings = declare_settings(self, RecorderSettings)
        self._tool = load_tool(Path(settings.tool)) if settings.tool else None
        self._hash = hashlib.sha256(Path(settings.weights).read_bytes()).hexdigest()
        self._recording = LiveRecording(self, settings.frame_rate)
        self.create_subscription(String, names.GOAL_EVENTS, self._on_event, qos.QUEUED)
        self.create_service(Trigger, names.LAST_RECORDING, self._tell)
        self.publish_health(lambda: (not (cause := self._recording.problem), cause or "ready"))

    def run(self) -> None:
        super().run()
        self._recording.finish(Result(code=Code.CANCELLED, message="The nodes were shut down."))

    def _on_event(self, message: String) -> None:
        event, settings = json.loads(message.data), self._settings
        if "code" in event:
            self._recording.finish(Result(**event))
            return
        self._recording.finish(Result(code=Code.NOT_READY, message="The executive went silent."))
        known = {"task": settings.task, "weights_sha256": self._hash}
        info = EpisodeInfo.of(
            event["instruction"], settings.seed, settings.workspace, self._tool, **known
        )
        self._recording.start(new_path(Path(settings.folder), settings.task or "run"), info)

    def _tell(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        """The path of the last whole recording, or what went wrong; empty while one is open."""
        try:
            response.message, response.success = str(self._recording.last() or ""), True
        except CalamariError as error:
            response.message = error.message
        return response


def main() -> None:
    run_node(RecorderNode)
