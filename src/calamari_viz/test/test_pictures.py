import imageio_ffmpeg
import numpy as np
import pytest

from calamari_core.contact import ContactPatch
from calamari_core.poses import planar_pose
from calamari_viz.pictures import prediction_picture
from calamari_viz.video_file import write_video


def test_the_goal_is_drawn_around_its_dot_above_a_panel_for_each_word(table_frame):
    frame = table_frame(dots=[(0.55, 0.1)])
    goal = ContactPatch(planar_pose(0.55, 0.1, 0.05), 0.06, 0.06)
    words = dict.fromkeys(["a", "b", "c", "d", "é<b>"], frame.color)
    picture = prediction_picture(frame, np.ones((480, 640)), goal, words)
    assert picture.shape == (480 + 2 * 120, 640, 3)
    outline, dot = (
        np.argwhere((picture == (255, 0, 255)).all(-1)),
        np.argwhere(frame.color[..., 0] < 50),
    )
    np.testing.assert_allclose(outline.mean(axis=0), dot.mean(axis=0), atol=2)


@pytest.mark.parametrize(("name", "seconds"), [("-a run.mp4", 3), ("a run.gif", 1)])
def test_a_video_plays_for_as_long_as_promised(tmp_path, name, seconds):
    write_video(
        tmp_path / name, [np.full((48, 64, 3), 10 * i, np.uint8) for i in range(18)], rate=6
    )
    frames, duration = imageio_ffmpeg.count_frames_and_secs(tmp_path / name)
    assert (frames, duration) == (18, pytest.approx(seconds, abs=0.2))
