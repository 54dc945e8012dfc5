"""The reorienter node: serves /reorient."""

from calamari_core.errors import CalamariError, Code
from calamari_core.hand import MAX_OPENING, SLIP
from calamari_core.reorientation import Request
from calamari_interfaces.action import Reorient
from calamari_motion.kinematics import Kinematics
from calamari_ros import names
from calamari_ros.node import StackNode, run_node
from calamari_ros.parameters import declare_settings
from calamari_ros.remote_arm import RemoteArm
from calamari_ros.servers import FEEDBACK_PERIOD, GoalServer
from calamari_ros.things import from_objective
from calamari_tasks.rehearsal import PhantomArm
from calamari_tasks.reorienter import Reorienter
from calamari_tasks.ros.gate import Gate
from calamari_tasks.ros.remotes import RemoteLocator, RemoteMovePlanner, RemoteRanker
from calamari_tasks.settings import ReorienterSettings


class ReorienterNode(StackNode):
    def __init__(self) -> None:
        super().__init__("reorienter")
        self._settings = settings = declare_settings(self, ReorienterSettings)
        self._arm, locator = RemoteArm(self), RemoteLocator(self)
        self._remotes = (locator, RemoteRanker(self, locator), RemoteMovePlanner(self))
        self._reorienter = Reorienter(self._arm, *self._remotes, settings.workspace, settings)
        self._gate = Gate(self) if settings.gated else None
        self._server = GoalServer(self, Reorient, names.REORIENT, self._reorient, _in_words)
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
        if not self._settings.dry_run:
            self._arm.state()  # A fault that was just cleared must not trip the guard.
        if self._gate:
            self._gate.require_fit()
        if self._settings.dry_run:
            result.message = self._rehearse(request)
            return
        try:
            with self._arm.in_charge():
                result.message = reorienter.execute(request)
        finally:
            result.moves, result.mass = reorienter.moves, reorienter.mass

    def _rehearse(self, request: Request) -> str:
        """The stable-pose node draws what it plans."""
        arm, settings = PhantomArm(self._arm.observe(), Kinematics(None)), self._settings
        if (arm.state().opening or 0) < MAX_OPENING - SLIP:
            raise CalamariError(Code.NOT_READY, "A dry run needs open fingers. Open them first.")
        try:
            outcome = Reorienter(arm, *self._remotes, settings.workspace, settings).execute(request)
        except CalamariError as error:
            if error.code is not Code.DISABLED:
                raise
            outcome = "The first pick is planned."
        return f"Dry run: {outcome} Nothing moved."

    def _report(self) -> None:
        phase, moves = str(self._reorienter.step), self._reorienter.moves
        self._server.publish_feedback(phase=phase, moves=moves, force=round(self._arm.force, 1))


def _in_words(goal: Reorient.Goal) -> str:
    if goal.tower:
        return "build a tower"
    return f"stand {goal.object or 'it'} {f'on {goal.onto}' if goal.onto else 'up'}"


def main() -> None:
    run_node(ReorienterNode)
