"""`bench --cell`: trials on a real arm, in random order, scored by the operator."""

import contextlib
import csv
import math
import random
import time
from argparse import Namespace
from pathlib import Path
from typing import Any

from PIL import Image

from calamari_bringup.commands.nodes import await_nodes, chosen_nodes, execute, last_recording
from calamari_bringup.session import ask, enable, is_private, log, running
from calamari_core.errors import CalamariError, Code, bad_input
from calamari_ros.camera_feed import CameraFeed
from calamari_ros.convert import from_pose
from calamari_ros.node import StackNode
from calamari_ros.remote_arm import RemoteArm

_COLUMNS = ("trial", "method", "started", "status", "score", "goals", "wall_time_s", "message")
_FILES = ("before", "after", "recording")
_ABORTED = "aborted"


def trials(arguments: Namespace) -> dict[str, Any]:
    if (out := arguments.out) is None or (table := out / "trials.csv").exists():
        raise bad_input("Trials on a --cell need --out, with a folder that holds no trials yet.")
    methods = {name: _options(arguments, name) for name in (arguments.method, *arguments.against)}
    for options in methods.values():
        chosen_nodes(options)  # A mistake in any of them shows before the first trial.
    shuffle = random.Random(arguments.seed)
    # Each round has every method once, so that stopping early keeps the comparison fair.
    rounds = (shuffle.sample(list(methods), len(methods)) for _ in range(arguments.episodes))
    order, rows = [name for each in rounds for name in each], list[dict[str, Any]]()
    for number, name in enumerate(order, 1):
        log(f"Trial {number} of {len(order)}.")  # Its method is not shown to the one who scores it.
        started = time.strftime("%Y-%m-%dT%H:%M:%S%z")
        rows.append({"trial": number, "method": name, "started": started, "status": _ABORTED})
        _write(table, rows)  # It stands in the table even if this process is killed.
        try:
            _trial(methods[name], rows[-1], out)
        except CalamariError as error:
            rows[-1]["message"] = error.message
            log(error.message)
            break
        finally:
            _write(table, rows)
    return {"trials": len(rows), "methods": _summary(rows), "out": str(table)}


def _options(arguments: Namespace, method: str) -> Namespace:
    """As `run` would get them."""
    options = vars(arguments) | {"part": None, "dry_run": False, "params_file": None}
    options |= {"method": "ours", "record": arguments.out}
    if method in ("ours", "paper"):
        return Namespace(**options | {"method": method})
    if (suffix := Path(method).suffix) not in (".safetensors", ".yaml"):
        raise bad_input(
            f"A trial's method is ours, paper, or a weights or .yaml file; not {method}."
        )
    return Namespace(**options | {"params_file" if suffix == ".yaml" else "weights": Path(method)})


def _trial(options: Namespace, row: dict[str, Any], out: Path) -> None:
    rig, nodes, instruction = chosen_nodes(options)
    with running(nodes, is_private(rig)) as (client, _):
        await_nodes(client, nodes)
        arm = RemoteArm(client)
        camera = CameraFeed(client, tcp_at=lambda _: from_pose(arm.latest.pose))

        def photograph(when: str) -> None:
            row[when] = f"{row['trial']:03d}_{when}.png"
            frame = camera.wait_for_frame(since=arm.observe().stamp)[1]
            Image.fromarray(frame.color).save(out / row[when])

        ask(client, "Reset the scene.")
        enable(client, arm, f"carry out {instruction!r}", is_allowed=False)
        photograph("before")
        started = time.monotonic()
        row |= execute(client, instruction, "tallest")
        row["wall_time_s"] = round(time.monotonic() - started, 1)
        with contextlib.suppress(CalamariError):  # After a fault, the camera may be silent.
            row["recording"] = last_recording(client).name
            photograph("after")
        row["score"] = _score(client)


def _score(client: StackNode) -> float:
    while True:
        with contextlib.suppress(ValueError):
            if 0 <= (score := float(ask(client, "Type its score, from 0 to 1."))) <= 1:
                return score


def _write(table: Path, rows: list[dict[str, Any]]) -> None:
    draft = table.with_name(f".{table.name}")
    with draft.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, (*_COLUMNS, *_FILES), extrasaction="ignore")
        writer.writeheader()
        writer.writerows({key: _inert(value) for key, value in row.items()} for row in rows)
    draft.replace(table)


def _inert(value: Any) -> Any:
    """A spreadsheet would run text that starts as a formula does."""
    return f"'{value}" if str(value).startswith(("=", "+", "-", "@")) else value


def _summary(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A trial with no score counts as zero."""
    summary = []
    for method in sorted({row["method"] for row in rows}):
        own = [row for row in rows if row["method"] == method]
        counts = {
            code: sum(r["status"] == code for r in own) for code in (Code.SUCCEEDED, _ABORTED)
        }
        mean = math.fsum(row.get("score", 0) for row in own) / len(own)
        summary.append({"method": method, "trials": len(own), "mean_score": mean, **counts})
    return summary
