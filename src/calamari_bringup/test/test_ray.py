import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

BENCH = ["bench", "wipe", "--method", "oracle", "--episodes", "2", "--seed", "500000", "--json"]


def test_a_cluster_that_loses_a_node_gives_the_local_results(isolated):
    pytest.importorskip("ray")
    helper = Path(__file__).with_name("helpers") / "ray_cluster.py"
    remote, local = (
        subprocess.run(
            [*isolated, sys.executable, *start, *BENCH],
            env=os.environ | {"RAY_USAGE_STATS_ENABLED": "0"},
            capture_output=True,
            text=True,
            timeout=600,
        )
        for start in ([helper], ["-m", "calamari_bringup"])
    )
    assert "Killed a node at work" in remote.stderr, remote.stderr
    assert json.loads(remote.stdout)["results"] == json.loads(local.stdout)["results"]
