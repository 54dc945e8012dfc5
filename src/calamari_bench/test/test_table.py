import json

import pytest
from scipy import stats

from calamari_bench.methods import Setup
from calamari_bench.table import run
from calamari_bench.table.plan import CELLS, ROWS, seeds_of
from calamari_bench.table.report import as_markdown, tabulate, wilson_interval
from calamari_core.task import load_task
from calamari_core.tool import load_tool
from calamari_perception.shipped import SHIPPED_WEIGHTS
from calamari_sim.scene_file import load_scene_file


@pytest.mark.parametrize(("wins", "count"), [(0, 15), (23, 25), (50, 50)])
def test_the_interval_is_wilsons(wins, count):
    expected = stats.binomtest(wins, count).proportion_ci(method="wilson")
    assert wilson_interval(wins / count, count) == pytest.approx(list(expected))


def test_rows_share_their_seeds_and_controls_run_on_training_tools():
    assert [seeds_of(row, CELLS[0], range(7, 57)) for row in ROWS[:3]] == [
        range(7, 57),
        range(7, 32),
        range(7, 22),
    ]
    assert [c.name for c in CELLS if seeds_of(ROWS[2], c, range(50))] == ["sponge", "broom", "red"]


def test_failures_are_compared_on_the_seeds_that_both_ran():
    scores = {"ours": [1, 0.8, 0, 0], "paper's method": [0.6, 0.4]}
    rest = {"cell": "broom", "path_m": 1, "sim_time_s": 9, "peak_force_n": 7, "status": ""}
    table = tabulate(
        [
            {"row": row, "seed": seed, "score": score, **rest}
            for row, values in scores.items()
            for seed, score in enumerate(values)
        ]
    )
    (pair,) = table["paired"]
    assert (pair["ours_failed"], pair["paper_failed"]) == pytest.approx((0.1, 0.5))
    assert "| `broom` | ours | 4 | 45.0 [" in as_markdown(table)
    assert "another simulator" in as_markdown(table)


def test_words_decide_a_press_and_an_interrupted_table_goes_on(config, tmp_path, monkeypatch):
    red = CELLS[6]
    monkeypatch.setattr(run, "CELLS", [red])
    task, tool = load_task(config / "tasks/push.yaml"), load_tool(config / "tools/fingertip.yaml")
    scene = load_scene_file(config / "scenes/push.yaml")
    job = ({red: Setup([task], tool, scene, "ours", SHIPPED_WEIGHTS)}, {}, range(500_002, 500_003))
    table = run.write_table(*job, tmp_path)
    scores = {figures["row"]: figures["score"] for figures in table["cells"]}
    assert [scores[row] for row in ("ours", "oracle", "no temporal transformer")] == [1, 1, 1]
    assert [scores[row] for row in ("heatmaps zeroed", "wrong instruction")] == [0, 0]

    log = tmp_path / "episodes.jsonl"
    log.write_text(log.read_text()[:-20])
    assert run.write_table(*job, tmp_path) == table
    assert len(log.read_text().split("\n")[1:]) == len(scores) + 1
    assert json.loads((tmp_path / "table.json").read_text()) == table
