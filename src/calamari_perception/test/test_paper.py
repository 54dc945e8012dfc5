import numpy as np
import pytest
import torch

from calamari_core.cell import Workspace
from calamari_core.contact import ContactPatch
from calamari_core.poses import planar_pose, wrap, yaw_of
from calamari_perception.paper.relevancy import SIDE, RelevancyClip, crop_windows
from calamari_perception.paper.training import Sample, fit
from calamari_perception.paper.view import WorkspaceView


@pytest.mark.parametrize("count", [35, 408])
def test_the_crops_are_as_many_as_named(count):
    assert len(set(crop_windows(count))) == count


def test_each_word_lights_up_its_own_colour():
    image = np.full((SIDE, SIDE, 3), 128, np.uint8)
    image[40:80, 170:210], image[170:210, 50:90] = (220, 20, 20), (20, 30, 220)
    clip = RelevancyClip()
    maps = clip.heatmaps(image, clip.text("red blue"))
    peaks = [divmod(int(heat.argmax()), SIDE) for heat in maps]
    np.testing.assert_allclose(peaks, [(60, 190), (190, 70)], atol=25)


@pytest.mark.parametrize(("box", "height"), [(None, 0.05), ((0.5, 0.1), 0.1)])
def test_a_mask_gives_back_its_patch_on_the_nominal_depth(table_frame, box, height):
    view = WorkspaceView(table_frame(box=box), [], Workspace())
    likelihood = 0.3 * view.mask(ContactPatch(planar_pose(0.5, 0.1, height, 0.6), 0.06, 0.02))
    likelihood[100:102, 60:62] = 0.35  # A brighter but smaller cluster.
    patch = view.patch(likelihood)
    np.testing.assert_allclose(patch.center, (0.5, 0.1, height), atol=0.005)
    assert abs(wrap(yaw_of(patch.pose) - 0.6, np.pi)) < 0.15
    assert patch.length == pytest.approx(0.06, abs=0.01)


def test_the_network_learns_where_the_heatmaps_say():
    torch.manual_seed(0)
    text, samples = torch.randn(3, 512) / 512**0.5, []
    for corner in (10, 80):
        mask = torch.zeros(SIDE // 2, SIDE // 2)
        mask[corner : corner + 30, corner : corner + 30] = 1
        samples.append(Sample(torch.randn(4, 2, 512), mask))
    network, _ = fit(samples, text, steps=50, seed=0)
    for heatmaps, mask in samples:
        assert mask.flatten()[network(text[None], heatmaps[None]).argmax()] == 1
