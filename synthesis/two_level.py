"""Circuits from lists of cubes, as PLA, CSV and .truth files give them."""

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base import CircuitError, limits
from ..base.errors import listing
from ..base.names import Namer
from ..composer import Circuit
from ..composer.netlists.flatten import flatten
from ..composer.netlists.netlist import Netlist, Port, Use
from ..gates import ZERO, Gate
from ..logic.covers import Cover, Flat, as_cubes, coverage, first_overlap
from .functions import WIDEST_COVER, from_cover, from_tables
from .planes import with_planes

Output = tuple[str, Gate, Sequence[int]]  # a name, its logic, and the inputs which that reads


class Cubes(NamedTuple):
    """Cubes and what they say of each output. Masks have shape (cubes, outputs)."""

    cubes: NDArray[np.uint8]  # (cubes, inputs), in ASCII
    lines: Sequence[int]
    on: NDArray[np.bool_]
    off: NDArray[np.bool_]
    free: NDArray[np.bool_]  # don't-care, which beats both
    elsewhere: bool | None  # the value of rows in no cube, or None for don't-care
    inverted: Collection[int] = ()  # the outputs whose complements the cubes describe


def from_outputs(name: str, inputs: Sequence[str], outputs: Sequence[Output]) -> Circuit:
    """Name the ports as in any netlist, with a constant for each output. Then put in the logic."""
    wires = (namer := Namer()).ports(inputs)
    uses: list[Use] = [(wire, Port.INPUT, (), 0) for wire in wires]
    for output, _, _ in outputs:
        uses += (wire := namer.fresh(output), ZERO, (), 0), (output, Port.OUTPUT, [wire], 0)
    return with_planes(flatten(name, Netlist.of(uses)), [output[1:] for output in outputs])


def from_cubes(
    name: str, inputs: list[str], outputs: list[str], rows: Cubes, widest: int = WIDEST_COVER
) -> Circuit:
    """An output that reads over `widest` inputs keeps the file's own cubes."""
    specified = rows.cubes != ord("-")
    masks = np.array([mask.T for mask in (rows.on, rows.off, rows.free)]).swapaxes(0, 1)
    used, widths = (rows.on | rows.off | rows.free).T, specified.sum(axis=1, dtype=np.int32)
    # Each output reads at least the inputs of its widest cube.
    limits.check_size(0, sum(int((widths * mask).max(initial=0)) for mask in used))
    specified = np.packbits(specified.T.copy(), axis=1)
    reads = [np.flatnonzero((specified & np.packbits(u)).any(axis=1)).tolist() for u in used]
    rows_in = lru_cache(8)(lambda *columns: coverage(rows.cubes[:, columns]))

    def spelled(index: int) -> list[tuple[str, ...]]:
        return [tuple(as_cubes(rows.cubes[mask][:, reads[index]])) for mask in masks[index]]

    def check(index: int, on: Sequence[str], off: Sequence[str]) -> None:
        if clash := first_overlap(on, off, len(reads[index])):
            one, zero = (np.array(rows.lines)[masks[index, side]][clash[side]] for side in (0, 1))
            raise CircuitError(
                f"line {one} makes {outputs[index]!r} 1 where line {zero} makes it 0; correct one, "
                f"or the choice of inputs ({listing(inputs, 6)})"
            )

    wide: dict[int, list[Gate]] = {}

    def tables() -> Iterator[tuple[Flat, Flat]]:
        """Yield each narrow output's value, and then where that counts."""
        for index, columns in enumerate(reads):
            inverted = index in rows.inverted
            if len(columns) > widest:
                on, off, free = spelled(index)
                check(index, on, off)
                value = Cover(off, inverted) if rows.elsewhere else Cover(on, not inverted)
                counts = Cover(on + off) if rows.elsewhere is None else Cover(free, False)
                wide[index] = [from_cover(cover, len(columns)) for cover in (value, counts)]
                continue
            on, off, free = map(rows_in(*columns), masks[index])
            if (on & off).any():
                check(index, *spelled(index)[:2])
            ones = (~off if rows.elsewhere else on) ^ inverted
            matters = on | off if rows.elsewhere is None else ~free
            yield from [(ones & matters, ~ones & matters), (matters, ~matters)]

    narrow = iter(from_tables(tables()))
    gates = [wide.get(k) or [next(narrow), next(narrow)] for k in range(len(outputs))]
    logic, care = ([pair[side] for pair in gates] for side in (0, 1))
    circuit = from_outputs(name, inputs, list(zip(outputs, logic, reads, strict=True)))
    if not all(gate.name == "ONE" for gate in care):
        same = list(zip(circuit.outputs, care, reads, strict=True))
        circuit.care = from_outputs("care", circuit.inputs, same)
    return circuit
