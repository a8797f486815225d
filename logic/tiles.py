"""Rows of bits, turned on their side: each input's values for a tile of rows lie packed together.

Row 0 is the highest bit of the first byte.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Bits = NDArray[np.uint8]

TILE = 1024  # bytes
TILE_ROWS = 8 * TILE
_INNER = TILE_ROWS.bit_length() - 1  # the inputs that change within a tile


class Tiles(NamedTuple):
    """Each input finds its values for a tile in a line of the `bank`. Rows that count need few.

    Its `picks` are a base, a mask and a shift, and the line is base + ((tile & mask) >> shift).
    """

    bank: Bits  # (lines, TILE)
    picks: NDArray[np.int64]  # (inputs, 3)
    first: int  # the number of the first tile
    size: int  # in rows; the last tile may have room to spare

    @staticmethod
    def counting(width: int, start: int, stop: int) -> "Tiles":
        """Return the rows from `start`, which begins a tile, up to `stop`."""
        picks = _counting_picks()[np.minimum(np.arange(width)[::-1], _INNER + 63)]
        return Tiles(_counting_bank(), picks, start // TILE_ROWS, stop - start)

    @staticmethod
    def of_packed(packed: Bits, size: int) -> "Tiles":
        """Take shape (inputs, bytes)."""
        tiles = -(-size // TILE_ROWS)
        bank = np.pad(packed, ((0, 0), (0, tiles * TILE - packed.shape[1]))).reshape(-1, TILE)
        picks = np.zeros((len(packed), 3), np.int64)
        picks[:, 0], picks[:, 1] = tiles * np.arange(len(packed)), -1
        return Tiles(np.ascontiguousarray(bank), picks, 0, size)

    def columns(self, order: list[int] | NDArray) -> "Tiles":
        return self._replace(picks=self.picks[order])

    def packed(self, start: int, stop: int) -> Bits:
        """Return shape (inputs, bytes), from a `start` that begins a byte."""
        tiles = self.first + np.arange(start // TILE_ROWS, -(-stop // TILE_ROWS))
        base, mask, shift = self.picks.T[..., None]
        picks = base + ((tiles & mask) >> shift)
        skipped = start // TILE_ROWS * TILE
        span = slice(start // 8 - skipped, -(-stop // 8) - skipped)
        if picks.shape[1] == 1:
            return self.bank[picks[:, 0], span]
        return self.bank[picks].reshape(len(picks), picks.shape[1] * TILE)[:, span]

    def rows(self, start: int, stop: int) -> Bits:
        """Return shape (rows, inputs)."""
        return unpack(self.packed(start - start % 8, stop), stop - start + start % 8)[start % 8 :]


def pack(rows: Bits) -> Bits:
    """Turn shape (rows, columns) into (columns, bytes)."""
    if rows.flags.f_contiguous:
        return np.packbits(rows.T, axis=1)
    octets = np.zeros((-(-len(rows) // 8), rows.shape[1]), np.uint8)
    for bit in range(8):  # several times as fast as packbits across the rows
        octets[: len(rows[bit::8])] |= rows[bit::8] * np.uint8(128 >> bit)
    return octets.T


def unpack(packed: Bits, count: int) -> Bits:
    """The inverse of `pack`. Each column of the result lies together in memory."""
    return np.unpackbits(packed, axis=1, count=count).T


def random_bits(width: int, size: int, seed: int) -> Bits:
    """Return `size` bytes for each input. Half the rows are even tosses, and the rest run to
    nearly all 0s and nearly all 1s, without which a wide AND or OR would never change."""
    rng = np.random.default_rng(seed)
    packed = rng.integers(256, size=(width, size), dtype=np.uint8)
    skewed, steps = packed[:, size // 2 :], width.bit_length() + 2
    for step in range(steps):
        rest = skewed[:, skewed.shape[1] * step // steps :]
        rest &= rng.integers(256, size=rest.shape, dtype=np.uint8)
    skewed ^= 0b01010101
    return packed


@cache
def _counting_bank() -> Bits:
    """All 0s, all 1s, and then each binary digit of a row's number, lowest first."""
    digits = np.arange(TILE_ROWS, dtype=np.int16) >> np.arange(_INNER, dtype=np.int16)[:, None] & 1
    return np.packbits(np.vstack([0 * digits[0], 0 * digits[0] + 1, digits]), axis=1)


@cache
def _counting_picks() -> NDArray[np.int64]:
    """For each binary digit of a row's number, and last for those too high ever to be 1."""
    inner = [(2 + digit, 0, 0) for digit in range(_INNER)]
    return np.array([*inner, *((0, 1 << bit, bit) for bit in range(63)), (0, 0, 0)], np.int64)
