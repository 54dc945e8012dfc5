"""A command's own ROS node, the nodes that it starts, and its talk with the operator."""

import contextlib
import os
import select
import sys
import termios
from collections.abc import Iterator

from calamari_bringup.rig import Rig
from calamari_core.errors import CalamariError, Code
from calamari_ros import names
from calamari_ros.clients import TriggerCaller
from calamari_ros.network import private_domain
from calamari_ros.node import StackNode, ros_session
from calamari_ros.remote_arm import RemoteArm
from calamari_ros.stack import NodeSpec
from calamari_ros.supervisor import Supervisor, supervise

_DRIVER_TIMEOUT = 30.0  # s


def log(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


@contextlib.contextmanager
def client_node(domain: int | None = None) -> Iterator[StackNode]:
    with ros_session([], domain):
        client = StackNode(f"calamari_{os.getpid()}")
        client.stop_on_signals()
        try:
            yield client
        finally:
            client.destroy_node()


@contextlib.contextmanager
def running(nodes: list[NodeSpec], private: bool) -> Iterator[tuple[StackNode, Supervisor]]:
    """A client of nodes that end with the block. If `private`, no other process sees them."""
    with contextlib.ExitStack() as stack:
        domain = stack.enter_context(private_domain()) if private else None
        supervisor = stack.enter_context(supervise(nodes, domain))
        client = stack.enter_context(client_node(domain))
        client.wait_guards.append(supervisor.check)
        yield client, supervisor


def is_private(rig: Rig) -> bool:
    """A real arm stays in the user's domain, where `calamari stop` and its drivers reach it."""
    return rig.is_simulated and rig.part is None


def ask(client: StackNode, text: str) -> str:
    """Wait for a line. The node keeps spinning, and Ctrl-C still works."""
    if sys.stdin.isatty():  # An Enter from before the question must not let the arm move.
        termios.tcflush(sys.stdin, termios.TCIFLUSH)
    log(f"{text} Press Enter when ready, or Ctrl-C to leave.")
    client.wait_for(lambda: select.select([sys.stdin], [], [], 0)[0], float("inf"), "")
    line = b""
    while not line.endswith(b"\n"):  # Unbuffered, so that a pipe's next line stays in it.
        if not (byte := os.read(sys.stdin.fileno(), 1)):
            raise CalamariError(Code.DISABLED, "Nobody answered, so nothing moves. Use a terminal.")
        line += byte
    return line.decode(errors="replace")


def enable(client: StackNode, arm: RemoteArm, what: str, is_allowed: bool) -> None:
    """Enable the arm once the operator agrees, unless the command line has said so."""
    recovery = TriggerCaller(client, names.RECOVER)
    recovery.wait_until_ready()
    if not client.spin_until(lambda: arm.latest.mode or client.stopping, _DRIVER_TIMEOUT):
        cause = "The arm is silent, as it is after a reflex."
        if is_allowed:
            raise CalamariError(Code.NOT_READY, f"{cause} Run again without --enable, to recover.")
        ask(client, f"{cause} Clear what it touches, and it will be recovered.")
        recovery.call()
    arm.wait_until_ready()
    if not is_allowed:
        ask(client, f"The arm will {what}. Stand clear, with the emergency stop in your hand.")
    TriggerCaller(client, names.ENABLE).call()
