"""A circuit lowered to arrays."""

from collections.abc import Iterator
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..composer import Circuit, Wire
from ..logic import CircuitError, limits

Indices = NDArray[np.intp]

_GROUP_WIRES = 2**16


class Wiring(NamedTuple):
    """Signals are numbered: the inputs, then the neurons, each after those that it reads.

    Neuron k has the wires from `starts[k]` up to `starts[k + 1]`, each with a source and a weight.
    """

    inputs: int
    starts: NDArray[np.intp]
    sources: NDArray[np.intp]
    weights: NDArray[np.float64]
    biases: NDArray[np.float64]
    levels: NDArray[np.intp]  # of each neuron

    def groups(self, by_level: bool = True) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
        """Yield the neurons of each level and fan-in, with their wires as (neurons, fan-in).

        Without `by_level`, only the fan-in is shared, and a group has a bounded size.
        """
        fan_ins = np.diff(self.starts)
        parts = self.levels if by_level else self.starts[:-1] // _GROUP_WIRES
        keys = parts * (len(self.sources) + 1) + fan_ins
        order = np.argsort(keys, kind="stable")
        for neurons in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
            if len(neurons):
                yield neurons, self.starts[neurons, None] + np.arange(int(fan_ins[neurons[0]]))

    def parameters(self) -> NDArray[np.float64]:
        return np.append(self.weights, self.biases)

    def per_neuron(self, terms: NDArray) -> NDArray:
        """Sum a number for each wire over each neuron's wires."""
        return np.bincount(self.readers(), terms, len(self.biases))

    def totals(self) -> NDArray[np.float64]:
        """Return each neuron's |bias| + Σ|weight|."""
        return self.per_neuron(np.abs(self.weights)) + np.abs(self.biases)

    def readers(self) -> NDArray[np.intp]:
        """Return the neuron that each wire goes into."""
        return np.repeat(np.arange(len(self.biases)), np.diff(self.starts))


def lower(circuit: Circuit) -> tuple[Wiring, dict[Wire, int]]:
    """Return a circuit's wiring, and the number of each of its signals."""
    feeds = dict(circuit.graph.reverse(copy=False).adjacency())
    for name in circuit.inputs:
        del feeds[name]
    number = {wire: index for index, wire in enumerate(chain(circuit.inputs, feeds))}
    edges = chain.from_iterable(edges.values() for edges in feeds.values())
    biases = (node["bias"] for _, node in circuit.graph.nodes(data=True) if node)
    try:
        levels = circuit.levels()
    except KeyError:
        raise CircuitError("the graph was rewired by hand; add wires with Circuit.add") from None
    wiring = Wiring(
        inputs=len(circuit.inputs),
        starts=np.cumsum(np.fromiter(chain([0], map(len, feeds.values())), np.intp)),
        sources=np.fromiter(map(number.__getitem__, chain.from_iterable(feeds.values())), np.intp),
        weights=np.fromiter(map(itemgetter("weight"), edges), np.float64),
        biases=np.fromiter(biases, np.float64),
        levels=np.fromiter(map(levels.__getitem__, feeds), np.intp),
    )
    if not (np.abs(wiring.parameters()) <= limits.WEIGHT).all():
        raise CircuitError(
            f"the graph has a weight or bias that is no number within ±{limits.WEIGHT:g}"
        )
    return wiring, number
