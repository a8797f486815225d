"""A network's true logic: what its outputs are, read as bits."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..base import CircuitError, limits
from ..base.errors import notices, option
from ..composer import Circuit
from ..logic.covers import Cover, Flat, smaller_cover
from .boolean import Node, as_logic
from .network import Network


class Logic(NamedTuple):
    """Signals are numbered: the circuit's inputs, then the nodes, each after those it reads."""

    nodes: list[Node]
    names: list[str]  # of the signals; they may repeat
    drivers: list[int]  # the signal for each output; one that is an input has that input's

    def gates(self) -> Iterator[tuple[str, Cover, list[str]]]:
        """Yield each node's name, its cover, and the names that it reads."""
        names, inputs = self.names, len(self.names) - len(self.nodes)
        for name, (cover, sources) in zip(names[inputs:], self.nodes, strict=True):
            yield name, cover, [names[source] for source in sources]


def true_logic(circuit: Circuit) -> Logic:
    """Take a gate per neuron where that is proved right, and otherwise the truth table."""
    network = Network(circuit)
    if not len(unproved := np.flatnonzero(network.proof.margins <= 0)):
        return _by_neuron(circuit)
    reason = f"Neuron {network.names[unproved[0]]!r} cannot be shown to follow its logic"
    if len(circuit.inputs) > limits.COVER_INPUTS:
        raise CircuitError(
            f"{reason}, and with over {limits.COVER_INPUTS} inputs the logic cannot be taken from "
            f"a table; try a larger {option('scale')}, or keep the weights in .json, .npz or .onnx"
        )
    notices.info("%s, so the logic is taken from the truth table.", reason)
    return _by_table(circuit)


def flat_tables(circuit: Circuit) -> list[Flat]:
    """Return each output's value on every row."""
    table = Network(circuit).truth_table()
    return [np.unpackbits(packed, count=table.count).view(bool) for packed in table.packed]


def _by_table(circuit: Circuit) -> Logic:
    nodes: list[Node] = []
    names, signal = list(circuit.inputs), dict(circuit.inputs.position)
    for (output, wire), on in zip(circuit.drivers.items(), flat_tables(circuit), strict=True):
        if wire not in signal:
            signal[wire] = len(names)
            nodes.append(Node(smaller_cover(on, ~on), tuple(range(len(circuit.inputs)))))
            names.append(output)
    return Logic(nodes, names, [signal[wire] for wire in circuit.drivers.values()])


def _by_neuron(circuit: Circuit) -> Logic:
    nodes: list[Node] = []
    names, signal = list(circuit.inputs), list(range(len(circuit.inputs)))
    neurons = circuit.body.on_bits().neurons()
    for wire, (neuron, sources) in zip(circuit.wires.neurons, neurons, strict=True):
        local, steps = [signal[source] for source in sources], as_logic(neuron)
        for number, (cover, reads) in enumerate(steps, 1):
            nodes.append(Node(cover, tuple([local[index] for index in reads])))
            local.append(len(names))
            names.append(wire if number == len(steps) else f"{wire}.{number}")
        signal.append(local[-1])
    return Logic(nodes, names, [signal[output] for output in circuit.output_signals])
