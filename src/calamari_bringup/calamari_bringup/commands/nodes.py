"""Commands that start or talk to the real nodes: run, up, send, enable, disable, stop, recover."""

import contextlib
import math
import time
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from std_srvs.srv import Trigger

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
from calamari_ros.node import SILENCE_TIMEOUT, StackNode, silent
from calamari_ros.remote_arm import RemoteArm
from calamari_ros.stack import NodeSpec
from calamari_viz.ros.rehearsal_picture import RehearsalPicture
from calamari_viz.ros.video_recorder import VideoRecorder
from calamari_viz.video_file import SUFFIXES

if TYPE_CHECKING:
    from calamari_viz.ros.live_view import LiveView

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
    rig, nodes, instruction = chosen_nodes(arguments)
    with (
        running(nodes, is_private(rig)) as (client, _),
        _viewing(client, arguments, instruction, takes_goals=False) as view,
    ):
        await_nodes(client, nodes)
        video = VideoRecorder(client, instruction) if arguments.video else None
        drawing = RehearsalPicture(client) if arguments.picture else None
        if rig.cell and not rig.dry_run:
            enable(client, RemoteArm(client), f"carry out {instruction!r}", arguments.enable)
        screens = [each.show_status for each in (video, view and view.viewer) if each]
        result = execute(client, instruction, arguments.objective, screens)
        if rig.record:
            try:
                result["recording"] = str(last_recording(client))
            except CalamariError as error:
                result["recording_error"] = error.message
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
    rig, nodes, instruction = chosen_nodes(arguments)
    with (
        running(nodes, private=False) as (client, _),
        _viewing(client, arguments, instruction, takes_goals=True) as view,
    ):
        await_nodes(client, nodes)
        first = "`calamari enable`, then " if rig.cell and not rig.dry_run else ""
        log(f"Ready. Try {first}`calamari send {instruction!r}`; Ctrl-C ends the nodes.")
        try:
            while True:
                client.wait_for(lambda: view and view.asked, math.inf, "")
                assert view
                _serve_page(client, view)
        except CalamariError as error:
            if error.code is not Code.CANCELLED:
                raise
    return {}


def _serve_page(client: StackNode, view: "LiveView") -> None:
    view.send_button.disabled, show = True, view.viewer.show_status
    try:
        result = execute(client, view.asked.pop(), "tallest", [show])
        show(f"{result['status']}: {result['message']}")
    except CalamariError as error:
        if error.code not in (Code.BAD_INPUT, Code.UNSUPPORTED_INSTRUCTION):
            raise
        show(error.message)
    view.asked.clear()  # A click during one goal must not start another later.
    view.send_button.disabled = False


@contextlib.contextmanager
def _viewing(
    client: StackNode, arguments: Namespace, instruction: str, takes_goals: bool
) -> Iterator["LiveView | None"]:
    if not arguments.view:
        yield None
        return
    from calamari_viz.ros.live_view import LiveView  # Slow to import.

    view = LiveView(client, arguments.port, instruction, takes_goals)
    log(f"Open {view.viewer.server.url} in a browser.")
    try:
        yield view
    finally:
        view.viewer.server.stop()


def last_recording(client: StackNode) -> Path:
    """Waits for the recorder to close its file."""
    recorder, deadline = (
        TriggerCaller(client, names.LAST_RECORDING),
        time.monotonic() + SILENCE_TIMEOUT,
    )
    while not (path := recorder.call()):
        if time.monotonic() > deadline:
            raise silent(names.LAST_RECORDING)
        client.spin_once(0.05)
    return Path(path)


def send(arguments: Namespace) -> dict[str, Any]:
    instruction_words(arguments.instruction)
    choose_rig(arguments.cell, arguments.part)
    with client_node() as client:
        return execute(client, arguments.instruction, arguments.objective)


def trigger(arguments: Namespace) -> dict[str, Any]:
    choose_rig(arguments.cell, arguments.part)
    with client_node() as client:
        TriggerCaller(client, _TRIGGERS[arguments.command_name]).call()
    return {}


def chosen_nodes(arguments: Namespace) -> tuple[Rig, list[NodeSpec], str]:
    given = (arguments.task, arguments.tool, arguments.scene, arguments.instruction)
    is_bare = arguments.task in HAND_TASKS
    if arguments.method != "ours" and not is_bare:
        raise bad_input("Only `reorient` and `stack` take --method here. Leave it out.")
    rig = choose_rig(arguments.cell, arguments.part, arguments.dry_run, arguments.record)
    chosen = choose_for_hand(*given, arguments.method) if is_bare else choose(*given)
    nodes, instruction = chosen.stack(arguments.seed, arguments.weights, rig)
    return rig, apply_params_file(nodes, arguments.params_file), instruction


def await_nodes(client: StackNode, nodes: list[NodeSpec]) -> None:
    started = {node.name for node in nodes}
    log("Starting the nodes." + ("planner" in started) * " The first start compiles the planner.")
    for name, caller, kind, server in (
        ("perception", ServiceCaller, PredictContactGoal, names.PREDICT_CONTACT_GOAL),
        ("planner", GoalCaller, ReachContact, names.REACH_CONTACT),
        ("locator", ServiceCaller, LocateObject, names.LOCATE_OBJECT),
        ("stable_pose", ServiceCaller, PlanMove, names.PLAN_MOVE),
        ("recorder", ServiceCaller, Trigger, names.LAST_RECORDING),
        ("simulator", ServiceCaller, GetScore, names.SCORE),
    ):
        if name in started:
            caller(client, kind, server).wait_until_ready()


def execute(
    client: StackNode,
    instruction: str,
    objective: str,
    screens: Sequence[Callable[[str], None]] = (),
) -> dict[str, Any]:
    """Send the instruction to whichever of the two executives is running."""
    shown = [""]

    def report(feedback: Any) -> None:
        phase = feedback.phase.replace("_", " ")
        is_bare = isinstance(feedback, Reorient.Feedback)
        count = f"moves: {feedback.moves}" if is_bare else f"goals reached: {feedback.goals}"
        if (status := f"{phase}, {count}") != shown[-1]:
            shown.append(status)
            for show in (*screens, log):
                show(status)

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
