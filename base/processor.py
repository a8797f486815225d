"""What kernels need to know of the machine. Numba's variables count, though it is not imported."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

T = TypeVar("T")


def _workers() -> int:
    if (asked := os.environ.get("NUMBA_NUM_THREADS", "")).isdecimal() and int(asked):
        return int(asked)
    allowed = getattr(os, "sched_getaffinity", None)
    return len(allowed(0)) if allowed else os.cpu_count() or 1


WORKERS = _workers()


def aligned(size: int, dtype: DTypeLike) -> NDArray:
    """Return zeros that start on a cache line, so that no vector straddles two."""
    spare = np.zeros(size + 64, dtype)
    start = -spare.ctypes.data % 64 // spare.itemsize
    return spare[start : start + size]


def in_parallel(task: Callable[[T], None], items: Iterable[T]) -> None:
    """Run serial kernels on a pool, since Numba's own threads hang after a fork.

    Tasks must be short: Ctrl-C waits for those that have started.
    """
    items = list(items)
    if len(items) <= 1 or WORKERS == 1:
        for item in items:
            task(item)
        return
    pool = ThreadPoolExecutor(WORKERS)
    try:
        for _ in pool.map(task, items):
            pass
    finally:
        pool.shutdown(cancel_futures=True)
