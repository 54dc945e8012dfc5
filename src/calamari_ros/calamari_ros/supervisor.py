"""Runs the nodes as child processes, for machines without `ros2 launch`."""

import contextlib
import ctypes
import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from ament_index_python import get_package_prefix

from calamari_core.errors import CalamariError, Code
from calamari_ros.stack import NodeSpec

_GRACE = 5.0  # s that the nodes get to end by themselves.
_PR_SET_PDEATHSIG = 1


class Supervisor:
    def __init__(self, folder: Path, domain: int | None) -> None:
        self._folder, self._specs = folder, dict[str, NodeSpec]()
        self._domain = {} if domain is None else {"ROS_DOMAIN_ID": str(domain)}
        self.processes: dict[str, subprocess.Popen[bytes]] = {}

    def start(self, node: NodeSpec) -> None:
        own_file, prctl = self._folder / f"{node.name}.yaml", ctypes.CDLL(None).prctl
        values = {"/**": {"ros__parameters": node.parameters}}
        own_file.write_text(json.dumps(values, ensure_ascii=False), encoding="utf-8")
        program = Path(get_package_prefix(node.package), "lib", node.package, node.name)
        self._specs[node.name] = node
        self.processes[node.name] = subprocess.Popen(
            [sys.executable, program, "--ros-args", "--params-file", own_file],
            env=os.environ | node.environment | self._domain,
            stdin=subprocess.DEVNULL,
            stdout=2,  # Standard output is for the command's result.
            start_new_session=True,  # Ctrl-C must cancel the goal before it ends nodes.
            preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGTERM),
        )

    def restart_ended(self) -> list[str]:
        """For the fault benchmark. In use, a node that ends takes the others with it."""
        ended = [name for name, process in self.processes.items() if process.poll() is not None]
        for name in ended:
            self.start(self._specs[name])
        return ended

    def check(self) -> None:
        """Raise if a node has ended."""
        for name, process in self.processes.items():
            if (status := process.poll()) is not None:
                raise CalamariError(
                    Code.NOT_READY,
                    f"The {name} node ended with status {status}. See above for why.",
                )

    def stop(self) -> None:
        for process in self.processes.values():
            process.send_signal(signal.SIGTERM)
        deadline = time.monotonic() + _GRACE
        for process in self.processes.values():
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(max(deadline - time.monotonic(), 0))
            if process.returncode != 0:  # Also ends a compiler that it left behind.
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
            process.wait()


@contextlib.contextmanager
def supervise(nodes: list[NodeSpec], domain: int | None = None) -> Iterator[Supervisor]:
    """Keep the nodes running for the length of the block. None outlives this process."""
    with TemporaryDirectory(prefix="calamari-") as folder:
        supervisor = Supervisor(Path(folder), domain)
        try:
            for node in nodes:
                supervisor.start(node)
            yield supervisor
        finally:
            supervisor.stop()
