"""The executive node: serves /execute_instruction."""

from pathlib import Path

from calamari_core.task import instruction_words, load_task
from calamari_core.tool import load_tool
from calamari_interfaces.action import ExecuteInstruction
from calamari_ros import names
from calamari_ros.node import StackNode, run_node
from calamari_ros.parameters import declare_settings
from calamari_ros.remote_arm import RemoteArm
from calamari_ros.servers import FEEDBACK_PERIOD, GoalServer
from calamari_tasks.executive import Executive
from calamari_tasks.ros.remotes import RemotePlanner, RemotePredictor
from calamari_tasks.settings import ExecutiveSettings


class ExecutiveNode(StackNode):
    def __init__(self) -> None:
        super().__init__("executive")
        settings = declare_settings(self, ExecutiveSettings)
        tasks, tool = (
            [load_task(Path(path)) for path in settings.tasks],
            load_tool(Path(settings.tool)),
        )
        self._arm, self._predictor = RemoteArm(self), RemotePredictor(self)
        self._planner = RemotePlanner(self)
        self._executive = Executive(
            self._arm, self._predictor, self._planner, tasks, tool, settings.workspace
        )
        self._working = False
        self._server = GoalServer(
            self, ExecuteInstruction, names.EXECUTE_INSTRUCTION, self._execute
        )
        self.create_timer(FEEDBACK_PERIOD, self._report)
        self.publish_health(lambda: (True, str(self._executive.phase) if self._working else "idle"))

    def _execute(self, goal: ExecuteInstruction.Goal, result: ExecuteInstruction.Result) -> None:
        instruction_words(goal.instruction)
        for remote in (self._arm, self._predictor, self._planner):
            remote.wait_until_ready()
        self._arm.state()
        self._working = True
        try:
            with self.guarded_by(self._arm.check):
                result.message = self._executive.execute(goal.instruction)
        finally:
            self._working, result.goals = False, self._executive.goals

    def _report(self) -> None:
        if self._working:
            phase, goals = str(self._executive.phase), self._executive.goals
            self._server.publish_feedback(phase=phase, goals=goals, force=round(self._arm.force, 1))


def main() -> None:
    run_node(ExecutiveNode)
