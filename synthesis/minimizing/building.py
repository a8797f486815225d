"""Make a circuit of a network with whole weights."""

import math
from functools import cache

import numpy as np

from ...base.names import Namer
from ...composer import Circuit
from ...composer.storage.body import Body
from ...composer.storage.wires import Wires
from ...gates import Neuron
from ...gates.activations import SIGMOID, Activation
from ...gates.library import WEIGHT
from ...gates.role import Role
from ..threshold import threshold_gate
from .net import Net

_HEAVIEST_BARE = 2**24  # Σ|weight|; past that, rounding could move a z of just 0


def as_circuit(net: Net, like: Circuit, kind: Activation) -> Circuit:
    """The result has the ports of `like`. A neuron that drives an output is named after it."""
    totals = {neuron: sum(map(abs, form.values())) for neuron, form in net.forms.items()}
    new, namer = Circuit(like.name, levels=like.input_levels), Namer(taken=like.inputs)
    wires = dict(enumerate(new.add_inputs(*like.inputs), 1))
    for signal, output in zip(net.outputs, like.outputs, strict=True):
        wires[signal] = wires.get(signal) or namer.fresh(output)
    hidden = [neuron for neuron in net.forms if neuron not in wires]
    wires |= {neuron: namer.fresh(f"h{k}") for k, neuron in enumerate(hidden, 1)}
    heaviest = _heaviest_readers(net, like, totals)

    @cache
    def gate(weights: tuple[int, ...], bias: int, gain: int) -> Neuron:
        return threshold_gate(weights, -bias).scaled(gain)

    for neuron, form in net.forms.items():
        sources = sorted(form)[1:]
        part = gate(tuple(map(form.get, sources)), form[0], _gain(heaviest.get(neuron, 1)))
        new.add(part, *(wires[source] for source in sources), name=wires[neuron])
    result = like.with_body(new.body, Wires(like.inputs.copy(), new.wires.neurons))
    result.drivers = {name: wires[s] for name, s in zip(like.outputs, net.outputs, strict=True)}
    if kind != SIGMOID:
        result = result.with_activation(kind)
    if kind.is_step:  # as a textbook has them: they fire at z ≥ 0, and the bias is whole
        wiring, roles = result.body
        biases = wiring.biases - 0.5 * np.less(list(totals.values()), _HEAVIEST_BARE)
        biases += [form == {0: 0} for form in net.forms.values()]  # ONE has no weight to part it
        bare = [Role(role.label, meant=True) for role in roles]
        result = result.with_body(Body(wiring._replace(biases=biases), bare))
    return result


def _heaviest_readers(net: Net, like: Circuit, totals: dict[int, int]) -> dict[int, int]:
    """Return the largest total that reads each signal, on this tick or through registers."""
    driver = dict(zip(like.outputs, net.outputs, strict=True))
    held = {like.inputs.position[q] + 1: driver[r.next] for q, r in like.registers.items()}
    heaviest: dict[int, int] = {}
    for reader in sorted(totals, key=totals.__getitem__, reverse=True):
        for source in net.forms[reader]:
            while source not in heaviest:
                heaviest[source], source = totals[reader], held.get(source, source)
    return heaviest


def _gain(total: int) -> int:
    """A margin m leaves an error of e^-m, which the heaviest reader multiplies by its `total`.

    This keeps that under a twentieth of a step, and so leaves each neuron ⅘ of its own margin.
    """
    return math.ceil(math.log(20 * total) / (0.8 * WEIGHT / 2))
