"""The perception node: serves /predict_contact_goal from the camera's topics."""

from pathlib import Path

import numpy as np
from sensor_msgs.msg import Image

from calamari_core.camera import Frame
from calamari_core.contact import ContactPatch
from calamari_core.errors import Code
from calamari_core.masks import fill_hulls
from calamari_core.names import CAMERA, JOINT_STATES
from calamari_core.protocols import Query
from calamari_core.tool import load_tool
from calamari_interfaces.srv import PredictContactGoal
from calamari_motion.kinematics import Kinematics
from calamari_perception.policy import ContactPolicy
from calamari_perception.settings import PerceptionSettings
from calamari_ros import convert, names, qos
from calamari_ros.camera_feed import CameraFeed
from calamari_ros.images import to_image
from calamari_ros.joint_feed import JointFeed
from calamari_ros.node import StackNode, run_node, silent
from calamari_ros.parameters import declare_settings
from calamari_ros.servers import serve


class PerceptionNode(StackNode):
    def __init__(self) -> None:
        super().__init__("perception")
        settings = declare_settings(self, PerceptionSettings)
        self._kinematics = Kinematics(load_tool(Path(settings.tool)))
        self._policy = ContactPolicy(settings.workspace, Path(settings.weights), settings.device)
        self._joints = JointFeed(self)
        self._camera = CameraFeed(
            self, tcp_at=lambda stamp: self._kinematics.forward(self._joints.nearest(stamp))
        )
        self._heatmaps = self.create_publisher(Image, names.HEATMAP, qos.LATEST)
        self._sheets = self.create_publisher(Image, names.WORD_HEATMAPS, qos.LATEST)
        self._masks = self.create_publisher(Image, names.GOAL_MASK, qos.LATEST)
        serve(self, PredictContactGoal, names.PREDICT_CONTACT_GOAL, self._predict)
        self.publish_health(self._health)

    def _health(self) -> tuple[bool, str]:
        now = self._joints.last_stamp
        missing = JOINT_STATES if now is None else self._camera.missing(since=now - 2)
        return not missing, silent(missing).message if missing else "ready"

    def _predict(
        self, request: PredictContactGoal.Request, response: PredictContactGoal.Response
    ) -> None:
        self._policy.skill_for(request.instruction)  # Decline without waiting for a frame.
        touched, planned, skipped = (
            [convert.from_patch(patch) for patch in patches]
            for patches in (request.touched, request.planned, request.skipped)
        )
        query = Query(request.instruction, request.episode, touched, planned, skipped)
        stamp, frame = self._camera.wait_for_frame(since=self._joints.next_stamp())
        joints = self._joints.nearest(stamp)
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
        if mount := prediction.mount:
            response.tcp_from_camera = [convert.to_pose(mount.tcp_from_camera)]
            response.half_view = mount.half_view
        if pan := prediction.pan:
            response.pan, response.pan_height = convert.to_patch(pan.floor), float(pan.height)
        self._show(stamp, frame, prediction.goal)

    def _show(self, stamp: float, frame: Frame, goal: ContactPatch | None) -> None:
        header, explanation = (
            convert.to_header(stamp, CAMERA.optical_frame),
            self._policy.explanation,
        )
        if explanation and self._heatmaps.get_subscription_count():
            heat = np.mean(list(explanation.word_maps.values()), axis=0)
            self._heatmaps.publish(to_image(header, explanation.over(frame, heat), "rgb8"))
        if explanation and self._sheets.get_subscription_count():
            self._sheets.publish(to_image(header, explanation.sheet(), "rgb8"))
        if self._masks.get_subscription_count():
            mask = fill_hulls(
                frame.depth.shape, [frame.camera.project(goal.corners)] if goal else []
            )
            self._masks.publish(to_image(header, mask.astype(np.uint8) * 255, "mono8"))


def main() -> None:
    run_node(PerceptionNode)
