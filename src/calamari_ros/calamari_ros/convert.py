"""Between the stack's geometry and ROS messages."""

from collections.abc import Sequence

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Quaternion, TransformStamped, Vector3, Wrench
from geometry_msgs.msg import Pose as PoseMsg
from sensor_msgs.msg import JointState
from std_msgs.msg import Header

from calamari_core.contact import ContactPatch
from calamari_core.errors import CalamariError, Code
from calamari_core.names import BASE_FRAME, JOINTS
from calamari_core.poses import Array, Pose, pose_from_quaternion, quaternion_of
from calamari_core.protocols import ArmState, Mode
from calamari_interfaces import msg


def to_time(seconds: float) -> Time:
    whole, nanoseconds = divmod(round(seconds * 1e9), 10**9)
    return Time(sec=whole, nanosec=nanoseconds)


def to_header(seconds: float, frame: str = BASE_FRAME) -> Header:
    return Header(stamp=to_time(seconds), frame_id=frame)


def stamp_of(header: Header) -> float:
    return float(header.stamp.sec + header.stamp.nanosec * 1e-9)


def _xyz(values: Array) -> dict[str, float]:
    return dict(zip("xyzw", map(float, values), strict=False))


def to_point(values: Array) -> Point:
    return Point(**_xyz(values))


def to_vector(values: Array) -> Vector3:
    return Vector3(**_xyz(values))


def from_xyz(message: Point | Vector3) -> Array:
    return np.array([message.x, message.y, message.z])


def from_points(messages: Sequence[Point]) -> Array:
    return np.reshape([from_xyz(point) for point in messages], (-1, 3))


def to_pose(pose: Pose) -> PoseMsg:
    orientation = Quaternion(**_xyz(quaternion_of(pose)))
    return PoseMsg(position=to_point(pose[:3, 3]), orientation=orientation)


def _pose(position: Point | Vector3, rotation: Quaternion) -> Pose:
    return pose_from_quaternion(from_xyz(position), (*from_xyz(rotation), rotation.w))


def from_pose(message: PoseMsg) -> Pose:
    return _pose(message.position, message.orientation)


def to_transform(header: Header, child: str, parent_from_child: Pose) -> TransformStamped:
    message = TransformStamped(header=header, child_frame_id=child)
    message.transform.translation = to_vector(parent_from_child[:3, 3])
    message.transform.rotation = Quaternion(**_xyz(quaternion_of(parent_from_child)))
    return message


def from_transform(message: TransformStamped) -> Pose:
    return _pose(message.transform.translation, message.transform.rotation)


def to_wrench(wrench: Array) -> Wrench:
    return Wrench(force=to_vector(wrench[:3]), torque=to_vector(wrench[3:]))


def from_wrench(message: Wrench) -> Array:
    return np.concatenate([from_xyz(message.force), from_xyz(message.torque)])


def from_joint_state(message: JointState) -> Array | None:
    """The arm's seven angles, or None if the message is about other joints."""
    angles = dict(zip(message.name, message.position, strict=False))
    return np.array([angles[name] for name in JOINTS]) if angles.keys() >= set(JOINTS) else None


def to_patch(patch: ContactPatch) -> msg.ContactPatch:
    size = {name: float(getattr(patch, name)) for name in ("length", "width", "curvature")}
    return msg.ContactPatch(pose=to_pose(patch.pose), **size)


def from_patch(message: msg.ContactPatch) -> ContactPatch:
    return ContactPatch(from_pose(message.pose), message.length, message.width, message.curvature)


def to_stiffness(stiffness: Array | None) -> Array:
    return np.zeros(6) if stiffness is None else stiffness


def from_stiffness(values: Array) -> Array | None:
    return np.array(values) if np.any(values) else None


def to_state(state: ArmState) -> msg.BridgeState:
    return msg.BridgeState(
        header=to_header(state.stamp),
        pose=to_pose(state.base_from_tcp),
        target=to_pose(state.base_from_target),
        wrench=to_wrench(state.wrench),
        joints=state.joints,
        stiffness=state.stiffness,
        opening=np.nan if state.opening is None else state.opening,
        holds_something=state.holds_something,
        mode=str(state.mode),
        fault_code=str(state.fault.code) if state.fault else "",
        fault_message=state.fault.message if state.fault else "",
    )


def from_state(message: msg.BridgeState) -> ArmState:
    code = message.fault_code
    return ArmState(
        stamp_of(message.header),
        from_pose(message.pose),
        from_wrench(message.wrench),
        np.array(message.joints),
        from_pose(message.target),
        Mode(message.mode),
        CalamariError(Code(code), message.fault_message) if code else None,
        np.array(message.stiffness),
        message.holds_something,
        opening=None if np.isnan(message.opening) else message.opening,
    )
