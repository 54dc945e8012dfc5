"""Stands an object on another, out of the way, and then wipes where it lay.

The nodes for a bare hand and those for a tool do not run together, so this starts each in turn.
The simulator starts anew with them, so only on a cell is it the same table.

./calamari exec python examples/clear_then_wipe.py [--cell FILE] [--seed N]
"""

import argparse
import contextlib
import subprocess
import sys
from collections.abc import Iterator

from calamari_tasks.ros.commander import Commander

CALAMARI = [sys.executable, "-m", "calamari_bringup"]

parser = argparse.ArgumentParser()
parser.add_argument("--cell", help="default: the simulator")
parser.add_argument("--seed", default="0")
parser.add_argument("--scene", default="stack", help="of the objects, for the simulator")
parser.add_argument("--tool", default="sponge")
parser.add_argument("--object", default="the red one")
parser.add_argument("--onto", default="the blue one")
arguments = parser.parse_args()
options = ["--seed", arguments.seed, *(["--cell", arguments.cell] if arguments.cell else [])]


@contextlib.contextmanager
def nodes(*command: str) -> Iterator[Commander]:
    with subprocess.Popen([*CALAMARI, "up", *command, *options]) as process:
        try:
            with Commander() as robot:
                robot.arm.wait_until_ready()
                if arguments.cell:
                    input("The arm will move. Stand clear, and press Enter.")
                    robot.enable()
                yield robot
        finally:
            process.terminate()


with nodes("stack", *([] if arguments.cell else ["--scene", arguments.scene])) as robot:
    robot.reorient(arguments.object, onto=arguments.onto)
    print(robot.result().message)

subprocess.run([*CALAMARI, "tool", "load", "--tool", arguments.tool, *options], check=True)

with nodes("wipe", "--tool", arguments.tool) as robot:
    robot.execute("wipe the table")
    while not robot.is_done(wait=2):
        if robot.feedback:
            print(f"{robot.feedback.phase}, {robot.feedback.force:.0f} N")
    print(robot.result().message)
