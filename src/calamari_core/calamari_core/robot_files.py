"""The FR3's model files, which the franky-sim package ships."""

from importlib.metadata import distribution
from pathlib import Path


def asset_dir() -> Path:
    return Path(str(distribution("franky-sim").locate_file("franky_sim/assets")))
