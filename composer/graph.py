"""The networkx graph under a circuit."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import networkx as nx

from ..gates import Neuron


class NeuronGraph(nx.DiGraph):
    """A neuron's node has a "bias" and a "gate" ("AND", or ""), and each edge a "weight"."""

    _node: dict[str, dict[str, Any]]
    _pred: dict[str, dict[str, dict[str, Any]]]
    _succ: dict[str, dict[str, dict[str, Any]]]
    __networkx_cache__: dict[Any, Any]

    def set_neuron(self, wire: str, neuron: Neuron, sources: Sequence[str]) -> None:
        """Add a neuron, or give one new weights on the same wires.

        This does what add_node and add_edge do, in under half their time.
        """
        self._node[wire] = {"bias": neuron.bias, "gate": neuron.gate}
        self._succ.setdefault(wire, {})
        edges = self._pred[wire] = {}
        for index, weight in enumerate(neuron.weights):
            source = sources[index]
            if source in edges:  # a wire given twice adds its weights
                edges[source]["weight"] += weight
            else:
                edges[source] = self._succ[source][wire] = {"weight": weight}
        self.__networkx_cache__.clear()


@contextmanager
def collector_paused() -> Iterator[None]:
    """Python's cycle collector would scan a growing graph again and again, doubling the time."""
    if not gc.isenabled():  # whoever paused it, in this thread or another, will resume it
        yield
        return
    try:
        gc.disable()
        yield
    finally:
        if gc.get_count()[0] > 100_000 and not gc.get_freeze_count():  # age them, with no scan
            gc.freeze()
            gc.unfreeze()
        gc.enable()
