import os
import subprocess
import sys

from calamari_ros.network import private_domain


def test_one_example_clears_an_object_changes_tools_and_wipes(config):
    command = [sys.executable, config.parent / "examples/clear_then_wipe.py", "--seed", "500002"]
    with private_domain() as domain:
        environment = os.environ | {"ROS_DOMAIN_ID": str(domain)}
        printed = subprocess.check_output(command, env=environment, text=True, timeout=900)
    assert printed.startswith("The object stands on the other.")
    assert "The surface is clean after" in printed
