"""Key frames as standard ROS messages, built with `rosbags` so that no ROS is needed."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_typestore

from calamari_core import names
from calamari_core.camera import Camera, make_frame, millimetres
from calamari_core.contact import ContactPatch
from calamari_core.poses import Array, Pose, pose_from_quaternion, quaternion_of
from calamari_core.protocols import Query
from calamari_episodes.episode import KeyFrame

TYPES = get_typestore(Stores.ROS2_JAZZY)
INFO, TOUCHED, PLANNED, GOAL = (
    f"/episode/{name}" for name in ("info", "touched", "planned", "goal")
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


def encode(key: KeyFrame) -> dict[str, Any]:
    """The key frame's message for each topic."""
    seconds, nanoseconds = divmod(round(key.stamp * 1e9), 10**9)
    stamp = message("builtin_interfaces/msg/Time", sec=seconds, nanosec=nanoseconds)
    base = message("std_msgs/msg/Header", stamp=stamp, frame_id=names.BASE_FRAME)
    optical = message("std_msgs/msg/Header", stamp=stamp, frame_id=names.CAMERA.optical_frame)
    camera = key.frame.camera
    position, orientation = _vectors(camera.base_from_camera, "Vector3")
    placement = message(
        "geometry_msgs/msg/TransformStamped",
        header=base,
        child_frame_id=names.CAMERA.optical_frame,
        transform=message(
            "geometry_msgs/msg/Transform", translation=position, rotation=orientation
        ),
    )
    return {
        names.CAMERA.color: _image(optical, key.frame.color, "rgb8"),
        names.CAMERA.depth: _image(optical, millimetres(key.frame.depth), "16UC1"),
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
        names.JOINT_STATES: message(
            "sensor_msgs/msg/JointState", header=base, name=list(names.JOINTS), position=key.joints
        ),
        TOUCHED: _markers(base, key.query.touched),
        PLANNED: _markers(base, key.query.planned),
        GOAL: _markers(base, [key.goal] if key.goal else []),
    }


def decode(stamp: float, messages: dict[str, Any], instruction: str) -> KeyFrame:
    info, placement = messages[names.CAMERA.color_info], messages[names.TF].transforms[0].transform
    pose = _pose(placement.translation, placement.rotation)
    camera = Camera(info.width, info.height, info.k.reshape(3, 3), pose)
    color = messages[names.CAMERA.color].data.reshape(info.height, info.width, 3)
    depth = messages[names.CAMERA.depth].data.view("<u2").reshape(info.height, info.width)
    touched, planned, goals = (_patches(messages[topic]) for topic in (TOUCHED, PLANNED, GOAL))
    return KeyFrame(
        stamp,
        make_frame(color, depth, camera, info.d),
        messages[names.JOINT_STATES].position,
        Query(instruction, touched=touched, planned=planned),
        goals[0] if goals else None,
    )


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
