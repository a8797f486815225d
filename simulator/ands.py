"""Logic as two-input ANDs, for the bitwise simulator, the SAT solver and AIGER files.

Node 0 is false, then come the inputs, and then the ANDs, each after those that it reads.
A literal is twice a node's number, plus 1 for its inverse. So literal 1 is true.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..composer.wiring import Wiring
from ..gates import Neuron
from ..logic.covers import literals
from .boolean import WIDEST_COVER, Node, as_logic
from .margins import Floats, row_sums

Literals = NDArray[np.intp]
Pairs = dict[int, tuple[int, int]]  # the two literals that each AND node reads, in order


class AndGraph:
    """Builds ANDs one at a time, and never the same one twice."""

    def __init__(self, inputs: int) -> None:
        self.inputs = list(range(2, 2 * inputs + 2, 2))
        self.ands: dict[tuple[int, int], int] = {}

    def both(self, a: int, b: int) -> int:
        low, high = (a, b) if a < b else (b, a)
        if low == 0 or low ^ 1 == high:
            return 0
        if low in (1, high):
            return high
        return self.ands.setdefault((high, low), 2 * (len(self.inputs) + len(self.ands) + 1))

    def pairs(self) -> Pairs:
        return {literal >> 1: pair for pair, literal in self.ands.items()}

    def all(self, terms: list[int]) -> int:
        if len(terms) <= 2:
            return reduce(self.both, terms) if terms else 1
        half = len(terms) // 2
        return self.both(self.all(terms[:half]), self.all(terms[half:]))

    def differ(self, a: int, b: int) -> int:
        return 1 ^ self.both(1 ^ self.both(a, b ^ 1), 1 ^ self.both(a ^ 1, b))

    def add(self, nodes: Iterable[Node], reads: list[int] | None = None) -> list[int]:
        """Add logic on the inputs, or on other literals. Return that of each of its signals."""
        signals = list(self.inputs if reads is None else reads)
        for (cubes, value), sources in nodes:
            outside = [
                1 ^ self.all([signals[s] ^ (not high) for s, high in literals(cube, sources)])
                for cube in cubes
            ]
            signals.append(self.all(outside) ^ value)
        return signals


class Ands(NamedTuple):
    """A whole network's logic, as arrays."""

    inputs: int
    pairs: Literals  # (ANDs, 2)
    signals: Literals  # of the wiring's inputs and neurons


def as_ands(wiring: Wiring) -> Ands:
    """Work out each kind of neuron once, and stamp out copies."""
    wiring = wiring.on_bits()
    kinds = [
        (neurons[members], wires[members], *_pattern(neuron))
        for neurons, wires in wiring.groups(by_level=False)
        for neuron, members in _kinds(wiring.weights[wires], wiring.biases[neurons])
    ]
    sizes, inverted = np.zeros((2, len(wiring.biases)), np.intp)
    for neurons, _, pattern, is_inverted in kinds:
        sizes[neurons], inverted[neurons] = len(pattern), is_inverted
    ends = np.cumsum(sizes)
    signals = np.append(2 * np.arange(1, wiring.inputs + 1), 2 * (wiring.inputs + ends) + inverted)
    pairs = np.empty((sizes.sum(), 2), np.intp)
    for neurons, wires, pattern, _ in kinds:
        own = ends[neurons, None] + np.arange(-len(pattern), 0)
        false, sources = 0 * own[:, :1], signals[wiring.sources[wires]]
        local = np.hstack([false, sources, 2 * (1 + wiring.inputs + own)])
        pairs[own] = local[:, pattern >> 1] ^ pattern & 1
    return Ands(wiring.inputs, pairs, signals)


def _kinds(weights: Floats, biases: Floats) -> Iterator[tuple[Neuron, NDArray[np.intp]]]:
    """Group neurons by their truth tables or, if they are wide, by their weights."""
    if weights.shape[1] <= WIDEST_COVER:
        keys = np.packbits(biases + row_sums(weights.T) >= 0, axis=0).T
    else:
        keys = np.c_[weights, biases]
    keys = np.ascontiguousarray(keys).view(f"S{keys[0].nbytes}")[:, 0]
    order = np.argsort(keys, kind="stable")
    for members in np.split(order, np.flatnonzero(keys[order][1:] != keys[order][:-1]) + 1):
        yield Neuron(weights[members[0]].tolist(), biases.item(members[0])), members


@lru_cache(maxsize=256)
def _pattern(neuron: Neuron) -> tuple[Literals, int]:
    """Return a neuron's ANDs, and whether its result is the inverse of the last."""
    graph = AndGraph(len(neuron.weights))
    result, pairs = graph.add(as_logic(neuron))[-1], list(graph.ands)
    if pairs and graph.ands[pairs[-1]] == result & ~1:
        return np.array(pairs), result & 1
    return np.array([*pairs, (result, 1)]), 0
