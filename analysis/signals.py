"""Every signal of a network on rows of bits: what it reads as, and how cleanly."""

from itertools import starmap

import numpy as np
from numpy.typing import NDArray

from ..base.arrays import Indices, spans
from ..composer import Circuit
from ..composer.wiring import Wiring
from ..gates.activations import LOGIT, NUDGE, SIGMOID, sigmoid
from ..logic.rows import Bits
from ..simulator import Network
from ..simulator.margins import CLEAN
from .formulas import gate_formula


def every_z(network: Network, rows: Bits) -> NDArray:
    """Return shape (signals, rows), for the inputs and then the neurons.

    Each z is less its neuron's threshold, so any signal reads as 1 where this is 0 or more.
    """
    z, backend = np.empty((len(network.names), len(rows))), network.backend_for(len(rows))
    for some in starmap(slice, spans(len(rows), len(z))):
        given = network.levelled(rows[some])
        z[network.signals(neurons=True), some] = network.leads(given, True, backend).T
    z[: len(network.inputs)] = np.where(rows.T, np.inf, -np.inf)
    return z


def values_of(wiring: Wiring, z: NDArray, signals: Indices) -> NDArray:
    """Return the values of some neurons, as shape (signals, rows), given `every_z`."""
    values, kinds = z[signals], wiring.kinds[signals - wiring.inputs]
    for number, kind in enumerate(wiring.activations):
        values[kinds == number] = kind(values[kinds == number] + kind.threshold)
    return values


def cleanness(wiring: Wiring, z: NDArray) -> tuple[NDArray, NDArray, NDArray[np.bool_]]:
    """For each neuron: its least |z|, the furthest that it is from its bit, and is that clean?"""
    z = z[wiring.inputs :]
    above = z.min(axis=1, where=z >= 0, initial=np.inf)  # np.abs would copy a large array
    below = z.max(axis=1, where=z < 0, initial=-np.inf)
    margins, errors = np.minimum(above, -below), np.zeros(len(z))
    for number, kind in enumerate(wiring.activations):
        ours, kind = wiring.kinds == number, SIGMOID if kind == LOGIT else kind
        if kind.is_ramp:
            bits = np.where(z[ours] >= 0, kind.high, kind.low)
            errors[ours] = np.abs(kind(z[ours] + kind.threshold) - bits).max(axis=1)
        elif not kind.is_step:
            errors[ours] = (kind.high - kind.low) * sigmoid(-kind.steepness * margins[ours])
    margins[margins <= NUDGE] *= wiring.each("tie")[margins <= NUDGE]  # `leads` nudges a tie
    return margins, errors, errors < CLEAN * (wiring.each("high") - wiring.each("low"))


def follows_its_logic(network: Network, bits: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """For each signal: would it read the same on every row if its inputs were rounded to bits?"""
    wiring, follows = network.wiring.on_bits(), np.ones(len(bits), bool)
    if network.is_proved(neurons=True):
        return follows
    one_layer = wiring._replace(inputs=len(bits), levels=np.ones_like(wiring.levels))
    apart = Network.of_wiring(one_layer, len(bits) + np.arange(len(wiring.biases)))
    for some in starmap(slice, spans(bits.shape[1], len(bits))):
        z = apart.z(bits[:, some].T, backend=network.backend_for(bits.shape[1]))
        follows[wiring.inputs :] &= ((z.T >= 0) == bits[wiring.inputs :, some]).all(axis=1)
    return follows


def gate_formulas(circuit: Circuit, chosen: set[int] | None = None) -> dict[int, str]:
    """Write what each neuron, by its signal, computes when those that it reads are clean bits."""
    names, body = list(circuit.wires), circuit.body.on_bits()
    return {
        signal: gate_formula(neuron, [names[source] for source in sources])
        for signal, (neuron, sources) in enumerate(body.neurons(), len(circuit.inputs))
        if chosen is None or signal in chosen
    }
