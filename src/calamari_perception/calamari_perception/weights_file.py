"""The network's weights as safetensors, with their format and origin in the metadata."""

from pathlib import Path

from safetensors import SafetensorError, safe_open

from calamari_core.errors import bad_input
from calamari_core.settings import require_file

SHIPPED_WEIGHTS = Path(__file__).parent / "weights" / "contact_goal.safetensors"
FORMAT = {"model": "calamari contact goal", "format": "1"}
_MAX_BYTES = 50_000_000


def read_metadata(path: Path) -> dict[str, str]:
    """Check a weights file without loading torch, and return its metadata."""
    require_file(path, "weights file", _MAX_BYTES)
    try:
        with safe_open(path, "numpy") as file:
            metadata = dict(file.metadata() or {})
    except (SafetensorError, OSError) as error:
        raise bad_input(
            f"The weights file {path} cannot be read ({error}). Give one from `calamari train`."
        ) from None
    if metadata.get("model") != FORMAT["model"]:
        raise bad_input(f"{path} holds another model's weights. Give a file from `calamari train`.")
    if metadata.get("format") != FORMAT["format"]:
        raise bad_input(
            f"The weights file {path} has format {metadata.get('format')}, and this release reads "
            f"format {FORMAT['format']}. Upgrade Calamari."
        )
    return metadata
