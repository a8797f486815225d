"""Compile kernels once, and run them on threads."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

from numba.core import config
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from .errors import notices
from .kernel_cache import Entry
from .processor import WORKERS as WORKERS
from .processor import aligned as aligned

T = TypeVar("T")

_SETTINGS: Any = vars(config)

# Kernels allocate nothing, so they need no reference counts (_nrt), which are slow in loops.
_OPTIONS = {"nopython": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def inline(function: Callable[..., Any]) -> Any:
    """Compile a part of a kernel."""
    options = _OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}
    return CPUDispatcher(function, targetoptions=options)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function when Python first calls it, and keep it on disk."""
    return _Kernel(function, targetoptions=_OPTIONS | {"nogil": True})


class _Kernel(CPUDispatcher):
    """What `njit` makes, except that NUMBA_DISABLE_JIT cannot stop it: Python has no vectors."""

    def compile(self, sig: Any) -> Any:
        with global_compiler_lock:
            if sig not in self.overloads:
                if compiled := (entry := Entry(self, sig)).load():
                    self.add_overload(compiled)
                else:
                    entry.save(self._compiled(sig))
            return self.overloads[sig].entry_point

    def _compiled(self, sig: Any) -> Any:
        _announce()
        disabled, _SETTINGS["DISABLE_JIT"] = _SETTINGS["DISABLE_JIT"], False
        try:
            super().compile(sig)
        finally:
            _SETTINGS["DISABLE_JIT"] = disabled
        return self.overloads[sig]


@cache
def _announce() -> None:
    notices.info("Compiling a kernel for this processor. This takes a few seconds, once.")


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
