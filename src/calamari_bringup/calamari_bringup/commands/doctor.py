"""The doctor command."""

from argparse import Namespace
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus
from diagnostic_msgs.srv import SelfTest

from calamari_bringup.resources import find_config
from calamari_bringup.rig import choose_rig, require_calibrated
from calamari_bringup.session import client_node, is_private, log, running
from calamari_core.errors import Code
from calamari_core.names import ARM_POSE, CAMERA
from calamari_core.tool import load_tool
from calamari_ros.clients import ServiceCaller
from calamari_ros.names import SELF_TEST

_LEVELS = {DiagnosticStatus.OK: "ok", DiagnosticStatus.WARN: "warning"}
_DISCOVERY, _DRIVER_START = 3.0, 15.0  # s


def doctor(arguments: Namespace) -> dict[str, Any]:
    """Asks a doctor node that is running. If there is none, it starts one with the drivers."""
    rig = choose_rig(arguments.cell or "simulated", arguments.part)
    require_calibrated(rig)
    path = arguments.tool and find_config("tool", arguments.tool)
    held = (path, load_tool(path)) if path else None
    world = {"scene": str(find_config("scene", arguments.scene or "wipe")), "seed": arguments.seed}
    nodes = rig.arm_nodes(held, rig.shared({}), world | {"tool": str(path or "")})
    with client_node() as client:
        service = ServiceCaller(client, SelfTest, SELF_TEST)
        if client.spin_until(service.is_ready, _DISCOVERY):
            return _report(service)
    log("No doctor node is running, so this starts the cell's drivers. Nothing will move.")
    with running(rig.here(nodes), is_private(rig)) as (client, _):
        service = ServiceCaller(client, SelfTest, SELF_TEST)
        service.wait_until_ready()
        topics = (ARM_POSE, CAMERA.color)
        client.spin_until(lambda: all(map(client.count_publishers, topics)), _DRIVER_START)
        return _report(service)


def _report(service: ServiceCaller) -> dict[str, Any]:
    checks = [
        {
            "check": status.name.removeprefix("calamari: "),
            "level": _LEVELS.get(status.level, "error"),
            "finding": status.message,
        }
        for status in service.start(SelfTest.Request())().status
    ]
    if failed := [check["check"] for check in checks if check["level"] == "error"]:
        return {
            "status": Code.UNFIT,
            "message": f"These failed: {', '.join(failed)}.",
            "checks": checks,
        }
    return {"checks": checks}
