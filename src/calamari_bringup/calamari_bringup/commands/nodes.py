"""Commands that start or talk to the real nodes: run, up and send."""

import contextlib
import math
import os
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from typing import Any

from calamari_bringup.choices import HAND_TASKS, choose, choose_for_hand
from calamari_bringup.node_parameters import apply_params_file
from calamari_bringup.resources import check_output
from calamari_core.errors import CalamariError, Code, bad_input
from calamari_core.reorientation import read_request
from calamari_core.task import instruction_words
from calamari_interfaces.action import ExecuteInstruction, ReachContact, Reorient
from calamari_interfaces.srv import GetScore, LocateObject, PlanMove, PredictContactGoal
from calamari_ros import names
from calamari_ros.clients import GoalCaller, ServiceCaller
from calamari_ros.network import private_domain
from calamari_ros.node import SILENCE_TIMEOUT, StackNode, ros_session
from calamari_ros.stack import NodeSpec
from calamari_ros.supervisor import supervise
from calamari_viz.ros.video_recorder import VideoRecorder
from calamari_viz.video_file import SUFFIXES


def run(arguments: Namespace) -> dict[str, Any]:
    started = time.monotonic()
    if arguments.video:
        check_output(arguments.video, SUFFIXES)
    nodes, instruction = _chosen_nodes(arguments)
    with private_domain() as domain, _running(nodes, domain) as client:
        video = VideoRecorder(client, instruction) if arguments.video else None
        scorer = ServiceCaller(client, GetScore, names.SCORE)
        show = video.show_status if video else lambda _: None
        result = _execute(client, instruction, arguments.objective, show)
        score = scorer.start(GetScore.Request())()
    result |= {key: getattr(score, key) for key in score.get_fields_and_field_types()}
    if video and video.save(arguments.video):
        result["video"] = str(arguments.video)
    return result | {"wall_time_s": time.monotonic() - started}


def up(arguments: Namespace) -> dict[str, Any]:
    nodes, instruction = _chosen_nodes(arguments)
    with _running(nodes, domain=None) as client:
        _log(f"Ready. Try `calamari send {instruction!r}`; Ctrl-C ends the nodes.")
        try:
            client.wait_for(lambda: False, math.inf, "")
        except CalamariError as error:
            if error.code is not Code.CANCELLED:
                raise
    return {}


def send(arguments: Namespace) -> dict[str, Any]:
    instruction_words(arguments.instruction)
    with _client(domain=None) as client:
        return _execute(client, arguments.instruction, arguments.objective, lambda _: None)


def _chosen_nodes(arguments: Namespace) -> tuple[list[NodeSpec], str]:
    given = (arguments.task, arguments.tool, arguments.scene, arguments.instruction)
    is_bare = arguments.task in HAND_TASKS
    if arguments.method != "ours" and not is_bare:
        raise bad_input("Only `reorient` and `stack` take --method here. Leave it out.")
    chosen = choose_for_hand(*given, arguments.method) if is_bare else choose(*given)
    nodes, instruction = chosen.stack(arguments.seed, arguments.weights)
    return apply_params_file(nodes, arguments.params_file), instruction


@contextlib.contextmanager
def _client(domain: int | None) -> Iterator[StackNode]:
    with ros_session([], domain):
        client = StackNode(f"calamari_{os.getpid()}")
        client.stop_on_signals()
        try:
            yield client
        finally:
            client.destroy_node()


@contextlib.contextmanager
def _running(nodes: list[NodeSpec], domain: int | None) -> Iterator[StackNode]:
    """A client of nodes that are ready, and that end with the block."""
    has_planner = any(node.name == "planner" for node in nodes)
    _log(
        "Starting the nodes." + has_planner * " The first start compiles the planner, for a minute."
    )
    with supervise(nodes, domain) as supervisor, _client(domain) as client:
        client.wait_guards.append(supervisor.check)
        if has_planner:
            ServiceCaller(client, PredictContactGoal, names.PREDICT_CONTACT_GOAL).wait_until_ready()
            GoalCaller(client, ReachContact, names.REACH_CONTACT).wait_until_ready()
        else:
            ServiceCaller(client, LocateObject, names.LOCATE_OBJECT).wait_until_ready()
            ServiceCaller(client, PlanMove, names.PLAN_MOVE).wait_until_ready()
            ServiceCaller(client, GetScore, names.SCORE).wait_until_ready()
        yield client


def _execute(
    client: StackNode, instruction: str, objective: str, show: Callable[[str], None]
) -> dict[str, Any]:
    """Send the instruction to whichever of the two executives is running."""
    shown = [""]

    def report(feedback: Any) -> None:
        phase = feedback.phase.replace("_", " ")
        is_bare = isinstance(feedback, Reorient.Feedback)
        count = f"moves: {feedback.moves}" if is_bare else f"goals reached: {feedback.goals}"
        if (status := f"{phase}, {count}") != shown[-1]:
            shown.append(status)
            show(status)
            _log(status)

    with_tool = GoalCaller(client, ExecuteInstruction, names.EXECUTE_INSTRUCTION)
    bare = GoalCaller(client, Reorient, names.REORIENT)
    if not client.spin_until(lambda: with_tool.is_ready() or bare.is_ready(), SILENCE_TIMEOUT):
        raise CalamariError(
            Code.NOT_READY,
            f"Nothing serves {names.EXECUTE_INSTRUCTION} or {names.REORIENT}. Start the nodes with "
            "`calamari up wipe`, under the same ROS_DOMAIN_ID.",
        )
    if with_tool.is_ready():
        result = with_tool.call(ExecuteInstruction.Goal(instruction=instruction), report)
        return {"status": result.code, "message": result.message, "goals": result.goals}
    asked = read_request(instruction)
    goal = Reorient.Goal(
        object=asked.thing, onto=asked.onto, tower=asked.tower, objective=objective
    )
    result = bare.call(goal, report)
    outcome = {"status": result.code, "message": result.message}
    return outcome | {"goals": result.moves, "mass_kg": result.mass}


def _log(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
