"""Optional dependencies."""

import importlib
from typing import Any

from calamari_core.errors import CalamariError, Code


def require_extra(module: str, feature: str) -> Any:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise CalamariError(
            Code.NOT_READY,
            f"{feature} needs `{error.name}`. Run: calamari exec pip install {error.name}",
        ) from None
