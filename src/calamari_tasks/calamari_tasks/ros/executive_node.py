"""The executive node: serves /execute_instruction."""

from pathlib import Path

import numpy as np
from visualization_msgs.msg import Marker, MarkerArray

from calamari_core.protocols import Arm, ContactPlanner, GoalPredictor
from calamari_core.task import instruction_words, load_task
from calamari_core.tool import load_tool
from calamari_interfaces.action import ExecuteInstruction
from calamari_motion.kinematics import Kinematics
from calamari_motion.reach import Reach
from calamari_ros import names, qos
from calamari_ros.markers import marker
from calamari_ros.node import StackNode, run_node
from calamari_ros.parameters import declare_settings
from calamari_ros.remote_arm import RemoteArm
from calamari_ros.servers import FEEDBACK_PERIOD, GoalServer
from calamari_tasks.executive import Executive
from calamari_tasks.rehearsal import AsIfDone, PhantomArm, PhantomPlanner
from calamari_tasks.ros.gate import Gate
from calamari_tasks.ros.remotes import RemotePlanner, RemotePredictor
from calamari_tasks.settings import ExecutiveSettings


class ExecutiveNode(StackNode):
    def __init__(self) -> None:
        super().__init__("executive")
        self._settings = settings = declare_settings(self, ExecutiveSettings)
        self._tasks = [load_task(Path(path)) for path in settings.tasks]
        self._tool = load_tool(Path(settings.tool))
        self._arm, self._predictor = RemoteArm(self), RemotePredictor(self)
        self._planner, self._gate = RemotePlanner(self), Gate(self) if settings.gated else None
        self._executive = self._executive_for(self._arm, self._predictor, self._planner)
        self._working = False
        self._drawings = self.create_publisher(MarkerArray, names.REHEARSAL_MARKERS, qos.LATCHED)
        self._server = GoalServer(
            self,
            ExecuteInstruction,
            names.EXECUTE_INSTRUCTION,
            self._execute,
            lambda goal: goal.instruction,
        )
        self.create_timer(FEEDBACK_PERIOD, self._report)
        self.publish_health(lambda: (True, str(self._executive.phase) if self._working else "idle"))

    def _executive_for(self, arm: Arm, eyes: GoalPredictor, planner: ContactPlanner) -> Executive:
        return Executive(arm, eyes, planner, self._tasks, self._tool, self._settings.workspace)

    def _execute(self, goal: ExecuteInstruction.Goal, result: ExecuteInstruction.Result) -> None:
        instruction_words(goal.instruction)
        for remote in (self._arm, self._predictor, self._planner):
            remote.wait_until_ready()
        if not self._settings.dry_run:
            self._arm.state()
        if self._gate:
            self._gate.require_fit()
        if self._settings.dry_run:
            self._rehearse(goal.instruction, result)
            return
        self._working = True
        try:
            with self._arm.in_charge():
                result.message = self._executive.execute(goal.instruction)
        finally:
            self._working, result.goals = False, self._executive.goals

    def _rehearse(self, instruction: str, result: ExecuteInstruction.Result) -> None:
        workspace = self._settings.workspace
        kinematics = Kinematics(self._tool, workspace.leans)
        arm = PhantomArm(self._arm.observe(), kinematics)
        planner = PhantomPlanner(arm, self._tool, Reach(self._tool, kinematics, workspace))
        try:
            self._executive_for(arm, AsIfDone(self._predictor), planner).execute(instruction)
        finally:
            result.goals = len(planner.goals)
            route = np.array([self._tool.face_at(pose).center for pose in arm.path])
            lines = np.repeat(route, 2, axis=0)[1:-1]
            edges = np.reshape([goal.edges for goal in planner.goals], (-1, 3))
            width = np.array([0.003, 0, 0])
            markers = [
                marker("route", Marker.LINE_LIST, lines, width, (0, 1, 1)),
                marker("goals", Marker.LINE_LIST, edges, width, (1, 0, 1)),
            ]
            self._drawings.publish(MarkerArray(markers=markers))
        length = np.linalg.norm(np.diff(route, axis=0), axis=1).sum()
        result.message = (
            f"Dry run: {result.goals} contact goals and {length:.2f} m of motion for what is in "
            "view now. Nothing moved."
        )

    def _report(self) -> None:
        if self._working:
            phase, goals = str(self._executive.phase), self._executive.goals
            self._server.publish_feedback(phase=phase, goals=goals, force=round(self._arm.force, 1))


def main() -> None:
    run_node(ExecutiveNode)
