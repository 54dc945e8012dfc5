"""Wipes across two network namespaces, cuts their link, mends it, and prints what happened.

Run it in a new namespace, which plays the inference computer. Argument: a folder for its files.
"""

import json
import math
import subprocess
import sys
import time
from pathlib import Path

from calamari_bench.fault_scoring import Outcome, judge
from calamari_bench.ros.operator import Operator
from calamari_bringup.choices import choose
from calamari_bringup.resources import find_config
from calamari_bringup.rig import choose_rig
from calamari_bringup.session import running
from calamari_ros.convert import from_xyz

folder = Path(sys.argv[1])
cell, params = folder / "cell.yaml", folder / "params.yaml"
link = "network: {robot: 192.0.2.1, inference: 192.0.2.2}\n"
cell.write_text(find_config("cell", "faults").read_text() + link + "limits: {impact_force: 80}\n")
params.write_text("simulator: {ros__parameters: {faults: true, camera_rate: 3.0}}")
ROBOT = """echo; read wait
ip link set lo up; ip address add 192.0.2.1/30 dev robot; ip link set robot up
exec "$0" -m calamari_bringup up wipe --scene faults --cell "$1" --part robot --params-file "$2"
"""


def ip(words):
    subprocess.check_call(["ip", *words.split()])


command = ["unshare", "--net", "sh", "-c", ROBOT, sys.executable, cell, params]
with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as robot:
    try:
        robot.stdout.readline()
        ip(f"link add inference type veth peer name robot netns {robot.pid}")
        ip("address add 192.0.2.2/30 dev inference")
        ip("link set inference up")
        robot.stdin.write(b"\n")
        robot.stdin.flush()
        rig = choose_rig(str(cell), "inference")
        nodes, instruction = choose("wipe", None, "faults", None).stack(0, None, rig)
        with running(nodes, private=False) as (client, _):
            operator = Operator(client, instruction)
            operator.get_ready()
            code = operator.send()[1]
            client.wait_for(lambda: operator.is_sliding or code(), 200, "a stroke")
            landed = from_xyz(operator.arm.latest.pose.position)

            def is_under_way():
                moved = from_xyz(operator.arm.latest.pose.position) - landed
                return operator.is_sliding and math.hypot(*moved[:2]) > 0.005

            client.wait_for(lambda: is_under_way() or code(), 200, "a stroke")
            was_wiping, cut_at = not code(), time.monotonic()
            ip("link set inference down")
            client.wait_for(code, 60, "the goal")
            ended_with = code()
            ip("link set inference up")
            stamp = operator.arm.latest.header.stamp
            client.wait_for(lambda: operator.arm.latest.header.stamp != stamp, 60, "the link")
            # The first states to arrive may have been queued since the cut.
            client.spin_until(lambda: operator.arm.latest.fault_code, 1.5)
            mode = operator.arm.latest.mode
            fault, outcome = (
                operator.arm.latest.fault_code,
                Outcome(operator.trace(), cut_at, ended_with, 0),
            )
            # A simulated arm waits for a late planner, so the stop is when its time ran on.
            gaps = outcome.trace[1:, 0] - outcome.trace[:-1, 0]
            outcome = outcome._replace(stopped_at=max(cut_at, outcome.trace[gaps.argmax() + 1, 0]))
            operator.get_ready()
            report = {"was_wiping": was_wiping, "fault": fault, "mode": mode}
            report["next_goal"] = operator.wipe_afresh()
            print(operator.message, file=sys.stderr)
            print(json.dumps(report | judge(outcome, rig.cell.spec.workspace)))
    finally:
        robot.terminate()
