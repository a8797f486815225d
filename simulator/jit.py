"""Compile kernels once, and run them on threads."""

import zlib
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, TypeVar

import numpy as np
from numba import njit
from numba.core import config, event
from numba.core.caching import FunctionCache
from numpy.typing import DTypeLike, NDArray

from ..logic.errors import notices

T = TypeVar("T")

WORKERS: int = vars(config)["NUMBA_NUM_THREADS"]

# Kernels allocate nothing, so they need no reference counts (_nrt), which are slow in loops.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_PART: dict[str, Any] = _OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}


def inline(function: Callable[..., Any]) -> Any:
    """Compile a part of a kernel."""
    return njit(function, **_PART)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function when first called, and keep it on disk if there is anywhere to write."""
    compiled: Any = njit(function, nogil=True, **_OPTIONS)
    with suppress(RuntimeError):
        compiled._cache = _Cache(function)
    return compiled


class _Cache(FunctionCache):
    """Where Numba's own cache would raise, on a full disk or a damaged file, this does without.

    It also notices a change in any file that a kernel is made from, and not just in its own.
    """

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        return super()._index_key(sig, codegen), _sources_stamp()

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:  # without first loading the whole compiler, which takes a third of a second
            return self._load_overload(sig, target_context)
        except (OSError, EOFError, UnpicklingError):
            self._forget()

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except (OSError, EOFError, UnpicklingError):
            self._forget()  # the index may now point to an older kernel

    def _forget(self) -> None:
        with suppress(OSError):
            self.flush()


@cache
def _sources_stamp() -> int:
    root = Path(__file__).parents[1]
    files = [
        file
        for folder in ("logic", "simulator", "training")
        for file in root.glob(f"{folder}/*.py")
    ]
    return zlib.crc32(b"".join(file.read_bytes() for file in sorted(files)))


class _Announcer(event.Listener):
    def on_start(self, event: Any) -> None:
        if event.data["dispatcher"].py_func.__module__.startswith("thetagate."):
            _announce()

    def on_end(self, event: Any) -> None:
        pass


@cache
def _announce() -> None:
    notices.info("Compiling a kernel for this processor. This takes a few seconds, once.")


event.register("numba:compile", _Announcer())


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
