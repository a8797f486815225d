"""Boolean functions as covers, and as flat tables with a bool per row.

A cube has a character per input: `1-0` is "the first is 1 and the third is 0".
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from .primes import prime_cubes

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


def coverage(cubes: NDArray[np.uint8]) -> Callable[[NDArray[np.bool_]], Flat]:
    """Return what gives `covered` for any choice among many cubes, which are a matrix."""
    numbers, is_row = np.zeros(len(cubes), np.int32), np.ones(len(cubes), bool)
    for column in cubes.T:
        numbers, is_row = 2 * numbers + (column & 1), is_row & (column != ord("-"))

    def rows_in(chosen: NDArray[np.bool_]) -> Flat:
        table = covered(as_cubes(cubes[np.flatnonzero(chosen & ~is_row)]), cubes.shape[1])
        table[numbers[np.flatnonzero(chosen & is_row)]] = True
        return table

    return rows_in


def flat(cover: Cover, width: int) -> Flat:
    return covered(cover.cubes, width) == cover.value


def width_of(table: Flat) -> int:
    return len(table).bit_length() - 1


def irredundant(on: Flat, off: Flat) -> tuple[str, ...]:
    """Cover `on` and none of `off`, with no cube or literal to spare."""
    return irredundant_each([on], [off])[0]


def irredundant_each(ons: Sequence[Flat], offs: Sequence[Flat]) -> list[tuple[str, ...]]:
    """The same for several tables of one size, which is much quicker than taking them in turn."""
    return [tuple(as_cubes(matrix)) for matrix in prime_cubes(ons, offs)]


def smaller_cover(on: Flat, off: Flat) -> Cover:
    """Cover the 1s or the 0s, whichever takes fewer cubes."""
    return smaller_covers([on], [off])[0]


def smaller_covers(ons: Sequence[Flat], offs: Sequence[Flat]) -> list[Cover]:
    found = prime_cubes([*ons, *offs], [*offs, *ons])
    return [
        Cover(tuple(as_cubes(min(ones, zeros, key=len))), len(ones) <= len(zeros))
        for ones, zeros in zip(found, found[len(ons) :], strict=False)
    ]


def as_matrix(cubes: Sequence[str], width: int) -> NDArray[np.uint8]:
    """Return shape (cubes, width), in ASCII."""
    return np.frombuffer("".join(cubes).encode(), np.uint8).reshape(len(cubes), width)


def as_cubes(matrix: NDArray[np.uint8]) -> list[str]:
    lines = np.full((len(matrix), matrix.shape[1] + 1), ord("\n"), np.uint8)
    lines[:, :-1] = matrix
    return lines.tobytes().decode().split("\n")[:-1]


def first_overlap(ours: Sequence[str], theirs: Sequence[str], width: int) -> tuple[int, int] | None:
    """Find a cube of each list such that the two share a row."""
    if not (ours and theirs):
        return None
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
