"""The layered view of a circuit: Θ matrices."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base import CircuitError, limits
from ..base.errors import counted, located
from ..base.names import Namer
from ..gates import Neuron
from ..gates.activations import BITS, LINEAR, SIGMOID, Activation, Levels, Named, per_layer
from ..logic.ports import count_ports, expand
from .circuit import Circuit, Wire


class Layer(NamedTuple):
    """Units that read only the layer before, or the inputs.

    `theta` has a row per unit, and columns for the bias and then each unit of the layer before.
    A unit marked in `identity` is linear, and carries a wire that skips this layer. A sigmoid
    buffer in its place would change the results of any network that is not saturated.
    """

    units: list[Wire]
    theta: NDArray[np.float64]
    identity: list[bool]
    activations: list[Activation]


def layers(circuit: Circuit) -> list[Layer]:
    """Return a layer per level. The last starts with the outputs' wires, in order, once each."""
    wiring, names, outputs = circuit.wiring, list(circuit.wires), circuit.output_signals
    level = np.append(np.zeros(wiring.inputs, np.intp), wiring.levels)
    last, depth = level.copy(), level.max(initial=0)  # the last layer that holds each signal
    np.maximum.at(last, wiring.sources, wiring.levels[wiring.readers()] - 1)
    last[outputs] = depth
    arrivals, departures = (np.bincount(at, minlength=depth + 2) for at in (level, last + 1))
    widths = np.cumsum(arrivals - departures)[: depth + 1]
    fix = "keep it sparse, as .json and .onnx do"
    limits.check(int(widths[1:] @ (widths[:-1] + 1)), limits.THETA_ENTRIES, "matrix entries", fix)

    result, units, column = [], np.arange(wiring.inputs), np.zeros_like(level)
    by_level = np.split(np.argsort(level, kind="stable"), np.cumsum(arrivals))
    for layer in range(1, depth + 1):
        column[before := units] = 1 + np.arange(len(units))
        units = np.append(by_level[layer], before[last[before] >= layer])
        if layer == depth:
            units = np.array(list(dict.fromkeys([*outputs, *units])))
        theta, carried = np.zeros((len(units), 1 + len(before))), level[units] < layer
        theta[carried, column[units[carried]]] = 1
        activations = [LINEAR] * len(units)
        for row in np.flatnonzero(~carried):
            wires = wiring.wires(neuron := units[row] - wiring.inputs)
            activations[row] = wiring.activation(neuron)
            theta[row, 0] = wiring.biases[neuron]
            theta[row, column[wiring.sources[wires]]] = wiring.weights[wires]
        result.append(Layer([names[unit] for unit in units], theta, carried.tolist(), activations))
    return result


def from_theta(
    inputs: Sequence[str] | None,
    theta: Sequence[Sequence[Sequence[float]] | NDArray],
    outputs: Sequence[str] | None,
    name: str = "circuit",
    activation: Named | Sequence[Named] = SIGMOID,
    levels: Levels = BITS,
) -> Circuit:
    """Make a circuit from a matrix per layer, with a row per neuron and the bias first.

    Hidden neuron 2 of the first matrix is named `h1_2`. A weight of 0 is still a wire.
    Ports without names become x1, x2, ... and y1, y2, ... `activation` is one, or one for each
    layer. `levels` are the values of false and true, for the inputs and for steps.
    """
    if len(theta) == 0 or not all(map(len, theta)):
        raise CircuitError("give at least one matrix, and each a row per neuron")
    limits.check_size(sum(map(len, theta)), sum(len(matrix) * len(matrix[0]) for matrix in theta))
    inputs = [f"x{n}" for n in range(1, len(theta[0][0]))] if inputs is None else inputs
    outputs = [f"y{n + 1}" for n in range(len(theta[-1]))] if outputs is None else outputs
    circuit = Circuit(name, levels=levels)
    kinds = [k.between(levels) if k.is_step else k for k in per_layer(activation, len(theta))]
    count_ports(*outputs)
    wires = circuit.add_inputs(*inputs)
    names = [bit for output in outputs for bit in expand(output)]
    if len(theta[-1]) != len(names):
        rows = counted(len(theta[-1]), "row")
        wanted = counted(len(names), "output")
        raise CircuitError(f"the last matrix has {rows} for {wanted}; name one output per row")
    namer = Namer(taken=[*wires, *names])
    for layer, matrix in enumerate(theta, 1):
        previous, wires = wires, []
        for index, row in enumerate(matrix):
            with located(f"matrix {layer}, row {index + 1}"):
                if len(row) != 1 + len(previous):
                    raise CircuitError(
                        f"it has {counted(len(row), 'number')}; give {1 + len(previous)}: "
                        "the bias, then a weight for each unit of the layer before"
                    )
                named = layer == len(theta) and names[index] not in circuit.wires
                wire = names[index] if named else namer.fresh(f"h{layer}_{index + 1}")
                neuron = Neuron(list(row[1:]), row[0], activation=kinds[layer - 1])
                wires.append(circuit.add(neuron, *previous, name=wire))
    unused = iter(wires)
    for output in outputs:
        circuit.add_output(output, *(next(unused) for _ in expand(output)))
    return circuit
