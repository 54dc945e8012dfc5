"""What RViz shows of the plan and the tool."""

import numpy as np
from scipy.spatial import ConvexHull
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from calamari_core.contact import ContactPatch
from calamari_core.names import BASE_FRAME, TCP_FRAME
from calamari_core.poses import Array, invert, planar_pose, transform
from calamari_core.tool import Tool
from calamari_mppi.reacher import Step
from calamari_ros.convert import to_header, to_point, to_vector

_ROLLOUTS_SHOWN = 30
_LIFT = np.array([0, 0, 0.002])  # m; keeps lines out of the point cloud.


def plan_markers(step: Step, tool: Tool) -> MarkerArray:
    goal, plan = step.goal, step.plan
    predicted = goal.pose @ planar_pose(*(plan.start + plan.action))
    contact = ContactPatch(predicted, tool.face.length, tool.face.width)
    ends = plan.rollouts[:_ROLLOUTS_SHOWN, :, :3].cpu().numpy()
    starts = np.concatenate([np.broadcast_to(plan.start[:3], ends[:, :1].shape), ends[:, :-1]], 1)
    rollouts = transform(goal.pose, np.stack([starts, ends], 2).reshape(-1, 3))
    return MarkerArray(
        markers=[
            _lines("rollouts", rollouts, 0.001, (1.0, 1.0, 1.0)),
            _lines("predicted_contact", contact.edges, 0.003, (0.1, 0.6, 1.0)),
            goal_marker(goal),
        ]
    )


def goal_marker(goal: ContactPatch) -> Marker:
    return _lines("goal_patch", goal.edges, 0.004, (1.0, 0.0, 1.0))


def no_markers() -> MarkerArray:
    return MarkerArray(markers=[Marker(header=to_header(0), action=Marker.DELETEALL)])


def tool_markers(tool: Tool) -> MarkerArray:
    triangles = np.vstack([part[ConvexHull(part).simplices] for part in tool.parts])
    both_sides = np.vstack([triangles, triangles[:, ::-1]]).reshape(-1, 3)
    points = transform(invert(tool.tool_from_tcp), both_sides)
    marker = _marker("tool", Marker.TRIANGLE_LIST, TCP_FRAME, points, np.ones(3), tool.spec.color)
    marker.frame_locked = True
    return MarkerArray(markers=[marker])


def _lines(name: str, points: Array, width: float, color: tuple[float, ...]) -> Marker:
    scale = np.array([width, 0, 0])
    return _marker(name, Marker.LINE_LIST, BASE_FRAME, points + _LIFT, scale, color)


def _marker(
    name: str, kind: int, frame: str, points: Array, scale: Array, color: tuple[float, ...]
) -> Marker:
    return Marker(
        header=to_header(0, frame),
        ns=name,
        type=kind,
        points=[to_point(point) for point in points],
        scale=to_vector(scale),
        color=ColorRGBA(r=color[0], g=color[1], b=color[2], a=1.0),
    )
