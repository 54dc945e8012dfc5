import os
import subprocess
import sys

import trimesh

from calamari_ros.network import private_domain

CUBES = """
camera: {count: 2, position: [1.02, 0.5, 0.6], spread: 0.0}
specks: {count: [0, 0]}
colors: [red, blue]
pieces: {count: 2, meshes: parts, width: null, may_stand: true}
"""


def test_one_example_clears_an_object_changes_tools_and_wipes(config, tmp_path):
    (tmp_path / "parts").mkdir()
    trimesh.creation.box((0.05, 0.05, 0.05)).export(tmp_path / "parts/cube.stl")
    (scene := tmp_path / "cubes.yaml").write_text(CUBES)
    command = [sys.executable, config.parent / "examples/clear_then_wipe.py", "--seed", "500002"]
    command += ["--scene", scene]
    with private_domain() as domain:
        environment = os.environ | {"ROS_DOMAIN_ID": str(domain)}
        printed = subprocess.check_output(command, env=environment, text=True, timeout=900)
    assert "The object stands on the other." in printed
    assert "The surface is clean after" in printed
