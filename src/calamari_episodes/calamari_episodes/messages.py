"""A recording's events as standard ROS messages, built with `rosbags` so that no ROS is needed."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_typestore

from calamari_core import names
from calamari_core.camera import Camera, Frame, make_frame, millimetres
from calamari_core.contact import ContactPatch
from calamari_core.errors import bad_input
from calamari_core.poses import Array, Pose, pose_from_quaternion, quaternion_of
from calamari_core.protocols import ArmReading, Query
from calamari_episodes.episode import FORMAT, EpisodeInfo, Event, Goal, KeyFrame, Result, Shot

TYPES = get_typestore(Stores.ROS2_JAZZY)
INFO, TOUCHED, PLANNED, GOAL, MOUNT, RESULT = (
    f"/episode/{name}" for name in ("info", "touched", "planned", "goal", "mount", "result")
)
_CUBE = 1


def message(kind: str, **given: Any) -> Any:
    """A message of the named type, with zeros in the fields that are not given."""
    for name, (node, detail) in TYPES.fielddefs[kind][1]:
        if name not in given:
            given[name] = _zero(node, detail)
    return TYPES.types[kind](**given)


def _zero(node: Nodetype, detail: Any) -> Any:
    if node == Nodetype.NAME:
        return message(detail)
    if node == Nodetype.BASE:
        return {"string": "", "bool": False}.get(detail[0], 0)
    (element_node, element), length = detail
    if element_node == Nodetype.BASE and element[0] != "string":
        return np.zeros(length if node == Nodetype.ARRAY else 0, element[0])
    return []


def encode(event: Event) -> dict[str, Any]:
    """The event's message for each topic, in the order in which `Decoder` needs them."""
    if isinstance(event, EpisodeInfo | Result):
        text = message("std_msgs/msg/String", data=event.model_dump_json())
        return {RESULT if isinstance(event, Result) else INFO: text}
    base = _header(event.stamp, names.BASE_FRAME)
    if isinstance(event, Goal):
        return {GOAL: _markers(base, [event.patch] if event.patch else [])}
    joints = message(
        "sensor_msgs/msg/JointState", header=base, name=list(names.JOINTS), position=event.joints
    )
    if isinstance(event, ArmReading):
        force, torque = (
            TYPES.types["geometry_msgs/msg/Vector3"](*v) for v in event.wrench.reshape(2, 3)
        )
        wrench = message("geometry_msgs/msg/Wrench", force=force, torque=torque)
        return {
            names.ARM_POSE: _stamped_pose(base, event.base_from_tcp),
            names.ARM_WRENCH: message(
                "geometry_msgs/msg/WrenchStamped", header=base, wrench=wrench
            ),
            names.ARM_JOINTS: joints,
        }
    messages = _frame(event.stamp, event.frame) | {names.JOINT_STATES: joints}
    if isinstance(event, KeyFrame):
        messages[TOUCHED] = _markers(base, event.query.touched)
        messages[PLANNED] = _markers(base, event.query.planned)
        messages[GOAL] = _markers(base, [event.goal] if event.goal else [])
    return messages


class Decoder:
    """Turns messages back into events. A decision comes as a `Shot`, and then as a `KeyFrame`."""

    def __init__(self) -> None:
        self._latest: dict[str, Any] = {}
        self._shot: Shot | None = None
        self._instruction = ""

    def feed(self, topic: str, stamp: float, content: Any) -> Event | None:
        """Raises `KeyError` with a topic that should have come before."""
        latest = self._latest
        latest[topic] = content
        if topic == INFO:
            info = _info(json.loads(content.data))
            self._instruction = info.instruction
            return info
        if topic == RESULT:
            return Result.model_validate_json(content.data)
        if topic == names.ARM_JOINTS:
            pose, wrench = latest.pop(names.ARM_POSE).pose, latest.pop(names.ARM_WRENCH).wrench
            values = [(v.x, v.y, v.z) for v in (wrench.force, wrench.torque)]
            base_from_tcp = _pose(pose.position, pose.orientation)
            return ArmReading(stamp, base_from_tcp, np.ravel(values), content.position)
        if topic == names.JOINT_STATES:
            self._shot = Shot(stamp, self._frame(), content.position)
            return self._shot
        if topic == GOAL:
            goal = next(iter(_patches(content)), None)
            if not (self._shot and TOUCHED in latest):
                return Goal(stamp, goal)
            touched, planned = (_patches(latest.pop(name)) for name in (TOUCHED, PLANNED))
            query = Query(self._instruction, touched=touched, planned=planned)
            return KeyFrame(stamp, self._shot.frame, self._shot.joints, query, goal)
        return None

    def _frame(self) -> Frame:
        topics = (names.CAMERA.color, names.CAMERA.depth, names.CAMERA.color_info, names.TF)
        color, depth, info, links = (self._latest.pop(topic) for topic in topics)
        placement, mount = links.transforms[0].transform, self._latest.get(MOUNT)
        size = (info.height, info.width)
        camera = Camera(
            info.width,
            info.height,
            info.k.reshape(3, 3),
            _pose(placement.translation, placement.rotation),
            tcp_from_camera=_pose(mount.pose.position, mount.pose.orientation) if mount else None,
        )
        images = color.data.reshape(*size, 3), depth.data.view("<u2").reshape(size)
        return make_frame(*images, camera, info.d)


def _info(values: dict[str, Any]) -> EpisodeInfo:
    if values["format"] not in range(1, FORMAT + 1):
        raise bad_input(
            f"It has format {values['format']}, and this release reads up to format {FORMAT}. "
            "Upgrade Calamari."
        )
    return EpisodeInfo.model_validate(values)


def _header(stamp: float, frame: str) -> Any:
    seconds, nanoseconds = divmod(round(stamp * 1e9), 10**9)
    time = message("builtin_interfaces/msg/Time", sec=seconds, nanosec=nanoseconds)
    return message("std_msgs/msg/Header", stamp=time, frame_id=frame)


def _stamped_pose(header: Any, pose: Pose) -> Any:
    content = TYPES.types["geometry_msgs/msg/Pose"](*_vectors(pose, "Point"))
    return message("geometry_msgs/msg/PoseStamped", header=header, pose=content)


def _frame(stamp: float, frame: Frame) -> dict[str, Any]:
    optical, camera = _header(stamp, names.CAMERA.optical_frame), frame.camera
    position, orientation = _vectors(camera.base_from_camera, "Vector3")
    placement = message(
        "geometry_msgs/msg/TransformStamped",
        header=_header(stamp, names.BASE_FRAME),
        child_frame_id=names.CAMERA.optical_frame,
        transform=message(
            "geometry_msgs/msg/Transform", translation=position, rotation=orientation
        ),
    )
    messages = {
        names.CAMERA.color: _image(optical, frame.color, "rgb8"),
        names.CAMERA.depth: _image(optical, millimetres(frame.depth), "16UC1"),
        names.CAMERA.color_info: message(
            "sensor_msgs/msg/CameraInfo",
            header=optical,
            width=camera.width,
            height=camera.height,
            distortion_model="plumb_bob",
            d=np.zeros(5),
            k=camera.matrix.ravel(),
            r=np.eye(3).ravel(),
            p=np.pad(camera.matrix, ((0, 0), (0, 1))).ravel(),
        ),
        names.TF: message("tf2_msgs/msg/TFMessage", transforms=[placement]),
    }
    if camera.tcp_from_camera is not None:
        messages[MOUNT] = _stamped_pose(_header(stamp, names.TCP_FRAME), camera.tcp_from_camera)
    return messages


def _image(header: Any, pixels: Array, encoding: str) -> Any:
    return message(
        "sensor_msgs/msg/Image",
        header=header,
        height=pixels.shape[0],
        width=pixels.shape[1],
        encoding=encoding,
        step=pixels[0].nbytes,
        data=pixels.ravel().view(np.uint8),
    )


def _vectors(pose: Pose, position_type: str) -> tuple[Any, Any]:
    return (
        TYPES.types[f"geometry_msgs/msg/{position_type}"](*pose[:3, 3]),
        TYPES.types["geometry_msgs/msg/Quaternion"](*quaternion_of(pose)),
    )


def _pose(position: Any, rotation: Any) -> Pose:
    quaternion = (rotation.x, rotation.y, rotation.z, rotation.w)
    return pose_from_quaternion((position.x, position.y, position.z), quaternion)


def _markers(header: Any, patches: Sequence[ContactPatch]) -> Any:
    markers = [
        message(
            "visualization_msgs/msg/Marker",
            header=header,
            id=index,
            type=_CUBE,
            pose=TYPES.types["geometry_msgs/msg/Pose"](*_vectors(patch.pose, "Point")),
            scale=message("geometry_msgs/msg/Vector3", x=patch.length, y=patch.width, z=0.001),
            color=message("std_msgs/msg/ColorRGBA", r=1.0, b=1.0, a=0.5),
        )
        for index, patch in enumerate(patches)
    ]
    return message("visualization_msgs/msg/MarkerArray", markers=markers)


def _patches(array: Any) -> list[ContactPatch]:
    return [
        ContactPatch(_pose(m.pose.position, m.pose.orientation), m.scale.x, m.scale.y)
        for m in array.markers
    ]
