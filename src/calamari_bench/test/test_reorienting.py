"""Whole episodes with real physics. The objects are plain solids, placed here by hand."""

import dataclasses

import numpy as np
import pytest
import trimesh

from calamari_bench.reorientation import BRIDGE, Setup, run_in
from calamari_core.poses import make_pose, rotation_matrix, transform
from calamari_sim.colors import PALETTE
from calamari_sim.hand_simulator import HandSimulator
from calamari_sim.pieces import Piece
from calamari_sim.scene import draw_scene
from calamari_sim.scene_file import CameraRanges, SceneFile, SpeckRanges, TableRanges

RANGES = SceneFile(
    table=TableRanges(height=(0, 0)),
    camera=CameraRanges(count=4, position=(1.0, 0.5, 0.6), spread=0.05),
    specks=SpeckRanges(count=(0, 0)),
)


def piece(mesh, x=0.5, y=0.0, turn=(0, 0, 0.4), mass=0.1, color="red", alpha=1):
    """A convex solid whose longest side is its best height."""
    pose = make_pose((x, y, 0), rotation_matrix(turn))
    pose[2, 3] = -transform(pose, mesh.vertices)[:, 2].min()
    return Piece(
        mesh, [mesh.vertices], pose, mass, (*PALETTE[color], alpha), mesh.extents.max(), []
    )


def bar(*sides, **options):
    return piece(trimesh.creation.box(sides or (0.12, 0.05, 0.035)), **options)


def run(*pieces, instruction="stand it up", tower=False):
    scene = dataclasses.replace(draw_scene(RANGES, 500_000, None), pieces=list(pieces), tower=tower)
    simulator = HandSimulator(scene, BRIDGE.impedance)
    start = simulator.reading.base_from_tcp
    result = run_in(simulator, instruction, Setup(RANGES, instruction))
    return result | {
        "arm_moved": np.abs(simulator.reading.base_from_tcp - start).max() > 0.005
    }, simulator


def test_the_named_object_is_weighed_and_stood_up_and_the_other_is_left_alone():
    other = bar(y=-0.13, color="blue")
    result, _ = run(bar(y=0.1, mass=0.3), other, instruction="stand the red one up")
    assert (result["status"], result["score"], result["kept"], result["moves"]) == (
        "succeeded",
        1,
        1,
        1,
    )
    assert result["mass_kg"] == pytest.approx(0.3, abs=0.03)


def test_an_object_on_its_head_is_turned_over_in_two_grasps():
    peg = trimesh.creation.revolve(
        [(0, 0), (0.03, 0), (0.028, 0.07), (0.02, 0.09), (0, 0.09)], sections=32
    )
    result, _ = run(piece(peg, turn=(np.pi, 0, 0)), instruction="stand it up")
    assert result["status"] == "succeeded"
    assert result["score"] == 1


def test_a_pointed_piece_goes_on_top_of_a_tower():
    cone = trimesh.creation.revolve([(0, 0), (0.025, 0), (0.025, 0.04), (0, 0.07)], sections=32)
    result, simulator = run(
        piece(cone, y=0.1), bar(0.04, 0.05, 0.08, y=-0.1), instruction="build a tower", tower=True
    )
    assert (result["status"], result["score"]) == ("succeeded", 1)
    assert simulator.body_pose("piece0")[2, 3] == pytest.approx(0.08, abs=0.002)


@pytest.mark.parametrize("mass", [0.55, 0.7, 3.0])
def test_a_heavy_object_is_put_back(mass):
    heavy = bar(mass=mass)
    result, simulator = run(heavy)
    assert result["status"] == "too_heavy"
    np.testing.assert_allclose(
        simulator.body_pose("piece0")[:3, 3], heavy.base_from_mesh[:3, 3], atol=0.006
    )
    assert simulator.opening == pytest.approx(0.08, abs=0.002)


@pytest.mark.parametrize(
    ("pieces", "instruction", "status", "words"),
    [
        ([bar(0.2, 0.1, 0.05)], "stand it up", "no_grasp", "mm wide"),
        ([bar(alpha=0.3)], "stand it up", "target_not_found", "Depth cannot see"),
        ([bar(0.05, 0.04, 0.12)], "stand it up", "succeeded", "already stands 12"),
        ([piece(trimesh.creation.icosphere(3, 0.03))], "stand it up", "no_stable_pose", "likely"),
        ([bar(y=0.1), bar(y=-0.1)], "stand it up", "ambiguous_target", "2 objects"),
        ([bar()], "stand the green one up", "target_not_found", "green"),
        (
            [bar(y=0.1), piece(trimesh.creation.cone(0.04, 0.06), y=-0.1, color="blue")],
            "stack the red one on the blue one",
            "no_level_top",
            "level top",
        ),
    ],
)
def test_the_arm_stays_still_when_it_should(pieces, instruction, status, words):
    result, _ = run(*pieces, instruction=instruction)
    assert (result["status"], result["arm_moved"]) == (status, False)
    assert words in result["message"]
