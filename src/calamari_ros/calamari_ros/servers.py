"""Action and service servers whose results carry a named code."""

import json
import traceback
from collections.abc import Callable
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.callback_groups import ReentrantCallbackGroup
from std_msgs.msg import String
from std_srvs.srv import Trigger

from calamari_core.errors import CalamariError, Code
from calamari_ros import qos
from calamari_ros.names import GOAL_EVENTS
from calamari_ros.node import StackNode

FEEDBACK_PERIOD = 0.25  # s
# Takes the request and fills in the reply; raises `CalamariError` to fail.
Work = Callable[[Any, Any], None]


def _answer(node: StackNode, work: Work, request: Any, reply: Any) -> Any:
    reply.code = str(Code.SUCCEEDED)
    try:
        work(request, reply)
    except CalamariError as error:
        reply.code, reply.message = str(error.code), error.message
    except Exception as error:  # A bug must end the goal, not leave its client waiting.
        node.get_logger().error(traceback.format_exc())
        reply.code = str(Code.INTERNAL_ERROR)
        reply.message = f"The {node.get_name()} node hit a bug ({error!r}). Please report it."
    return reply


class GoalServer:
    """A node works on one goal at a time. A second is answered `busy` and disturbs nothing."""

    def __init__(
        self,
        node: StackNode,
        kind: Any,
        name: str,
        work: Work,
        describe: Callable[[Any], str] | None = None,
    ) -> None:
        """With `describe`, which puts a goal in words, each start and end is announced."""
        self._describe = describe
        self._events = describe and node.create_publisher(String, GOAL_EVENTS, qos.QUEUED)
        self._node, self._kind, self._name, self._work = node, kind, name, work
        self.active: ServerGoalHandle | None = None
        ActionServer(
            node,
            kind,
            name,
            self._execute,
            callback_group=ReentrantCallbackGroup(),
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            result_timeout=60,
        )

    def publish_feedback(self, **fields: Any) -> None:
        if self.active:
            self.active.publish_feedback(self._kind.Feedback(**fields))

    async def _execute(self, goal: ServerGoalHandle) -> Any:
        if self._node.busy_with:
            goal.abort()
            message = (
                f"{self._node.busy_with} is working on another goal. Wait for it, or cancel it."
            )
            return self._kind.Result(code=str(Code.BUSY), message=message)
        self.active, self._node.busy_with = goal, self._name
        self._announce(instruction=self._describe and self._describe(goal.request))
        result = await self._node.defer(
            lambda: _answer(self._node, self._guarded_work, goal.request, self._kind.Result())
        )
        self.active, self._node.busy_with = None, ""
        self._announce(code=result.code, message=result.message)
        if result.code == Code.SUCCEEDED:
            goal.succeed()
        elif goal.is_cancel_requested:
            goal.canceled()
        else:
            goal.abort()
        return result

    def _announce(self, **fields: str | None) -> None:
        if self._events:
            self._events.publish(String(data=json.dumps(fields)))

    def _guarded_work(self, request: Any, result: Any) -> None:
        self._raise_if_cancelled()
        with self._node.guarded_by(self._raise_if_cancelled):
            self._work(request, result)

    def _raise_if_cancelled(self) -> None:
        if self.active and self.active.is_cancel_requested:
            raise CalamariError(Code.CANCELLED, "The goal was cancelled, and the arm holds still.")


def serve(node: StackNode, kind: Any, name: str, work: Work) -> None:
    """A service whose work may wait for messages."""

    async def answer(request: Any, response: Any) -> Any:
        return await node.defer(lambda: _answer(node, work, request, response))

    node.create_service(kind, name, answer, callback_group=ReentrantCallbackGroup())


def serve_trigger(node: StackNode, name: str, act: Callable[[], None], waits: bool = False) -> None:
    """A service that acts at once, even in the middle of a goal; or, if it `waits`, in its turn."""

    def answer(_: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        try:
            act()
            response.success = True
        except CalamariError as error:
            response.message = error.message
        return response

    async def answer_in_turn(request: Trigger.Request, response: Trigger.Response) -> Any:
        return await node.defer(lambda: answer(request, response))

    callback = answer_in_turn if waits else answer
    node.create_service(Trigger, name, callback, callback_group=ReentrantCallbackGroup())
