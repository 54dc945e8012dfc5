import resource
import signal
from pathlib import Path

import numpy as np
import pytest
from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import StoragePlugin, Writer

from calamari_core.camera import Camera, Frame
from calamari_core.cell import Workspace
from calamari_core.contact import ContactPatch
from calamari_core.errors import CalamariError
from calamari_core.poses import planar_pose
from calamari_core.protocols import ArmReading, Query
from calamari_episodes.bag import (
    Recorder,
    find_episodes,
    read_episode,
    read_events,
    write_episode,
    write_events,
)
from calamari_episodes.episode import Episode, EpisodeInfo, Goal, KeyFrame, Result, Shot
from calamari_episodes.messages import TYPES, message

# Each was written when its format was new. They must never be regenerated.
FORMAT_1 = Path(__file__).with_name("format_1.mcap")
FORMAT_2 = Path(__file__).with_name("format_2.mcap")


@pytest.fixture
def episode(sponge):
    ramp = np.arange(12 * 16).reshape(12, 16)
    matrix = np.array([[20.0, 0, 8], [0, 21, 6], [0, 0, 1]])
    camera = Camera(16, 12, matrix, planar_pose(1, 0.1, 0.8, 2))
    color = np.dstack([ramp, 255 - ramp, ramp // 2]).astype(np.uint8)
    frame = Frame(color, (0.8 + ramp / 1000).astype(np.float32), camera)
    patches = [ContactPatch(planar_pose(0.4, y, 0.05, y), 0.15, 0.07) for y in (0.1, 0.2, 0.3)]
    text = 'essuie "les" points'
    keys = [
        KeyFrame(0.0, frame, np.arange(7.0), Query(text), patches[0]),
        KeyFrame(1.25, frame, -np.arange(7.0), Query(text, "", patches[:2], patches[2:]), None),
    ]
    return Episode(EpisodeInfo.of(text, 7, Workspace(), sponge), keys)


def numbers(key):
    patches = [*key.query.touched, *key.query.planned, *filter(None, [key.goal])]
    camera = key.frame.camera
    parts = [key.stamp, len(key.query.touched), len(key.query.planned), key.joints]
    parts += [key.frame.color, key.frame.depth, camera.matrix, camera.base_from_camera]
    return np.hstack([np.ravel(part) for part in parts + [patch.corners for patch in patches]])


def assert_same(read, written):
    assert (read.info.instruction, read.info.seed) == (written.info.instruction, written.info.seed)
    np.testing.assert_array_equal(read.info.tool.parts, written.info.tool.parts)
    for one, other in zip(read.key_frames, written.key_frames, strict=True):
        np.testing.assert_allclose(numbers(one), numbers(other), atol=1e-6)


def test_an_episode_survives_the_disk_and_is_never_overwritten(tmp_path, episode):
    write_episode(tmp_path / "one.mcap", episode)
    with pytest.raises(CalamariError, match="exists already"):
        write_episode(tmp_path / "one.mcap", episode)
    (file,) = find_episodes(tmp_path)
    assert_same(read_episode(file), episode)
    assert_same(read_episode(tmp_path), episode)


def test_format_1_still_opens(episode):
    assert_same(read_episode(FORMAT_1), episode)


def test_a_newer_format_is_named(tmp_path, episode):
    write_episode(
        tmp_path / "one.mcap",
        Episode(episode.info.model_copy(update={"format": 3}), episode.key_frames),
    )
    with pytest.raises(CalamariError, match="format 3"):
        read_episode(tmp_path / "one.mcap")


def test_a_truncated_file_and_an_empty_folder_are_named(tmp_path):
    with pytest.raises(CalamariError, match="no episodes"):
        find_episodes(tmp_path)
    (tmp_path / "cut.mcap").write_bytes(FORMAT_1.read_bytes()[:3000])
    with pytest.raises(CalamariError, match="cut short"):
        read_episode(tmp_path / "cut.mcap")


def stream(episode, seconds=1):
    key = episode.key_frames[0]
    for tick in range(50 * seconds):
        yield ArmReading(tick / 50, planar_pose(tick / 100, 0, 0.2), np.arange(6.0), key.joints)
        if tick % 25 == 0:
            yield Shot(tick / 50, key.frame, key.joints)
    yield from (Goal(seconds, key.goal), Result(code="succeeded"))


@pytest.mark.parametrize("is_stored", [False, True])
def test_a_run_is_read_back_as_it_happened(tmp_path, episode, is_stored):
    write_events(tmp_path / "run.mcap", episode.info, stream(episode))
    _, *events = read_events(FORMAT_2 if is_stored else tmp_path / "run.mcap")
    for read, written in zip(events, stream(episode), strict=True):
        assert type(read) is type(written)
        if isinstance(read, ArmReading):
            np.testing.assert_allclose(read.base_from_tcp, written.base_from_tcp)
            np.testing.assert_array_equal(read.wrench, written.wrench)
        if isinstance(read, Shot):
            np.testing.assert_allclose(read.frame.depth, written.frame.depth, atol=1e-6)
    assert events[-1].code == "succeeded"


def test_another_rosbag2_reader_opens_it(tmp_path, episode):
    write_events(tmp_path / "run.mcap", episode.info, stream(episode))
    with AnyReader([tmp_path / "run.mcap"]) as reader:
        (link,) = (c for c in reader.connections if c.topic.endswith("current_pose"))
        poses = [reader.deserialize(data, link.msgtype) for *_, data in reader.messages([link])]
    assert [each.pose.position.x for each in poses] == [tick / 100 for tick in range(50)]


def test_a_full_disk_leaves_what_came_before_readable(tmp_path, episode, monkeypatch):
    monkeypatch.setattr("calamari_episodes.bag.FLUSH_PERIOD", 0)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler, written = signal.signal(signal.SIGXFSZ, signal.SIG_IGN), []

    def record():
        with Recorder(tmp_path / "run.mcap", episode.info, 0) as recorder:
            for event in stream(episode, 9):
                recorder.add(event)
                written.append(event)

    resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            record()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    _, *read = read_events(tmp_path / "run.mcap", partial=True)
    assert 20 < len(written) <= len(read) <= len(written) + 1


def test_a_file_that_is_cut_anywhere_gives_a_start_of_its_events(tmp_path):
    whole, counts = FORMAT_2.read_bytes(), []
    for size in range(8, len(whole), 397):
        (tmp_path / "cut.mcap").write_bytes(whole[:size])
        counts.append(len(list(read_events(tmp_path / "cut.mcap", partial=True))))
    assert (counts == sorted(counts), counts[-1]) == (True, 55)


def test_a_foreign_bag_and_another_kind_of_file_are_named(tmp_path):
    with Writer(tmp_path / "bag", version=9, storage_plugin=StoragePlugin.MCAP) as writer:
        kind = "std_msgs/msg/String"
        link = writer.add_connection("/chatter", kind, typestore=TYPES)
        writer.write(link, 0, TYPES.serialize_cdr(message(kind), kind))
    with pytest.raises(CalamariError, match="does not begin with /episode/info"):
        read_episode(tmp_path / "bag")
    with pytest.raises(CalamariError, match="not an MCAP file"):
        read_episode(tmp_path / "bag" / "metadata.yaml")
