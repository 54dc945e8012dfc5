"""Commands that make demonstrations from a real arm: teach and import."""

import itertools
from argparse import Namespace
from pathlib import Path
from typing import Any

from calamari_bringup.choices import Choices, choose
from calamari_bringup.rig import Rig, choose_rig, require_calibrated
from calamari_bringup.session import ask, is_private, log, running
from calamari_core.cell import Workspace
from calamari_core.errors import CalamariError, Code, bad_input
from calamari_core.names import CAMERA
from calamari_episodes.bag import write_events
from calamari_episodes.episode import EpisodeInfo, Result
from calamari_episodes.labelling import label
from calamari_ros.node import START_TIMEOUT, StackNode
from calamari_tasks.ros.bag_import import events_of
from calamari_tasks.ros.recording import LiveRecording, new_path
from calamari_viz.label_sheet import write_sheet

_FRAME_RATE = 2.0  # Hz
_REJECTED = ".rejected"  # A suffix that `train` passes over.


def teach(arguments: Namespace) -> dict[str, Any]:
    if not arguments.cell:
        raise bad_input("Give --cell. In the simulator, `collect` guides the arm for you.")
    chosen = _chosen(arguments, arguments.scene)
    # As in a dry run, nothing can enable the arm while someone holds it.
    rig = choose_rig(arguments.cell, dry_run=True)
    require_calibrated(rig)
    info, kept = _info(chosen, rig), 0
    world = {"scene": str(chosen.scene_file), "seed": arguments.seed, "tool": str(chosen.tool_file)}
    nodes = rig.arm_nodes((chosen.tool_file, chosen.tool), rig.shared({}), world)
    arguments.out.mkdir(parents=True, exist_ok=True)
    with running(nodes, is_private(rig)) as (client, _):
        recording = LiveRecording(client, _FRAME_RATE)
        client.wait_for(lambda: recording.is_hearing, START_TIMEOUT, f"the arm or {CAMERA.color}")
        try:
            while kept < arguments.episodes:
                log(f"Demonstration {kept + 1} of {arguments.episodes}.")
                kept += _record_one(client, recording, arguments.out, info)
        except CalamariError as error:
            recording.finish(Result(code=error.code))
            if not (kept and error.code in (Code.CANCELLED, Code.DISABLED)):
                raise
    return {"episodes": kept, "out": str(arguments.out), "sheet": str(write_sheet(arguments.out))}


def import_bags(arguments: Namespace) -> dict[str, Any]:
    rig = choose_rig(arguments.cell)
    info = _info(_chosen(arguments, None), rig)
    calibration = rig.cell.calibration(0) if rig.cell else None
    paths = [arguments.out / f"{bag.absolute().stem}.mcap" for bag in arguments.bags]
    if taken := next((path for path in paths if path.exists() or paths.count(path) > 1), None):
        raise bad_input(f"{taken} would be written twice. Rename its bag, or change --out.")
    arguments.out.mkdir(parents=True, exist_ok=True)
    for bag, path in zip(arguments.bags, paths, strict=True):
        log(f"Importing {bag}.")
        events, draft = events_of(bag, calibration), path.with_name(f".{path.name}")
        if (first := next(events, None)) is None:
            raise bad_input(f"{bag} never holds the camera and the arm at once. Record it again.")
        try:
            whole = itertools.chain([first], events, [Result(code=Code.SUCCEEDED)])
            write_events(draft, info, whole, first.stamp)
            label(draft)
            draft.rename(path)
        finally:
            draft.unlink(missing_ok=True)
    return {
        "episodes": len(paths),
        "out": str(arguments.out),
        "sheet": str(write_sheet(arguments.out)),
    }


def _chosen(arguments: Namespace, scene: str | None) -> Choices:
    chosen = choose(arguments.task, arguments.tool, scene, arguments.instruction)
    chosen.tasks[0].require_tool(chosen.tool)
    return chosen


def _info(chosen: Choices, rig: Rig) -> EpisodeInfo:
    if chosen.tasks[0].skill != "cover":
        raise bad_input("A task that is taught has `skill: cover`. Copy config/tasks/paint.yaml.")
    workspace = rig.cell.workspace() if rig.cell else Workspace()
    known = {"task": chosen.task_files[0].stem, "phrasings": chosen.tasks[0].instructions}
    return EpisodeInfo.of(chosen.instruction, None, workspace, chosen.tool, **known)


def _record_one(
    client: StackNode, recording: LiveRecording, folder: Path, info: EpisodeInfo
) -> bool:
    """Whether it is fit to train on. If not, it is kept under another suffix."""
    ask(client, "Set the scene, and guide the arm out of the camera's view of it.")
    path = new_path(folder, info.task)
    recording.start(draft := path.with_suffix(_REJECTED), info)
    ask(client, f"Recording. Hold the guiding buttons, {info.instruction}, and lift the tool.")
    recording.finish(Result(code=Code.SUCCEEDED))
    recording.last()
    try:
        labels = label(draft)
    except CalamariError as error:
        log(error.message)
        return False
    area = 1e4 * labels.contact.sum() * labels.grid.cell**2
    log(f"Kept: {len(labels.strokes)} strokes, {area:.0f} cm^2.")
    draft.rename(path)
    return True
