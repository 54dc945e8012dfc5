import contextlib
import dataclasses

import numpy as np
import pytest

from calamari_core.camera import depth_noise
from calamari_core.cell import Impedance
from calamari_core.poses import planar_pose, transform
from calamari_sim.renderer import Renderer
from calamari_sim.scene import draw_scene
from calamari_sim.scene_file import SceneFile
from calamari_sim.simulator import Simulator
from calamari_sim.truth import WipeTruth

SEED = 500_000


def test_seeds_vary_the_scene_as_far_as_promised():
    scenes = [draw_scene(SceneFile(), SEED + index) for index in range(150)]
    specks = np.vstack([scene.specks for scene in scenes])
    assert np.all(np.abs(specks - (0.5, 0)) <= (0.2, 0.3))
    assert np.all(np.ptp(specks, axis=0) > (0.38, 0.57))
    cameras = [scene.camera.position - (0, 0, scene.table_height) for scene in scenes]
    assert np.all(np.ptp(cameras, axis=0) > 0.38)
    assert np.ptp([scene.table_height for scene in scenes]) > 0.1
    assert {len(scene.specks) for scene in scenes} == {100}
    np.testing.assert_array_equal(draw_scene(SceneFile(), SEED).specks, scenes[0].specks)


@pytest.mark.parametrize(
    ("force", "slide", "height", "y", "removed"),
    [
        (2.1, 0.01, 0, 0.03, True),
        (1.9, 0.01, 0, 0.03, False),
        (8.0, 0.0, 0, 0.03, False),
        (8.0, 0.01, 0.002, 0.03, False),
        (8.0, 0.01, 0, 0.04, False),
    ],
)
def test_a_speck_goes_only_under_a_pressing_sliding_tool(sponge, force, slide, height, y, removed):
    scene = dataclasses.replace(draw_scene(SceneFile(), SEED), specks=np.array([[0.5, y]]))
    truth = WipeTruth(scene, sponge)
    for x in np.linspace(0.5, 0.5 + slide, 11):
        truth.update(planar_pose(x, 0, scene.table_height + height), force)
    score = truth.score()
    assert score.score == removed
    assert score.path_m == pytest.approx(slide)
    assert score.area_m2 == pytest.approx((0.15 + slide) * 0.07, rel=0.04)


def test_pressing_down_reads_as_negative_z_and_follows_hookes_law(sponge):
    simulator = Simulator(draw_scene(SceneFile(), SEED), sponge, Impedance())
    start = simulator.reading.base_from_tcp
    free = np.array([simulator.step().wrench for _ in range(50)])
    assert np.abs(simulator.reading.base_from_tcp - start).max() < 1e-3
    assert np.linalg.norm(free.mean(axis=0)[:3]) > 0.3
    assert 0.05 < free[:, 2].std() < 0.3
    for drop in [*np.linspace(0, 0.2, 600), *[0.2] * 50]:
        simulator.controller.set_target(planar_pose(0, 0, -drop) @ start)
        reading = simulator.step()
    springs_in_series = 0.04 / (1 / 900 + 1 / 2000)
    assert (reading.wrench - free.mean(axis=0))[2] == pytest.approx(-springs_in_series, abs=5)


def test_the_camera_shows_specks_and_depth_where_the_pinhole_model_says(sponge):
    ranges = SceneFile(
        table={"color": (0.8, 0.8, 0.8)}, specks={"color": (0, 0, 0), "count": (1, 1)}
    )
    scene = dataclasses.replace(draw_scene(ranges, SEED), specks=np.array([[0.6, 0.2]]))
    simulator = Simulator(scene, sponge, Impedance())
    with contextlib.closing(Renderer(simulator)) as renderer:
        dirty, clean = (
            renderer.render(simulator.data.qpos, np.array([on])) for on in (True, False)
        )
    changed = np.argwhere((clean.color.astype(int) - dirty.color).sum(axis=-1) > 100)
    expected = scene.camera.project(simulator.truth.specks[0])
    np.testing.assert_allclose(changed.mean(axis=0)[::-1], expected, atol=0.7)

    depth, rays = clean.depth[240:300, 250:390], scene.camera.rays()[240:300, 250:390]
    rise = (rays @ scene.camera.base_from_camera[2, :3])[depth > 0]
    points = transform(scene.camera.base_from_camera, (rays * depth[..., None])[depth > 0])
    errors = (points[:, 2] - scene.table_height) / rise / depth_noise(depth[depth > 0])
    assert errors.mean() == pytest.approx(0, abs=0.15)
    assert errors.std() == pytest.approx(1, abs=0.15)
    assert 0.005 < (clean.depth == 0).mean() < 0.3
