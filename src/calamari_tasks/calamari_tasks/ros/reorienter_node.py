"""The reorienter node: serves /reorient."""

from calamari_core.reorientation import Request
from calamari_interfaces.action import Reorient
from calamari_ros import names
from calamari_ros.node import StackNode, run_node
from calamari_ros.parameters import declare_settings
from calamari_ros.remote_arm import RemoteArm
from calamari_ros.servers import FEEDBACK_PERIOD, GoalServer
from calamari_ros.things import from_objective
from calamari_tasks.reorienter import Reorienter
from calamari_tasks.ros.remotes import RemoteLocator, RemoteMovePlanner, RemoteRanker
from calamari_tasks.settings import ReorienterSettings


class ReorienterNode(StackNode):
    def __init__(self) -> None:
        super().__init__("reorienter")
        settings = declare_settings(self, ReorienterSettings)
        self._arm, locator = RemoteArm(self), RemoteLocator(self)
        self._remotes = (locator, RemoteRanker(self, locator), RemoteMovePlanner(self))
        self._reorienter = Reorienter(self._arm, *self._remotes, settings.workspace, settings)
        self._server = GoalServer(self, Reorient, names.REORIENT, self._reorient)
        self.create_timer(FEEDBACK_PERIOD, self._report)
        self.publish_health(
            lambda: (True, str(self._reorienter.step) if self._server.active else "idle")
        )

    def _reorient(self, goal: Reorient.Goal, result: Reorient.Result) -> None:
        reorienter = self._reorienter
        reorienter.reset()
        request = Request(goal.object, goal.onto, goal.tower, from_objective(goal.objective))
        self._arm.wait_until_ready()
        for service in self._remotes:
            service.wait_until_ready()
        self._arm.state()  # A fault that was just cleared must not trip the guard.
        try:
            with self.guarded_by(self._arm.check):
                result.message = reorienter.execute(request)
        finally:
            result.moves, result.mass = reorienter.moves, reorienter.mass

    def _report(self) -> None:
        phase, moves = str(self._reorienter.step), self._reorienter.moves
        self._server.publish_feedback(phase=phase, moves=moves, force=round(self._arm.force, 1))


def main() -> None:
    run_node(ReorienterNode)
