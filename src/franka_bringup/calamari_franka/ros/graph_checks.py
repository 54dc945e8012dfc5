"""Checks of the ROS graph and of this computer."""

import os
import platform
from pathlib import Path

from rclpy.node import Node
from rclpy.qos import ReliabilityPolicy
from rclpy.utilities import get_rmw_implementation_identifier

from calamari_core.names import TARGET_POSE, TARGET_STIFFNESS, TARGET_WRENCH, CameraNames
from calamari_franka.doctor.checks import Check, judged
from calamari_ros.names import BRIDGE_TARGET
from calamari_ros.network import peer_address

_OURS = {"bridge", "planner", "executive", "reorienter"}
_NAMELESS = "_NODE_NAME_UNKNOWN_"


def image_qos(node: Node, camera: CameraNames) -> Check:
    lossy = [
        topic
        for topic in (camera.color, camera.depth)
        for info in node.get_publishers_info_by_topic(topic)
        if info.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT
    ]
    found = f"{lossy[0]} is best-effort." if lossy else "Images are sent reliably."
    remedy = "Set the camera's `color_qos` and `depth_qos` to SYSTEM_DEFAULT."
    return judged(f"{camera.frame} QoS", not lossy, found, remedy)


def commanders(node: Node) -> list[Check]:
    def senders(*topics: str) -> set[str]:
        found = set()
        for infos in map(node.get_publishers_info_by_topic, topics):
            # After a link was down, DDS may never learn a name again. A rival would be a second.
            found |= {info.node_name for info in infos} - (
                {_NAMELESS} if len(infos) == 1 else set()
            )
        return found

    past = ", ".join(sorted(senders(TARGET_POSE, TARGET_WRENCH, TARGET_STIFFNESS) - {"bridge"}))
    others = ", ".join(sorted(senders(BRIDGE_TARGET) - _OURS))
    peer, is_secure = peer_address(), os.environ.get("ROS_SECURITY_STRATEGY") == "Enforce"
    is_secure &= os.environ.get("ROS_SECURITY_ENABLE") == "true"
    reach = f"this computer, or on the link to {peer}," if peer else "this computer"
    return [
        judged(
            "controller's inputs",
            not past,
            f"{past} can command the arm past the bridge." if past else "Only the bridge has them.",
            "Stop that node, or change ROS_DOMAIN_ID.",
        ),
        Check("bridge's clients", "ok", f"Also: {others}." if others else "Only Calamari's nodes."),
        judged(
            "network",
            is_secure or not peer,
            "Only holders of SROS2 keys can command the arm."
            if is_secure
            else f"Any process on {reach} can command the arm.",
            "Use a direct cable, or turn SROS2 on.",
            fatal=False,
        ),
    ]


def versions(is_simulated: bool) -> list[Check]:
    distro, middleware = os.environ.get("ROS_DISTRO"), get_rmw_implementation_identifier()
    is_realtime = Path("/sys/kernel/realtime").exists() or "PREEMPT_RT" in platform.version()
    return [
        judged(
            "ROS", distro == "jazzy", f"ROS 2 is {distro}.", "Only Jazzy is tested.", fatal=False
        ),
        judged(
            "middleware",
            "cyclone" in middleware or not peer_address(),
            f"The middleware is {middleware}.",
            "With two computers it has made the arm miss its deadlines; prefer Cyclone DDS.",
            fatal=False,
        ),
        judged(
            "kernel",
            is_realtime or is_simulated or bool(peer_address()),
            f"The kernel is {platform.release()}.",
            "The computer that drives the arm needs a PREEMPT_RT one.",
            fatal=False,
        ),
    ]
