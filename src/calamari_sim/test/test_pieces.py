import numpy as np
import pytest
import trimesh
from scipy.spatial import ConvexHull

from calamari_core.cell import Impedance
from calamari_core.hand import HandCommand
from calamari_core.poses import transform
from calamari_sim.hand_simulator import HandSimulator
from calamari_sim.pieces import _has_level_top
from calamari_sim.scene import draw_scene
from calamari_sim.scene_file import load_scene_file
from calamari_sim.shapes.convex_parts import convex_parts

SEED = 500_000


def test_convex_parts_keep_a_rings_hole_and_its_hull():
    ring = trimesh.creation.annulus(0.02, 0.03, 0.02)
    hulls = [ConvexHull(part) for part in convex_parts(ring)]
    assert sum(hull.volume for hull in hulls) == pytest.approx(ring.volume, rel=0.08)
    whole = ConvexHull(np.vstack([hull.points for hull in hulls]))
    assert whole.volume == pytest.approx(ring.convex_hull.volume, rel=1e-4)


def test_only_a_solid_flat_counts_as_a_level_top():
    create, down = trimesh.creation, np.array([0, 0, -1.0])
    assert _has_level_top(create.cylinder(0.012, 0.05), down)
    for mesh in (
        create.cylinder(0.008, 0.05),
        create.cone(0.03, 0.05),
        create.annulus(0.02, 0.03, 0.05),
    ):
        assert not _has_level_top(mesh, down)


@pytest.mark.parametrize("seed", range(SEED, SEED + 4))
def test_a_drawn_object_rests_and_does_not_stand_yet(config, seed):
    scene = draw_scene(load_scene_file(config / "scenes/reorient.yaml"), seed, None)
    (piece,) = scene.pieces
    heights = transform(piece.base_from_mesh, piece.mesh.vertices)[:, 2] - scene.table_height
    assert heights.min() == pytest.approx(0, abs=0.001)
    assert heights.max() < 0.98 * piece.best_height
    assert HandSimulator(scene, Impedance()).score().score == 0


def test_the_fingers_move_at_the_hands_speed(config):
    scene = draw_scene(load_scene_file(config / "scenes/reorient.yaml"), SEED + 1, None)
    simulator = HandSimulator(scene, Impedance())
    simulator.hand_command = HandCommand(0.02)
    openings = [simulator.step().opening for _ in range(150)]
    assert (openings[60], openings[-1]) == pytest.approx((0.05, 0.02), abs=0.002)
