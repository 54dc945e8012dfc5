"""The planner's costs and contact model: built in, or named as `package.module:function`."""

import pkgutil
from typing import Any, NamedTuple

from calamari_core.errors import bad_input
from calamari_core.tool import Tool
from calamari_mppi import costs
from calamari_mppi.compliant.model import load_contact_model
from calamari_mppi.contact_model import rigid
from calamari_mppi.problem import ContactModel, Cost
from calamari_mppi.settings import MppiSettings


class Parts(NamedTuple):
    contact_model: ContactModel
    costs: tuple[Cost, ...]


def load_parts(settings: MppiSettings, tool: Tool) -> tuple[Parts, dict[str, float]]:
    """The parts, and each cost's weight by its name. A cost with no weight is left out."""
    weights = {name: weight for name, weight in settings.weights if weight}
    functions = [getattr(costs, name) for name in weights]
    for name in dict.fromkeys(settings.extra_costs or ()):
        weights[name] = 1.0
        functions.append(_imported(name))
    return Parts(_contact_model(settings, tool), tuple(functions)), weights


def _contact_model(settings: MppiSettings, tool: Tool) -> Any:
    if settings.contact_model:
        return _imported(settings.contact_model)
    if tool.contact_weights:
        return load_contact_model(tool.contact_weights, tool.face.length, settings.device)
    return rigid


def _imported(name: str) -> Any:
    try:
        part = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise bad_input(
            f"The planner's part `{name}` cannot be imported ({error}). Give it as "
            "`package.module:function`, and install that package."
        ) from None
    if not callable(part):
        raise bad_input(f"The planner's part `{name}` is no function. Name one in that module.")
    return part
