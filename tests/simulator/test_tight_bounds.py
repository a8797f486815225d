"""Each term of the proof's bounds is needed: networks that come right up to them."""

import math
import random
from itertools import product

import numpy as np
import pytest
from support import all_rows

from thetagate.base import CircuitError
from thetagate.composer import Circuit
from thetagate.formats import load
from thetagate.gates import Neuron
from thetagate.gates.activations import LINEAR, RELU, SIGMOID, STEP, TANH, Activation
from thetagate.simulator import Network
from thetagate.simulator.margins import margins, rounding

LEAKY = Activation("leaky", leak=0.25, threshold=0.5)


def chain(*neurons, register=None):
    """Each neuron reads the signal before it, from x on. A register follows that many of them."""
    circuit = Circuit()
    wires = circuit.add_inputs("x")
    for neuron in neurons:
        wires.append(circuit.add(neuron, wires[-1]))
        if len(wires) - 1 == register:
            wires[-1] = circuit.add_register("q", wires[-1])
    circuit.add_output("y", wires[-1])
    return Network(circuit)


# The sigmoid's own error


@pytest.mark.parametrize("bit", [0, 1])
@pytest.mark.parametrize(("dtype", "error"), [(np.float32, 3e-7), (np.float64, 1e-15)])
def test_a_saturated_sigmoid_is_trusted_only_as_far_as_it_is_computed(dtype, error, bit):
    """The kernels promise a sigmoid to within `error`. Its reader has about that much to spare."""
    blur = 3 * float(np.finfo(dtype).eps) * (1 + bit)
    for share, proved in (0.7, False), (1.3, True):
        spare = blur + share * error
        network = chain(Neuron([400], -200), Neuron([1], spare - 1 if bit else -spare))
        found = network.proof.holds_in_float32 if dtype == np.float32 else network.is_proved()
        assert found == proved


def test_a_register_is_no_cleaner_than_its_bound(backend):
    """g(36.5) is 1 - 1.4e-16, which float64 cannot hold. It rounds away from 1."""
    network = chain(Neuron([100], -63.5), register=1)
    held = network.simulate([[1], [1]], backend=backend)[1, 0]
    bound = network.proof_for_all_time.margins[network.names.index("q")]
    assert 1 - held <= 1 / (1 + math.exp(bound)) < 1e-14


# Rounding


def test_every_term_of_a_sum_may_be_lost():
    terms = [1.0] + [2**-24] * 100
    lost = math.fsum(terms) - float(np.cumsum(np.float32(terms))[-1])
    assert 0 < lost <= rounding(100, math.fsum(terms), np.float32)


@pytest.mark.parametrize("scale", [1e-48, 2e37])
def test_weights_that_float32_cannot_hold_are_not_proved_in_it(scale):
    network = Network(load("AND").scaled(scale))
    assert network.is_proved() and not network.proof.holds_in_float32


def test_values_that_the_forward_pass_refuses_are_not_proved():
    network = chain(Neuron([4e30], -2e30, activation=RELU))
    with pytest.raises(CircuitError, match="value past"):
        network.forward([1])
    assert not network.is_proved()


def test_large_levels_are_rounded_coarsely():
    """Where a = b, z is the bias, but each product is rounded by far more than that."""
    circuit = Circuit(levels=(2**20, 2**20 + 1))
    circuit.add_output("y", circuit.add(Neuron([1, -1], -1e-12), *circuit.add_inputs("a", "b")))
    assert -1e-12 + 2**20 - 2**20 == 0
    assert not Network(circuit).is_proved()


def test_a_scale_is_promised_only_with_room_for_rounding_the_weights():
    promised = []
    for spare in np.arange(1, 40) * 2.0**-53:
        network = chain(Neuron([1], spare - 1))
        if network.proof.smallest_scale() == 0:
            promised.append(spare)
            assert all(network.scaled(1 + k / 7).is_proved() for k in range(7))
    assert 5 < len(promised) < 30


def test_the_smallest_scale_proves_the_registers_too():
    network = chain(Neuron([2e-5], -1e-5), register=1)
    assert network.scaled(network.proof_for_all_time.smallest_scale() or 1).proved_for_all_time


def test_an_error_that_creeps_up_for_ever_is_not_proved():
    circuit, creep = Circuit(), Neuron([1], 2**-20, activation=LINEAR)
    circuit.add_output("y", circuit.add(creep, circuit.add_register("q", "y"), name="y"))
    assert not Network(circuit).proved_for_all_time  # q passes ½ after 2^19 ticks


def test_a_ramp_has_no_smallest_scale():
    assert Network(load("xnor", activation="relu")).proof.smallest_scale() is None


# Neurons that are too wide for their rows to be listed


@pytest.mark.parametrize("width", [7, 11, 24])
def test_a_wide_neuron_with_a_tie_is_never_proved(width):
    """Seven weights of 0.3 are meant to reach 2.1, and rounding decides whether they do."""
    for tenths, count in product([1, 3, 6, 7, 11], [1, 2, width - 1, width]):
        for sign in 1, -1:
            neuron, circuit = Neuron([tenths / 10] * width, -tenths * count / 10), Circuit()
            circuit.add_output(
                "y", circuit.add(neuron.scaled(sign), *circuit.add_inputs(f"x[{width}:1]"))
            )
            assert not Network(circuit).is_proved(), neuron


def test_a_wide_neurons_margins_hold_on_every_count_of_its_inputs():
    shown = 0
    for seed in range(300):
        rng = random.Random(seed)
        sizes = [rng.choice([-3, -1, 1, 1 + 2**-24, 2, 2**0.5]) for _ in range(3)]
        sums = np.array([*product(range(9), repeat=3)]) @ sizes
        near = rng.choice([*np.unique(sums)[[0, 1, 2, -3, -2, -1]], rng.choice(sums)])
        bias = rng.choice([0, 0, 2**-25, -(2**-25), 0.25, -0.25]) - near
        below, above = margins(np.repeat([sizes], 8, axis=1), np.array([bias]))[:, 0]
        assert ((sums + bias >= above - 1e-12) | (sums + bias <= 1e-12 - below)).all(), seed
        shown += min(below, above) > 0.1
    assert shown > 30


# Every kind of neuron, a few at a time, where nothing hides a bound that is too good


def few_neurons(seed, clocked):
    rng, circuit = random.Random(seed), Circuit()
    wires = [*circuit.add_inputs("x"), *([circuit.add_register("q")] if clocked else [])]
    kinds = [RELU, RELU, LINEAR, LINEAR, LEAKY, STEP, SIGMOID, TANH]
    kinds += [SIGMOID.between(levels) for levels in [(0.2, 0.9), (-0.3, 1.2), (0, 1.5)]]
    kinds = rng.sample(kinds, 3)
    for _ in range(rng.randint(2, 4)):
        sources = rng.sample(wires[-2:], rng.randint(1, len(wires[-2:])))
        weights = [rng.choice([-3, -2, -1, -1, 1, 1, 2, 3, -0.8, 1.3]) for _ in sources]
        bias, kind = rng.choice([-2, -1, 0, 0, 1, 1, 2, -0.3, 0.2]), rng.choice(kinds)
        neuron = Neuron(weights, bias, activation=kind)
        wires.append(
            circuit.add(neuron.scaled(1 if kind.is_ramp else rng.choice([1, 5])), *sources)
        )
    if clocked:
        circuit.set_next("q", rng.choice(wires[2:]))
    circuit.add_output("y", wires[-1])
    return circuit


def leads(neurons, given):
    """Return how far each z is on the side that clean bits give it, and both sets of values."""
    real, clean, found = *map(dict, given), {}
    for wire, neuron, sources in neurons:
        kind, terms = neuron.activation, [*zip(neuron.weights, sources, strict=True)]
        z, ideal = (math.fsum([neuron.bias, *(w * v[s] for w, s in terms)]) for v in (real, clean))
        if kind.is_ramp:
            real[wire] = max(z, kind.leak * z)
        else:
            share = z >= -1e-14 if kind.is_step else (1 + math.tanh(kind.steepness * z / 2)) / 2
            real[wire] = kind.low + share * (kind.high - kind.low)
        bit = ideal >= kind.threshold - 1e-14 * kind.is_step
        clean[wire] = kind.high if bit else kind.low
        found[wire] = (z - kind.threshold) * (1 if bit else -1)
    return found, real, clean


@pytest.mark.slow
@pytest.mark.parametrize("ticks", [1, 3])
def test_no_z_comes_nearer_than_its_margin(ticks):
    proved = 0
    for seed in range(500):
        network = Network(circuit := few_neurons(seed, clocked=ticks > 1))
        bounds = dict(zip(network.names, network.proof_for_all_time.margins, strict=True))
        neurons, proved = [*circuit.neurons()], proved + network.proved_for_all_time
        for sequence in all_rows(ticks):
            held = bit = 0
            for x in sequence:
                found, real, clean = leads(neurons, ({"x": x, "q": held}, {"x": x, "q": bit}))
                assert all(bounds[w] <= max(0, z + 1e-9) for w, z in found.items()), seed
                for _, (output, _) in circuit.registers.items():
                    wire = circuit.drivers[output]
                    held, bit = real[wire], int(clean[wire] > 0.5)
                    short = 1 - held if bit else held
                    assert bounds["q"] <= 0 or short <= 1 / (1 + math.exp(bounds["q"])) + 1e-9, seed
    assert proved > 20
