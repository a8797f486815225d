"""What a circuit file's "activation" and "levels" do to its neurons."""

from collections.abc import Callable
from functools import partial

from msgspec import UNSET

from ..composer import Circuit
from ..gates import Neuron
from ..gates.perceptron import extra_gain, from_step, on_bits
from ..logic import CircuitError, limits
from ..logic.errors import located
from .json_schema import CircuitFile


def is_converted(content: CircuitFile) -> bool:
    return content.activation == "step" or content.levels is not UNSET


def own_neuron(content: CircuitFile, written: Neuron) -> Neuron:
    """Levels such as -1 and 1 mean perceptrons, unless the file says otherwise."""
    if not is_converted(content):
        return written
    levels = content.levels or (0, 1)
    if not -limits.VALUE < levels[0] < levels[1] < limits.VALUE:
        raise CircuitError('"levels" takes the lower value first, as in [-1, 1]')
    if content.activation == "step" or (content.activation is UNSET and levels != (0, 1)):
        return from_step(written, *levels)
    return written if levels == (0, 1) else on_bits(written, *levels)


def with_own_neurons(content: CircuitFile, written: Circuit) -> Circuit:
    return _changed(written, partial(own_neuron, content)) if is_converted(content) else written


def _changed(circuit: Circuit, change: Callable[[Neuron], Neuron]) -> Circuit:
    neurons = []
    for wire, neuron, sources in circuit.neurons():
        with located(f"neuron {wire!r}"):
            neurons.append((wire, change(neuron), sources))
    return circuit.with_neurons(neurons, circuit.blocks)


def with_enough_gain(circuit: Circuit) -> Circuit:
    """Sharpen the perceptrons and gates, if some neuron's weights would add up their errors."""
    inputs = set(circuit.inputs)
    inner = (n for _, n, sources in circuit.neurons() if n.gate and not inputs.issuperset(sources))
    gain = extra_gain(max((neuron.total_weight for neuron in inner), default=0))
    return circuit if gain == 1 else _changed(circuit, lambda n: n.scaled(gain) if n.gate else n)
