"""Prove that a network computes the logic of its neurons, on every row of bits."""

import math
import sys

from ..composer import Circuit, Wire
from ..gates.boolean import margin

_SIGMOID_ERROR = 1e-15  # in float64


def unproved_neuron(circuit: Circuit) -> Wire | None:
    """Return the first neuron that cannot be shown to read as its Boolean function, if any.

    One pass bounds how far each signal can be from its clean bit. A neuron's inputs and rounding
    move its z by at most `drift`. If that is under its margin, z keeps its sign, and what is left
    of the margin bounds the neuron in turn. A failure is no disproof.
    """
    errors = dict.fromkeys(circuit.inputs, 0.0)
    for wire, neuron, sources in circuit.neurons():
        drift = (
            (len(sources) + 1) * sys.float_info.epsilon * (abs(neuron.bias) + neuron.total_weight)
        )
        for weight, source in zip(neuron.weights, sources, strict=True):
            drift += abs(weight) * errors[source]
        if (left := margin(neuron) - drift) <= 0:
            return wire
        errors[wire] = 1 / (1 + math.exp(min(left, 700))) + _SIGMOID_ERROR
    return None
