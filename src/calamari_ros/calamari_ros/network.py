"""Keeps DDS on this machine or on one link, and a one-off run apart from everything else."""

import contextlib
import os
import socket
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from calamari_core.cell_file import Network
from calamari_core.errors import CalamariError, Code, bad_input

Part = Literal["robot", "inference"]
_FAST_DDS, _CYCLONE = "rmw_fastrtps_cpp", "rmw_cyclonedds_cpp"
_PROFILES = Path(__file__).with_name("profiles")
_OWN, _PEER = "CALAMARI_ADDRESS", "CALAMARI_PEER"  # The profiles read these.
_PRIVATE_DOMAINS = range(215, 231)  # Valid on Linux, and rarely chosen by people.


def join_link(network: Network | None, part: Part | None) -> None:
    """Let this process, and those that it starts, talk to the cell's other computer."""
    if (network is None) != (part is None):
        raise bad_input(
            "Two computers take both a `network` in the cell file and a part, `robot` or "
            "`inference`. Give both or neither."
        )
    if network is None:
        return
    own, peer = map(str, (network.robot, network.inference)[:: 1 if part == "robot" else -1])
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        try:
            probe.bind((own, 0))
        except OSError:
            raise bad_input(
                f"This computer does not have the address {own} of `network.{part}`. "
                "Correct the cell file, or start the other part here."
            ) from None
    os.environ.update({_OWN: own, _PEER: peer})


def peer_address() -> str | None:
    return os.environ.get(_PEER)


def dds_environment(controls_arm: bool = False) -> dict[str, str]:
    """Variables that confine a ROS process. Set them before it starts DDS."""
    middleware, scope = os.environ.get("RMW_IMPLEMENTATION") or _FAST_DDS, peer_address()
    profile = "link" if scope else "control" if controls_arm else "loopback"
    # Fast DDS's own LOCALHOST mode drops images, so a profile takes its place.
    by_profile = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT", "ROS_STATIC_PEERS": ""}
    if middleware == _FAST_DDS:
        path = _PROFILES / f"fastdds_{profile}.xml"
        return by_profile | {
            "RMW_IMPLEMENTATION": _FAST_DDS,
            "FASTRTPS_DEFAULT_PROFILES_FILE": str(path),
        }
    if middleware == _CYCLONE and scope:
        return by_profile | {"CYCLONEDDS_URI": f"file://{_PROFILES / 'cyclonedds_link.xml'}"}
    return {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": scope or ""}


@contextlib.contextmanager
def private_domain() -> Iterator[int]:
    """A ROS domain that neither the user's own nodes nor another run are in."""
    for domain in _PRIVATE_DOMAINS:
        if str(domain) == os.environ.get("ROS_DOMAIN_ID"):
            continue
        with socket.socket(socket.AF_UNIX) as claim:
            try:
                claim.bind(f"\0calamari-domain-{domain}")  # The kernel frees it if we die.
            except OSError:
                continue
            yield domain
            return
    raise CalamariError(Code.NOT_READY, "Too many runs are active. Wait for one to end.")
