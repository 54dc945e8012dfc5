"""Timings through running nodes."""

import time
from collections.abc import Iterator

import numpy as np
import psutil

from calamari_bench.speed.timing import Row, median_ms, row
from calamari_core.clouds import View
from calamari_interfaces.srv import PredictContactGoal, PredictStablePose
from calamari_ros import names, things
from calamari_ros.clients import ServiceCaller
from calamari_ros.convert import to_pose
from calamari_ros.node import StackNode
from calamari_ros.supervisor import Supervisor
from reorient_planner.methods import load_ranker

_IDLE_TIME = 5.0  # s


def idle(client: StackNode, supervisor: Supervisor) -> Iterator[Row]:
    """Milliseconds of processor time in each second."""
    nodes = {name: psutil.Process(process.pid) for name, process in supervisor.processes.items()}

    def used() -> dict[str, float]:
        return {name: sum(process.cpu_times()[:2]) for name, process in nodes.items()}

    before, started = used(), time.monotonic()
    client.spin_until(lambda: client.stopping, _IDLE_TIME)
    for name, after in used().items():
        yield row(f"idle_{name}", 1000 * (after - before[name]) / (time.monotonic() - started))


def contact_goal_service(client: StackNode, instruction: str) -> Row:
    """It includes the wait for the camera's next frame."""
    service = ServiceCaller(client, PredictContactGoal, names.PREDICT_CONTACT_GOAL)
    request = PredictContactGoal.Request(instruction=instruction)
    return row("service_contact_goal", _call_ms(service, request))


def stable_pose_service(client: StackNode, views: list[View]) -> Row:
    service, ranker = (
        ServiceCaller(client, PredictStablePose, names.PREDICT_STABLE_POSE),
        load_ranker(),
    )
    table = np.eye(4)
    request = PredictStablePose.Request(views=things.to_views(views, table), table=to_pose(table))
    service.wait_until_ready()
    direct = median_ms(lambda: ranker.rank(views), 15)
    return row("service_stable_pose", _call_ms(service, request), "Python", direct)


def _call_ms(service: ServiceCaller, request: object) -> float:
    return median_ms(lambda: service.start(request)(), 15)
