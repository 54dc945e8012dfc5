"""Runs seeds on all local cores, with a progress bar."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

import cv2
import torch
from tqdm import tqdm

Result = TypeVar("Result")
_MEMORY_PER_WORKER = 3e9  # bytes


def map_seeds(work: Callable[[int], Result], seeds: Sequence[int], label: str) -> list[Result]:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    workers = max(
        1, min(len(os.sched_getaffinity(0)), len(seeds), int(memory / _MEMORY_PER_WORKER))
    )
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
    try:
        return list(tqdm(pool.map(work, seeds), label, total=len(seeds), unit="episode"))
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends the pool on Ctrl-C.
    # One thread each is fastest, and gives the same numbers on any count of cores.
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    os.environ["LP_NUM_THREADS"] = "0"
