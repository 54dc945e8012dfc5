"""Stands in for whoever runs a simulated cell: sends goals, watches, and puts things right."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from calamari_core.errors import CalamariError, Code
from calamari_core.poses import Array
from calamari_core.protocols import Mode
from calamari_interfaces.action import ExecuteInstruction, ReachContact
from calamari_interfaces.srv import GetScore, InjectFault, PredictContactGoal
from calamari_ros import names
from calamari_ros.clients import GoalCaller, ServiceCaller, TriggerCaller
from calamari_ros.node import START_TIMEOUT, StackNode
from calamari_ros.remote_arm import RemoteArm

_GOAL_TIMEOUT = 120.0  # s
SERVER_DIED, HUNG = "server_died", "hung"  # In place of a code


class Operator:
    def __init__(self, node: StackNode, instruction: str) -> None:
        self.node, self._goal = node, ExecuteInstruction.Goal(instruction=instruction)
        self.arm, self.stop = RemoteArm(node), TriggerCaller(node, names.STOP)
        self.disable = TriggerCaller(node, names.DISABLE)
        self._executive = GoalCaller(node, ExecuteInstruction, names.EXECUTE_INSTRUCTION)
        self._faults = ServiceCaller(node, InjectFault, names.INJECT_FAULT)
        self._score = ServiceCaller(node, GetScore, names.SCORE)
        self._recover, self._enable = (
            TriggerCaller(node, n) for n in (names.RECOVER, names.ENABLE)
        )
        self.message = ""  # Of the last result
        self._others = (
            ServiceCaller(node, PredictContactGoal, names.PREDICT_CONTACT_GOAL),
            GoalCaller(node, ReachContact, names.REACH_CONTACT),
        )

    def get_ready(self) -> None:
        """Wait for all nodes, clear any fault, and enable the arm."""
        for server in (*self._others, self._executive, self._faults, self._enable):
            server.wait_until_ready()
        deadline = time.monotonic() + START_TIMEOUT
        while True:
            try:
                self._recover.call()
                self._enable.call()
                self.arm.state()
                return
            except CalamariError as error:  # A bridge that was restarted first looks for rivals.
                if error.code is Code.CANCELLED or time.monotonic() > deadline:
                    raise
                self.pause(0.3)

    def pause(self, duration: float) -> None:
        end = time.monotonic() + duration
        self.node.wait_for(lambda: time.monotonic() > end, duration + 1, "")

    def inject(self, fault: str) -> bool:
        return bool(self._faults.start(InjectFault.Request(fault=fault))().success)

    def trace(self) -> Array:
        return np.reshape(self._faults.start(InjectFault.Request())().trace, (-1, 5))

    def score(self) -> float:
        return float(self._score.start(GetScore.Request())().score)

    def send(self) -> tuple[Any, Callable[[], str]]:
        """A goal's handle, and a function that gives its code, or nothing while it runs."""
        handle, sent_at = self._executive.send(self._goal), time.monotonic()
        outcome = handle.get_result_async()

        def code() -> str:
            if outcome.done():
                self.message = outcome.result().result.message
                return str(outcome.result().result.code)
            if not self._executive.is_ready():
                return SERVER_DIED
            return HUNG if time.monotonic() - sent_at > _GOAL_TIMEOUT else ""

        return handle, code

    def wipe_afresh(self) -> str:
        """The code of a whole goal on new marks. It succeeds only if they are all gone."""
        self.inject("restart")
        code = self.send()[1]
        self.node.wait_for(code, float("inf"), "")
        return "false_success" if code() == Code.SUCCEEDED and self.score() < 1 else code()

    @property
    def is_moving(self) -> bool:
        return self.arm.latest.mode in (Mode.STREAMING, Mode.TRAVELLING)

    @property
    def is_sliding(self) -> bool:
        return self.arm.latest.mode == Mode.STREAMING and self.arm.force > 4
