"""Weights as safetensors, with their model, format and origin in the metadata.

torch is imported late, so that a command can check a file without waiting for it.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeVar

from safetensors import SafetensorError, safe_open

from calamari_core.errors import bad_input
from calamari_core.settings import require_file

if TYPE_CHECKING:
    from torch import nn

_FORMATS = ("1", "2")  # The second adds taught tasks.
_MAX_BYTES = 50_000_000

Model = Literal[
    "contact goal",
    "paper contact goal",
    "instruction reader",
    "pose verifier",
    "contact plane CVAE",
    "tool contact",
]
Network = TypeVar("Network", bound="nn.Module")


def check_weights(path: Path, model: Model) -> dict[str, str]:
    """Raise unless the file holds this model, and return its metadata."""
    require_file(path, "weights file", _MAX_BYTES)
    try:
        with safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
    except (SafetensorError, OSError) as error:
        raise bad_input(
            f"The weights file {path} cannot be read ({error}). Give one from `calamari train`."
        ) from None
    if metadata.get("model") != f"calamari {model}":
        raise bad_input(f"{path} holds another model's weights. Give a file from `calamari train`.")
    if metadata.get("format") not in _FORMATS:
        raise bad_input(
            f"The weights file {path} has format {metadata.get('format')}, and this release reads "
            f"up to format {_FORMATS[-1]}. Upgrade Calamari."
        )
    return dict(metadata)


def load_weights(network: Network, path: Path, model: Model) -> Network:
    from safetensors.torch import load_file

    check_weights(path, model)
    weights = load_file(path)
    shapes = [{k: v.shape for k, v in state.items()} for state in (weights, network.state_dict())]
    if shapes[0] != shapes[1] or not all(value.isfinite().all() for value in weights.values()):
        raise bad_input(f"The weights in {path} are damaged. Train them again.")
    network.load_state_dict(weights)
    return network.eval()


def save_weights(
    network: "nn.Module", path: Path, model: Model, origin: Mapping[str, object]
) -> None:
    """Write a new file; an existing one is never replaced."""
    from safetensors.torch import save

    metadata = {"model": f"calamari {model}", "format": _FORMATS[0], **origin}
    weights = {name: value.contiguous() for name, value in network.state_dict().items()}
    with path.open("xb") as file:
        file.write(save(weights, {key: str(value) for key, value in metadata.items()}))
