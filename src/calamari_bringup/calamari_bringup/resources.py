"""Shipped configuration by name, and the user's own by path."""

from collections.abc import Sequence
from pathlib import Path

from ament_index_python import get_package_share_path

from calamari_core.errors import bad_input

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg")


def config_dir() -> Path:
    return Path(get_package_share_path("calamari_bringup"), "config")


def shipped_configs(kind: str) -> dict[str, Path]:
    return {path.stem: path for path in sorted((config_dir() / f"{kind}s").glob("*.yaml"))}


def find_config(kind: str, name_or_path: str) -> Path:
    """The file of a tool, task, scene, cell or network."""
    shipped = shipped_configs(kind)
    if name_or_path in shipped:
        return shipped[name_or_path]
    path = Path(name_or_path).expanduser()
    if not path.is_file():
        raise bad_input(
            f"There is no {kind} named `{name_or_path}`, and no such file. "
            f"Give a {kind} file, or one of: {', '.join(sorted(shipped))}."
        )
    return path.absolute()


def check_output(path: Path, suffixes: Sequence[str]) -> None:
    """Refuse now what could not be written after the work."""
    if path.suffix.lower() not in suffixes:
        raise bad_input(f"Cannot write {path}. Give a name that ends in {' or '.join(suffixes)}.")
    if not path.parent.is_dir() or path.is_dir():
        raise bad_input(f"Cannot write {path}. Give a file name in a folder that exists.")


def check_new_weights(path: Path) -> None:
    check_new(path, [".safetensors"])


def check_new(path: Path, suffixes: Sequence[str]) -> None:
    check_output(path, suffixes)
    if path.exists():
        raise bad_input(f"{path} exists already. Choose another --out, or remove it.")
