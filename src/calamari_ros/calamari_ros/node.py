"""The base of every node: one thread, on which long work keeps spinning while it waits.

With no second thread, algorithms need no locks and rclpy's clients cannot race.
"""

import contextlib
import os
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Future

from calamari_core.errors import CalamariError, Code
from calamari_ros import qos
from calamari_ros.network import dds_environment

START_TIMEOUT = 180.0  # s for another node to load its models and compile.
SILENCE_TIMEOUT = 10.0  # s after which a running node counts as lost.


class StackNode(Node):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._spinner = SingleThreadedExecutor()
        self._spinner.add_node(self)
        self._jobs: deque[tuple[Callable[[], Any], Future]] = deque()
        self.stopping = False
        self.busy_with = ""  # The action whose goal is in progress.
        self.wait_guards: list[Callable[[], object]] = []  # Each may raise, to end a wait.

    def publish_health(self, check: Callable[[], tuple[bool, str]]) -> None:
        """Put the result of `check`, (is it well, why), on /diagnostics every second."""
        publisher = self.create_publisher(DiagnosticArray, "/diagnostics", qos.QUEUED)

        def publish() -> None:
            well, message = check()
            level = DiagnosticStatus.OK if well else DiagnosticStatus.ERROR
            name = f"calamari: {self.get_name()}"
            report = DiagnosticArray(
                status=[DiagnosticStatus(level=level, name=name, message=message)]
            )
            report.header.stamp = self.get_clock().now().to_msg()
            publisher.publish(report)

        self.create_timer(1.0, publish)

    def spin_once(self, timeout: float) -> None:
        self._spinner.spin_once(timeout_sec=max(timeout, 0.0))

    def spin_until(self, condition: Callable[[], object], timeout: float) -> bool:
        """Whether the condition came true in time. Nothing interrupts this."""
        deadline = time.monotonic() + timeout
        while not condition():
            if time.monotonic() > deadline:
                return False
            self.spin_once(0.05)
        return True

    def wait_for(self, condition: Callable[[], object], timeout: float, what: str) -> None:
        """Spin until the condition holds. Raises on a cancel, a shutdown or the timeout."""

        def check() -> object:
            if self.stopping:
                raise CalamariError(Code.CANCELLED, f"The {self.get_name()} node is shutting down.")
            for guard in self.wait_guards:
                guard()
            return condition()

        if not self.spin_until(check, timeout):
            raise silent(what)

    @contextlib.contextmanager
    def guarded_by(self, guard: Callable[[], object]) -> Iterator[None]:
        self.wait_guards.append(guard)
        try:
            yield
        finally:
            self.wait_guards.remove(guard)

    def defer(self, job: Callable[[], Any]) -> Future:
        """Run `job` outside any callback, where it may wait. A callback can await the result."""
        future = Future(executor=self._spinner)
        self._jobs.append((job, future))
        return future

    def run(self) -> None:
        while self._jobs or not self.stopping:
            if not self.run_job():
                self.spin_once(0.2)
        self.spin_until(lambda: False, 0.1)  # Let the last result out.

    def run_job(self) -> bool:
        """Whether a deferred job was waiting."""
        if not self._jobs:
            return False
        job, future = self._jobs.popleft()
        future.set_result(job())
        self._spinner.wake()
        return True

    def now(self) -> float:
        return float(self.get_clock().now().nanoseconds * 1e-9)

    def stop_on_signals(self) -> None:
        """Turn Ctrl-C into an orderly end, in which goals are cancelled while ROS still works."""
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: setattr(self, "stopping", True))


def silent(what: str) -> CalamariError:
    return CalamariError(
        Code.NOT_READY,
        f"Nothing answers on {what}. Start the node that serves it, or read its log.",
    )


@contextlib.contextmanager
def ros_session(
    args: list[str], domain: int | None = None, controls_arm: bool = False
) -> Iterator[None]:
    os.environ.update(dds_environment(controls_arm))
    rclpy.init(args=args, domain_id=domain, signal_handler_options=SignalHandlerOptions.NO)
    try:
        yield
    finally:
        rclpy.shutdown()


def run_node(create: Callable[[], StackNode], controls_arm: bool = False) -> None:
    """A node's `main`. Bad set-up ends it with one message and status 2."""
    try:
        with ros_session(sys.argv, controls_arm=controls_arm):
            node = create()
            node.stop_on_signals()
            node.run()
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # `ros2 launch` repeats a Ctrl-C.
            node.destroy_node()
    except CalamariError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        pass  # Ctrl-C while it was still loading.
