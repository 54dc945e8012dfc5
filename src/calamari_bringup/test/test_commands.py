"""The `calamari` command, as users call it."""

import json
import os
import socket
import subprocess
import sys

import numpy as np
import pytest
import trimesh
from PIL import Image

from calamari_core.camera import millimetres
from calamari_core.poses import make_pose, planar_pose, rotation_matrix, transform
from calamari_sim.shapes.scanner import Scanner, paper_rig


def calamari(*arguments, cwd, **environment):
    command = [sys.executable, "-m", "calamari_bringup", *map(str, arguments)]
    return subprocess.run(
        command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True, timeout=600
    )


def result_of(*arguments, cwd):
    done = calamari(*arguments, "--json", cwd=cwd)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.fixture
def files(tmp_path, table_frame):
    frame = table_frame(dots=[(0.55, 0.1)])
    Image.fromarray(frame.color).save(tmp_path / "color.png")
    depth = millimetres(frame.depth)
    for name, image in {"depth": depth, "small": depth[::2, ::2], "zero": 0 * depth}.items():
        Image.fromarray(image).save(tmp_path / f"{name}.png")
    matrix = frame.camera.matrix.ravel().tolist()
    camera = f"image_width: 640\nimage_height: 480\ncamera_matrix: {{data: {matrix}}}\n"
    (tmp_path / "camera.yaml").write_text(camera)
    placed = f"{camera}base_from_camera: {frame.camera.base_from_camera.tolist()}"
    (tmp_path / "placed.yaml").write_text(placed)
    (tmp_path / "broken.yaml").write_text("kind: [wiper\n")
    (tmp_path / "typo.yaml").write_text("bridge: {ros__parameters: {limits: {forse: 8}}}")
    (tmp_path / "alone.yaml").write_text("bridge: {ros__parameters: {impedance.stiffness: 300}}")
    return tmp_path


def predict(depth="depth.png", camera="camera.yaml", instruction="wipe the dots up"):
    return [
        "predict",
        "--color",
        "color.png",
        "--depth",
        depth,
        "--camera",
        camera,
        "--instruction",
        instruction,
    ]


def assert_one_message(done, cause):
    assert (done.returncode, done.stdout) == (2, "")
    (message,) = done.stderr.splitlines()
    assert cause in message


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (predict(depth="gone.png"), "gone.png does not exist"),
        (predict(depth="small.png"), "sizes differ"),
        (predict(depth="zero.png"), "all zero"),
        (predict(instruction=" "), "instruction is empty"),
        ([*predict(), "--picture", "color.png"], "overwrite"),
        (["run", "wipe", "--instruction", ""], "instruction is empty"),
        (["run", "wipe", "--tool", "broken.yaml"], "not valid YAML"),
        (
            ["run", "wipe", "--tool", "spong"],
            "one of: broom, fingertip, handled_brush,",
        ),
        (["run", "wipe", "--weights", "color.png"], "cannot be read"),
        (["run", "wipe", "--video", "gone/a.mp4"], "folder that exists"),
        (["run", "wipe", "--params-file", "typo.yaml"], "did you mean `limits.force`"),
        (["run", "wipe", "--params-file", "alone.yaml"], "must agree"),
        (["collect", "wipe", "--tool", "fingertip", "--out", "demos"], "kind `wiper`"),
        (["bench", "wipe", "--method", "paper"], "No weights are shipped"),
        (["stable-pose", "a.ply"], "--viewpoint X Y Z once for each file"),
        (["bench", "stable-pose", "--objects", "."], "holds no meshes"),
        (["bench", "table"], "--out"),
        (["bench", "table", "--out", "t", "--paper-weights", "."], "wipe.safetensors does not"),
        (["train", ".", "--out", "w.safetensors"], "no episodes"),
    ],
)
def test_bad_input_gets_one_message(files, arguments, cause):
    assert_one_message(calamari(*arguments, cwd=files), cause)


def test_an_unreachable_hub_gets_one_message(tmp_path):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        hub = f"http://127.0.0.1:{refusing.getsockname()[1]}"
        done = calamari("run", "wipe", cwd=tmp_path, HF_HUB_CACHE=str(tmp_path), HF_ENDPOINT=hub)
    assert_one_message(done, "hub cannot be reached")


def test_predict_answers_in_the_base_frame_or_else_the_cameras(files, table_frame):
    placed = result_of(*predict(camera="placed.yaml"), "--picture", "goal.png", cwd=files)
    loose = result_of(*predict(), cwd=files)
    np.testing.assert_allclose(placed["center_m"], (0.55, 0.1, 0.05), atol=0.008)
    in_base = table_frame().camera.base_from_camera @ [*loose["center_m"], 1]
    np.testing.assert_allclose(in_base[:3], (0.55, 0.1, 0.05), atol=0.008)
    dot = np.argwhere(np.asarray(Image.open(files / "color.png"))[..., 0] < 50).mean(axis=0)
    np.testing.assert_allclose(loose["pixel"], dot[::-1], atol=5)
    assert Image.open(files / "goal.png").width == 640


def test_collected_demonstrations_train_weights_that_wipe(tmp_path):
    assert (
        result_of("collect", "wipe", "--episodes", 8, "--out", "demos", cwd=tmp_path)["episodes"]
        == 8
    )
    result_of("train", "demos", "--out", "w.safetensors", "--steps", 150, cwd=tmp_path)
    assert_one_message(calamari("train", "demos", "--out", "w.safetensors", cwd=tmp_path), "exists")
    options = ["--weights", "w.safetensors", "--seed", 500_000, "--episodes", 2]
    assert result_of("bench", "wipe", *options, cwd=tmp_path)["mean_score"] > 0.8


def test_run_wipes_through_the_real_nodes_and_films_it(tmp_path):
    result = result_of("run", "wipe", "--seed", 500_003, "--video", "run.mp4", cwd=tmp_path)
    assert result["status"] == "succeeded"
    assert result["score"] >= 0.98
    assert result["peak_force_n"] <= 15
    assert (tmp_path / "run.mp4").stat().st_size > 10_000


def test_run_sweeps_through_the_real_nodes(tmp_path):
    result = result_of("run", "sweep", "--seed", 500_002, "--tool", "long_broom", cwd=tmp_path)
    assert (result["status"], result["score"]) == ("succeeded", 1)


def test_run_presses_a_button_through_the_real_nodes(tmp_path):
    options = ["--seed", 500_002, "--instruction", "Press the BLUE button!"]
    result = result_of("run", "push", *options, cwd=tmp_path)
    assert (result["status"], result["score"]) == ("succeeded", 1)


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (predict(instruction="make coffee"), "unsupported_instruction"),
        (predict(instruction="push the red button"), "target_not_found"),
        (predict(instruction="sweep the crumbs into the dustpan"), "target_not_found"),
        ([*predict(), "--tool", "fingertip"], "wrong_tool"),
    ],
)
def test_predict_declines_with_a_named_status(files, arguments, status):
    done = calamari(*arguments, "--json", cwd=files)
    assert (done.returncode, json.loads(done.stdout)["status"]) == (1, status)


def test_stable_pose_answers_in_the_frame_of_its_input(tmp_path):
    box, rng = trimesh.creation.box((0.16, 0.07, 0.05)), np.random.default_rng(0)
    views = Scanner(box).scan(planar_pose(0, 0, 0.025), paper_rig(2, 0, rng), rng)
    input_from_table = make_pose((0.1, -0.2, 0.9), rotation_matrix((2.0, 0.3, -0.5)))
    axis, _, up, origin = input_from_table[:3].T
    arguments = ["--table", *-up, up @ origin, "--picture", "pose.png"]
    for index, (points, eye) in enumerate(views):
        np.save(tmp_path / f"{index}.npy", transform(input_from_table, points))
        arguments += ["--viewpoint", *transform(input_from_table, eye)]
    result = result_of("stable-pose", "0.npy", "1.npy", *arguments, cwd=tmp_path)
    assert abs(axis @ result["contact_normal"]) > np.cos(0.08)
    np.testing.assert_allclose(np.dot(result["rotation"], result["contact_normal"]), -up, atol=1e-5)
    assert result["confidence"] > 0.5
    assert Image.open(tmp_path / "pose.png").height == 360


def test_bench_stable_pose_labels_meshes_itself_and_takes_new_weights(tmp_path):
    trimesh.creation.cone(0.05, 0.12, sections=64).export(tmp_path / "cone.stl")
    options = ["bench", "stable-pose", "--objects", ".", "--episodes", 4, "--seed", 500_000]
    result = result_of(*options, cwd=tmp_path)
    assert (result["success_rate"], result["trials"]) == (1, 4)
    assert result["maen_rad"] < 0.05
    brief = ["--shapes", 10, "--steps", 10, "--out", "w.safetensors"]
    assert result_of("train-verifier", *brief, cwd=tmp_path)["scans"] > 10
    assert result_of(*options, "--weights", "w.safetensors", cwd=tmp_path)["confident_share"] == 0
