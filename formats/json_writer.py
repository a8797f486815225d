"""Write a circuit file: flat, a gate to a line, with weights at full precision."""

import json
from collections.abc import Iterable, Iterator
from functools import lru_cache

from ..composer import Circuit
from ..gates import GATES, Neuron
from ..gates.library import WEIGHT

_dump = json.JSONEncoder(ensure_ascii=False).encode


def write(circuit: Circuit) -> Iterator[str]:
    yield _object(['"version": 1', *_members(circuit, "")], "") + "\n"


def _object(members: Iterable[str], indent: str) -> str:
    body = f",\n{indent}  ".join(members)
    return f"{{\n{indent}  {body}\n{indent}}}" if body else "{}"


def _members(circuit: Circuit, indent: str) -> Iterator[str]:
    yield f'"name": {_dump(circuit.name)}'
    if circuit.description:
        yield f'"description": {_dump(circuit.description)}'
    yield f'"inputs": {_dump(list(circuit.inputs.ranges()))}'
    gates = (
        f"{_dump(wire)}: {_gate(neuron, inputs)}" for wire, neuron, inputs in circuit.neurons()
    )
    yield f'"gates": {_object(gates, indent + "  ")}'
    outputs = {
        name: [circuit.drivers[bit] for bit in bits] if len(bits) > 1 else circuit.drivers[name]
        for name, bits in circuit.outputs.ranges().items()
    }
    same_names = all(name == wire for name, wire in outputs.items())
    yield f'"outputs": {_dump(list(outputs) if same_names else outputs)}'
    if circuit.care:
        yield f'"care": {_object(_members(circuit.care, indent + "  "), indent + "  ")}'


def _gate(neuron: Neuron, inputs: list[str]) -> str:
    kind, repeats = _kind(neuron, neuron.gate)
    wires = (", ".join([_dump(wire)] * times) for wire, times in zip(inputs, repeats, strict=True))
    return f'{{{kind}, "inputs": [{", ".join(wires)}]}}'


@lru_cache(maxsize=256)
def _kind(neuron: Neuron, name: str) -> tuple[str, list[int]]:
    """Spell a neuron as its library gate, if it still is one, and say how often it reads a wire."""
    if gate := GATES.get(name):
        repeats = [max(1, round(abs(weight) / WEIGHT)) for weight in neuron.weights]
        if sum(repeats) <= 4 * len(repeats) and gate.fan_in in (None, sum(repeats)):
            *helpers, (model, _) = gate.steps(max(sum(repeats), gate.fan_in != 0))
            weights = [
                weight * times for weight, times in zip(model.weights, repeats, strict=False)
            ]
            if not helpers and Neuron(weights, model.bias) == neuron:
                return f'"type": "{name}"', repeats
    own = f'"weights": {_dump(neuron.weights)}, "bias": {_dump(neuron.bias)}'
    return own, [1] * len(neuron.weights)
