"""Keeps DDS on this machine, and keeps a one-off run apart from everything else on it."""

import contextlib
import os
import socket
from collections.abc import Iterator
from pathlib import Path

from calamari_core.errors import CalamariError, Code

_FAST_DDS = "rmw_fastrtps_cpp"
_PRIVATE_DOMAINS = range(215, 231)  # Valid on Linux, and rarely chosen by people.


def loopback_environment() -> dict[str, str]:
    """Variables that confine a ROS process to loopback. Set them before it starts DDS."""
    confined = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": ""}
    if (os.environ.get("RMW_IMPLEMENTATION") or _FAST_DDS) != _FAST_DDS:
        return confined
    # Fast DDS's own LOCALHOST mode drops images, so a profile takes its place.
    return confined | {
        "RMW_IMPLEMENTATION": _FAST_DDS,
        "FASTRTPS_DEFAULT_PROFILES_FILE": str(Path(__file__).with_name("loopback.xml")),
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",
    }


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
