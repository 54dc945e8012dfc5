"""The tutorial through the commands, and what else reads and writes recordings."""

import csv
import io
import json
import os
import pty
import select
import subprocess
import sys
from unittest.mock import Mock

import numpy as np
import pytest
from PIL import Image
from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import Writer
from safetensors.numpy import load_file

from calamari_bringup.session import ask
from calamari_core import names
from calamari_core.camera import millimetres
from calamari_episodes.bag import find_episodes, read_events, read_info, write_events
from calamari_episodes.episode import Goal, Result, Shot
from calamari_episodes.labelling import label
from calamari_episodes.messages import TYPES
from calamari_perception.shipped import SHIPPED_WEIGHTS


def calamari(*arguments, typed=""):
    command = [sys.executable, "-m", "calamari_bringup", *map(str, arguments), "--json"]
    done = subprocess.run(command, input=typed, capture_output=True, text=True, timeout=900)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


@pytest.fixture(scope="module")
def demos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demos")
    report = calamari("collect", "paint", "--episodes", 6, "--out", folder)
    assert report["mean_label_iou"] > 0.9
    assert Image.open(report["sheet"]).size == (1500, 600)
    return folder


@pytest.fixture(scope="module")
def weights(demos, tmp_path_factory):
    out = tmp_path_factory.mktemp("weights") / "paint.safetensors"
    (row,) = calamari("train", demos, "--out", out, "--steps", 400)["tasks"]
    assert row["held_out_score"] > 0.6
    assert sorted(path.name for path in out.parent.iterdir()) == ["paint.curves.png", out.name]
    return out


def test_teaching_leaves_the_shipped_network_as_it_was(weights):
    taught = load_file(weights)
    for name, value in load_file(SHIPPED_WEIGHTS).items():
        np.testing.assert_array_equal(taught[name], value)


def test_guided_recordings_alone_make_no_new_network(demos, tmp_path):
    out = tmp_path / "new.safetensors"
    assert "untrained" in calamari("train", demos, "--from-scratch", "--out", out)["message"]


def test_an_enter_from_before_the_question_does_not_answer_it(monkeypatch):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"early\n")
    select.select([terminal], [], [])
    node = Mock(wait_for=lambda *_: os.write(keyboard, b"late\n"))
    with os.fdopen(terminal) as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        assert ask(node, "Stand clear.") == "late\n"
    os.close(keyboard)


def test_the_shipped_weights_do_not_pretend_to_paint():
    assert "were not taught" in calamari("run", "paint")["message"]


def test_the_nodes_paint_a_new_outline_and_record_it(weights, tmp_path):
    (fast := tmp_path / "p.yaml").write_text(
        "simulator: {ros__parameters: {real_time_factor: 9.0}}"
    )
    options = ("--weights", weights, "--seed", 500_001, "--params-file", fast)
    result = calamari("run", "paint", *options, "--record", tmp_path)
    assert (result["status"], result["score"] > 0.6) == ("succeeded", True), result
    (path,) = find_episodes(tmp_path)
    info, labels = read_info(path), label(path)
    assert (str(path), info.task, len(info.weights_sha256)) == (result["recording"], "paint", 64)
    assert sum(isinstance(each, Goal) for each in read_events(path, False)) == result["goals"]
    area = labels.contact.sum() * labels.grid.cell**2
    assert (area, labels.outcome) == (pytest.approx(result["area_m2"], rel=0.15), "succeeded")


def as_own_bag(source, out, without=""):
    """In SQLite, with the drivers' topics alone, and the camera on /tf_static."""
    with AnyReader([source]) as reader, Writer(out, version=9) as writer:
        links = {}
        for old, stamp, data in reader.messages():
            topic = names.TF_STATIC if old.topic == names.TF else old.topic
            if topic != without and not topic.startswith("/episode"):
                if topic not in links:
                    links[topic] = writer.add_connection(topic, old.msgtype, typestore=TYPES)
                writer.write(links[topic], stamp, data)
    return out


def test_a_users_own_bag_gets_the_same_labels(demos, tmp_path):
    source, out = find_episodes(demos)[0], ("--out", tmp_path / "demos")
    assert calamari("import", "paint", as_own_bag(source, tmp_path / "mine"), *out)["episodes"] == 1
    ours, theirs = (label(path).contact for path in (source, tmp_path / "demos/mine.mcap"))
    assert np.minimum(ours, theirs).sum() > 0.97 * np.maximum(ours, theirs).sum()
    assert "written twice" in calamari("import", "paint", tmp_path / "mine", *out)["message"]
    lacking = as_own_bag(source, tmp_path / "lacking", without=names.ARM_WRENCH)
    assert (
        f"lacks the topic {names.ARM_WRENCH}"
        in calamari("import", "paint", lacking, *out)["message"]
    )


def test_teach_sets_aside_a_demonstration_that_touches_nothing(tmp_path):
    result = calamari("teach", "paint", "--cell", "simulated", "--out", tmp_path, typed="\n\n")
    assert (result["status"], [p.suffix for p in tmp_path.iterdir()]) == ("disabled", [".rejected"])


def test_an_export_holds_lossless_depth_and_the_next_pose_as_the_action(demos, tmp_path):
    parquet = pytest.importorskip("pyarrow.parquet")
    (tmp_path / "one").mkdir()
    (source := tmp_path / "one/a.mcap").symlink_to(find_episodes(demos)[0])
    write_events(source.with_name("b.mcap"), read_info(source), [Result(code="stopped")])
    report = calamari("export", source.parent, "--out", tmp_path / "set", "--fps", 2)
    assert report["left_out"] == [str(source.with_name("b.mcap"))]
    rows = parquet.read_table(tmp_path / "set/data/chunk-000/file-000.parquet").to_pylist()
    first = next(event for event in read_events(source) if isinstance(event, Shot))
    depth = Image.open(io.BytesIO(rows[0]["observation.depth"]["bytes"]))
    np.testing.assert_array_equal(depth, millimetres(first.frame.depth))
    assert (len(rows), rows[3]["action"]) == (report["frames"], rows[4]["observation.state"][7:])


def test_trials_keep_scores_pictures_and_the_one_that_was_aborted(tmp_path):
    (other := tmp_path / "other.yaml").write_text(
        "planner: {ros__parameters: {mppi: {horizon: 12}}}"
    )
    options = ("--cell", "faults", "--scene", "clean", "--against", other, "--out", tmp_path / "t")
    report = calamari("bench", "wipe", *options, "--episodes", 1, typed="\n\ngood\n0.75\n")
    with (tmp_path / "t/trials.csv").open() as file:
        done, aborted = csv.DictReader(file)
    assert {done["method"], aborted["method"]} == {"ours", str(other)}
    assert (done["status"], done["score"], aborted["status"]) == ("succeeded", "0.75", "aborted")
    assert all((tmp_path / "t" / done[name]).is_file() for name in ("before", "after", "recording"))
    assert sorted(row["mean_score"] for row in report["methods"]) == [0, 0.75]
