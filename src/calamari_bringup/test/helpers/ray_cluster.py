"""Runs `calamari ARGUMENTS --ray` on two new nodes, and kills the one that is not the head.

Start it in a network namespace: Ray listens on every interface.
"""

import contextlib
import subprocess
import sys

import psutil
from ray.cluster_utils import Cluster


def is_at_work(worker):
    with contextlib.suppress(psutil.Error):  # It may have just ended.
        return "_on_one_thread" in " ".join(worker.cmdline())


sys.stdout = sys.stderr  # Standard output is the command's.
cluster = Cluster(head_node_args={"num_cpus": 1, "include_dashboard": False}, initialize_head=True)
try:
    other = cluster.add_node(num_cpus=1)
    cluster.wait_for_nodes()
    raylet = psutil.Process(other.all_processes["raylet"][0].process.pid)
    command = [sys.executable, "-m", "calamari_bringup", *sys.argv[1:], "--ray", cluster.address]
    with subprocess.Popen(command) as process:
        while process.poll() is None:
            if any(map(is_at_work, raylet.children(True))):
                cluster.remove_node(other, allow_graceful=False)
                print("Killed a node at work.", file=sys.stderr)
                break
            psutil.wait_procs([raylet], 0.5)
finally:
    cluster.shutdown()
