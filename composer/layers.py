"""The layered view of a circuit: Θ matrices."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..gates import Neuron
from ..logic import CircuitError, limits
from ..logic.errors import counted, located
from ..logic.ports import count_ports, expand
from .circuit import Circuit, Wire
from .graph import collector_paused


class Layer(NamedTuple):
    """Units that read only the layer before, or the inputs.

    `theta` has a row per unit, and columns for the bias and then each unit of the layer before.
    A unit marked in `identity` has no sigmoid: it carries a wire that skips this layer. A sigmoid
    buffer in its place would change the results of any network that is not saturated.
    """

    units: list[Wire]
    theta: NDArray[np.float64]
    identity: list[bool]


@collector_paused()
def layers(circuit: Circuit) -> list[Layer]:
    """Return a layer per level. The last starts with the outputs' wires, in order, once each."""
    level = circuit.levels()
    depth = max(level.values(), default=0)
    last = {
        w: max((level[t] - 1 for t in to), default=level[w]) for w, to in circuit.graph.adjacency()
    }
    last.update(dict.fromkeys(circuit.drivers.values(), depth))

    arrivals = np.bincount(np.array([level[wire] for wire in last], int), minlength=depth + 2)
    departures = np.bincount(np.array(list(last.values()), int) + 1, minlength=depth + 2)
    widths = np.cumsum(arrivals - departures)[: depth + 1]
    entries = int(widths[1:] @ (widths[:-1] + 1))
    limits.check(
        entries, limits.THETA_ENTRIES, "matrix entries", "keep it sparse, as .json and .onnx do"
    )

    units: list[list[Wire]] = [list(circuit.inputs), *([] for _ in range(depth))]
    for wire in sorted(last, key=level.__getitem__, reverse=True):
        for layer in range(max(1, level[wire]), last[wire] + 1):
            units[layer].append(wire)
    if depth:
        units[depth] = list(dict.fromkeys([*circuit.drivers.values(), *units[depth]]))

    result, neurons = [], {wire: (neuron, sources) for wire, neuron, sources in circuit.neurons()}
    for layer in range(1, depth + 1):
        column = {wire: index for index, wire in enumerate(units[layer - 1], 1)}
        theta = np.zeros((len(units[layer]), 1 + len(column)))
        identity = [level[wire] < layer for wire in units[layer]]
        for row, wire, carried in zip(theta, units[layer], identity, strict=True):
            if carried:
                row[column[wire]] = 1
            else:
                neuron, sources = neurons[wire]
                row[[0, *(column[source] for source in sources)]] = neuron.bias, *neuron.weights
        result.append(Layer(units[layer], theta, identity))
    return result


def from_theta(
    inputs: Sequence[str] | None,
    theta: Sequence[Sequence[Sequence[float]] | NDArray],
    outputs: Sequence[str] | None,
    name: str = "circuit",
) -> Circuit:
    """Make a circuit from a matrix per layer, with a row per neuron and the bias first.

    Hidden neuron 2 of the first matrix is named `h1_2`. A weight of 0 is still a wire.
    Ports without names become x1, x2, ... and y1, y2, ...
    """
    if len(theta) == 0 or not all(map(len, theta)):
        raise CircuitError("give at least one matrix, and each a row per neuron")
    limits.check_size(sum(map(len, theta)), sum(len(matrix) * len(matrix[0]) for matrix in theta))
    inputs = [f"x{n}" for n in range(1, len(theta[0][0]))] if inputs is None else inputs
    outputs = [f"y{n + 1}" for n in range(len(theta[-1]))] if outputs is None else outputs
    circuit = Circuit(name)
    count_ports(*outputs)
    wires = circuit.add_inputs(*inputs)
    names = [bit for output in outputs for bit in expand(output)]
    if len(theta[-1]) != len(names):
        rows = counted(len(theta[-1]), "row")
        wanted = counted(len(names), "output")
        raise CircuitError(f"the last matrix has {rows} for {wanted}; name one output per row")
    circuit.reserved = set(names)
    for layer, matrix in enumerate(theta, 1):
        previous, wires = wires, []
        for index, row in enumerate(matrix):
            with located(f"matrix {layer}, row {index + 1}"):
                if len(row) != 1 + len(previous):
                    raise CircuitError(
                        f"there are {counted(len(row), 'number')}; give {1 + len(previous)}: "
                        "the bias, then a weight for each unit of the layer before"
                    )
                named = layer == len(theta) and names[index] not in circuit.graph
                wire = names[index] if named else circuit.fresh(f"h{layer}_{index + 1}")
                wires.append(circuit.add(Neuron(list(row[1:]), row[0]), *previous, name=wire))
    circuit.reserved = ()
    unused = iter(wires)
    for output in outputs:
        circuit.add_output(output, *(next(unused) for _ in expand(output)))
    return circuit
