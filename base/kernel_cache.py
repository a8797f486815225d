"""Keep compiled kernels on disk, a file for each kernel and kind of arguments.

Numba's own cache misses a change in any file but the kernel's, raises on a full disk, and runs
damaged machine code. Here a file starts with a checksum of the sources and the code together. One
that is stale, damaged or half written by another process fails it, and is compiled again.
"""

import inspect
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from types import CodeType
from typing import Any

import numba
import numpy as np
from numba.core.caching import CompileResultCacheImpl
from numba.core.serialize import dumps

_CHECKSUM = sha256().digest_size
_CONSTANTS = int, float, str, tuple, np.generic, np.ndarray  # Numba builds these into the code


class Entry:
    """One kernel's file, in the folder that Numba would use. It does without, if there is none."""

    def __init__(self, kernel: Any, arguments: tuple[Any, ...]) -> None:
        self._context, self._path = kernel.targetctx, None
        with suppress(RuntimeError, OSError):
            self._numba = CompileResultCacheImpl(kernel.py_func)
            self._sources = _stamp(kernel)
            target = arguments, self._context.codegen().magic_tuple(), sys.implementation.cache_tag
            digest = sha256(str(target).encode()).hexdigest()
            name = f"{kernel.__module__.split('.')[-1]}.{kernel.__name__}-{digest[:16]}"
            self._path = Path(self._numba.locator.get_cache_path(), f"{name}.nbc")

    def load(self) -> Any:
        """Return what `save` was given, or None."""
        try:
            content = self._path.read_bytes() if self._path else b""
        except OSError:
            return None
        if content and content[:_CHECKSUM] == self._checksum(code := content[_CHECKSUM:]):
            return self._numba.rebuild(self._context, pickle.loads(code))

    def save(self, compiled: Any) -> None:
        if self._path and self._numba.check_cachable(compiled):
            code = dumps(self._numba.reduce(compiled))
            with suppress(OSError):
                self._path.write_bytes(self._checksum(code) + code)

    def _checksum(self, code: bytes) -> bytes:
        return sha256(self._sources + code).digest()


def _stamp(kernel: Any) -> bytes:
    """Digest what a kernel is made from: its file, the constants that it names, and the compiler.

    It calls no other function of ours, since those are not compiled.
    """
    files = inspect.getfile(function := kernel.py_func), inspect.getfile(type(kernel))
    names = list(_names(function.__code__))
    values = [function.__globals__.get(name) for name in names]
    values += [vars(m).get(name) for m in filter(inspect.ismodule, values) for name in names]
    constants = [pickle.dumps(value) for value in values if isinstance(value, _CONSTANTS)]
    sources = [Path(file).read_bytes() for file in files]
    return sha256(repr((sources, constants, numba.__version__, np.__version__)).encode()).digest()


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in filter(inspect.iscode, code.co_consts):
        yield from _names(inner)
