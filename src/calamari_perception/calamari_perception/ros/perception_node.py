"""The perception node: serves /predict_contact_goal from the camera's topics."""

from collections import deque
from pathlib import Path

import numpy as np
from sensor_msgs.msg import Image, JointState

from calamari_core.camera import Frame
from calamari_core.contact import ContactPatch
from calamari_core.errors import Code
from calamari_core.masks import fill_hulls
from calamari_core.names import JOINT_STATES, OPTICAL_FRAME
from calamari_core.poses import Array
from calamari_core.protocols import Query
from calamari_core.tool import load_tool
from calamari_interfaces.srv import PredictContactGoal
from calamari_motion.kinematics import Kinematics
from calamari_perception.policy import ContactPolicy
from calamari_perception.settings import PerceptionSettings
from calamari_ros import convert, names, qos
from calamari_ros.camera_feed import CameraFeed
from calamari_ros.images import to_image
from calamari_ros.node import SILENCE_TIMEOUT, StackNode, run_node, silent
from calamari_ros.parameters import declare_settings
from calamari_ros.servers import serve


class PerceptionNode(StackNode):
    def __init__(self) -> None:
        super().__init__("perception")
        settings = declare_settings(self, PerceptionSettings)
        self._kinematics = Kinematics(load_tool(Path(settings.tool)))
        self._policy = ContactPolicy(settings.workspace, Path(settings.weights), settings.device)
        self._camera = CameraFeed(self)
        self._joints: deque[tuple[float, Array]] = deque(maxlen=100)
        self.create_subscription(JointState, JOINT_STATES, self._store_joints, qos.LATEST)
        self._heatmaps = self.create_publisher(Image, names.HEATMAP, qos.LATEST)
        self._masks = self.create_publisher(Image, names.GOAL_MASK, qos.LATEST)
        serve(self, PredictContactGoal, names.PREDICT_CONTACT_GOAL, self._predict)
        self.publish_health(self._health)

    def _store_joints(self, message: JointState) -> None:
        if (joints := convert.from_joint_state(message)) is not None:
            self._joints.append((convert.stamp_of(message.header), joints))

    def _health(self) -> tuple[bool, str]:
        now = self._joints[-1][0] if self._joints else None
        missing = JOINT_STATES if now is None else self._camera.missing(since=now - 2)
        return not missing, silent(missing).message if missing else "ready"

    def _fresh_frame(self) -> tuple[float, Frame]:
        """A frame taken after this call, by the arm's clock."""
        newest = self._joints[-1] if self._joints else None
        if not self.spin_until(
            lambda: self._joints and self._joints[-1] is not newest, SILENCE_TIMEOUT
        ):
            raise silent(JOINT_STATES)
        since = self._joints[-1][0]
        self.spin_until(lambda: self.stopping or not self._camera.missing(since), SILENCE_TIMEOUT)
        if missing := self._camera.missing(since):
            raise silent(missing)
        return self._camera.latest()

    def _predict(
        self, request: PredictContactGoal.Request, response: PredictContactGoal.Response
    ) -> None:
        self._policy.senses.reader.read(request.instruction)  # Decline without waiting for a frame.
        touched, planned = (
            [convert.from_patch(patch) for patch in patches]
            for patches in (request.touched, request.planned)
        )
        query = Query(request.instruction, request.episode, touched, planned)
        stamp, frame = self._fresh_frame()
        _, joints = min(self._joints, key=lambda entry: abs(entry[0] - stamp))
        prediction = self._policy.predict(frame, self._kinematics.bodies(joints), query)
        if prediction.goal:
            response.goal = convert.to_patch(prediction.goal)
        else:
            response.code, response.message = (
                str(Code.NOTHING_TO_DO),
                "Nothing in view needs a touch.",
            )
        response.surface = convert.to_pose(prediction.base_from_surface)
        response.viewpoint = convert.to_point(prediction.viewpoint)
        response.unseen = [convert.to_point(point) for point in prediction.unseen]
        response.skill, response.target = prediction.skill, prediction.target
        response.gave_up = prediction.gave_up
        response.obstacles = [convert.to_point(point) for point in prediction.obstacles]
        if pan := prediction.pan:
            response.pan, response.pan_height = convert.to_patch(pan.floor), float(pan.height)
        self._show(stamp, frame, prediction.goal)

    def _show(self, stamp: float, frame: Frame, goal: ContactPatch | None) -> None:
        header, explanation = convert.to_header(stamp, OPTICAL_FRAME), self._policy.explanation
        if explanation and self._heatmaps.get_subscription_count():
            heat = np.mean(list(explanation.word_maps.values()), axis=0)
            self._heatmaps.publish(to_image(header, explanation.over(frame, heat), "rgb8"))
        if self._masks.get_subscription_count():
            mask = fill_hulls(
                frame.depth.shape, [frame.camera.project(goal.corners)] if goal else []
            )
            self._masks.publish(to_image(header, mask.astype(np.uint8) * 255, "mono8"))


def main() -> None:
    run_node(PerceptionNode)
