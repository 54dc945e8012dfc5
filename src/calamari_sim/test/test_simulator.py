import contextlib
from typing import get_args

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from calamari_core.camera import depth_noise
from calamari_core.cell import Impedance
from calamari_core.poses import planar_pose, transform
from calamari_core.tool import load_tool
from calamari_sim.patterns import Pattern, scatter
from calamari_sim.renderer import Renderer
from calamari_sim.scene import draw_scene
from calamari_sim.scene_file import SceneFile, load_scene_file
from calamari_sim.simulator import Simulator
from calamari_sim.wipe_truth import WipeTruth

SEED = 500_000


def one_speck_at(tool, x, y, passes=1, **ranges):
    place = {
        "x": (x, x),
        "y": (y, y),
        "count": (1, 1),
        "passes": (passes, passes),
        "color": (0, 0, 0),
    }
    scene = draw_scene(SceneFile(specks=place, **ranges), SEED, tool)
    scene.specks.positions[0] = x, y
    return scene


def test_seeds_vary_the_scene_as_far_as_promised(sponge):
    scenes = [draw_scene(SceneFile(), SEED + index, sponge) for index in range(150)]
    specks = np.vstack([scene.specks.positions for scene in scenes])
    assert np.all(np.abs(specks - (0.5, 0)) <= (0.2, 0.3))
    assert np.all(np.ptp(specks, axis=0) > (0.38, 0.57))
    cameras = [scene.camera.position - (0, 0, scene.table_height) for scene in scenes]
    assert np.all(np.ptp(cameras, axis=0) > 0.38)
    assert np.ptp([scene.table_height for scene in scenes]) > 0.1
    assert {len(scene.specks.positions) for scene in scenes} == {100}
    np.testing.assert_array_equal(
        draw_scene(SceneFile(), SEED, sponge).specks.positions, specks[:100]
    )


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
    scene = one_speck_at(sponge, 0.5, y)
    truth = WipeTruth(scene, sponge)
    for x in np.linspace(0.5, 0.5 + slide, 11):
        truth.update(planar_pose(x, 0, scene.table_height + height), force)
    assert truth.removed == removed
    assert truth.path == pytest.approx(slide)
    assert truth.area == pytest.approx((0.15 + slide) * 0.07, rel=0.04)


def test_pressing_down_reads_as_negative_z_and_follows_hookes_law(sponge):
    simulator = Simulator(draw_scene(SceneFile(), SEED, sponge), sponge, Impedance())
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
    scene = one_speck_at(sponge, 0.6, 0.2, table={"color": (0.8, 0.8, 0.8)})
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


def test_a_pass_counts_once_until_the_tool_leaves_the_speck(sponge):
    scene = one_speck_at(sponge, 0.5, 0, passes=2)
    truth = WipeTruth(scene, sponge)
    for path, removed in (((0.5, 0.55, 0.5, 0.6), 0), ((0.6, 0.55), 1)):
        for x in np.interp(np.linspace(0, len(path) - 1, 200), range(len(path)), path):
            truth.update(planar_pose(x, 0, scene.table_height), 6)
        assert truth.removed == removed


@pytest.mark.parametrize("pattern", get_args(Pattern))
def test_every_pattern_gives_the_count_asked_for_within_its_square(pattern):
    points = scatter(pattern, 100, np.random.default_rng(0))
    assert points.shape == (100, 2)
    assert np.abs(points).max() <= 0.5


def test_two_colours_lie_more_than_a_sponges_width_apart(config, sponge):
    ranges = load_scene_file(config / "scenes/two_colors.yaml")
    for specks in (draw_scene(ranges, SEED + index, sponge).specks for index in range(20)):
        assert cdist(specks.positions[specks.wanted], specks.positions[~specks.wanted]).min() > 0.07


@pytest.mark.parametrize(
    ("order", "depth", "score"), [((0,), 0.01, 1), ((1, 0), 0.01, 0), ((0,), -0.01, 0)]
)
def test_only_pressing_the_named_button_alone_scores(config, order, depth, score):
    tool = load_tool(config / "tools/fingertip.yaml")
    scene = draw_scene(load_scene_file(config / "scenes/push.yaml"), SEED, tool)
    assert [button.wanted for button in scene.buttons[:2]] == [True, False]
    simulator = Simulator(scene, tool, Impedance())
    start = tool.face_at(simulator.reading.base_from_tcp).center
    for top in simulator.buttons.tops[list(order)]:
        above = np.array([*top[:2], start[2]])
        for end in (above, top - (0, 0, depth), above):
            for position in np.linspace(start, end, 300):
                simulator.controller.set_target(planar_pose(*position) @ tool.tool_from_tcp)
                simulator.step()
            start = end
    assert simulator.score().score == score
