"""Hatch hooks that pack a colcon install space as one wheel, for ROS 2 from wheels."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface

_ROS_AT_RUN_TIME = ("ros-jazzy-rclpy", "ros-jazzy-common-interfaces")
# They would lead the build to pip's own environment, or to another ROS.
_FOREIGN = ("PYTHON", "AMENT_", "CMAKE_", "COLCON_", "LD_LIBRARY_PATH", "_ROS_WHEELS")


def _pins(root: str, name: str) -> list[str]:
    lines = Path(root, "requirements", f"{name}.txt").read_text().splitlines()
    return [pin for line in lines if (pin := line.partition("#")[0].strip())]


class Dependencies(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        ros = [pin for pin in _pins(self.root, "ros-wheels") if pin.startswith(_ROS_AT_RUN_TIME)]
        own = _pins(self.root, "runtime") + _pins(self.root, "robot-model")
        metadata["dependencies"] = own + ros
        metadata["optional-dependencies"] = {"extras": _pins(self.root, "extras")}


class Workspace(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = TemporaryDirectory(prefix="calamari-")
        install = self._build(Path(self._scratch.name))
        (modules,) = install.glob("lib/python*/site-packages")
        for path in install.glob("*/**/*"):
            if not path.is_file() or "__pycache__" in path.parts:
                continue
            if path.is_relative_to(modules):
                build_data["force_include"][str(path)] = str(path.relative_to(modules))
            else:
                build_data["shared_data"][str(path)] = str(path.relative_to(install))
        build_data.update(pure_python=False, infer_tag=True)

    def finalize(self, *_: object) -> None:
        self._scratch.cleanup()

    def _build(self, scratch: Path) -> Path:
        """In a venv of its own: the ROS wheels need a prefix, which pip's isolation lacks."""
        venv, python = scratch / "venv", scratch / "venv/bin/python"
        environment = {k: v for k, v in os.environ.items() if not k.startswith(_FOREIGN)}
        environment |= {"AMENT_PREFIX_PATH": str(venv), "ROS_DISTRO": "jazzy"}
        environment["PATH"] = f"{python.parent}{os.pathsep}{os.defpath}"

        def run(*command: str | Path) -> None:
            subprocess.run(command, cwd=self.root, env=environment, check=True)

        tools = [pin for pin in _pins(self.root, "tools") if pin.startswith(("colcon", "setup"))]
        ros = [pin for pin in _pins(self.root, "ros-wheels") if not pin.startswith("pin=")]
        run(sys.executable, "-m", "venv", venv)
        run(python, "-m", "pip", "install", *tools, *ros, "-c", "requirements/lock.txt")
        run(
            *(python, "-m", "colcon", "--log-base", os.devnull, "build", "--merge-install"),
            *("--build-base", scratch / "build", "--install-base", scratch / "install"),
            *("--base-paths", "src", "compat/tf2_msgs", "--cmake-args", "-DBUILD_TESTING=OFF"),
            f"-DPython3_EXECUTABLE={python}",
            f"-DCMAKE_PROJECT_INCLUDE={Path(self.root, 'compat/wheel_paths.cmake')}",
        )
        return scratch / "install"
