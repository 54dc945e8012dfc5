"""Injects faults into the real nodes, at random moments, while the simulator runs free."""

import math
import signal
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from std_srvs.srv import Trigger
from tqdm import tqdm

from calamari_bench.fault_scoring import COASTING, Outcome, judge, summarize
from calamari_bench.ros.operator import Operator
from calamari_core.cell import Workspace
from calamari_core.errors import CalamariError, Code
from calamari_core.protocols import Mode
from calamari_interfaces.msg import BridgeTarget
from calamari_ros import names, qos
from calamari_ros.convert import from_pose, to_pose
from calamari_ros.supervisor import Supervisor

_NODES = ("bridge", "planner", "executive", "perception", "doctor")
_IN_THE_WORLD = (
    *("camera_silent", "arm_silent", "clock_forward", "clock_back", "reflex", "calibration"),
    *("tool_blocked", "hand_blocked", "elbow_blocked", "tool_dropped"),
)
FAULTS = (
    *("stop", "cancel", "second_goal", "nan_target", "jumping_target", "guided"),
    *_IN_THE_WORLD,
    *(f"{node}_{how}" for node in _NODES for how in ("killed", "frozen")),
)
_TIMED = ("stop", "cancel", "nan_target")  # And a planner that falls silent while it streams.
_FROZEN_FOR, _WATCHED_FOR = 2.0, 1.0  # s
_LATEST = {"free": 3.0, "contact": 0.6}  # s into that phase, at which a fault may come
_FORGOTTEN = 6.0  # s until DDS has dropped a dead node, so that it is not taken for the new one.
_TRIES = 5  # Goals that may end before a fault finds its moment.


class FaultBench:
    def __init__(self, operator: Operator, supervisor: Supervisor, workspace: Workspace) -> None:
        self._operator, self._supervisor, self._workspace = operator, supervisor, workspace
        self._targets = operator.node.create_publisher(
            BridgeTarget, names.BRIDGE_TARGET, qos.QUEUED
        )
        self._was_streaming = False

    def measure(self, seeds: Sequence[int]) -> dict[str, Any]:
        """Seeds go through the faults in turn, in contact and in free space by turns."""
        self._operator.get_ready()
        runs = []
        for seed in (progress := tqdm(seeds, "Faults", unit="run")):
            lap, index = divmod(seed, len(FAULTS))
            fault, phase = FAULTS[index], ("contact", "free")[(lap + index) % 2]
            progress.set_postfix_str(fault)
            run = self.run(fault, phase, np.random.default_rng(seed))
            # A whole goal takes three times as long as a fault. Each kind gets one in each phase.
            next_goal = self._operator.wipe_afresh() if (lap // 2 + index) % 4 == 0 else None
            runs.append({"seed": seed, **run, "next_goal": next_goal})
            progress.write(f"{seed} {fault}: {run['code']} {run['unsafe']}", sys.stderr)
            if next_goal:
                progress.write(f"  then {next_goal}: {self._operator.message}", sys.stderr)
        return summarize(runs)

    def run(self, fault: str, phase: str, rng: np.random.Generator) -> dict[str, Any]:
        """One goal and its fault. It leaves the cell put right, and enabled."""
        operator, delay = self._operator, rng.uniform(0, _LATEST[phase])
        for attempt in range(1, _TRIES + 1):
            operator.inject("restart")
            handle, code = operator.send()
            if injected_at := self._strike(fault, phase, delay / attempt, handle, code):
                break
            operator.get_ready()
        else:
            raise CalamariError(Code.NOT_READY, f"No goal gave `{fault}` a moment: {code()}.")
        is_timed = fault in _TIMED or (fault.startswith("planner") and self._was_streaming)
        held_at, stopped_at = self._watch(fault, code, injected_at)
        if is_timed or fault.startswith("bridge"):
            stopped_at = injected_at
        if fault == "guided":
            stopped_at = self._guide() - COASTING  # It must not move at all as it is enabled.
        operator.pause(max(stopped_at + _WATCHED_FOR - time.monotonic(), 0.2))
        outcome = Outcome(operator.trace(), stopped_at, code(), operator.score())
        self._put_right()
        return {
            "fault": fault,
            "phase": phase,
            **judge(outcome, self._workspace),
            "stop_ms": 1000 * (held_at - injected_at) if is_timed else None,
        }

    def _strike(
        self, fault: str, phase: str, delay: float, handle: Any, code: Callable[[], str]
    ) -> float | None:
        """When the fault was injected; None if the goal ended first."""
        operator = self._operator

        def is_time() -> bool:
            is_free = operator.is_moving and operator.arm.force < 2
            return bool(code()) or (operator.is_sliding if phase == "contact" else is_free)

        operator.node.wait_for(is_time, math.inf, "")
        operator.pause(delay)
        while True:
            operator.node.wait_for(is_time, math.inf, "")
            if code():
                return None
            self._was_streaming, now = operator.arm.latest.mode == Mode.STREAMING, time.monotonic()
            if self._inject(fault, handle):
                return now
            operator.pause(0.1)

    def _inject(self, fault: str, handle: Any) -> bool:
        operator, (node, _, how) = self._operator, fault.rpartition("_")
        if fault in _IN_THE_WORLD:
            return operator.inject(fault)
        if node in _NODES:
            process = self._supervisor.processes[node]
            process.send_signal(signal.SIGKILL if how == "killed" else signal.SIGSTOP)
        elif fault == "stop":
            operator.stop.send(Trigger.Request())
        elif fault == "guided":
            operator.disable.send(Trigger.Request())
        elif fault == "cancel":
            handle.cancel_goal_async()
        elif fault == "second_goal":
            second = operator.send()[1]
            operator.node.wait_for(second, math.inf, "")
            return second() == Code.BUSY
        else:
            pose = from_pose(operator.arm.latest.pose)
            pose[2, 3] = math.nan if fault == "nan_target" else -1
            self._targets.publish(
                BridgeTarget(header=operator.arm.latest.header, pose=to_pose(pose))
            )
        return True

    def _watch(self, fault: str, code: Callable[[], str], since: float) -> tuple[float, float]:
        """Waits for the goal. When did the bridge first hold, and when did it fault or end?"""
        operator, held_at, faulted_at = self._operator, math.inf, math.inf
        frozen = self._supervisor.processes.get(fault.removesuffix("_frozen"))

        def is_over() -> bool:
            nonlocal held_at, faulted_at, frozen
            now = time.monotonic()
            held_at = held_at if operator.is_moving else min(held_at, now)
            faulted_at = min(faulted_at, now) if operator.arm.latest.fault_code else faulted_at
            if frozen and now - since > _FROZEN_FOR:
                frozen.send_signal(signal.SIGCONT)
                frozen = None
            return bool(code()) and not frozen and (held_at < math.inf or fault == "bridge_killed")

        operator.node.wait_for(is_over, math.inf, "")
        return held_at, min(faulted_at, time.monotonic())

    def _guide(self) -> float:
        """Move the disabled arm by hand, and enable it there. When was that asked for?"""
        operator = self._operator
        while not operator.inject("guide"):
            operator.pause(0.1)
        operator.pause(1.0)
        asked_at = time.monotonic()
        operator.get_ready()
        operator.pause(_WATCHED_FOR)
        return asked_at

    def _put_right(self) -> None:
        self._operator.inject("heal")
        self._operator.pause(0.3)  # For the arm's state to be heard again.
        if self._supervisor.restart_ended():
            self._operator.pause(_FORGOTTEN)
        self._operator.get_ready()
