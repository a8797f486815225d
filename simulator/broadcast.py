"""A whole truth table by NumPy's broadcasting, for jobs that are over before a kernel is compiled.

A signal has an axis for each input that tells tiles apart. The axis has length 1 unless the signal
depends on that input, so most signals are far smaller than the table.
"""

import numpy as np

from ..logic.tiles import TILE_ROWS, Bits, Tiles
from .ands import Ands, Literals

_WITHIN = TILE_ROWS.bit_length() - 1  # the inputs that change within a tile
_LEVELS = np.array([0, 2**64 - 1], np.uint64)


def seconds(ands: Ands) -> float:
    """Guess the time. Less than a few tiles are left to Python's integers."""
    if ands.inputs < 16 or len(ands.pairs) > 10_000:
        return np.inf
    axes = [0] + [(_piece(ands) - 1 & 1 << k) >> _WITHIN for k in reversed(range(ands.inputs))]
    for a, b in (ands.pairs >> 1).tolist():
        axes.append(axes[a] | axes[b])
    rows = sum(TILE_ROWS << mask.bit_count() for mask in axes)
    return 2**ands.inputs / _piece(ands) * (len(ands.pairs) * 1.5e-6 + rows * 1.2e-11)


def whole_table(ands: Ands, wanted: Literals) -> Bits:
    """Return shape (wanted, bytes)."""
    axes = (_piece(ands) // TILE_ROWS).bit_length() - 1
    given = [_LEVELS.reshape(2, *[1] * k) for k in range(axes, 0, -1)]
    given += list(Tiles.counting(_WITHIN, 0, TILE_ROWS).packed(0, TILE_ROWS).view(np.uint64))
    outer, pairs = [2] * (ands.inputs - len(given)), ands.pairs.tolist()
    readers = enumerate([*pairs, wanted], 1 + ands.inputs)
    last_read = {literal >> 1: node for node, literals in readers for literal in literals}
    out = np.empty((len(wanted), *outer, *[2] * axes, TILE_ROWS // 64), np.uint64)
    inverted = [0] * (1 + ands.inputs + len(pairs))  # whether a node's inverse is held
    np.empty(2**24, np.uint8)  # once it has freed this much, glibc reuses memory: thrice as quick
    for piece in np.ndindex(*outer):
        values = dict(enumerate([_LEVELS[0], *_LEVELS[list(piece)], *given]))
        for node, (a, b) in enumerate(pairs, 1 + ands.inputs):
            a, b = (b, a) if values[a >> 1].size > values[b >> 1].size else (a, b)
            x, y = values[a >> 1], values[b >> 1]
            inverted[node] = b & 1 ^ inverted[b >> 1]
            x = x if a & 1 ^ inverted[a >> 1] == inverted[node] else ~x
            values[node] = x | y if inverted[node] else x & y
            for source in a >> 1, b >> 1:
                if last_read[source] == node:
                    values.pop(source, None)
        for line, literal in zip(out, wanted, strict=True):
            line[piece] = values[literal >> 1] ^ _LEVELS[literal & 1 ^ inverted[literal >> 1]]
    return out.reshape(len(wanted), 2**ands.inputs // 64).view(np.uint8)


def _piece(ands: Ands) -> int:
    """Return how many rows to take at once: at most 512 kB a signal, and 256 MB for them all."""
    return max(TILE_ROWS, 2 ** min(ands.inputs, 22, 31 - len(ands.pairs).bit_length()))
