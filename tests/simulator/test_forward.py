import copy
import multiprocessing
import pickle
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from any_neurons import KINDS, mixed
from hypothesis import given
from hypothesis import strategies as st
from support import all_rows, by_hand, circuits, column

from thetagate.composer import Circuit, from_theta
from thetagate.composer.wiring import merged_kinds
from thetagate.formats import load
from thetagate.gates import ACTIVATIONS, Neuron
from thetagate.logic import CircuitError
from thetagate.simulator import Network, chunks
from thetagate.simulator.forward import forward, grouped
from thetagate.simulator.kernels.floats import Plan
from thetagate.simulator.kernels.program import SLOT, WINDOW


def layered(theta, activations):
    """Each layer keeps its activation's own levels."""
    plain = Network(from_theta(None, theta, None))
    kinds, activations = merged_kinds(plain.wiring.levels - 1, activations)
    wiring = plain.wiring._replace(kinds=kinds, activations=activations)
    return Network.of_wiring(wiring, plain.output_signals, plain)


def one_neuron(weights, bias):
    return from_theta([f"x[{len(weights) - 1}:0]"], [[[bias, *weights]]], ["y"])


@pytest.mark.parametrize(
    ("scale", "high", "low", "error", "bits"),
    [
        (1, 0.99995456, 4.548e-5, 5e-9, "1001"),
        (0.25, 0.89316, 0.14913, 5e-6, "1001"),
        (0.1, 0.63575, 0.51893, 5e-6, "1111"),
    ],
)
def test_xnor_activations(scale, high, low, error, bits, backend):
    circuit = load("xnor").scaled(scale)
    outputs = Network(circuit).forward(all_rows(2), backend=backend)[:, 0]
    assert outputs == pytest.approx([high, low, low, high], abs=error)
    assert column(circuit) == bits


def test_hidden_neurons_come_before_the_outputs(backend):
    network = Network(load("xnor"))
    assert network.hidden == ["a1", "a2"]
    assert network.bits(all_rows(2), True, backend).T.tolist() == [
        [0, 0, 0, 1],
        [1, 0, 0, 0],
        [1, 0, 0, 1],
    ]
    assert network.forward([0.9, 0.8], backend=backend) == pytest.approx([0.99993495], abs=5e-9)


@given(circuits())
def test_numpy_against_plain_python(circuit):
    network, row = Network(circuit), np.random.default_rng(0).normal(size=len(circuit.inputs))
    values = by_hand(circuit, row)
    expected = [values[wire] for wire in [*network.hidden, *circuit.drivers.values()]]
    np.testing.assert_allclose(network.forward(row, True, "numpy"), expected, atol=1e-12)


@pytest.mark.slow
@given(circuits(), st.sampled_from([1, 7, 8, 64, 129, 333]), st.booleans())
def test_kernel_against_numpy(circuit, count, neurons):
    network = Network(circuit)
    rows = np.random.default_rng(count).uniform(0.01, 0.99, (count, len(circuit.inputs)))
    for method in network.forward, network.z:
        expected = method(rows, neurons, "numpy")
        for dtype, error in (np.float32, 1e-4), (np.float64, 1e-12):
            actual = method(rows.astype(dtype), neurons, "numba")
            assert actual.dtype == dtype or not circuit.inputs  # its one row is all bits
            np.testing.assert_allclose(actual, expected, atol=error)


@pytest.mark.parametrize(("dtype", "error"), [(np.float32, 3e-7), (np.float64, 1e-15)])
def test_the_kernels_sigmoid(dtype, error):
    z = np.append(np.linspace(-20, 20, 2_000_001), np.linspace(-800, 800, 100_001)).astype(dtype)
    z = z[(z != 0) & (z != 1)]  # rows of bits would run in float64
    actual = Network(one_neuron([1], 0)).forward(z[:, None], backend="numba")[:, 0]
    true = np.exp(-np.logaddexp(0, -z.astype(np.float64)))
    assert np.abs(actual - true).max() < error
    assert np.abs(actual[z > -80] / true[z > -80] - 1).max() < 100 * error
    assert ((actual == 0) | (actual >= np.finfo(dtype).tiny)).all()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_saturation_is_exact_and_silent(dtype, backend):
    rows = np.array([[-1e29], [-1], [0], [1], [1e29]], dtype)
    outputs = Network(one_neuron([1000], 0)).forward(rows, backend=backend)
    assert outputs[:, 0].tolist() == [0, 0, 0.5, 1, 1]


@pytest.mark.slow
@given(circuits(), st.integers(0, 10**6), st.sampled_from([1, 7, 64, 129]), st.booleans())
def test_the_kernel_runs_any_mixture(circuit, seed, count, neurons):
    network = Network(mixed(circuit, seed))
    wiring, wanted = network.wiring, network.signals(neurons)
    rows = np.random.default_rng(seed).normal(size=(count, len(circuit.inputs))).astype(np.float32)
    z, a = forward(grouped(wiring), wiring.signals, rows.astype(float))
    for sums, expected in (True, z), (False, a):
        for dtype, error, share in (np.float64, 1e-11, 1), (np.float32, 1e-4, 0.9):
            actual = np.empty((count, len(wanted)), dtype)
            assert in_kernel(wiring, wanted, rows, actual, sums)
            near = abs(actual.T - expected[wanted]) <= error * abs(z).max(initial=1)
            assert near.all(axis=0).mean() >= share  # float32 may tip a step the other way


@pytest.mark.slow
@pytest.mark.parametrize("size", [1, 300])  # of the inputs: large ones need the clamp
@pytest.mark.parametrize("neurons", [False, True])
def test_the_kernel_runs_neurons_in_its_own_order(size, neurons):
    rng, circuit = np.random.default_rng(0), Circuit()
    wires = list(circuit.add_inputs("x[36:0]"))
    while len(wires) < 2.5 * WINDOW:
        read = [wires[k] for k in rng.permutation(len(wires))[: rng.choice([0, 1, 2, 2, 3, 17])]]
        for _ in range(rng.choice([1, 1, 7])):  # seven of the widest make a bundle, and one over
            wires.append(circuit.add(Neuron(rng.normal(size=len(read)) / 2, rng.normal()), *read))
    circuit.add_output("y[98:0]", *wires[::-25][:99])
    network = Network(mixed(circuit, 0))
    wiring, wanted = network.wiring, network.signals(neurons)
    rows = size * rng.normal(size=(150, 37))
    z, a = forward(grouped(wiring), wiring.signals, rows)
    for sums, expected in (True, z), (False, a):
        actual = np.empty((len(rows), len(wanted)))
        assert in_kernel(wiring, wanted, rows, actual, sums)
        np.testing.assert_allclose(actual.T, expected[wanted], atol=1e-9 * size)


def test_ordering_keeps_the_slots_few():
    """By level alone, all 4,096 partial products would be held at once."""
    network, dtype = Network(load("multiplier:64")), np.dtype(np.float32)
    size = Plan(network.wiring, network.output_signals, dtype, False).program.size
    assert size * dtype.itemsize // SLOT < WINDOW


def in_kernel(wiring, wanted, rows, out, sums=False):
    """Say whether the kernel did the job, with no help from NumPy."""
    plan, helped = Plan(wiring, wanted, out.dtype, sums), []
    plan._in_numpy = lambda: helped.append(True) or chunks.Plan(wiring, wanted, out.dtype, sums)
    plan.run(rows, out)
    return not helped


@pytest.mark.slow
@pytest.mark.parametrize(("dtype", "error"), [(np.float32, 9e-7), (np.float64, 3e-15)])
@pytest.mark.parametrize("g", [g for g in KINDS if 0 < g.steepness < np.inf], ids=str)
def test_s_curves_are_as_near_as_the_proof_takes_them(g, dtype, error):
    for most in 20, 800:  # without the clamp, and with it
        z = np.linspace(-most, most, 200_000).astype(dtype)
        network = layered([[[0, 1]]], [g])
        actual = network.forward(z[:, None], backend="numba")[:, 0]
        unit = np.exp(-np.logaddexp(0, -g.steepness * z.astype(np.longdouble)))
        assert abs((actual - g.low) / (g.high - g.low) - unit).max() < error


@pytest.mark.parametrize("first", KINDS, ids=str)
def test_a_sigmoid_is_clamped_after_any_signal(first, backend):
    network = layered([[[0, 9], [0, 9]], [[-40, 40, 40]]], [first, ACTIVATIONS["sigmoid"]])
    x = np.float32([-50, -0.7, 0.3, 50])
    expected = ACTIVATIONS["sigmoid"](80 * first(9 * x.astype(float)) - 40)
    assert network.forward(x[:, None], backend=backend)[:, 0] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("kind", ["relu", "step"])
def test_whole_numbers_stay_exact(kind):
    network = Network(load("multiplier:8", activation=kind))
    rows = np.random.default_rng(0).integers(2, size=(300, 16))
    a, b = (half @ 2 ** np.arange(8)[::-1] for half in np.hsplit(rows, 2))
    for dtype in np.float32, np.float64:
        outputs = network.forward(rows.astype(dtype), backend="numba")
        assert np.array_equal(outputs @ 2 ** np.arange(16)[::-1], a * b)
        assert set(outputs.ravel()) == {0, 1} and not np.signbit(outputs).any()


@pytest.mark.slow
@pytest.mark.parametrize("tie", [0, 1])
@pytest.mark.parametrize(
    "row", [[-2, 1, 1], [-0.8, 0.1, 0.7], [-0.3, 0.1, 0.2], [-0.9, *[0.1] * 9], [0, 0]]
)
def test_a_step_obeys_its_tie(row, tie, backend):
    step = ACTIVATIONS["step"]._replace(tie=tie)
    network = Network(from_theta(None, [[row] * 7], None, activation=step))
    for dtype in np.float32, np.float64:
        ones = np.ones((1, len(row) - 1), dtype)
        assert (network.z(ones, backend=backend) == 0).all()
        assert (network.forward(ones, backend=backend) == tie).all()
        assert (network.bits(ones, backend=backend) == tie).all()


@pytest.mark.parametrize("tie", [0, 1])
def test_a_tie_on_levels_that_float32_lacks(tie, backend):
    step = ACTIVATIONS["step"]._replace(tie=tie)
    network = layered([[[0, 1]], [[-1, 10]]], [step.between((0, 0.1)), step])
    assert network.forward(np.float32([[0.3]]), backend=backend) == tie


@pytest.mark.slow
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("ramp", ["relu", "linear"])
@pytest.mark.parametrize("last", ACTIVATIONS)
def test_an_overflow_is_named(ramp, last, dtype, backend):
    """The last z is always 0, but each layer before it makes a value 1,024 times as large."""
    for depth in 14, 110:
        theta = [[[0, 1024], [0, 1024]], *[[[0, 512, 512]] * 2] * (depth - 1), [[0, 1, -1]]]
        network = Network(from_theta(None, theta, None, activation=[ramp] * depth + [last]))
        assert network.z(np.zeros((3, 1), dtype), backend=backend).tolist() == [[0]] * 3
        rows = np.array([[0.0]] * 70 + [[0.5]], dtype)[70 * (dtype == np.float32) :]
        for method in network.forward, network.z, network.bits:
            if depth == 14 and dtype == np.float64 and ACTIVATIONS[last].is_ramp:
                assert (method(rows, backend=backend) == method([0], backend=backend)).all()
                continue
            with pytest.raises(CircuitError, match=f"{ramp} neuron at level 11 reaches a value"):
                method(rows, backend=backend)


def test_spare_lanes_do_not_overflow():
    theta = [[[1024, -1024]], *[[[0, 1024]]] * 20]  # all is 0 where the input is 1
    network, out = Network(from_theta(None, theta, None, activation="relu")), np.ones((3, 1))
    assert in_kernel(network.wiring, network.output_signals, np.ones((3, 1)), out)
    assert not out.any()


def test_bits_are_read_from_z(backend):
    network = Network(one_neuron([-1e-30], 0))
    assert network.forward([[0], [1]], backend=backend).tolist() == [[0.5], [0.5]]
    assert network.bits([[0], [1]], backend=backend).tolist() == [[1], [0]]


def test_weights_too_wide_for_float32_run_in_float64(backend):
    weights = [20.0 * 2**i for i in range(30)]
    network = Network(one_neuron(weights + [-w for w in weights], -10))  # a > b
    rows = np.ones((2, 60), np.float32)
    rows[1, 30] = 0
    outputs = network.forward(rows, backend=backend)
    assert outputs.dtype == np.float32
    assert outputs[:, 0] == pytest.approx([0, 1], abs=1e-4)


def test_any_array_layout(backend):
    network = Network(load("adder:6"))
    rows = np.random.default_rng(0).integers(2, size=(400, 12))
    expected = network.forward(rows.astype(float), backend="numpy")
    frozen = rows.astype(float)
    frozen.flags.writeable = False
    strided = rows.repeat(2, axis=1)[:, ::2]
    for form in (
        rows.tolist(),
        rows.astype(bool),
        np.asfortranarray(rows),
        rows.astype(">f8"),
        frozen,
        strided,
    ):
        np.testing.assert_allclose(network.forward(form, backend=backend), expected, atol=1e-12)
    assert network.forward(rows[:0], backend=backend).shape == (0, 7)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([[0, 1, 1]], r"shape \(1, 3\); each needs 2 numbers \(x1, x2\)"),
        ([[0, 1], [1]], "differ in length"),
        ([["0", "1"]], "hold <U1"),
        ([[0, 1], [1, np.nan]], r"rows\[1, 1\] is nan"),
        (np.float32([[-np.inf, 1]]), r"rows\[0, 0\] is -inf"),
    ],
)
def test_bad_rows(rows, message, backend):
    with pytest.raises(CircuitError, match=message):
        Network(load("xnor")).forward(rows, backend=backend)


@pytest.mark.slow
@pytest.mark.parametrize(("dtype", "order"), [(np.uint8, "C"), (float, "C"), (float, "F")])
def test_working_memory_does_not_grow_with_the_rows(dtype, order, backend):
    network = Network(load("parity:16"))

    def peak(count):
        rows = np.ones((count, 16), dtype, order)
        tracemalloc.start()
        out = network.forward(rows, backend=backend)
        used = tracemalloc.get_traced_memory()[1] - out.nbytes
        tracemalloc.stop()
        return used

    peak(10)
    assert peak(1_600_000) < 2 * peak(200_000) + 2**22


def test_threads_share_a_network():
    network = Network(load("multiplier:6"))
    jobs = np.random.default_rng(0).random((6, 20_000, 12))
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda rows: network.forward(rows, backend="numba"), jobs))
    for rows, result in zip(jobs, results, strict=True):
        assert np.array_equal(result, network.forward(rows, backend="numba"))


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_of_a_network_runs_on_its_own_arrays(copied):
    network, rows = Network(load("adder:4")), np.random.default_rng(0).random((70, 8))
    expected = network.forward(rows, backend="numba")
    twin = copied(network)
    for plan in network.plans.values():
        plan.program.weights[:] = 0
    assert np.array_equal(twin.forward(rows, backend="numba"), expected)


@pytest.mark.slow
def test_the_kernel_does_without_numba():
    script = """
import sys
from thetagate.formats import load
from thetagate.simulator import Network
Network(load("multiplier:32")).forward([0.5] * 64, backend="numba")
Network(load("shift_register:4")).simulate([[0.5]] * 9, backend="numba")
print("numba" in sys.modules, "llvmlite" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"False", b"True"]


def count_ones():
    return int(Network(load("parity:18")).bits(np.ones((200_000, 18)), True, "numba").sum())


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="cannot fork")
def test_the_kernel_runs_after_a_fork():
    expected = count_ones()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(count_ones).get(60) == expected


def test_circuits_without_inputs_or_outputs(backend):
    circuit = Circuit()
    assert Network(circuit).forward([[], []], backend=backend).shape == (2, 0)
    assert len(Network(circuit).truth_table()) == 1
    circuit.add_output("y", circuit.add(Neuron([], 0)))
    assert Network(circuit).forward([[], []], backend=backend).tolist() == [[0.5], [0.5]]
