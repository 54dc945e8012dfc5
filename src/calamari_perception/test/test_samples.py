import cv2
import numpy as np
import pytest
import torch

from calamari_perception.features import Features
from calamari_perception.samples import Sample, random_crop


@pytest.mark.parametrize("seed", range(12))
def test_cropping_and_mirroring_keep_the_label_on_its_marks(seed):
    rng = np.random.default_rng(seed)
    center, yaw = rng.uniform(20, (170, 260)), rng.uniform(0, np.pi)
    ends = np.rint(center + np.outer((-12, 12), (np.cos(yaw), np.sin(yaw)))).astype(int)
    line = cv2.line(np.zeros((288, 192), np.float32), *map(tuple, ends.tolist()), 1)
    goal = torch.tensor([*center, np.cos(2 * yaw), np.sin(2 * yaw), 0.15, 0.07]).float()
    surface = torch.from_numpy(line).expand(6, -1, -1)
    features = Features(
        surface, torch.zeros(1, 72, 48), torch.zeros(4, 1, 64), torch.zeros(2, 512), goal
    )

    cropped, label = random_crop(Sample(features, goal), rng)
    rows, columns = np.nonzero(cropped.surface[0].numpy())
    points = columns + 1j * rows
    assert abs(points.mean() - complex(*label[:2])) < 1
    direction = ((points - points.mean()) ** 2).mean()
    assert abs(direction / abs(direction) - complex(*label[2:4])) < 0.15
    assert torch.equal(cropped.last_contact, label)
