"""Tidy the gates that Yosys has made, with arrays. A wire that it made up starts with $."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from ....base.arrays import Indices, distinct_rows, offsets, runs
from ....composer.netlists.netlist import Netlist
from ....logic.covers import Cover
from ....simulator.boolean import BUFFER, INVERTER

_INVERT = str.maketrans("01", "10")


def without_aliases(
    gates: Netlist, inputs: Collection[str], outputs: Collection[str]
) -> Netlist | None:
    """Give one name to wires that always agree: a port's if possible, or else one of the user's.

    Return None unless each wire has one driver, and no x or ring of aliases stands in the way.
    """
    is_input, is_output = (_marks([n in side for n in gates.names]) for side in (inputs, outputs))
    drivers = np.bincount(gates.drives, minlength=len(gates.names)) + is_input
    drivers[_marks([name == "$undef" for name in gates.names])] = 0
    if (drivers > 1).any() or not drivers[gates.reads].all():
        return None
    inverts = _uses(gates, INVERTER)
    passes, wires = inverts | _uses(gates, BUFFER), np.arange(len(gates.names))
    ends, roots = gates.drives[passes], 2 * wires  # each wire's source, and 1 if it is inverted
    roots[ends] = 2 * gates.reads[gates.starts[:-1][passes]] + inverts[passes]
    for _ in range(len(ends).bit_length()):  # each turn looks twice as far back
        roots = roots[roots // 2] ^ roots % 2
    if np.isin(roots // 2, ends).any():
        return None
    best = np.lexsort([_made_up(gates), ~is_output, ~is_input])[::-1]
    named = np.zeros(2 * len(wires), np.intp)
    named[roots[best]] = best  # the last stays
    # What passes a wire on now inverts its source, if it has that inverse's name, or else copies.
    own, reads = named[roots[ends]], named[roots[gates.reads]]
    inverts = (own == ends) & (roots[ends] % 2 == 1)
    reads[gates.starts[:-1][passes]] = named[roots[ends] ^ inverts]
    kinds, drives = gates.kinds.copy(), named[roots[gates.drives]]
    kinds[passes], drives[passes] = len(gates.parts) + inverts, ends
    kept = ~passes
    kept[passes] = inverts | is_output[ends] & (own != ends)
    gates = gates._replace(parts=[*gates.parts, BUFFER, INVERTER], kinds=kinds, reads=reads)
    return _only(gates, np.flatnonzero(kept), drives[kept])


def with_inverters_folded(gates: Netlist) -> Netlist:
    """Yosys makes a gate of every inversion. Fold in those that have no wire of the user's."""
    uses, inverts = np.arange(len(gates.kinds)), _uses(gates, INVERTER)
    made = np.full(len(gates.names), -1)  # the use that drives each made-up wire
    made[gates.drives] = np.where(_made_up(gates)[gates.drives], uses, -1)
    source = np.append(gates.reads, 0)[gates.starts[:-1]]  # of an inverter or a buffer
    copies = (inverts | _uses(gates, BUFFER)) & (made[source] >= 0)
    new = _only(gates, np.where(copies, made[source], uses), gates.drives)
    inner = made[new.reads]
    flips, readers = (inner >= 0) & inverts[inner], np.repeat(uses, np.diff(new.starts))
    masks = np.bincount(readers, flips << np.arange(len(flips)) - new.starts[readers], len(uses))
    facts = new.kinds, masks.astype(np.intp), copies & inverts
    kinds, firsts = distinct_rows(*facts)
    covers = [_flipped(new.parts[k], *rest) for k, *rest in np.c_[facts][firsts].tolist()]
    return new._replace(parts=covers, kinds=kinds, reads=np.where(flips, source[inner], new.reads))


def _flipped(cover: Cover, inputs: int, output: int) -> Cover:
    """Invert the inputs that have a bit in a mask, and perhaps the output."""
    cubes = (
        "".join(c.translate(_INVERT) if inputs >> k & 1 else c for k, c in enumerate(cube))
        for cube in cover.cubes
    )
    return Cover(tuple(cubes), cover.value != output)


def _only(gates: Netlist, uses: Indices, drives: NDArray) -> Netlist:
    fan_ins = np.diff(gates.starts)[uses]
    reads = gates.reads[runs(gates.starts[uses], fan_ins)]
    return gates._replace(
        kinds=gates.kinds[uses], drives=drives, starts=offsets(fan_ins), reads=reads
    )


def _uses(gates: Netlist, cover: Cover) -> NDArray[np.bool_]:
    return _marks([part == cover for part in gates.parts])[gates.kinds]


def _made_up(gates: Netlist) -> NDArray[np.bool_]:
    return _marks([name[0] == "$" for name in gates.names])


def _marks(marks: list[bool]) -> NDArray[np.bool_]:
    return np.array(marks, bool)
