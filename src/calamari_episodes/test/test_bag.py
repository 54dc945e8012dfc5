from pathlib import Path

import numpy as np
import pytest

from calamari_core.camera import Camera, Frame
from calamari_core.cell import Workspace
from calamari_core.contact import ContactPatch
from calamari_core.errors import CalamariError
from calamari_core.poses import planar_pose
from calamari_core.protocols import Query
from calamari_episodes.bag import find_episodes, read_episode, write_episode
from calamari_episodes.episode import Episode, EpisodeInfo, KeyFrame

# Written by the first release. It must never be regenerated.
FORMAT_1 = Path(__file__).with_name("format_1.mcap")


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
    write_episode(tmp_path / "one", episode)
    with pytest.raises(CalamariError, match="exists already"):
        write_episode(tmp_path / "one", episode)
    (file,) = find_episodes(tmp_path)
    assert_same(read_episode(file), episode)
    assert_same(read_episode(tmp_path / "one"), episode)


def test_format_1_still_opens(episode):
    assert_same(read_episode(FORMAT_1), episode)


def test_a_newer_format_is_named(tmp_path, episode):
    write_episode(
        tmp_path / "one", Episode(episode.info.model_copy(update={"format": 2}), episode.key_frames)
    )
    with pytest.raises(CalamariError, match="format 2"):
        read_episode(tmp_path / "one")


def test_a_truncated_file_and_an_empty_folder_are_named(tmp_path):
    with pytest.raises(CalamariError, match="no episodes"):
        find_episodes(tmp_path)
    (tmp_path / "cut.mcap").write_bytes(FORMAT_1.read_bytes()[:3000])
    with pytest.raises(CalamariError, match="not a whole Calamari episode"):
        read_episode(tmp_path / "cut.mcap")
