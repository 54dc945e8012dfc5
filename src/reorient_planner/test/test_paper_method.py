import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist

from calamari_core.clouds import View
from calamari_core.weights_file import save_weights
from reorient_planner.methods import load_ranker
from reorient_planner.paper.design import NetworkDesign
from reorient_planner.paper.network import _EdgeConvolution, _nearest
from reorient_planner.paper.predictor import contact_plane
from reorient_planner.paper.training import augmented, contact_loss, fit, standing_cloud

RNG = np.random.default_rng


def cone(count=600):
    """Lying with its base towards +x. A third of the points are on that base."""
    rng = RNG(0)
    along = np.where(np.arange(count) % 3, np.sqrt(rng.random(count)), 1)
    radii = 0.04 * np.where(along == 1, np.sqrt(rng.random(count)), along)
    around = radii * np.exp(7j * rng.random(count))
    points = np.column_stack([0.12 * along, around.real, around.imag + 0.04])
    return [View(points, np.array([0.3, 0, 0.3]))]


def test_the_edge_convolution_is_dgcnns():
    torch.manual_seed(0)
    layer, points = _EdgeConvolution(3, 8).eval(), torch.randn(2, 30, 3)
    for cloud, result in zip(points, layer(points, _nearest(points, 5)), strict=True):
        near = cloud[cdist(cloud, cloud).argsort(axis=1)[:, :5]]
        edges = layer.other(near - cloud[:, None]) + layer.own(cloud)[:, None]
        torch.testing.assert_close(result, layer.activation(edges).amax(1))


def test_contact_points_weigh_twice_as_much_as_all_the_others():
    contact = torch.tensor([[1.0, 0, 0, 0, 0]])
    assert contact_loss(torch.zeros(1, 5), contact) == pytest.approx((8 + 4) / 5 * np.log(2))


def test_augmentation_keeps_the_labelled_points_on_an_outer_plane():
    cloud = standing_cloud(cone(), np.array([1.0, 0, 0]), 600, RNG(0))
    cloud[:, 1] = 0
    for points, contact in zip(*augmented(np.repeat(cloud[None], 20, axis=0), RNG(1)), strict=True):
        assert 0.33 <= contact.mean() < 0.4
        middle = points[contact].mean(axis=0)
        depths = (points - middle) @ np.linalg.svd(points[contact] - middle)[2][-1]
        assert min(depths.max(), -depths.min()) < 0.02 * np.ptp(depths)


def test_ransac_ignores_a_second_smaller_cluster_and_points_outward():
    rng = RNG(0)
    points = rng.uniform(-0.03, 0.03, (60, 3))
    points[:, 0] = np.where(np.arange(60) < 40, -0.1, 0.1) + rng.normal(0, 0.001, 60)
    normal, inliers = contact_plane(points, np.zeros(3))
    assert normal[0] < -0.995
    assert len(inliers) == 40


@pytest.mark.parametrize("components", [0, 1, 5])
def test_each_variant_learns_and_its_file_holds_its_design(components, tmp_path):
    design = NetworkDesign(
        points=64, neighbours=6, widths=(16, 16), embedding=32, latent=4, components=components
    )
    clouds = standing_cloud(cone(), np.array([1.0, 0, 0]), 128, RNG(0))[None]
    network, loss = fit(clouds, design, steps=150, seed=0)
    assert loss < 0.85 * fit(clouds, design, steps=2, seed=0)[1]
    save_weights(
        network, tmp_path / "w", "contact plane CVAE", {"design": design.model_dump_json()}
    )
    (pose,) = load_ranker("paper", tmp_path / "w").rank(cone())
    assert pose.contact_normal[0] > 0.9


def test_the_shipped_network_stands_a_cone_on_its_base():
    (pose,) = load_ranker("paper").rank(cone())
    assert pose.contact_normal[0] > 0.98
