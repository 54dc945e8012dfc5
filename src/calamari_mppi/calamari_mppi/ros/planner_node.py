"""The planner node: serves /reach_contact."""

import itertools
from pathlib import Path

import numpy as np
from visualization_msgs.msg import MarkerArray

from calamari_core.camera import Frame
from calamari_core.poses import is_rigid
from calamari_core.protocols import Course
from calamari_core.tool import load_tool
from calamari_interfaces.action import ReachContact
from calamari_interfaces.msg import ContactPatch, PlanCosts
from calamari_mppi.reacher import Reacher, Step
from calamari_mppi.ros.markers import goal_marker, plan_markers, tool_markers
from calamari_mppi.settings import PlannerNodeSettings
from calamari_ros import names, qos
from calamari_ros.camera_feed import CameraFeed
from calamari_ros.convert import from_patch, from_points, from_stiffness, to_patch
from calamari_ros.markers import no_markers
from calamari_ros.node import StackNode, run_node
from calamari_ros.parameters import declare_settings
from calamari_ros.remote_arm import RemoteArm
from calamari_ros.servers import GoalServer

_STEPS_PER_REPORT = 5


class PlannerNode(StackNode):
    def __init__(self) -> None:
        super().__init__("planner")
        settings = declare_settings(self, PlannerNodeSettings)
        self._tool = load_tool(Path(settings.tool))
        self._reacher = Reacher(RemoteArm(self), self._tool, settings, self._report, self._look)
        observes = hasattr(self._reacher.mppi.parts.contact_model, "observe")
        self._camera = CameraFeed(self) if observes else None
        self._steps = itertools.count()
        self._markers = self.create_publisher(MarkerArray, names.PLAN_MARKERS, qos.QUEUED)
        self._goals = self.create_publisher(ContactPatch, names.PLAN_GOAL, qos.QUEUED)
        self._costs = self.create_publisher(PlanCosts, names.PLAN_COSTS, qos.QUEUED)
        tool_publisher = self.create_publisher(MarkerArray, names.TOOL_MARKERS, qos.LATCHED)
        tool_publisher.publish(tool_markers(self._tool))
        self._server = GoalServer(self, ReachContact, names.REACH_CONTACT, self._reach)
        self.publish_health(lambda: (True, "reaching" if self._server.active else "idle"))

    def _reach(self, request: ReachContact.Goal, result: ReachContact.Result) -> None:
        goal = from_patch(request.goal)
        if is_rigid(goal.pose):
            self._goals.publish(request.goal)
            self._markers.publish(MarkerArray(markers=[goal_marker(goal)]))
        then = from_patch(request.then[0]) if request.then else None
        course = Course(then, from_points(request.obstacles), from_stiffness(request.stiffness))
        try:
            touched = self._reacher.reach(
                goal, request.force, request.press, request.stay_in_contact, course
            )
        finally:
            self._markers.publish(no_markers())
        result.touched = [to_patch(patch) for patch in touched]

    def _look(self, since: float) -> tuple[float, Frame] | None:
        return self._camera.latest() if self._camera and not self._camera.missing(since) else None

    def _report(self, step: Step) -> None:
        if next(self._steps) % _STEPS_PER_REPORT:
            return
        self._server.publish_feedback(distance=float(np.hypot(*step.place[:2])), force=step.force)
        if self._costs.get_subscription_count():
            costs = self._reacher.mppi.plan_costs()
            total = sum(costs.values())
            shares = [cost / (total or 1) for cost in costs.values()]
            self._costs.publish(PlanCosts(names=list(costs), shares=shares, total=total))
        if self._markers.get_subscription_count():
            self._markers.publish(plan_markers(step, self._tool))


def main() -> None:
    run_node(PlannerNode)
