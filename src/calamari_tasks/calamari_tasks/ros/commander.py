"""A Python client of running nodes, in the manner of nav2_simple_commander."""

import contextlib
import math
import os
from typing import Any, Self

from calamari_core.contact import ContactPatch
from calamari_core.errors import CalamariError, Code
from calamari_interfaces.action import ExecuteInstruction, ReachContact, Reorient
from calamari_ros import names
from calamari_ros.clients import GoalCaller, TriggerCaller, raise_on_failure
from calamari_ros.convert import to_patch
from calamari_ros.node import SILENCE_TIMEOUT, StackNode, ros_session, silent
from calamari_ros.remote_arm import RemoteArm


class Commander:
    """Starts one goal at a time, without waiting. Leaving its `with` block cancels that goal."""

    def __init__(self) -> None:
        self._cleanup = contextlib.ExitStack()
        self._cleanup.enter_context(ros_session([]))
        self.node = StackNode(f"commander_{os.getpid()}")
        self._cleanup.callback(self.node.destroy_node)
        self.arm = RemoteArm(self.node)  # `state()`, `follow_path(poses)` and `grip(command)`
        self.feedback: Any = None  # The latest of the goal in progress.
        self._callers: dict[str, Any] = {}
        self._name = ""
        self._handle: Any = None
        self._outcome: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._cleanup:
            self.cancel()

    def execute(self, instruction: str) -> None:
        goal = ExecuteInstruction.Goal(instruction=instruction)
        self._start(ExecuteInstruction, names.EXECUTE_INSTRUCTION, goal)

    def reorient(self, thing: str = "", onto: str = "", objective: str = "tallest") -> None:
        goal = Reorient.Goal(object=thing, onto=onto, objective=objective)
        self._start(Reorient, names.REORIENT, goal)

    def reach(self, patch: ContactPatch, force: float, stay_in_contact: bool = False) -> None:
        """Land on the patch, or slide there if the tool was left in contact. `force` is in N."""
        goal = ReachContact.Goal(
            goal=to_patch(patch), force=float(force), stay_in_contact=stay_in_contact
        )
        self._start(ReachContact, names.REACH_CONTACT, goal)

    def is_done(self, wait: float = 0.1) -> bool:
        """Takes in feedback for up to `wait` (s)."""
        return self.node.spin_until(self._has_ended, wait)

    def result(self) -> Any:
        """Waits for the action's result. Raises `CalamariError`, with its code, on a failure."""
        if self._outcome is None:
            raise CalamariError(Code.BAD_INPUT, "No goal was started. Start one first.")
        self.is_done(math.inf)
        if not self._outcome.done():
            raise silent(self._name)
        return raise_on_failure(self._outcome.result().result)

    def cancel(self) -> None:
        if not self._has_ended():
            self._handle.cancel_goal_async()
            self.is_done(SILENCE_TIMEOUT)

    def enable(self) -> None:
        self._trigger(names.ENABLE)

    def stop(self) -> None:
        self._trigger(names.STOP)

    def recover(self) -> None:
        self._trigger(names.RECOVER)

    def _has_ended(self) -> bool:
        outcome = self._outcome
        return outcome is None or outcome.done() or not self._callers[self._name].is_ready()

    def _start(self, kind: Any, name: str, goal: Any) -> None:
        if not self._has_ended():
            raise CalamariError(Code.BUSY, "A goal is in progress. Wait for it, or cancel it.")
        if name not in self._callers:
            self._callers[name] = GoalCaller(self.node, kind, name)
        self._callers[name].wait_until_ready()
        self.feedback = None
        self._handle = self._callers[name].send(goal, lambda new: setattr(self, "feedback", new))
        self._name, self._outcome = name, self._handle.get_result_async()

    def _trigger(self, name: str) -> None:
        if name not in self._callers:
            self._callers[name] = TriggerCaller(self.node, name)
        self._callers[name].call()
