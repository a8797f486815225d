"""Boolean functions as covers, and as flat tables with a bool per row.

A cube has a character per input: `1-0` is "the first is 1 and the third is 0".
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")
Flat = NDArray[np.bool_]

_INDEX = {"0": 0, "1": 1, "-": slice(None)}


class Cover(NamedTuple):
    """A function that is `value` on these cubes, and the opposite elsewhere."""

    cubes: tuple[str, ...]
    value: bool = True


def literals(cube: str, inputs: Sequence[T]) -> list[tuple[T, bool]]:
    """Return the inputs that a cube reads, each with the value that it needs."""
    return [(wire, c == "1") for wire, c in zip(inputs, cube, strict=True) if c != "-"]


def covered(cubes: Sequence[str], width: int) -> Flat:
    """Return the rows that lie in any of the cubes."""
    table = np.zeros(2**width, bool)
    table[[int(cube or "0", 2) for cube in cubes if "-" not in cube]] = True
    by_input = table.reshape((2,) * width)
    for cube in cubes:
        if "-" in cube:
            by_input[tuple(map(_INDEX.__getitem__, cube))] = True
    return table


def flat(cover: Cover, width: int) -> Flat:
    return covered(cover.cubes, width) == cover.value


def width_of(table: Flat) -> int:
    return len(table).bit_length() - 1


def irredundant(on: Flat, off: Flat) -> tuple[str, ...]:
    """Cover `on` and none of `off`, with no cube or literal to spare (Minato and Morreale)."""

    @cache
    def cover(must: int, may: int, width: int) -> tuple[list[str], int]:
        """Tables are integers here, with row r as bit r. Return the cubes, and their table."""
        if not must:
            return [], 0
        if may.bit_count() == 1 << width:
            return ["-" * width], may
        half = 1 << width - 1
        low = (1 << half) - 1
        must0, must1, may0, may1 = must & low, must >> half, may & low, may >> half
        zeros, done0 = cover(must0 & ~may1, may0, width - 1)
        ones, done1 = cover(must1 & ~may0, may1, width - 1)
        either, done = cover(must0 & ~done0 | must1 & ~done1, may0 & may1, width - 1)
        cubes = ["0" + c for c in zeros] + ["1" + c for c in ones] + ["-" + c for c in either]
        return cubes, done0 | done | (done1 | done) << half

    must, may = (int.from_bytes(np.packbits(t, bitorder="little"), "little") for t in (on, ~off))
    return tuple(cover(must, may, width_of(on))[0])


def smaller_cover(on: Flat, off: Flat) -> Cover:
    """Cover the 1s or the 0s, whichever takes fewer cubes."""
    ones, zeros = irredundant(on, off), irredundant(off, on)
    return Cover(ones) if len(ones) <= len(zeros) else Cover(zeros, False)


def as_matrix(cubes: Sequence[str], width: int) -> NDArray[np.uint8]:
    """Return shape (cubes, width), in ASCII."""
    return np.frombuffer("".join(cubes).encode(), np.uint8).reshape(len(cubes), width)


def as_cubes(matrix: NDArray[np.uint8]) -> list[str]:
    text, width = matrix.tobytes().decode(), matrix.shape[1]
    return [text[row * width : (row + 1) * width] for row in range(len(matrix))]


def first_overlap(ours: Sequence[str], theirs: Sequence[str], width: int) -> tuple[int, int] | None:
    """Find a cube of each list such that the two share a row."""
    position = {cube: index for index, cube in enumerate(theirs)}
    for index, cube in enumerate(ours):
        if cube in position:
            return index, position[cube]
    for swap, (cubes, others) in enumerate([(ours, theirs), (theirs, ours)]):
        matrix = as_matrix(others, width)
        for index, cube in enumerate(cubes):
            if "-" in cube:  # "0" and "1" differ in their lowest bit alone
                meeting = np.flatnonzero(((matrix ^ as_matrix([cube], width)) != 1).all(axis=1))
                if len(meeting):
                    return (int(meeting[0]), index) if swap else (index, int(meeting[0]))
    return None
