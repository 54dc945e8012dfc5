"""The protocols of the predictors and planners, as clients of their nodes."""

from collections.abc import Callable, Sequence

import numpy as np

from calamari_core.camera import HandMount
from calamari_core.clouds import View
from calamari_core.contact import ContactPatch
from calamari_core.dustpan import Dustpan
from calamari_core.errors import Code
from calamari_core.protocols import NO_COURSE, Course, Prediction, Query
from calamari_core.standing import Objective, StablePose
from calamari_core.survey import Errand, Move, Survey
from calamari_interfaces.action import ReachContact
from calamari_interfaces.srv import LocateObject, PlanMove, PredictContactGoal, PredictStablePose
from calamari_ros import names, things
from calamari_ros.clients import GoalCaller, ServiceCaller, raise_on_failure
from calamari_ros.convert import (
    from_patch,
    from_points,
    from_pose,
    from_xyz,
    to_patch,
    to_point,
    to_pose,
    to_stiffness,
)
from calamari_ros.node import StackNode

_SLOW_ANSWER = 60.0  # s; a look may have to load CLIP, and a hopeless plan tries many grasps.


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
                skipped=[to_patch(patch) for patch in query.skipped],
            )
        )

        def result() -> Prediction:
            response = raise_on_failure(pending())
            return Prediction(
                from_patch(response.goal) if response.code == Code.SUCCEEDED else None,
                response.skill,
                from_pose(response.surface),
                from_xyz(response.viewpoint),
                from_points(response.unseen),
                response.target,
                response.gave_up,
                Dustpan.on(from_patch(response.pan), response.pan_height)
                if response.pan.length
                else None,
                from_points(response.obstacles),
                HandMount(from_pose(response.tcp_from_camera[0]), np.array(response.half_view))
                if response.tcp_from_camera
                else None,
            )

        return result


class RemotePlanner(GoalCaller):
    def __init__(self, node: StackNode) -> None:
        super().__init__(node, ReachContact, names.REACH_CONTACT)

    def reach(
        self,
        goal: ContactPatch,
        force: float,
        press: bool,
        stay_in_contact: bool,
        course: Course = NO_COURSE,
    ) -> list[ContactPatch]:
        request = ReachContact.Goal(
            goal=to_patch(goal),
            force=force,
            press=press,
            stay_in_contact=stay_in_contact,
            then=[to_patch(course.then)] if course.then else [],
            obstacles=[to_point(point) for point in course.obstacles],
            stiffness=to_stiffness(course.stiffness),
        )
        return [from_patch(patch) for patch in raise_on_failure(self.call(request)).touched]


class RemoteLocator(ServiceCaller):
    def __init__(self, node: StackNode) -> None:
        super().__init__(node, LocateObject, names.LOCATE_OBJECT, _SLOW_ANSWER)
        self.base_from_table = np.eye(4)  # As last seen.

    def locate(self, description: str = "") -> Survey:
        response = raise_on_failure(self.start(LocateObject.Request(description=description))())
        survey = things.from_survey(response.survey, response.named)
        self.base_from_table = survey.base_from_table
        return survey


class RemoteRanker(ServiceCaller):
    """Sends base-frame points, so that the node's markers are in the right place."""

    def __init__(self, node: StackNode, locator: RemoteLocator) -> None:
        super().__init__(node, PredictStablePose, names.PREDICT_STABLE_POSE)
        self._locator = locator

    def rank(self, views: Sequence[View], objective: Objective = "tallest") -> list[StablePose]:
        table = self._locator.base_from_table
        request = PredictStablePose.Request(
            views=things.to_views(views, table), table=to_pose(table), objective=objective
        )
        response = self.start(request)()
        if not response.poses:
            raise_on_failure(response)
        return [things.from_stable_pose(pose, table) for pose in response.poses]


class RemoteMovePlanner(ServiceCaller):
    def __init__(self, node: StackNode) -> None:
        super().__init__(node, PlanMove, names.PLAN_MOVE, _SLOW_ANSWER)

    def plan(self, errand: Errand) -> Move:
        response = raise_on_failure(self.start(things.to_errand(errand))())
        return things.from_move(response, errand.survey.base_from_table)
