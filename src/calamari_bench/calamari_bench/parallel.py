"""Runs episodes on all local cores, with a progress bar."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

import cv2
import torch
from tqdm import tqdm

from calamari_core.devices import keep_freed_memory

Job = TypeVar("Job")
Result = TypeVar("Result")
_MEMORY_PER_WORKER = 3e9  # bytes


def map_jobs(
    work: Callable[[Job], Result], jobs: Sequence[Job], label: str, unit: str = "episode"
) -> Iterator[Result]:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    workers = max(1, min(len(os.sched_getaffinity(0)), len(jobs), int(memory / _MEMORY_PER_WORKER)))
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
    try:
        yield from tqdm(pool.map(work, jobs), label, total=len(jobs), unit=unit)
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends the pool on Ctrl-C.
    # One thread each is fastest, and gives the same numbers on any count of cores.
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    keep_freed_memory()
    os.environ["LP_NUM_THREADS"] = "0"
