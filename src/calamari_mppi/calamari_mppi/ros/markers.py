"""What RViz shows of the plan and the tool."""

import numpy as np
from visualization_msgs.msg import Marker, MarkerArray

from calamari_core.contact import ContactPatch
from calamari_core.names import TCP_FRAME
from calamari_core.poses import Array
from calamari_core.tool import Tool
from calamari_mppi.reacher import Step
from calamari_ros.markers import marker

_ROLLOUTS_SHOWN = 30
_LIFT = np.array([0, 0, 0.002])  # m; keeps lines out of the point cloud.


def plan_markers(step: Step, tool: Tool) -> MarkerArray:
    goal, plan = step.goal, step.plan
    contact = tool.face.at(goal.pose_at(*(step.place + plan.actions.sum(axis=0))))
    ends = plan.rollouts[:_ROLLOUTS_SHOWN, :, :3].cpu().numpy()
    rollouts = goal.points_at(np.repeat(ends, 2, axis=1)[:, 1:-1].reshape(-1, 3))
    return MarkerArray(
        markers=[
            _lines("rollouts", rollouts, 0.001, (1.0, 1.0, 1.0)),
            _lines("predicted_contact", contact.edges, 0.003, (0.1, 0.6, 1.0)),
            goal_marker(goal),
        ]
    )


def goal_marker(goal: ContactPatch) -> Marker:
    return _lines("goal_patch", goal.edges, 0.004, (1.0, 0.0, 1.0))


def tool_markers(tool: Tool) -> MarkerArray:
    solid = marker(
        "tool", Marker.TRIANGLE_LIST, tool.triangles, np.ones(3), tool.spec.color, TCP_FRAME
    )
    solid.frame_locked = True
    return MarkerArray(markers=[solid])


def _lines(name: str, points: Array, width: float, color: tuple[float, ...]) -> Marker:
    scale = np.array([width, 0, 0])
    return marker(name, Marker.LINE_LIST, points + _LIFT, scale, color)
