"""Runs the table's episodes. Each is logged at once, so that an interrupted run can go on."""

import dataclasses
import functools
import hashlib
import json
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from calamari_bench.episode import run_episode
from calamari_bench.methods import Setup
from calamari_bench.parallel import map_jobs
from calamari_bench.table.plan import CELLS, ROWS, Cell, Row, seeds_of
from calamari_bench.table.report import as_markdown, tabulate

Record = dict[str, Any]
_PACKAGES = ("bench", "core", "franka", "motion", "mppi", "perception", "sim", "tasks")


class _Job(NamedTuple):
    row: Row
    cell: Cell
    setup: Setup
    seed: int

    @property
    def key(self) -> str:
        """Names the episode. Other code, weights or settings give another name."""
        setup = self.setup
        settings = (self.cell, setup.tool.spec, setup.tasks[0], setup.scene)
        inputs = (_code_digest(), _digest(setup.weights), settings)
        version = hashlib.sha256(repr(inputs).encode()).hexdigest()[:12]
        return f"{self.row.name}/{self.cell.name}/{self.seed}/{version}"


def write_table(
    setups: Mapping[Cell, Setup], paper_weights: Mapping[str, Path], seeds: range, folder: Path
) -> dict[str, Any]:
    """`setups` are for our method. The paper's runs on the tasks that `paper_weights` names."""
    jobs = []
    for row in ROWS:
        for cell in CELLS:
            weights = (
                paper_weights.get(cell.task) if row.method == "paper" else setups[cell].weights
            )
            setup = dataclasses.replace(setups[cell], method=row.method, weights=weights)
            if weights:
                jobs += [_Job(row, cell, setup, seed) for seed in seeds_of(row, cell, seeds)]

    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "episodes.jsonl").open("a+", buffering=1) as log:
        log.seek(0)
        # A kill can cut a line short; each starts with a line break so that the next is whole.
        lines = (line for line in log.read().splitlines() if line.endswith("}"))
        done = {record["key"]: record for record in map(json.loads, lines)}
        for record in map_jobs(_run, [job for job in jobs if job.key not in done], "Table"):
            log.write(f"\n{json.dumps(record)}")
            done[record["key"]] = record
    table = tabulate([done[job.key] for job in jobs])
    (folder / "table.json").write_text(json.dumps(table, indent=1))
    (folder / "table.md").write_text(as_markdown(table), encoding="utf-8")
    return table


def _run(job: _Job) -> Record:
    told = job.cell.wrong_instruction if job.row.is_told_wrong else None
    result = run_episode(job.setup, job.seed, job.cell.instruction, told=told)
    return {"key": job.key, "row": job.row.name, "cell": job.cell.name, **result}


@functools.cache
def _code_digest() -> list[str]:
    folders = (Path(import_module(f"calamari_{name}").__path__[0]) for name in _PACKAGES)
    paths = (path for folder in folders for path in sorted(folder.rglob("*")))
    return [_digest(path) for path in paths if path.suffix in (".py", ".safetensors")]


@functools.cache
def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
