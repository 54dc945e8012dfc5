"""The two predictors beside the papers'. A peer's own layers are untrained, which takes as long."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from calamari_bench.methods import Setup, learned_policy
from calamari_bench.speed.timing import Look, Row, median_ms, row
from calamari_core.clouds import View
from calamari_core.protocols import FramePolicy, Query
from calamari_core.weights_file import save_weights
from calamari_perception.paper.network import PaperNetwork
from calamari_perception.paper.policy import PaperPolicy
from calamari_sim.shapes.household import household_objects
from calamari_sim.shapes.scanner import Scanner, paper_rig
from calamari_sim.shapes.trials import Trials
from reorient_planner.methods import load_ranker
from reorient_planner.paper.design import NetworkDesign
from reorient_planner.paper.network import ContactNetwork


def goal_ms(policy: FramePolicy, look: Look, repeats: int) -> float:
    """A first look, which also fits the surface, so it is the slowest kind."""
    return median_ms(lambda: policy.predict(*look[:2], Query(look.instruction)), repeats)


def contact_goal(setup: Setup, look: Look, scratch: Path) -> Iterator[Row]:
    workspace = setup.bridge.workspace
    ours = goal_ms(learned_policy(setup.weights, workspace), look, 20)
    for name, crops in (("contact_goal_35", 35), ("contact_goal", 408)):
        weights = scratch / f"{name}.safetensors"
        save_weights(PaperNetwork(), weights, "paper contact goal", {"crops": crops})
        peer = goal_ms(PaperPolicy(workspace, weights), look, 3)
        yield row(name, ours, f"the paper's method, {crops} crops", peer)


def scanned_object(seed: int) -> list[View]:
    rng, meshes = np.random.default_rng(seed), list(household_objects().values())
    mesh = meshes[seed % len(meshes)]
    return Scanner(mesh).scan(Trials(mesh).drop(rng), paper_rig(4, 0, rng), rng)


def stable_pose(views: list[View], design: NetworkDesign, scratch: Path) -> Row:
    weights, origin = scratch / "cvae.safetensors", {"design": design.model_dump_json()}
    save_weights(ContactNetwork(design), weights, "contact plane CVAE", origin)
    ours, peer = load_ranker(), load_ranker("paper", weights)
    times = median_ms(lambda: ours.rank(views), 30), median_ms(lambda: peer.rank(views), 7)
    return row("stable_pose", times[0], "the paper-size network", times[1])
