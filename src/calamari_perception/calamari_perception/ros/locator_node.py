"""The locator node: serves /locate_object from up to four cameras."""

import contextlib

from calamari_core.camera import Frame
from calamari_core.names import JOINT_STATES, CameraNames
from calamari_core.reorientation import telling_words
from calamari_core.segmentation import FRAMES_PER_LOOK, mean_frame
from calamari_interfaces.srv import LocateObject
from calamari_motion.kinematics import Kinematics
from calamari_perception.locator import ThingLocator
from calamari_perception.settings import LocatorSettings
from calamari_ros import names
from calamari_ros.camera_feed import CameraFeed, StaticTransforms
from calamari_ros.joint_feed import JointFeed
from calamari_ros.node import StackNode, run_node, silent
from calamari_ros.parameters import declare_settings
from calamari_ros.servers import serve
from calamari_ros.things import to_survey


class LocatorNode(StackNode):
    def __init__(self) -> None:
        super().__init__("locator")
        settings = declare_settings(self, LocatorSettings)
        self._cameras = [CameraNames(name) for name in settings.cameras]
        self._locator = ThingLocator(settings.workspace, settings.device)
        self._kinematics = Kinematics(None)
        self._transforms, self._joints = StaticTransforms(self), JointFeed(self)
        serve(self, LocateObject, names.LOCATE_OBJECT, self._locate)
        self.publish_health(self._health)

    def _health(self) -> tuple[bool, str]:
        topics = (JOINT_STATES, *(camera.depth for camera in self._cameras))
        missing = next((topic for topic in topics if not self.count_publishers(topic)), None)
        return not missing, silent(missing).message if missing else "ready"

    def _locate(self, request: LocateObject.Request, response: LocateObject.Response) -> None:
        telling_words(request.description)  # Decline without waiting for frames.
        frames = self._look()
        robot = self._kinematics.bodies(self._joints.nearest(self._joints.next_stamp()))
        survey = self._locator.locate(frames, robot, request.description)
        response.survey = to_survey(survey)
        response.named = -1 if survey.named is None else survey.named

    def _look(self) -> list[Frame]:
        """It subscribes only while it looks, since four cameras would load a link all the time."""
        with contextlib.ExitStack() as stack:
            feeds = [
                stack.enter_context(contextlib.closing(CameraFeed(self, camera, self._transforms)))
                for camera in self._cameras
            ]
            stamps = [self._joints.next_stamp()] * len(feeds)
            films: list[list[Frame]] = [[] for _ in feeds]
            for _ in range(FRAMES_PER_LOOK):
                for index, feed in enumerate(feeds):
                    stamps[index], frame = feed.wait_for_frame(since=stamps[index] + 1e-3)
                    films[index].append(frame)
        return [mean_frame(film) for film in films]


def main() -> None:
    run_node(LocatorNode)
