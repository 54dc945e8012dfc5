"""The command line's grammar. It imports nothing heavy."""

import argparse
import re
from collections.abc import Callable
from pathlib import Path

TRAINING_SEED = 1_000_000  # Test seeds start at 0 and tuning seeds at 500,000.
_CONTROLS = ("oracle", "raster", "random", "no-iou", "no-temporal", "no-heatmaps", "rigid")


def parse_arguments(argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="calamari",
        description="Wipe, sweep, press and stand things up with a Franka arm, on an instruction.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, handler: str, summary: str) -> Callable[..., object]:
        sub = commands.add_parser(name, help=summary, description=summary)
        sub._negative_number_matcher = re.compile(r"-\.?\d")  # Else -1e-05 reads as an option.
        sub.set_defaults(handler=handler, json=False, command_name=name)
        if not handler.startswith("develop"):
            sub.add_argument("--json", action="store_true", help="print the result as one object")
        return sub.add_argument

    add = command("run", "nodes.run", "start the nodes, carry out one instruction, and report")
    _add_stack_options(add)
    _add_objective(add)
    add("--video", type=Path, metavar="FILE", help="record the run as .mp4 or .gif")
    add("--picture", type=Path, metavar="FILE", help="draw a dry run, as PNG or JPEG")
    _add_enable(add)

    _add_stack_options(command("up", "nodes.up", "start the nodes and keep them running"))

    add = command("send", "nodes.send", "send an instruction to running nodes")
    add("instruction", metavar="TEXT")
    _add_objective(add)
    _add_cell(add)

    for name, summary in (
        ("enable", "allow the running cell's arm to move"),
        ("disable", "hold the arm, and free it to be guided by hand"),
        ("stop", "halt the arm at once"),
        ("recover", "clear a fault; a cell's arm stays disabled"),
    ):
        _add_cell(command(name, "nodes.trigger", summary))

    add = command("doctor", "doctor.doctor", "check a cell, and name each remedy")
    _add_cell(add)
    _add_setup_options(add)

    add = command("calibrate", "commissioning.calibrate", "find a camera or the surface")
    add("what", choices=("camera", "surface", "board"), nargs="?", default="camera")
    _add_cell(add, in_parts=False)
    _add_setup_options(add)
    _add_enable(add)
    add("--out", type=Path, metavar="FILE", help="a new file; default: the one that the cell names")
    add("--camera", type=int, choices=range(1, 5), default=1, help="which of the cell's")
    add(
        "--on-hand", action="store_true", help="the camera is on the hand, and the board lies still"
    )
    add("--square", type=_square, default=0.035, metavar="M", help="as printed; default: 0.035")
    add(
        "--size",
        type=float,
        nargs=2,
        metavar=("X", "Y"),
        help="of the surface, along the hand's axes",
    )

    add = command("tool", "commissioning.tool", "grip, measure or let go of a tool")
    add("what", choices=("load", "measure", "release"))
    _add_cell(add, in_parts=False)
    _add_setup_options(add)
    _add_enable(add)
    add("--out", type=Path, metavar="FILE", help="for `measure`: the new tool file")
    add("--face", type=float, nargs=2, metavar=("LENGTH", "WIDTH"), help="that touches, in metres")
    add("--kind", default="wiper", help="wiper (default), broom or fingertip")

    add = command(
        "bench",
        "bench.bench",
        "score a task; or table, stable-pose, speed, flow, contact, language, faults or soak",
    )
    _add_episode_options(add, seed=0)
    add("--episodes", type=_integer(1, 100_000), default=50, metavar="N", help="default: 50")
    add("--method", choices=("ours", "paper", *_CONTROLS, "box", "hull"), default="ours")
    _add_weights(add)
    add("--out", type=Path, metavar="DIR", help="for `table` and --cell: where to write")
    _add_ray(add)
    _add_cell(add, in_parts=False)
    add(
        "--against",
        action="append",
        default=[],
        metavar="METHOD|FILE",
        help="for --cell: `paper`, or other weights, or a ROS parameter file; may be repeated",
    )
    add("--paper-weights", type=Path, metavar="DIR", help="for `table`: TASK.safetensors files")
    add("--objects", type=Path, metavar="DIR", help="for `stable-pose`: meshes, or `household`")
    add("--cameras", type=int, choices=range(1, 5), help="for `stable-pose`; default: 4")
    add(
        "--calibration-error", type=_small_length, metavar="M", help="for `stable-pose`; default: 0"
    )

    add = command("teach", "teaching.teach", "record demonstrations while you guide the arm")
    _add_episode_options(add, seed=0)
    _add_cell(add, in_parts=False)
    add("--episodes", type=_integer(1, 1000), default=20, metavar="N", help="default: 20")
    add("--out", type=Path, required=True, metavar="DIR")

    add = command("import", "teaching.import_bags", "turn your own bags into demonstrations")
    add("task", metavar="TASK", help="a task's name or file")
    add("bags", type=Path, nargs="+", metavar="BAG", help="from `ros2 bag record`")
    add("--tool", metavar="NAME|FILE", help="default: the task's")
    add("--instruction", metavar="TEXT", help="default: the task's")
    _add_cell(add, in_parts=False)
    add("--out", type=Path, required=True, metavar="DIR")

    add = command("replay", "recordings.replay", "scrub through a recording in the browser")
    add("file", type=Path, metavar="FILE")
    add("--weights", type=Path, metavar="FILE", help="to run perception with; default: shipped")
    _add_port(add)

    add = command("export", "recordings.export", "write recordings as a LeRobot dataset")
    add("folder", type=Path, metavar="DIR")
    add("--out", type=Path, required=True, metavar="DIR", help="a new folder")
    add("--fps", type=_integer(1, 50), default=5, metavar="N", help="default: 5")

    add = command("collect", "learning.collect", "record the simulator's demonstrations")
    _add_ray(add)
    _add_episode_options(add, seed=TRAINING_SEED)
    add("--episodes", type=_integer(1, 100_000), default=300, metavar="N", help="default: 300")
    add("--out", type=Path, required=True, metavar="DIR")
    add("--method", choices=("ours", "paper"), default="ours", help="whose key frames to record")

    add = command("train", "learning.train", "fine-tune the weights on demonstrations")
    add("folder", type=Path, metavar="DIR")
    _add_training_options(add, steps=None)
    add("--weights", type=Path, metavar="FILE", help="to start from; default: the shipped weights")
    add("--from-scratch", action="store_true", help="start from a new network")
    add("--method", choices=("ours", "paper"), default="ours")
    add("--crops", type=int, choices=(35, 408), default=35, help="of the paper's heatmaps")

    add = command("train-reader", "learning.train_reader", "train the instruction reader")
    _add_training_options(add, steps=3000)

    add = command(
        "train-contact", "learning.train_contact", "slide a soft tool, and learn where it touches"
    )
    _add_training_options(add, steps=4000, seed=TRAINING_SEED)
    add("--tool", default="soft_brush", metavar="NAME|FILE", help="default: soft_brush")
    add("--transitions", type=_integer(50, 10**6), default=3000, metavar="N", help="default: 3000")

    add = command(
        "train-verifier", "stable_pose.train_verifier", "generate shapes, and train the verifier"
    )
    _add_training_options(add, steps=24000, seed=TRAINING_SEED)
    add("--shapes", type=_integer(10, 10**5), default=12000, metavar="N", help="default: 12000")

    add = command("train-cvae", "stable_pose.train_cvae", "the same for the paper's network")
    _add_training_options(add, steps=9000, seed=TRAINING_SEED)
    add("--shapes", type=_integer(10, 10**5), default=2000, metavar="N", help="default: 2000")
    add("--network", default="slim", metavar="NAME|FILE", help="its size: slim (default) or full")
    add("--components", type=_integer(0, 32), metavar="N", help="of the prior; 0 for no CVAE")

    add = command("stable-pose", "stable_pose.predict", "say how one object would stand")
    add("files", type=Path, nargs="+", metavar="FILE", help="PLY, PCD or NPY, one for each view")
    vector = {"type": float, "nargs": 3, "metavar": tuple("XYZ")}
    add("--viewpoint", **vector, action="append", default=[], help="the camera of each file")
    add("--table", type=float, nargs=4, metavar=tuple("ABCD"), help="ax+by+cz+d=0; default: z=0")
    add("--onto", **vector, help="the normal of the surface to stand it on; default: the table's")
    _add_objective(add)
    add("--method", choices=("ours", "paper"), default="ours")
    add("--picture", type=Path, metavar="FILE", help="draw the poses, as PNG or JPEG")
    _add_weights(add)

    add = command("predict", "predict.predict", "predict one contact goal from files")
    add("--color", type=Path, required=True, metavar="FILE")
    add("--depth", type=Path, required=True, metavar="FILE", help="16-bit mm, or float metres")
    add("--camera", type=Path, required=True, metavar="FILE", help="ROS calibration YAML")
    add("--instruction", required=True, metavar="TEXT")
    add("--tool", metavar="NAME|FILE", help="check that this tool suits the instruction")
    add("--picture", type=Path, metavar="FILE", help="draw the goal and heatmaps, as PNG or JPEG")
    _add_weights(add)

    command("test", "develop.test", "run the linters, the type checker and the tests")
    add = command("exec", "develop.execute", "run any command inside the environment")
    add("command", nargs=argparse.REMAINDER, metavar="COMMAND...")
    return parser.parse_args(argv)


def _add_episode_options(add: Callable[..., object], seed: int) -> None:
    add("task", metavar="TASK", help="wipe, sweep, push, paint, reorient, stack, or a task file")
    add("--seed", type=_integer(0, 2**31), default=seed, help=f"the (first) scene; default: {seed}")
    add("--instruction", metavar="TEXT", help="default: the task's")
    add("--tool", metavar="NAME|FILE", help="default: the task's")
    add("--scene", metavar="NAME|FILE", help="default: the task's")


def _add_stack_options(add: Callable[..., object]) -> None:
    _add_episode_options(add, seed=0)
    _add_weights(add)
    add("--method", choices=("ours", "paper"), default="ours", help="for reorient and stack")
    _add_cell(add)
    add("--dry-run", action="store_true", help="plan and draw, but never move")
    add("--record", type=Path, metavar="DIR", help="write each goal there, as an MCAP file")
    add("--view", action="store_true", help="show the run in a browser")
    _add_port(add)
    add("--params-file", type=Path, metavar="FILE", help="ROS parameters for the nodes")


def _add_cell(add: Callable[..., object], in_parts: bool = True) -> None:
    add("--cell", metavar="FILE", help="a real arm and its cameras; default: the simulator")
    if in_parts:
        add("--part", choices=("robot", "inference"), help="which of two computers this is")


def _add_setup_options(add: Callable[..., object]) -> None:
    add("--tool", metavar="NAME|FILE", help="the one in the hand")
    add("--scene", metavar="NAME|FILE", help="for the simulator")
    add("--seed", type=_integer(0, 2**31), default=0, help="for the simulator")


def _add_port(add: Callable[..., object]) -> None:
    add("--port", type=_integer(1024, 65535), default=8080, help="of the viewer; default: 8080")


def _add_ray(add: Callable[..., object]) -> None:
    add("--ray", metavar="ADDRESS", help="HOST:PORT of a Ray cluster; default: the local cores")


def _add_enable(add: Callable[..., object]) -> None:
    add("--enable", action="store_true", help="let a cell's arm move without asking first")


def _add_training_options(add: Callable[..., object], steps: int | None, seed: int = 0) -> None:
    shown = steps or "1500 for a taught task; 1000 for others, or 5000 for a new network"
    add("--out", type=Path, required=True, metavar="FILE", help="a new .safetensors file")
    add("--steps", type=_integer(10, 10**6), default=steps, metavar="N", help=f"default: {shown}")
    add("--seed", type=_integer(0, 2**31), default=seed, help=f"default: {seed}")


def _add_objective(add: Callable[..., object]) -> None:
    add("--objective", choices=("tallest", "most_stable"), default="tallest", help="of a pose")


def _add_weights(add: Callable[..., object]) -> None:
    add("--weights", type=Path, metavar="FILE", help="default: the shipped weights")


def _small_length(text: str) -> float:
    if not 0 <= float(text) <= 0.05:
        raise argparse.ArgumentTypeError("give metres, from 0 to 0.05")
    return float(text)


def _square(text: str) -> float:
    if not 0.01 <= float(text) <= 0.1:
        raise argparse.ArgumentTypeError("give metres, from 0.01 to 0.1")
    return float(text)


def _integer(low: int, high: int) -> Callable[[str], int]:
    def integer(text: str) -> int:
        if not low <= int(text) <= high:
            raise argparse.ArgumentTypeError(f"give a whole number from {low} to {high}")
        return int(text)

    return integer
