"""Runs episodes on all local cores or on a Ray cluster, with a progress bar."""

import contextlib
import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextvars import ContextVar
from typing import Any, TypeVar

import cv2
import torch
from tqdm import tqdm

from calamari_core.devices import keep_freed_memory
from calamari_core.errors import CalamariError, Code
from calamari_core.extras import require_extra

Job = TypeVar("Job")
Result = TypeVar("Result")
_MEMORY_PER_WORKER = 3e9  # bytes
_TRIES = 4  # For a job whose worker is lost.
_ray: ContextVar[Any] = ContextVar("ray", default=None)


@contextlib.contextmanager
def on_cluster(address: str) -> Iterator[None]:
    """Within it, `map_jobs` uses the Ray cluster whose head is at HOST:PORT."""
    ray = require_extra("ray", "--ray")
    try:
        ray.init(address=address, log_to_driver=False)
    except (ConnectionError, ValueError) as error:
        raise CalamariError(
            Code.NOT_READY, f"No Ray cluster answers at {address} ({error}). Start one there."
        ) from None
    token = _ray.set(ray)
    try:
        yield
    finally:
        _ray.reset(token)
        ray.shutdown()


def map_jobs(
    work: Callable[[Job], Result], jobs: Sequence[Job], label: str, unit: str = "episode"
) -> Iterator[Result]:
    """Results in the order of the jobs. The job of a worker that is lost runs again."""
    results = (_remotely if _ray.get() else _locally)(work, jobs)
    yield from tqdm(results, label, total=len(jobs), unit=unit)


def _locally(work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    workers = max(1, min(len(os.sched_getaffinity(0)), len(jobs), int(memory / _MEMORY_PER_WORKER)))
    done, lost = 0, deque[int](maxlen=_TRIES)
    while done < len(jobs):
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
        try:
            for result in pool.map(work, jobs[done:]):
                done += 1
                yield result
        except BrokenProcessPool:
            lost.append(done)
            if lost.count(done) == _TRIES:
                raise _lost() from None
        finally:
            pool.shutdown(cancel_futures=True)


def _remotely(work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
    ray = _ray.get()
    task, shared = ray.remote(num_cpus=1, max_retries=_TRIES)(_on_one_thread), ray.put(work)
    pending = deque(task.remote(shared, job) for job in jobs)
    while pending:
        try:
            yield ray.get(pending.popleft())
        except ray.exceptions.RayTaskError as error:
            raise error.cause from None
        except ray.exceptions.RayError:
            raise _lost() from None


def _lost() -> CalamariError:
    return CalamariError(
        Code.NOT_READY, f"A worker died {_TRIES} times on one job. Check that memory suffices."
    )


def _on_one_thread(work: Callable[[Job], Result], job: Job) -> Result:
    _use_one_thread()
    return work(job)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends the pool on Ctrl-C.
    _use_one_thread()


def _use_one_thread() -> None:
    """That is fastest, and gives the same numbers on any count of cores."""
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    keep_freed_memory()
    os.environ["LP_NUM_THREADS"] = "0"
