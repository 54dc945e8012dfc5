"""The predictor and planner protocols, as clients of their nodes."""

from collections.abc import Callable, Sequence

import numpy as np
from geometry_msgs.msg import Point

from calamari_core.contact import ContactPatch
from calamari_core.dustpan import Dustpan
from calamari_core.errors import Code
from calamari_core.poses import Array
from calamari_core.protocols import Prediction, Query
from calamari_interfaces.action import ReachContact
from calamari_interfaces.srv import PredictContactGoal
from calamari_ros import names
from calamari_ros.clients import GoalCaller, ServiceCaller, raise_on_failure
from calamari_ros.convert import from_patch, from_pose, from_xyz, to_patch
from calamari_ros.node import StackNode


def _points(messages: Sequence[Point]) -> Array:
    return np.reshape([from_xyz(point) for point in messages], (-1, 3))


class RemotePredictor(ServiceCaller):
    def __init__(self, node: StackNode) -> None:
        super().__init__(node, PredictContactGoal, names.PREDICT_CONTACT_GOAL)

    def request(self, query: Query) -> Callable[[], Prediction]:
        pending = self.start(
            PredictContactGoal.Request(
                instruction=query.instruction,
                episode=query.episode,
                touched=[to_patch(patch) for patch in query.touched],
                planned=[to_patch(patch) for patch in query.planned],
            )
        )

        def result() -> Prediction:
            response = raise_on_failure(pending())
            return Prediction(
                from_patch(response.goal) if response.code == Code.SUCCEEDED else None,
                response.skill,
                from_pose(response.surface),
                from_xyz(response.viewpoint),
                _points(response.unseen),
                response.target,
                response.gave_up,
                Dustpan.on(from_patch(response.pan), response.pan_height)
                if response.pan.length
                else None,
                _points(response.obstacles),
            )

        return result


class RemotePlanner(GoalCaller):
    def __init__(self, node: StackNode) -> None:
        super().__init__(node, ReachContact, names.REACH_CONTACT)

    def reach(
        self, goal: ContactPatch, force: float, press: bool, stay_in_contact: bool
    ) -> list[ContactPatch]:
        request = ReachContact.Goal(
            goal=to_patch(goal), force=force, press=press, stay_in_contact=stay_in_contact
        )
        return [from_patch(patch) for patch in raise_on_failure(self.call(request)).touched]
