"""Minato and Morreale's cover of a table, which has no cube or literal to spare.

A cover must hold some rows, and may hold some more. Split both tables on the first input. Cover the
rows that need it to be 0, and those that need it to be 1. What is left needs neither.

A cube is a number here, with a digit in base 4 for each input: 0, 1, or 2 for a dash.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Tables = NDArray[np.uint8]  # a column for each, with row r as bit r % 8 of byte r // 8

_SPELLING = np.frombuffer(b"01-", np.uint8)
_ROWS_AT_ONCE = 2**22
_NARROW, _FEW = 10, 64  # up to this width, and this many inputs in all, integers beat arrays


def prime_cubes(ons: Sequence[NDArray], offs: Sequence[NDArray]) -> list[NDArray[np.uint8]]:
    """Return cubes in ASCII for each pair of flat tables, which cover `on` and none of `off`."""
    covers: list[NDArray[np.uint8]] = []
    while (start := len(covers)) < len(ons):
        width = len(ons[0]).bit_length() - 1
        some = slice(start, start + max(2, _ROWS_AT_ONCE >> width))
        must, may = (
            np.packbits(tables, axis=1, bitorder="little").T
            for tables in (ons[some], np.invert(offs[some]))
        )
        search, numbers = _Search(), np.arange(must.shape[1] + 1)
        search.many(must, may, width, numbers[:-1])
        found = np.sort(np.concatenate([np.array(search.singles, np.int64), *search.batches]))
        cubes = np.empty((width, len(found)), np.uint8)
        for k in range(width):
            cubes[~k] = _SPELLING[found >> 2 * k & 3]
        covers += (cubes.T[a:b] for a, b in pairwise(found.searchsorted(numbers << 2 * width)))
    return covers


class _Search:
    """Both methods take the same steps, and return the rows that their cubes cover."""

    def __init__(self) -> None:
        self.singles: list[int] = []  # cubes, each with its table's number as its highest digits
        self.batches: list[NDArray[np.int64]] = []  # more of those
        self._known: dict[tuple[int, int, int], tuple[int, list[int]]] = {}

    def one(self, must: int, may: int, width: int) -> tuple[int, list[int]]:
        """A table is an integer, with row r as bit r. This also returns the cubes."""
        if not must:
            return 0, []
        if not width:
            return 1, [0]
        if not (found := self._known.get(key := (must, may, width))):
            half, digit = 1 << width - 1, 4 ** (width - 1)
            low = (1 << half) - 1
            must0, must1, may0, may1 = must & low, must >> half, may & low, may >> half
            done0, zeros = self.one(must0 & ~may1, may0, width - 1)
            done1, ones = self.one(must1 & ~may0, may1, width - 1)
            done, either = self.one(must0 & ~done0 | must1 & ~done1, may0 & may1, width - 1)
            cubes = zeros + [digit + c for c in ones] + [2 * digit + c for c in either]
            found = self._known[key] = done0 | done | (done1 | done) << half, cubes
        return found

    def many(self, must: Tables, may: Tables, width: int, starts: NDArray[np.int64]) -> Tables:
        """`starts` are the digits that each table's cubes have so far."""
        result, live = np.zeros(must.shape, np.uint8), np.bitwise_or.reduce(must).nonzero()[0]
        if not (count := len(live)):
            return result
        must, may, starts = must.take(live, 1), may.take(live, 1), starts[live]
        if not width:
            self.batches.append(starts)
            result[:, live] = 1
        elif width <= _NARROW and count * width <= _FEW:
            dones = bytearray()
            for start, a, b in zip(starts.tolist(), _integers(must), _integers(may), strict=True):
                rows, cubes = self.one(a, b, width)
                self.singles += map((start << 2 * width).__add__, cubes)
                dones += rows.to_bytes(len(must), "little")
            result[:, live] = np.frombuffer(dones, np.uint8).reshape(count, -1).T
        else:
            (must0, must1), (may0, may1) = _halves(must, width), _halves(may, width)
            both = self.many(
                np.concatenate([must0 & ~may1, must1 & ~may0], 1),
                np.concatenate([may0, may1], 1),
                width - 1,
                np.concatenate([starts := 4 * starts, starts + 1]),
            )
            done0, done1 = both[:, :count], both[:, count:]
            done = self.many(must0 & ~done0 | must1 & ~done1, may0 & may1, width - 1, starts + 2)
            result[:, live] = _joined(done0 | done, done1 | done, width)
        return result


def _integers(tables: Tables) -> list[int]:
    return [int.from_bytes(table, "little") for table in tables.T.tolist()]


def _halves(tables: Tables, width: int) -> tuple[Tables, Tables]:
    if width > 3:
        return tables[: len(tables) // 2], tables[len(tables) // 2 :]
    return tables & 2**2 ** (width - 1) - 1, tables >> 2 ** (width - 1)


def _joined(low: Tables, high: Tables, width: int) -> Tables:
    return np.concatenate([low, high]) if width > 3 else low | high << 2 ** (width - 1)
