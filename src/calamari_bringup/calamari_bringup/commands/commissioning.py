"""Commands that set a cell up: calibrate and tool. With no cell file, they use the simulator."""

import contextlib
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from calamari_bringup.resources import check_new, find_config
from calamari_bringup.rig import Rig, choose_rig
from calamari_bringup.session import ask, enable, is_private, log, running
from calamari_core.board import SQUARE, board_image
from calamari_core.calibration_files import CameraFile, SurfaceFile, save_new
from calamari_core.camera import Frame
from calamari_core.cell_file import Cell
from calamari_core.errors import CalamariError, Code, bad_input
from calamari_core.hand import MAX_OPENING, SLIP, HandCommand
from calamari_core.names import CAMERAS, CameraNames
from calamari_core.poses import difference, quaternion_of
from calamari_core.settings import validate
from calamari_core.tool import Tool, load_tool, make_tool
from calamari_ros.camera_feed import CameraFeed
from calamari_ros.node import StackNode
from calamari_ros.remote_arm import RemoteArm
from calamari_sim.scene import draw_scene
from calamari_sim.scene_file import load_scene_file
from calamari_tasks.commissioning import hand_eye
from calamari_tasks.commissioning.camera import REACH, TURN, show_board
from calamari_tasks.commissioning.surface import FEELING_RANGE, touch_corners
from calamari_tasks.commissioning.tool import measure_tool, take_tool

_YAML = (".yaml", ".yml")
_FRAMES = 3  # Averaged for each view of the board.
_PRINT_PIXELS = 420  # For a square


def calibrate(arguments: Namespace) -> dict[str, Any]:
    return {"camera": _camera, "surface": _surface, "board": _board}[arguments.what](arguments)


def tool(arguments: Namespace) -> dict[str, Any]:
    return {"load": _load, "measure": _measure, "release": _release}[arguments.what](arguments)


def _board(arguments: Namespace) -> dict[str, Any]:
    out = _new_file(arguments.out, (".pdf",))
    image = Image.fromarray(board_image(_PRINT_PIXELS, _PRINT_PIXELS // 6))
    image.convert("1").save(out, resolution=_PRINT_PIXELS / SQUARE * 0.0254)
    return {"out": str(out), "message": f"Print it at 100%: a square is {1000 * SQUARE:g} mm."}


def _camera(arguments: Namespace) -> dict[str, Any]:
    rig, cell = _rig(arguments)
    if arguments.camera > len(cell.spec.cameras):
        raise bad_input(f"The cell has no camera {arguments.camera}. Count them from 1.")
    named = cell.spec.cameras[arguments.camera - 1].calibration
    out = arguments.out or (cell.file(named) if named else None)
    out = out and _new_file(out, _YAML)
    if out is None and not rig.is_simulated:
        raise bad_input("Give the camera a `calibration` file in the cell file, or give --out.")
    scene = arguments.scene or ("calibration_on_hand" if arguments.on_hand else "calibration")
    plan = f"move up to {REACH} m and turn {TURN} rad about each axis, from where it is"
    with _enabled(rig, arguments, scene, plan) as (client, arm):
        feed = CameraFeed(client, CameraNames(CAMERAS[arguments.camera - 1]), placed=False)

        def look() -> list[Frame]:
            stamp, frames = arm.state().stamp, []
            for _ in range(_FRAMES):
                stamp, frame = feed.wait_for_frame(since=stamp + 0.01)
                frames.append(frame)
            return frames

        views = show_board(arm, look, cell.spec.workspace, arguments.square)
    fit = hand_eye.solve(views, arguments.on_hand)
    pose = fit.parent_from_camera
    file = CameraFile(
        on_hand=arguments.on_hand,
        position=tuple(pose[:3, 3].round(5)),
        quaternion=tuple(quaternion_of(pose).round(6)),
        residual=round(fit.residual, 2),
    )
    result: dict[str, Any] = {
        "views": len(views),
        "residual_px": fit.residual,
        "doubt_m": fit.doubt,
    }
    result |= file.model_dump(mode="json", include={"position", "quaternion"})
    if rig.is_simulated:  # Only now, to score it.
        true = draw_scene(load_scene_file(find_config("scene", scene)), arguments.seed, None).camera
        wanted = true.mount.tcp_from_camera if true.mount else true.base_from_camera
        shift, turn = map(np.linalg.norm, difference(wanted, pose))
        result |= {"error_m": float(shift), "error_deg": float(np.degrees(turn))}
    if out:
        save_new(file, out)
        result["out"] = str(out)
    return result


def _surface(arguments: Namespace) -> dict[str, Any]:
    rig, cell = _rig(arguments)
    if arguments.size is None or not all(0.15 <= abs(side) <= 1 for side in arguments.size):
        raise bad_input(
            "Give --size X Y: 0.15 to 1 m along the hand's x and y, each of either sign."
        )
    out = _new_file(arguments.out or (cell.spec.surface and cell.file(cell.spec.surface)), _YAML)
    held = _named_tool(arguments.tool or ("sponge" if rig.is_simulated else None))
    plan = f"feel up to {FEELING_RANGE} m ahead at three places, {arguments.size} m apart"
    with _enabled(rig, arguments, arguments.scene or "clean", plan, held) as (_, arm):
        corners = touch_corners(arm, held and held[1], *arguments.size).round(4)
    save_new(validate(SurfaceFile, {"corners": corners.tolist()}, "The touched surface"), out)
    return {"corners_m": corners.tolist(), "out": str(out)}


def _load(arguments: Namespace) -> dict[str, Any]:
    rig, _ = _rig(arguments)
    if (held := _named_tool(arguments.tool)) is None:
        raise bad_input("Name the tool with --tool. For a new one, use `tool measure`.")
    with _enabled(rig, arguments, arguments.scene or "clean", "hold still") as (client, arm):
        grip = take_tool(arm, _asker(client, rig))
    if abs(grip.width - held[1].grip_width) > SLIP:
        raise CalamariError(
            Code.WRONG_TOOL,
            f"The fingers hold {1000 * grip.width:.0f} mm, but {held[1].name} is "
            f"{1000 * held[1].grip_width:.0f} mm wide. Grip it again, or measure it.",
        )
    return {"grip_width_m": grip.width, "mass_kg": grip.mass}


def _measure(arguments: Namespace) -> dict[str, Any]:
    rig, cell = _rig(arguments)
    if arguments.face is None or not all(0.002 <= side <= 0.6 for side in arguments.face):
        raise bad_input("Give --face LENGTH WIDTH in metres. The fingers close along the width.")
    out = _new_file(arguments.out, _YAML)
    if (corners := cell.touched_corners()) is None:
        raise bad_input(
            "The cell names no `surface` to touch off on. Run `calibrate surface` first."
        )
    plan = f"feel up to {FEELING_RANGE} m ahead for the surface, lean a little, and turn the tool"
    with _enabled(rig, arguments, arguments.scene or "clean", plan) as (client, arm):
        grip = take_tool(arm, _asker(client, rig))
        file = measure_tool(arm, grip, arguments.kind, np.array(arguments.face), corners)
    make_tool(file, out)
    save_new(file, out)
    measured = {"length_m": file.grasp_offset[2], "tilt_rad": list(file.grasp_tilt)}
    return measured | {"grip_width_m": grip.width, "mass_kg": file.mass, "out": str(out)}


def _release(arguments: Namespace) -> dict[str, Any]:
    rig, _ = _rig(arguments)
    with _enabled(rig, arguments, arguments.scene or "clean", "hold still") as (client, arm):
        _asker(client, rig)("The fingers will open. Hold the tool.")
        return {"opening_m": arm.grip(HandCommand(MAX_OPENING))}


def _rig(arguments: Namespace) -> tuple[Rig, Cell]:
    rig = choose_rig(arguments.cell or "simulated")
    assert rig.cell
    return rig, rig.cell


def _named_tool(name: str | None) -> tuple[Path, Tool] | None:
    return (path := find_config("tool", name), load_tool(path)) if name else None


def _new_file(path: Path | str | None, suffixes: tuple[str, ...]) -> Path:
    if not path:
        raise bad_input("There is no file to write the result to. Give --out.")
    check_new(Path(path), suffixes)
    return Path(path)


def _asker(client: StackNode, rig: Rig) -> Any:
    return log if rig.is_simulated else lambda text: ask(client, text)


@contextlib.contextmanager
def _enabled(
    rig: Rig, arguments: Namespace, scene: str, plan: str, held: tuple[Path, Tool] | None = None
) -> Iterator[tuple[StackNode, RemoteArm]]:
    """The drivers and the bridge alone: the files that the other nodes need may not exist yet."""
    assert rig.cell
    in_hand = find_config("tool", arguments.tool or "sponge") if rig.is_simulated else ""
    world = {
        "scene": str(find_config("scene", scene)),
        "seed": arguments.seed,
        "tool": str(in_hand),
    }
    nodes = rig.arm_nodes(held, rig.shared({}, rig.cell.spec.workspace), world)
    with running([n for n in nodes if n.name != "doctor"], is_private(rig)) as (
        client,
        _,
    ):
        arm = RemoteArm(client)
        enable(client, arm, plan, arguments.enable or rig.is_simulated)
        with arm.in_charge():
            yield client, arm
