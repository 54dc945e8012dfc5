"""RViz markers."""

from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from calamari_core.names import BASE_FRAME
from calamari_core.poses import Array
from calamari_ros.convert import to_header, to_point, to_vector


def marker(
    name: str,
    kind: int,
    points: Array,
    scale: Array,
    color: tuple[float, ...],
    frame: str = BASE_FRAME,
) -> Marker:
    red, green, blue = map(float, color[:3])  # rclpy would send an int's bits as a float.
    return Marker(
        header=to_header(0, frame),
        ns=name,
        type=kind,
        points=[to_point(point) for point in points],
        scale=to_vector(scale),
        color=ColorRGBA(r=red, g=green, b=blue, a=1.0),
    )


def no_markers() -> MarkerArray:
    return MarkerArray(markers=[Marker(header=to_header(0), action=Marker.DELETEALL)])
