"""The stable-pose node: serves /predict_stable_pose and /plan_move. It never moves the arm."""

from pathlib import Path

from visualization_msgs.msg import MarkerArray

from calamari_core.standing import require_confidence
from calamari_interfaces.srv import PlanMove, PredictStablePose
from calamari_ros import names, qos, things
from calamari_ros.markers import no_markers
from calamari_ros.node import StackNode, run_node
from calamari_ros.parameters import declare_settings
from calamari_ros.servers import serve
from reorient_planner.methods import load_ranker
from reorient_planner.moves import PickAndPlacePlanner
from reorient_planner.ros.markers import move_markers, pose_markers
from reorient_planner.settings import StablePoseSettings


class StablePoseNode(StackNode):
    def __init__(self) -> None:
        super().__init__("stable_pose")
        settings = declare_settings(self, StablePoseSettings)
        self._ranker = load_ranker(
            settings.method, Path(settings.weights) if settings.weights else None
        )
        self._planner = PickAndPlacePlanner(settings.workspace)
        self._markers = self.create_publisher(MarkerArray, names.REORIENT_MARKERS, qos.QUEUED)
        serve(self, PredictStablePose, names.PREDICT_STABLE_POSE, self._predict)
        serve(self, PlanMove, names.PLAN_MOVE, self._plan)
        self.publish_health(lambda: (True, "ready"))

    def _predict(
        self, request: PredictStablePose.Request, response: PredictStablePose.Response
    ) -> None:
        table, objective = (
            things.from_table(request.table),
            things.from_objective(request.objective),
        )
        poses = self._ranker.rank(things.from_views(request.views, table), objective)
        response.poses = [things.to_stable_pose(pose, table) for pose in poses]
        shown = no_markers().markers + pose_markers(poses[0], table)
        self._markers.publish(MarkerArray(markers=shown))
        require_confidence(poses[0])

    def _plan(self, request: PlanMove.Request, response: PlanMove.Response) -> None:
        errand = things.from_errand(request)
        move, table = self._planner.plan(errand), errand.survey.base_from_table
        things.fill_move(response, move, table)
        face = pose_markers(errand.pose, table) if len(errand.pose.contact_points) else []
        self._markers.publish(MarkerArray(markers=no_markers().markers + face + move_markers(move)))


def main() -> None:
    run_node(StablePoseNode)
