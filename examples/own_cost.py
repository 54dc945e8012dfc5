"""A cost for the planner. `own_cost.yaml` names it:

PYTHONPATH=examples ./calamari run wipe --params-file examples/own_cost.yaml
"""

from torch import Tensor

from calamari_mppi.problem import Problem, Rollouts


def turn_smoothly(rollouts: Rollouts, problem: Problem) -> Tensor:
    """(samples, horizon), in metres of detour that each change in the turning rate is worth."""
    return 0.5 * rollouts.changes[..., 3].abs()
