"""Where results that are slow to compute, and safe to delete, are kept."""

import os
from pathlib import Path


def cache_dir() -> Path:
    path = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "calamari"
    path.mkdir(parents=True, exist_ok=True)
    return path
