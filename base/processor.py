"""What kernels need to know of the machine. Numba's variables count, though it is not imported."""

import os

import numpy as np
from numpy.typing import DTypeLike, NDArray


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
