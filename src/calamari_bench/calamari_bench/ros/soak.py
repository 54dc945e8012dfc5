"""Many goals in a row through the real nodes, and how their memory grows."""

from collections import Counter
from typing import Any

import psutil
from tqdm import trange

from calamari_bench.ros.operator import Operator
from calamari_ros.supervisor import Supervisor

_WARM_UP = 10  # goals


def soak(operator: Operator, supervisor: Supervisor, goals: int) -> dict[str, Any]:
    def memory() -> dict[str, int]:
        nodes = supervisor.processes.items()
        return {name: psutil.Process(node.pid).memory_info().rss for name, node in nodes}

    codes, warm = Counter[str](), {}
    for goal in trange(1, goals + 1, desc="Goals", unit="goal"):
        operator.get_ready()
        codes[operator.wipe_afresh()] += 1
        if goal == min(_WARM_UP, goals):
            warm = memory()
    now = memory()
    return {
        "goals": goals,
        "codes": dict(codes),
        "memory_growth": sum(now.values()) / sum(warm.values()) - 1,
        "rows": [{"node": n, "mb": now[n] / 1e6, "growth": now[n] / warm[n] - 1} for n in now],
    }
