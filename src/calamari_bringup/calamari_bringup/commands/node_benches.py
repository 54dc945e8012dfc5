"""`bench faults` and `bench soak`, which run the real nodes on a simulated cell."""

import contextlib
import dataclasses
from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from calamari_bench.ros.faults import FaultBench
from calamari_bench.ros.operator import Operator
from calamari_bench.ros.soak import soak
from calamari_bringup.choices import Choices, choose
from calamari_bringup.rig import Rig, choose_rig
from calamari_bringup.session import running
from calamari_core.errors import bad_input
from calamari_ros.supervisor import Supervisor

FREE_RUNNING = {"faults": True, "lockstep": False, "camera_rate": 3.0}
_AS_FAST_AS_IT_GOES = {"faults": True, "real_time_factor": 100.0, "camera_rate": 3.0}


def bench(arguments: Namespace, seeds: range) -> dict[str, Any]:
    if arguments.method != "ours":
        raise bad_input(f"`bench {arguments.task}` has no other method. Leave it out.")
    chosen = choose("wipe", arguments.tool, arguments.scene or "faults", arguments.instruction)
    is_soak, rig = arguments.task == "soak", choose_rig("faults")
    rig = dataclasses.replace(rig, simulator=_AS_FAST_AS_IT_GOES if is_soak else FREE_RUNNING)
    assert rig.cell
    with operated(chosen, rig, arguments.seed) as (operator, supervisor):
        if is_soak:
            return soak(operator, supervisor, len(seeds))
        return FaultBench(operator, supervisor, rig.cell.spec.workspace).measure(seeds)


@contextlib.contextmanager
def operated(chosen: Choices, rig: Rig, seed: int) -> Iterator[tuple[Operator, Supervisor]]:
    nodes, instruction = chosen.stack(seed, None, rig)
    with running(nodes, private=True) as (client, supervisor):
        operator = Operator(client, instruction)
        operator.get_ready()
        client.wait_guards.remove(supervisor.check)  # From here on, nodes are killed on purpose.
        yield operator, supervisor
