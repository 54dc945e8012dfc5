import numpy as np
import pytest

from calamari_core.cell import Workspace
from calamari_core.errors import CalamariError
from calamari_core.poses import planar_pose
from calamari_core.protocols import ArmReading
from calamari_episodes.bag import write_events
from calamari_episodes.episode import EpisodeInfo, Shot
from calamari_episodes.labelling import label

# x, y and height: down, along an L, up, across 1 cm above the table, and a second stroke.
ROUTE = [(0.4, -0.2, 0.1), (0.4, -0.2, 0), (0.4, 0, 0), (0.6, 0, 0), (0.6, 0, 0.01)]
ROUTE += [(0.6, 0.2, 0.01), (0.6, 0.2, 0), (0.5, 0.2, 0), (0.5, 0.2, 0.1)]


@pytest.fixture
def record(tmp_path, sponge, table_frame):
    def write(error, lean=0.0, force=0.0, shift=0.0):
        """The table is seen at 0.05 m, and lies `error` higher."""
        steps = np.arange(0, len(ROUTE) - 1, 0.01)
        points = np.transpose([np.interp(steps, range(len(ROUTE)), c) for c in np.transpose(ROUTE)])
        events = [Shot(0, table_frame(), np.zeros(7))]
        for stamp, (x, y, z) in zip(steps, points, strict=True):
            pose = planar_pose(x + shift, y, 0.05 + error + lean * y + z) @ sponge.face_from_tcp
            wrench = np.array([0, 0, 1.5 - force * (z == 0), 0, 0, 0])
            events.append(ArmReading(stamp, pose, wrench, np.zeros(7)))
        write_events(tmp_path / "a.mcap", EpisodeInfo.of("do", None, Workspace(), sponge), events)
        return tmp_path / "a.mcap"

    return write


@pytest.mark.parametrize(
    ("error", "lean", "force"), [(0, 0, 6), (0, 0, 0), (0.008, 0.01, 0), (-0.008, -0.01, 6)]
)
def test_strokes_and_their_corners_are_found_whether_or_not_a_force_is_felt(
    record, error, lean, force
):
    labels = label(record(error, lean, force))
    corners = [(0.4, -0.2), (0.4, 0), (0.6, 0), (0.6, 0.2), (0.5, 0.2)]
    np.testing.assert_allclose([key.center[:2] for key in labels.key_frames], corners, atol=0.012)
    area = 0.15 * 0.27 + 0.2 * 0.07 + 0.25 * 0.07
    assert labels.contact.sum() * labels.grid.cell**2 == pytest.approx(area, rel=0.03)


def test_a_tool_that_never_touched_is_named(record):
    with pytest.raises(CalamariError, match="never came within"):
        label(record(0.04))


def test_a_tool_that_touched_only_elsewhere_is_named(record):
    with pytest.raises(CalamariError, match="only outside"):
        label(record(0, shift=0.6))
