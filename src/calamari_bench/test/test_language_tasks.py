"""Whole episodes in which the words decide what happens, on tuning seeds."""

import pytest

from calamari_bench.episode import run_episode
from calamari_bench.methods import Setup
from calamari_core.task import load_task
from calamari_core.tool import load_tool
from calamari_sim.scene_file import SceneFile, load_scene_file


@pytest.fixture
def run(config):
    def episode(instruction, scene, tool, seed=500_002):
        tasks = [load_task(path) for path in (config / "tasks").iterdir()]
        ranges = (
            SceneFile(**scene)
            if isinstance(scene, dict)
            else load_scene_file(config / f"scenes/{scene}.yaml")
        )
        return run_episode(
            Setup(tasks, load_tool(config / f"tools/{tool}.yaml"), ranges, "ours", None),
            seed,
            instruction,
        )

    return episode


@pytest.mark.parametrize(
    "instruction", ["push the red button", "Press the BLUE button!", "tap the orange button"]
)
def test_the_named_button_alone_is_pressed(run, instruction):
    result = run(instruction, "push", "fingertip")
    assert (result["status"], result["score"], result["goals"]) == ("succeeded", 1, 1)
    assert result["peak_force_n"] < 15


def test_only_the_named_colour_is_wiped(run):
    result = run("wipe the red marks", "two_colors", "sponge")
    assert (result["status"], result["score"], result["kept"]) == ("succeeded", 1, 1)


@pytest.mark.parametrize(
    ("instruction", "scene", "tool"),
    [
        ("push the green button", "push_absent", "fingertip"),
        ("push the brown button", "push", "fingertip"),
        ("wipe the green marks", {"specks": {"color": (0.85, 0.1, 0.1)}}, "sponge"),
    ],
)
def test_nothing_is_touched_when_the_named_thing_is_absent(run, instruction, scene, tool):
    result = run(instruction, scene, tool)
    assert (result["status"], result["peak_force_n"]) == ("target_not_found", 0)


@pytest.mark.parametrize(
    ("instruction", "status"),
    [
        ("make coffee", "unsupported_instruction"),
        ("do not wipe the dots", "unsupported_instruction"),
        ("sweep the crumbs into the dustpan", "wrong_tool"),
        ("push the red button", "wrong_tool"),
    ],
)
def test_what_it_cannot_do_is_declined_before_it_moves(run, instruction, status):
    result = run(instruction, "wipe", "sponge")
    assert result["status"] == status
    assert result["sim_time_s"] <= 0.5


@pytest.mark.parametrize(
    ("passes", "status", "score"), [(3, "succeeded", 1), (99, "marks_remain", 0)]
)
def test_stubborn_marks_get_more_passes_and_permanent_ones_a_named_end(run, passes, status, score):
    specks = {"count": (6, 6), "square": (0.04, 0.04), "passes": (passes, passes)}
    result = run("wipe the dots up", {"specks": specks}, "sponge")
    assert (result["status"], result["score"]) == (status, score)
