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
    return Marker(
        header=to_header(0, frame),
        ns=name,
        type=kind,
        points=[to_point(point) for point in points],
        scale=to_vector(scale),
        color=ColorRGBA(r=color[0], g=color[1], b=color[2], a=1.0),
    )


def no_markers() -> MarkerArray:
    return MarkerArray(markers=[Marker(header=to_header(0), action=Marker.DELETEALL)])
