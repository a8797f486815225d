import math
import random

import numpy as np
import pytest

from thetagate.base import CircuitError
from thetagate.composer import Circuit
from thetagate.composer.registers import Clock
from thetagate.formats import load
from thetagate.gates import AND, OR, XOR, Neuron
from thetagate.gates.activations import ACTIVATIONS
from thetagate.simulator import Network, Simulation

PLAIN = {
    "sigmoid": lambda z: (1 + math.tanh(z / 2)) / 2,
    "tanh": math.tanh,
    "step": lambda z: float(z >= 0),
    "relu": lambda z: max(z, 0.0),
    "linear": float,
}


def tosses(*shape, seed=0):
    return np.random.default_rng(seed).integers(2, size=shape, dtype=np.uint8)


def machine(seed, kinds=("sigmoid",)):
    """Neurons near gates, at many scales, whose registers take any wire."""
    rng, circuit = random.Random(seed), Circuit()
    wires = circuit.add_inputs(*(f"x{k}" for k in range(rng.randint(0, 2))))
    states = [
        circuit.add_register(f"q{k}", init=rng.randint(0, 1)) for k in range(rng.randint(1, 4))
    ]
    wires, scale = [*wires, *states], rng.choice([4, 5, 6, 7, 8, 12])
    for _ in range(rng.randint(1, 6)):
        sources, kind = rng.sample(wires, rng.randint(1, min(len(wires), 3))), rng.choice(kinds)
        weights = [rng.choice([-1, 1, 1]) for _ in sources]
        bias = 0.5 - sum(weight for weight in weights if rng.random() < 0.5)
        if kind in ("relu", "linear"):
            neuron = Neuron(weights, bias + rng.choice([-0.5, 0.5, 0.49]), activation=kind)
        else:
            neuron = Neuron(weights, bias, activation=kind).scaled(scale)
        wires.append(circuit.add(neuron, *sources))
    for state in states:
        circuit.set_next(state, rng.choice([*wires, *wires[-2:] * 3]))
    circuit.add_output("y", wires[-1])
    circuit.add_output("z", rng.choice(wires))
    return circuit


def by_hand(circuit, sequence, logic=False):
    """Yield each tick's values, or with `logic` its bits, and every neuron's z."""
    state, neurons = {q: init for q, (_, init) in circuit.registers.items()}, [*circuit.neurons()]
    for row in sequence:
        values, sums = dict(zip(circuit.inputs, map(float, row), strict=False)) | state, {}
        bits = dict(values)
        for wire, neuron, sources in neurons:
            kind, terms = neuron.activation, zip(neuron.weights, sources, strict=True)
            sums[wire] = z = math.fsum([neuron.bias, *(w * values[s] for w, s in terms)])
            bits[wire] = z >= kind.threshold
            values[wire] = (kind.low, kind.high)[bits[wire]] if logic else PLAIN[kind.name](z)
        yield (bits if logic else values), sums
        found = bits if logic else values
        state = {q: found[circuit.drivers[d]] for q, (d, _) in circuit.registers.items()}


def columns(circuit):
    return [
        *circuit.registers,
        *Simulation(Network(circuit)).hidden,
        circuit.drivers["y"],
        circuit.drivers["z"],
    ]


@pytest.mark.slow
def test_values_are_not_rounded_between_ticks(backend):
    for seed in range(40):
        circuit = machine(seed, [*ACTIVATIONS] if seed % 2 else ["sigmoid"])
        network, names = Network(circuit), columns(circuit)
        given = np.random.default_rng(seed).random((35, 6, len(network.outer_inputs)))
        found = network.simulate(given, True, backend, states=True)
        bits = network.simulate_bits(given, True, backend, states=True)
        for k in 0, 34:
            ticks = list(by_hand(circuit, given[k]))
            expected = [[values[name] for name in names] for values, _ in ticks]
            np.testing.assert_allclose(found[k], expected, 1e-7, 1e-7)
            read = [
                [
                    v[n] >= 0.5 if n not in z else circuit.neuron(n).activation.reads(z[n])
                    for n in names
                ]
                for v, z in ticks
            ]
            np.testing.assert_array_equal(bits[k], read)
        np.testing.assert_allclose(
            network.simulate(given[3], backend=backend), found[3, :, -2:], 1e-7, 1e-7
        )


@pytest.mark.slow
def test_proved_margins_hold_on_every_tick():
    proved = only_one_tick = 0
    for seed in range(400):
        circuit = machine(seed, [["sigmoid"], ["relu", "step"], [*ACTIVATIONS]][seed % 3])
        network = Network(circuit)
        margins = dict(zip(network.names, network.proof_for_all_time.margins, strict=True))
        proved += network.proved_for_all_time
        only_one_tick += network.is_proved(neurons=True) and not network.proved_for_all_time
        given = tosses(12, len(network.outer_inputs), seed=seed).repeat([1] * 8 + [12] * 4, axis=0)
        ticks = zip(by_hand(circuit, given), by_hand(circuit, given, logic=True), strict=True)
        cuts = {wire: neuron.activation.threshold for wire, neuron, _ in circuit.neurons()}
        for (values, sums), (bits, _) in ticks:
            for wire, z in sums.items():
                lead = (z - cuts[wire]) * (1 if bits[wire] else -1)
                assert margins[wire] <= 0 or lead >= margins[wire] - 1e-9, (seed, wire)
            for state in circuit.registers:
                assert margins[state] <= 0 or (values[state] >= 0.5) == bits[state], (seed, state)
    assert proved > 100
    assert only_one_tick > 30


def test_the_smallest_scale_is_near_where_a_held_bit_fades():
    """An OR that reads itself keeps a 0 only while q = g(w·q - w/2) has a low root: w > 4."""
    circuit = Circuit()
    (x,) = circuit.add_inputs("x")
    circuit.add_output("y", circuit.add(OR, x, circuit.add_register("q", "y"), name="y"))
    network, quiet = Network(circuit), np.zeros((3000, 1))
    assert network.proof.smallest_scale() == 0
    assert 0.2 < (scale := network.proof_for_all_time.smallest_scale()) <= 0.22
    assert network.scaled(scale).proved_for_all_time
    assert network.scaled(scale).simulate(quiet).max() < 0.45
    assert network.scaled(0.19).is_proved(neurons=True)
    assert not network.scaled(0.19).proved_for_all_time
    assert network.scaled(0.19).simulate(quiet).max() > 0.499


def test_errors_pass_down_a_long_chain_of_registers():
    circuit = Circuit()
    wire = circuit.add(AND, *circuit.add_inputs("a", "b"))
    for k in range(300):
        wire = circuit.add_register(f"q{k}", wire)
    circuit.add_output("y", wire)
    network = Network(circuit)
    assert network.proved_for_all_time
    assert network.proof_for_all_time.margins[network.output_signals[0]] == pytest.approx(10, 1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("activation", [None, "step", "tanh", "relu"])
def test_a_serial_adder_adds(backend, activation):
    network, powers = Network(load("serial_adder", activation=activation)), 2 ** np.arange(41)
    assert network.proved_for_all_time
    (bits := tosses(77, 41, 2))[:, -1] = 0
    given = network.levelled(bits)
    found = network.simulate_bits(given, backend=backend)
    np.testing.assert_array_equal(found[:, :, 0] @ powers, bits.sum(axis=2, dtype=int) @ powers)
    values = network.simulate(given.astype(np.float32), backend=backend)
    assert values.dtype == np.float32
    np.testing.assert_allclose(values, np.where(found, 1, -(activation == "tanh")), atol=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("batch", [1, 13, 513, 8200])
def test_logic_stands_in_for_the_network(backend, batch):
    for seed in range(12):
        network = Network(circuit := machine(seed)).scaled(5)
        assert network.proved_for_all_time
        given = tosses(batch, 9, len(network.outer_inputs))
        found = network.simulate_bits(given, True, backend, states=True)
        for k in 0, batch // 2, -1:
            expected = [
                [bits[n] for n in columns(circuit)] for bits, _ in by_hand(circuit, given[k], True)
            ]
            np.testing.assert_array_equal(found[k], expected)


@pytest.mark.parametrize("scale", [1, 0.25])
@pytest.mark.parametrize("method", ["values", "bits"])
def test_a_simulation_goes_on_where_it_stopped(backend, scale, method):
    network, given = Network(load("serial_adder")).scaled(scale), tosses(5, 20, 2)

    def run(simulation, part):
        return getattr(simulation, method)(part, backend=backend, states=True)

    whole, first = run(Simulation(network), given), Simulation(network)
    pieces = [run(first, given[:, :7]), run(first, given[:, :0]), run(first, given[:, 7:9])]
    pieces.append(run(Simulation(network, first.state), given[:, 9:]))
    np.testing.assert_array_equal(np.hstack(pieces), whole)
    assert run(Simulation(network, [1]), given)[:, 0, 0].tolist() == [1] * 5
    assert run(Simulation(network), given[:0]).shape == (0, 20, 2)


def test_a_circuit_without_registers_simulates_too():
    network, given = Network(load("xor")), tosses(3, 5, 2)
    np.testing.assert_array_equal(
        network.simulate_bits(given)[..., 0], given[..., 0] ^ given[..., 1]
    )
    np.testing.assert_array_equal(network.simulate(given[0], True), network.forward(given[0], True))
    assert network.proved_for_all_time


def test_the_clock_is_no_input(backend):
    circuit = Circuit()
    clock, x = circuit.add_inputs("clk", "x")
    circuit.add_output("y", circuit.add(XOR, x, circuit.add_register("q", "y", init=1), name="y"))
    circuit.add_output("seen", clock)
    for level, edge in enumerate(["rising", "falling"]):
        circuit.clock = Clock(clock, edge)
        found = Network(circuit).simulate_bits([[0], [1], [1]], backend=backend)
        assert found.tolist() == [[1, level], [0, level], [1, level]]
    circuit.clock = Clock(fault="it has two clocks")
    with pytest.raises(CircuitError, match="tick by tick, since it has two clocks"):
        Network(circuit).simulate([[0, 0]])


def test_a_value_that_keeps_growing_is_refused(backend):
    circuit = Circuit()
    state = circuit.add_register("q", "y", init=1)
    circuit.add_output("y", circuit.add(Neuron([2], 0, activation="linear"), state, name="y"))
    network = Network(circuit)
    assert not network.proved_for_all_time
    assert network.simulate(np.empty((99, 0)), backend=backend)[-1] == 2.0**99
    with pytest.raises(CircuitError, match=r"grows past ±1e\+30 on tick 99;"):
        network.simulate(np.empty((2000, 0)), backend=backend)


@pytest.mark.parametrize(
    ("given", "state", "message"),
    [
        ([0, 1], None, r"shape \(2,\); give numbers in shape \(batch, ticks, 2\), for a"),
        ([[0, 1, 0]], None, r"shape \(1, 3\)"),
        ([[0, 1], [0]], None, "differ in length"),
        ([["0", "1"]], None, "give numbers"),
        ([[[0, 1], [0, np.nan]]], None, r"sequences\[0, 1, 1\] is nan"),
        ([[0, 1]], [0, 1], r"shape \(batch, 1\), for carry"),
        ([[0, 1]], [[0], [1]], "the state is that of 2 sequences, and the batch has 1"),
    ],
)
def test_mistakes_are_named(given, state, message):
    with pytest.raises(CircuitError, match=message):
        Simulation(Network(load("serial_adder")), state).values(given)


@pytest.mark.parametrize("scale", [1, 0.2])
def test_packed_sequences_are_those_of_bits(backend, scale):
    network, given = Network(load("serial_adder")).scaled(scale), tosses(1040, 10, 2)
    lines, simulation = np.packbits(given.transpose(1, 2, 0), axis=2), Simulation(network, [1])
    found = np.vstack([simulation.packed(part, backend) for part in (lines[:4], lines[4:])])
    expected = Simulation(network, [1]).z(given, backend="numpy") >= 0
    np.testing.assert_array_equal(np.unpackbits(found, axis=2).transpose(2, 0, 1), expected)


@pytest.mark.parametrize("width", [1, 2, 5, 70])
def test_the_generators(width):
    counter, shifter = (Network(load(f"{name}:{width}")) for name in ("counter", "shift_register"))
    assert counter.proved_for_all_time
    assert counter.timeline({}, ticks=70, buses=True)["count"].tolist() == [
        t % 2**width for t in range(70)
    ]
    bits = "".join(map(str, tosses(90)))
    expected = [int("0" + bits[:tick][-width:], 2) for tick in range(90)]
    assert shifter.timeline({"x": bits}, buses=True)["y"].tolist() == expected


@pytest.mark.slow
def test_machines_keep_to_their_logic_at_their_smallest_scale():
    for seed in range(60):
        strong = Network(circuit := machine(seed))
        network = strong.scaled(strong.proof_for_all_time.smallest_scale() or 0.01)
        assert network.proved_for_all_time
        given = tosses(8, 10, len(network.outer_inputs)).repeat([1] * 7 + [60] * 3, axis=1)
        found = Simulation(network).z(given, True, states=True) >= 0
        np.testing.assert_array_equal(
            found, Network(circuit.scaled(5)).simulate_bits(given, True, states=True)
        )


@pytest.mark.slow
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_kernels_cut_wide_and_long_jobs_into_pieces(monkeypatch, dtype):
    rng, circuit = np.random.default_rng(0), Circuit()
    wires = [*circuit.add_inputs("x[10:0]"), *(circuit.add_register(f"q{k}") for k in range(13))]
    layer = [circuit.add(Neuron(rng.normal(size=24) / 2, 0), *wires) for _ in range(22)]
    for k in range(13):
        circuit.set_next(f"q{k}", layer[k])
    circuit.add_output("y[8:0]", *layer[13:])
    network, given = Network(circuit), rng.random((150, 23, 11)).astype(dtype)
    expected = network.simulate(given, backend="numpy")
    shifter, bits = Network(load("shift_register:9")), tosses(1030, 23, 1)
    for work in 1, 2**13, 2**21:
        for module in "float_ticks", "bit_ticks":
            monkeypatch.setattr(f"thetagate.simulator.kernels.{module}._TASK_WORK", work)
        found = network.simulate(given, backend="numba")
        np.testing.assert_allclose(found, expected, atol=1e-5 if dtype == np.float32 else 1e-12)
        np.testing.assert_array_equal(
            shifter.simulate_bits(bits, backend="numba")[:, 9:, 0], bits[:, :-9, 0]
        )
