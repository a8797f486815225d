"""Make gates of Boolean functions: one neuron where one will do, else two levels."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import compress, groupby, islice

import numpy as np

from ..gates import Gate, Neuron
from ..gates.gate import Add
from ..logic.covers import Cover, Flat, flat, smaller_covers
from .threshold import one_neuron, threshold_gate

WIDEST_COVER = 12  # past this many inputs, a cover keeps its own cubes

_AT_ONCE = 32
_Packed = tuple[int, bytes]  # the number of rows, and both tables
_SIGNS = {"1": 1, "0": -1, "-": 0}


@dataclass(frozen=True, eq=False)
class TwoLevels(Gate):
    """A gate that remembers its cover, from which planes.py makes the same neurons at once."""

    cover: Cover = field(kw_only=True, repr=False)


def from_table(on: Flat, off: Flat) -> Gate:
    """Rows that are in neither table do not matter."""
    return _remembered(_packed(on, off))


def from_tables(tables: Iterable[tuple[Flat, Flat]]) -> list[Gate]:
    """The same for many, which is quicker than taking them in turn."""
    wanted = [_packed(on, off) for on, off in tables]
    gates: dict[_Packed, Gate] = {}
    for _, same_size in groupby(sorted(set(wanted)), lambda table: table[0]):
        while some := list(islice(same_size, _AT_ONCE)):
            gates.update(zip(some, _solved(some), strict=True))
    return [gates[table] for table in wanted]


def _packed(on: Flat, off: Flat) -> _Packed:
    return len(on), np.packbits([on, off]).tobytes()


@lru_cache(maxsize=4096)
def _remembered(table: _Packed) -> Gate:
    return _solved([table])[0]


def _solved(packed: list[_Packed]) -> list[Gate]:
    bits = [np.unpackbits(np.frombuffer(both, np.uint8), count=2 * rows) for rows, both in packed]
    tables = [both.view(bool).reshape(2, -1) for both in bits]
    neurons = [one_neuron(on, off) for on, off in tables]
    rest = [table for table, neuron in zip(tables, neurons, strict=True) if not neuron]
    covers = iter(smaller_covers([on for on, _ in rest], [off for _, off in rest]))
    return [_one_level(neuron) if neuron else _two_levels(next(covers)) for neuron in neurons]


@lru_cache(maxsize=4096)
def from_cover(cover: Cover, width: int) -> Gate:
    if not cover.cubes:
        return _one_level(cube_gate("-" * width, not cover.value))
    if len(cover.cubes) == 1:
        return _one_level(cube_gate(cover.cubes[0], cover.value))
    if width > WIDEST_COVER:
        return _two_levels(cover)
    on = flat(cover, width)
    return from_table(on, ~on)


def cube_gate(cube: str, value: bool = True) -> Neuron:
    """Return one neuron that is `value` on the cube. An inverted input has a negative weight."""
    if value:
        return threshold_gate(tuple(map(_SIGNS.__getitem__, cube)), cube.count("1"))
    return threshold_gate(tuple(-_SIGNS[c] for c in cube), 1 - cube.count("1"))


def _one_level(neuron: Neuron) -> Gate:
    """An input that makes no difference gets no wire."""
    lean = Neuron(list(filter(None, neuron.weights)), neuron.bias, neuron.role)

    def schematic(add: Add, *wires: int) -> int:
        return add(lean, *compress(wires, neuron.weights))

    return Gate(neuron.role.label, "", schematic, len(neuron.weights))


def _two_levels(cover: Cover) -> Gate:
    """Make a neuron of each cube, and one more that joins them."""

    def schematic(add: Add, *wires: int) -> int:
        terms: dict[tuple[int, str], None] = {}  # each with its value when its cube is false
        for cube in dict.fromkeys(cover.cubes):
            literals, read = cube.replace("-", ""), list(compress(wires, map(_SIGNS.get, cube)))
            if len(read) == 1:
                terms[read[0], "1" if literals == "0" else "0"] = None
            else:
                terms[add(cube_gate(literals), *read), "0"] = None
        in_no_cube = "".join(value for _, value in terms)
        return add(cube_gate(in_no_cube, not cover.value), *(wire for wire, _ in terms))

    return TwoLevels("cover", "", schematic, len(cover.cubes[0]), shares=True, cover=cover)
