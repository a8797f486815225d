"""Circuits from lists of cubes, as PLA, CSV and .truth files give them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..composer import Circuit
from ..composer.synthesis import WIDEST_COVER, Part, from_cover, from_table
from ..logic import CircuitError
from ..logic.covers import Cover, as_cubes, covered, first_overlap
from .design import Design
from .names import Namer

Output = tuple[str, Part, Sequence[int]]  # a name, its logic, and the inputs which that reads


class Cubes(NamedTuple):
    """Cubes and what they say of each output. Masks have shape (cubes, outputs)."""

    cubes: NDArray[np.uint8]  # (cubes, inputs), in ASCII
    lines: Sequence[int]
    on: NDArray[np.bool_]
    off: NDArray[np.bool_]
    free: NDArray[np.bool_]  # don't-care, which beats both
    elsewhere: bool | None  # the value of rows in no cube, or None for don't-care


def from_outputs(name: str, inputs: Sequence[str], outputs: Sequence[Output]) -> Circuit:
    design, namer = Design(name), Namer()
    for wire in (wires := namer.ports(inputs)):
        design.add_input(wire, 0)
    for output, part, reads in outputs:
        design.add(wire := namer.fresh(output), part, [wires[index] for index in reads], 0)
        design.add_output(output, wire, 0)
    return design.build()


def from_cubes(
    name: str,
    inputs: Sequence[str],
    outputs: Sequence[str],
    rows: Cubes,
    widest: int = WIDEST_COVER,
) -> Circuit:
    """An output that reads over `widest` inputs keeps the file's own cubes."""
    logic: list[Output] = []
    care: list[Output] = []
    all_count, specified = True, rows.cubes != ord("-")
    for index, output in enumerate(outputs):
        masks = [mask[:, index] for mask in (rows.on, rows.off, rows.free)]
        reads = np.flatnonzero(specified[masks[0] | masks[1] | masks[2]].any(axis=0)).tolist()
        on, off, free = (tuple(as_cubes(rows.cubes[mask][:, reads])) for mask in masks)
        width = len(reads)
        ones, zeros, ignored = (
            covered(c, width) if width <= widest else None for c in (on, off, free)
        )
        may_clash = ones is None or zeros is None or (ones & zeros).any()
        if may_clash and (clash := first_overlap(on, off, width)):
            lines = [rows.lines[np.flatnonzero(m)[k]] for m, k in zip(masks, clash, strict=False)]
            raise CircuitError(
                f"line {lines[0]} makes {output!r} 1 where line {lines[1]} makes it 0; correct one"
            )
        if ones is None or zeros is None or ignored is None:
            part = from_cover(Cover(off, False) if rows.elsewhere else Cover(on), width)
            counts = Cover(on + off) if rows.elsewhere is None else Cover(free, False)
            care_part = from_cover(counts, width)
            all_count &= counts == Cover((), False)
        else:
            ones, zeros = (
                (~zeros if rows.elsewhere else ones),
                (~ones if rows.elsewhere is False else zeros),
            )
            matters = (ones | zeros) & ~ignored
            part, care_part = (
                from_table(ones & matters, zeros & matters),
                from_table(matters, ~matters),
            )
            all_count &= bool(matters.all())
        logic.append((output, part, reads))
        care.append((output, care_part, reads))
    circuit = from_outputs(name, inputs, logic)
    if not all_count:
        same = [(port, *item[1:]) for port, item in zip(circuit.outputs, care, strict=True)]
        circuit.care = from_outputs("care", circuit.inputs, same)
    return circuit
