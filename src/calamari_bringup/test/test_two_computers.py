import json
import subprocess
import sys
from pathlib import Path

import pytest

from calamari_core.cell_file import Network
from calamari_core.errors import CalamariError
from calamari_ros.network import join_link, peer_address


def test_a_link_that_is_cut_in_a_wipe_stops_the_arm_and_the_next_goal_succeeds(isolated, tmp_path):
    script = Path(__file__).with_name("helpers") / "two_computers.py"
    done = subprocess.run(
        [*isolated, sys.executable, script, tmp_path], capture_output=True, text=True, timeout=900
    )
    assert done.returncode == 0, done.stderr[-4000:]
    report = json.loads(done.stdout)
    assert (report["was_wiping"], report["unsafe"]) == (True, "")
    assert report["code"] == "not_ready"
    # Between two goals, the arm already holds still.
    assert (report["mode"], report["fault"]) in {("fault", "stale_command"), ("holding", "")}
    assert report["next_goal"] == "succeeded", done.stderr[-2000:]


@pytest.mark.parametrize(
    ("network", "part"),
    [(None, "robot"), (Network(robot="127.0.0.1", inference="127.0.0.2"), None)],
)
def test_leaving_loopback_takes_both_the_cell_and_the_part(network, part):
    with pytest.raises(CalamariError, match="both or neither"):
        join_link(network, part)
    assert peer_address() is None
