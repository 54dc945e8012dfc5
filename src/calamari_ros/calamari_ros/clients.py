"""Action and service clients that wait by spinning, and notice a server that is gone."""

import math
from collections.abc import Callable
from typing import Any

from rclpy.action import ActionClient
from std_srvs.srv import Trigger

from calamari_core.errors import CalamariError, Code
from calamari_ros.node import SILENCE_TIMEOUT, START_TIMEOUT, StackNode, silent

_CANCEL_TIMEOUT = 2.0  # s


def raise_on_failure(reply: Any) -> Any:
    if reply.code not in (Code.SUCCEEDED, Code.NOTHING_TO_DO):
        raise CalamariError(Code(reply.code), reply.message)
    return reply


class ServiceCaller:
    def __init__(
        self, node: StackNode, kind: Any, name: str, patience: float = 2 * SILENCE_TIMEOUT
    ) -> None:
        self._node, self._name, self._patience = node, name, patience
        self._client = node.create_client(kind, name)

    def is_ready(self) -> bool:
        return bool(self._client.service_is_ready())

    def wait_until_ready(self) -> None:
        self._node.wait_for(self.is_ready, START_TIMEOUT, self._name)

    def send(self, request: Any) -> Any:
        """Returns a future, whether or not a server is there."""
        return self._client.call_async(request)

    def start(self, request: Any) -> Callable[[], Any]:
        """Send a request. Calling the result waits for the response."""
        self._node.wait_for(self.is_ready, SILENCE_TIMEOUT, self._name)
        future = self.send(request)

        def response() -> Any:
            self._node.wait_for(
                lambda: future.done() or not self.is_ready(), self._patience, self._name
            )
            if not future.done():
                raise silent(self._name)
            return future.result()

        return response


class TriggerCaller(ServiceCaller):
    def __init__(self, node: StackNode, name: str) -> None:
        super().__init__(node, Trigger, name)

    def call(self) -> str:
        if not (response := self.start(Trigger.Request())()).success:
            raise CalamariError(Code.NOT_READY, response.message)
        return str(response.message)


class GoalCaller:
    def __init__(self, node: StackNode, kind: Any, name: str) -> None:
        self._node, self._name = node, name
        self._client = ActionClient(node, kind, name)

    def is_ready(self) -> bool:
        return bool(self._client.server_is_ready())

    def wait_until_ready(self, timeout: float = START_TIMEOUT) -> None:
        self._node.wait_for(self.is_ready, timeout, self._name)

    def send(self, goal: Any, on_feedback: Callable[[Any], None] = lambda _: None) -> Any:
        """The handle of the accepted goal."""
        node = self._node
        self.wait_until_ready(SILENCE_TIMEOUT)
        sent = self._client.send_goal_async(goal, lambda update: on_feedback(update.feedback))
        if not node.spin_until(sent.done, SILENCE_TIMEOUT):
            # A stalled server may yet wake, and must not start a goal that nobody waits for.
            sent.add_done_callback(lambda late: late.result().cancel_goal_async())
            raise silent(self._name)
        return sent.result()

    def call(self, goal: Any, on_feedback: Callable[[Any], None] = lambda _: None) -> Any:
        """The goal's result. If the wait is interrupted, the goal is cancelled first."""
        node, handle = self._node, self.send(goal, on_feedback)
        outcome = handle.get_result_async()
        try:
            node.wait_for(lambda: outcome.done() or not self.is_ready(), math.inf, "")
        except BaseException:
            handle.cancel_goal_async()
            node.spin_until(outcome.done, _CANCEL_TIMEOUT)
            raise
        if not outcome.done():
            raise silent(self._name)
        return outcome.result().result
