"""What RViz shows of a stable pose and of a planned move."""

import numpy as np
from visualization_msgs.msg import Marker

from calamari_core.hand import FINGER, PALM
from calamari_core.poses import Array, Pose, pose_on_plane, transform
from calamari_core.standing import StablePose
from calamari_core.survey import Move
from calamari_ros.markers import marker

_MAGENTA, _BLUE, _GREEN, _WHITE = (1.0, 0.0, 1.0), (0.1, 0.6, 1.0), (0.1, 0.9, 0.2), (1.0, 1.0, 1.0)
_SQUARE = np.array([(1, 1, 0), (1, -1, 0), (-1, -1, 0), (-1, 1, 0), (1, 1, 0)])


def pose_markers(pose: StablePose, base_from_table: Pose) -> list[Marker]:
    points = transform(base_from_table, pose.contact_points)
    middle = points.mean(axis=0)
    plane = pose_on_plane(middle, base_from_table[:3, :3] @ pose.contact_normal)
    size = np.linalg.norm(points - middle, axis=1).max() + 0.01
    outline = np.vstack([_joined(size * _SQUARE), [(0, 0, 0), (0, 0, 0.05)]])
    return [
        marker("contact_points", Marker.SPHERE_LIST, points, np.full(3, 0.004), _MAGENTA),
        _lines("contact_plane", transform(plane, outline), _BLUE),
    ]


def move_markers(move: Move) -> list[Marker]:
    side, palm, tip = move.width / 2, PALM[1, 2], FINGER[1, 2]
    fingers = np.array([(0, -side, tip), (0, -side, palm), (0, side, palm), (0, side, tip)])
    hand = np.vstack([_joined(fingers), [(0, 0, palm), (0, 0, PALM[0, 2])]])
    path = [*move.approach, move.grasp, *move.carry, move.release]
    return [
        _lines("grasp", transform(move.grasp, hand), _GREEN),
        _lines("release", transform(move.release, hand), _BLUE),
        _lines("path", _joined(np.array(path)[:, :3, 3]), _WHITE),
    ]


def _joined(points: Array) -> Array:
    """The two ends of each line between neighbouring points."""
    return np.repeat(points, 2, axis=0)[1:-1]


def _lines(name: str, points: Array, color: tuple[float, ...]) -> Marker:
    return marker(name, Marker.LINE_LIST, points, np.array([0.002, 0, 0]), color)
