"""A whole truth table by NumPy's broadcasting, for jobs that are over before Numba has started.

A signal has an axis for each input that tells tiles apart. The axis has length 1 unless the signal
depends on that input, so most signals are far smaller than the table.
"""

import numpy as np

from ..logic.tiles import TILE_ROWS, Bits, Tiles
from .ands import Ands, Literals

_LEVELS = np.array([0, 2**64 - 1], np.uint64)


def seconds(ands: Ands) -> float:
    """Guess the time. Less than a few tiles are left to Python's integers."""
    rows = 2**ands.inputs
    return len(ands.pairs) * rows * (5e-12 + 1.5e-6 / _piece(ands)) if rows >= 2**16 else np.inf


def whole_table(ands: Ands, wanted: Literals) -> Bits:
    """Return shape (wanted, bytes)."""
    inner, axes = TILE_ROWS.bit_length() - 1, (_piece(ands) // TILE_ROWS).bit_length() - 1
    given = [_LEVELS.reshape(2, *[1] * k) for k in range(axes, 0, -1)]
    given += list(Tiles.counting(inner, 0, TILE_ROWS).packed(0, TILE_ROWS).view(np.uint64))
    outer, pairs = [2] * (ands.inputs - len(given)), ands.pairs.tolist()
    last_read = {literal >> 1: k for k, pair in enumerate([*pairs, wanted]) for literal in pair}
    out = np.empty((len(wanted), *outer, *[2] * axes, TILE_ROWS // 64), np.uint64)
    for piece in np.ndindex(*outer):
        values = dict(enumerate([_LEVELS[0], *_LEVELS[list(piece)], *given]))
        for k, (a, b) in enumerate(pairs):
            x, y = values[a >> 1], values[b >> 1]
            values[1 + ands.inputs + k] = (~x if a & 1 else x) & (~y if b & 1 else y)
            for node in a >> 1, b >> 1:
                if last_read[node] == k:
                    values.pop(node, None)
        for line, literal in zip(out, wanted, strict=True):
            line[piece] = values[literal >> 1] ^ _LEVELS[literal & 1]
    return out.reshape(len(wanted), 2**ands.inputs // 64).view(np.uint8)


def _piece(ands: Ands) -> int:
    """Return how many rows to take at once: at most 512 kB a signal, and 256 MB for them all."""
    return max(TILE_ROWS, 2 ** min(ands.inputs, 22, 31 - len(ands.pairs).bit_length()))
