"""Have Numba compile a function once, and keep it on disk."""

from collections.abc import Callable
from functools import cache
from typing import Any

from numba.core import config
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from .errors import notices
from .kernel_cache import Entry

_SETTINGS: Any = vars(config)

# Kernels allocate nothing, so they need no reference counts (_nrt), which are slow in loops.
_OPTIONS = {
    "nopython": True,
    "nogil": True,
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function when Python first calls it, and keep it on disk."""
    return _Kernel(function, targetoptions=_OPTIONS)


class _Kernel(CPUDispatcher):
    """What `njit` makes, except that NUMBA_DISABLE_JIT cannot stop it, and slow a large job."""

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
    notices.info("Compiling a loop for this processor. This takes a few seconds, once.")
