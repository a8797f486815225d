"""MATLAB's and Octave's .mat files."""

import io
import struct
import zlib
from pathlib import Path

import numpy as np
from scipy.io import loadmat

from ...base import CircuitError, limits
from ...base.files import read_bytes
from ...composer import Circuit
from ..registry import Reading
from .apart import apart
from .arranging import Arrays
from .bare import from_arrays
from .unpacking import check_unpacked, leaves

_FIX = "save it with save('-v7', 'weights.mat') in Octave, or save('weights.mat', '-v7') in MATLAB"
_HEADER, _COMPRESSED = 128, 15  # bytes, and a kind of element


def read(path: Path, options: Reading) -> Circuit:
    content = read_bytes(path)
    if content.startswith((b"#", b"MATLAB 7.3")):
        kind = "Octave's text" if content.startswith(b"#") else "version 7.3"
        raise CircuitError(f"this .mat file is {kind}, which is not read; {_FIX}")
    arrays = apart(_arrays, content, f"this is not a whole .mat file; {_FIX}")
    return from_arrays(arrays, path.stem, options)


def _arrays(content: bytes) -> Arrays:
    _check(content)
    variables = loadmat(io.BytesIO(content))
    found = leaves({key: _opened(v) for key, v in variables.items() if key[:2] != "__"})
    return {key: value for key, value in found if isinstance(value, np.ndarray)}


def _check(content: bytes) -> None:
    """Unpack each variable first, since SciPy would unpack any amount."""
    order = {b"IM": "<", b"MI": ">"}[content[_HEADER - 2 : _HEADER]]
    start, total = _HEADER, 0
    while start < len(content):
        kind, size = struct.unpack_from(f"{order}II", content, start)
        part = content[start : (start := start + 8 + size)]
        if kind == _COMPRESSED:
            part = zlib.decompressobj().decompress(part[8:], limits.UNPACKED_BYTES + 1)
        check_unpacked(total := total + len(part))


def _opened(value: object) -> object:
    """Turn a struct into a dictionary, and a cell array into a list."""
    if not isinstance(value, np.ndarray) or not value.dtype.hasobject:
        return value
    if value.dtype.names and value.size == 1:
        return {name: _opened(value[name].item()) for name in value.dtype.names}
    return [_opened(np.asarray(inner) if value.dtype.names else inner) for inner in value.flat]
