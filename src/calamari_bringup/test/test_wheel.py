"""A wheel of this checkout, in an empty venv, with nothing of the tests' environment."""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

OURS = ("PYTHON", "AMENT_", "CALAMARI_", "LD_LIBRARY_PATH", "ROS_", "_ROS_WHEELS", "VIRTUAL_ENV")


@pytest.mark.skipif(os.environ.get("CALAMARI_ROS") != "wheels", reason="it needs ROS 2 from wheels")
def test_the_installed_command_wipes_from_any_folder(config):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(OURS)}
    with TemporaryDirectory() as scratch:  # Not pytest's, which would keep the 7 GB.
        (folder := Path(scratch, "le café")).mkdir()
        pip = (Path(scratch, "venv/bin/python"), "-m", "pip", "--quiet")

        def run(*command):
            return subprocess.check_output(command, cwd=folder, env=environment, timeout=2400)

        run(Path(sys.executable).resolve(), "-m", "venv", Path(scratch, "venv"))
        run(*pip, "wheel", "--no-deps", config.parent)
        (wheel,) = folder.glob("calamari-*.whl")
        run(*pip, "install", "--no-compile", wheel, "-c", config.parent / "requirements/lock.txt")
        command = Path(scratch, "venv/bin/calamari")
        result = json.loads(run(command, "run", "wipe", "--seed", "500003", "--json"))
    assert (result["status"], result["score"] >= 0.98) == ("succeeded", True), result
