import numpy as np
import pytest

from calamari_core.cell import Impedance
from calamari_core.errors import CalamariError
from calamari_core.poses import transform, wrap, yaw_of
from calamari_core.tool import load_tool
from calamari_sim.scene import draw_scene
from calamari_sim.scene_file import SceneFile, load_scene_file
from calamari_sim.simulator import Simulator

SEED = 500_000


@pytest.fixture
def draw(config):
    def scene(tool="broom", name="sweep", seed=SEED):
        broom = load_tool(config / f"tools/{tool}.yaml")
        return draw_scene(load_scene_file(config / f"scenes/{name}.yaml"), seed, broom), broom

    return scene


@pytest.mark.parametrize(
    ("tool", "size", "opening"),
    [("broom", (10, 1, 15), 25), ("long_broom", (24, 4, 42), 27), ("side_broom", (34, 5, 8), 37)],
)
def test_brooms_and_pans_have_their_stated_sizes(draw, tool, size, opening):
    scene, broom = draw(tool)
    np.testing.assert_allclose(100 * np.ptp(np.vstack(broom.parts), axis=0), size)
    assert 100 * scene.sweepings.pan.opening == pytest.approx(opening)


def test_the_pan_faces_every_way_and_the_broom_starts_up_to_45_degrees_off(draw):
    drawn = [draw(seed=SEED + index)[0].sweepings for index in range(60)]
    yaws = np.array([yaw_of(each.pan.pose) for each in drawn])
    assert np.histogram(yaws, 8, (-np.pi, np.pi))[0].min() > 0
    off = [abs(wrap(each.broom_yaw - yaw, np.pi)) for each, yaw in zip(drawn, yaws, strict=True)]
    assert 40 < np.degrees(max(off)) <= 45


@pytest.mark.parametrize(
    ("spot", "speed", "score"),
    [
        ((0, 0.06, 0.0071), 0, 0.2),
        ((0, 0.06, 0.0071), 0.3, 0),
        ((0, 0.015, 0.0065), 0, 0),
        ((0.14, 0.06, 0.005), 0, 0),
    ],
    ids=["resting inside", "still sliding", "on the ramp", "beside it"],
)
def test_a_cube_counts_when_it_rests_in_the_pan(draw, spot, speed, score):
    scene, broom = draw()
    simulator = Simulator(scene, broom, Impedance())
    joint = simulator.data.joint(simulator.model.body("debris0").jntadr[0])
    joint.qpos[:3], joint.qvel[0] = transform(scene.sweepings.pan.pose, np.array(spot)), speed
    for _ in range(4):
        simulator.step()
    assert simulator.score().score == score


@pytest.mark.parametrize(("name", "slides"), [("sweep", False), ("crumbs", True)])
def test_only_the_crumbs_pan_gives_way(draw, name, slides):
    simulator = Simulator(*draw(name=name), Impedance())
    before = simulator.debris.pan.pose[:2, 3]
    simulator.data.body("pan").xfrc_applied[1] = 1.5
    for _ in range(10):
        simulator.step()
    assert (np.linalg.norm(simulator.debris.pan.pose[:2, 3] - before) > 0.005) == slides


@pytest.mark.parametrize(
    ("debris", "cause"),
    [
        ({"count": (100, 100), "square": (0.03, 0.03)}, "does not fit"),
        ({"count": (1, 1), "square": (0.3, 0.3), "gap": (0.3, 0.3)}, "too far"),
    ],
)
def test_an_impossible_scene_is_named(sponge, debris, cause):
    with pytest.raises(CalamariError, match=cause):
        draw_scene(SceneFile(debris=debris), SEED, sponge)
