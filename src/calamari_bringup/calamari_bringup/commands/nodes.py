"""Commands that start or talk to the real nodes: run, up, send, enable, disable, stop, recover."""

import math
import time
from argparse import Namespace
from collections.abc import Callable
from typing import Any

from calamari_bringup.choices import HAND_TASKS, choose, choose_for_hand
from calamari_bringup.node_parameters import apply_params_file
from calamari_bringup.resources import PICTURE_SUFFIXES, check_output
from calamari_bringup.rig import Rig, choose_rig
from calamari_bringup.session import client_node, enable, is_private, log, running
from calamari_core.errors import CalamariError, Code, bad_input
from calamari_core.reorientation import read_request
from calamari_core.task import instruction_words
from calamari_interfaces.action import ExecuteInstruction, ReachContact, Reorient
from calamari_interfaces.srv import GetScore, LocateObject, PlanMove, PredictContactGoal
from calamari_ros import names
from calamari_ros.clients import GoalCaller, ServiceCaller, TriggerCaller
from calamari_ros.node import SILENCE_TIMEOUT, StackNode
from calamari_ros.remote_arm import RemoteArm
from calamari_ros.stack import NodeSpec
from calamari_viz.ros.rehearsal_picture import RehearsalPicture
from calamari_viz.ros.video_recorder import VideoRecorder
from calamari_viz.video_file import SUFFIXES

_TRIGGERS = {
    "enable": names.ENABLE,
    "disable": names.DISABLE,
    "stop": names.STOP,
    "recover": names.RECOVER,
}


def run(arguments: Namespace) -> dict[str, Any]:
    started = time.monotonic()
    if arguments.video:
        check_output(arguments.video, SUFFIXES)
    if arguments.picture:
        if not arguments.dry_run:
            raise bad_input("--picture draws a dry run. Add --dry-run, or use --video.")
        check_output(arguments.picture, PICTURE_SUFFIXES)
    if arguments.part == "robot":
        raise bad_input("The robot's computer sends no goals. Use `up` there.")
    rig, nodes, instruction = _chosen_nodes(arguments)
    with running(nodes, is_private(rig)) as (client, _):
        _await_nodes(client, nodes)
        video = VideoRecorder(client, instruction) if arguments.video else None
        drawing = RehearsalPicture(client) if arguments.picture else None
        if rig.cell and not rig.dry_run:
            enable(client, RemoteArm(client), f"carry out {instruction!r}", arguments.enable)
        result = _execute(
            client, instruction, arguments.objective, video.show_status if video else None
        )
        if drawing and result["status"] == Code.SUCCEEDED:
            drawing.save(arguments.picture)
            result["picture"] = str(arguments.picture)
        if rig.is_simulated:
            score = ServiceCaller(client, GetScore, names.SCORE).start(GetScore.Request())()
            result |= {key: getattr(score, key) for key in score.get_fields_and_field_types()}
    if video and video.save(arguments.video):
        result["video"] = str(arguments.video)
    return result | {"wall_time_s": time.monotonic() - started}


def up(arguments: Namespace) -> dict[str, Any]:
    rig, nodes, instruction = _chosen_nodes(arguments)
    with running(nodes, private=False) as (client, _):
        _await_nodes(client, nodes)
        first = "`calamari enable`, then " if rig.cell and not rig.dry_run else ""
        log(f"Ready. Try {first}`calamari send {instruction!r}`; Ctrl-C ends the nodes.")
        try:
            client.wait_for(lambda: False, math.inf, "")
        except CalamariError as error:
            if error.code is not Code.CANCELLED:
                raise
    return {}


def send(arguments: Namespace) -> dict[str, Any]:
    instruction_words(arguments.instruction)
    choose_rig(arguments.cell, arguments.part)
    with client_node() as client:
        return _execute(client, arguments.instruction, arguments.objective)


def trigger(arguments: Namespace) -> dict[str, Any]:
    choose_rig(arguments.cell, arguments.part)
    with client_node() as client:
        TriggerCaller(client, _TRIGGERS[arguments.command_name]).call()
    return {}


def _chosen_nodes(arguments: Namespace) -> tuple[Rig, list[NodeSpec], str]:
    given = (arguments.task, arguments.tool, arguments.scene, arguments.instruction)
    is_bare = arguments.task in HAND_TASKS
    if arguments.method != "ours" and not is_bare:
        raise bad_input("Only `reorient` and `stack` take --method here. Leave it out.")
    rig = choose_rig(arguments.cell, arguments.part, arguments.dry_run)
    chosen = choose_for_hand(*given, arguments.method) if is_bare else choose(*given)
    nodes, instruction = chosen.stack(arguments.seed, arguments.weights, rig)
    return rig, apply_params_file(nodes, arguments.params_file), instruction


def _await_nodes(client: StackNode, nodes: list[NodeSpec]) -> None:
    started = {node.name for node in nodes}
    log("Starting the nodes." + ("planner" in started) * " The first start compiles the planner.")
    for name, caller, kind, server in (
        ("perception", ServiceCaller, PredictContactGoal, names.PREDICT_CONTACT_GOAL),
        ("planner", GoalCaller, ReachContact, names.REACH_CONTACT),
        ("locator", ServiceCaller, LocateObject, names.LOCATE_OBJECT),
        ("stable_pose", ServiceCaller, PlanMove, names.PLAN_MOVE),
        ("simulator", ServiceCaller, GetScore, names.SCORE),
    ):
        if name in started:
            caller(client, kind, server).wait_until_ready()


def _execute(
    client: StackNode, instruction: str, objective: str, show: Callable[[str], None] | None = None
) -> dict[str, Any]:
    """Send the instruction to whichever of the two executives is running."""
    shown = [""]

    def report(feedback: Any) -> None:
        phase = feedback.phase.replace("_", " ")
        is_bare = isinstance(feedback, Reorient.Feedback)
        count = f"moves: {feedback.moves}" if is_bare else f"goals reached: {feedback.goals}"
        if (status := f"{phase}, {count}") != shown[-1]:
            shown.append(status)
            if show:
                show(status)
            log(status)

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
