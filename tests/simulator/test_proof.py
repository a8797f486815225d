"""The bounds must be sound: whatever they prove, every row confirms."""

from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import all_rows, by_hand, force_loops, near_gates, step_logic

from thetagate.checking import check
from thetagate.composer import Circuit
from thetagate.formats import load
from thetagate.gates import AND, NOT, Neuron
from thetagate.simulator import Network
from thetagate.simulator.margins import margins, rounding

seeds = st.integers(0, 2**32)


@pytest.mark.slow
@given(seeds, st.integers(0, 14), st.sampled_from(["real", "whole", "tenths", "thirds", "and"]))
@settings(max_examples=300)
def test_margins_are_lower_bounds(seed, width, kind):
    rng = np.random.default_rng(seed)
    unit = {"tenths": 0.1, "thirds": 1 / 3}.get(kind, 1.0)
    weights = (
        rng.normal(size=width) if kind in ("real", "and") else rng.integers(-9, 9, width) * unit
    )
    rows = np.array(all_rows(width)).reshape(2**width, width)
    sums = rows @ weights
    bias = -(sums.max() if kind == "and" else rng.choice(sums)) + rng.choice(
        [0, 1e-9, 0.01, unit / 2]
    )
    z, blur = sums + bias, rounding(width, abs(bias) + np.abs(weights).sum())
    below, above = margins(weights[None], np.array([bias]))[:, 0]
    assert ((z <= blur - below) | (z >= above - blur)).all()
    assert min(below, above) >= min(np.abs(z).min(), unit / 2) / 4 - blur or kind == "real"


@pytest.mark.parametrize("scale", [1, 0.11, 1 / 3, 1e-30, 7e40])
def test_a_wide_neurons_margin_survives_scaling(scale):
    weights = np.random.default_rng(0).integers(1, 12, (1, 500)) * 20.0
    found = margins(weights * scale, np.array([-3010 * scale]))
    assert found.ravel() == pytest.approx([10 * scale] * 2, rel=1e-6)


@pytest.mark.slow
def test_the_proof_agrees_with_every_row_in_every_backend():
    proved = proved_single = 0
    for seed in range(400):
        circuit = near_gates(seed)
        network, rows = Network(circuit), all_rows(len(circuit.inputs))
        bounds = network.proof.margins[network.signals(neurons=True)]
        wires = [network.names[signal] for signal in network.signals(neurons=True)]
        logic = np.array([[step_logic(circuit, row)[wire] for wire in wires] for row in rows])
        sure = (bounds > 0) & np.isfinite(bounds)
        for backend in "numpy", "numba":
            signed = network.z(rows, True, backend) * (2 * logic - 1)
            assert (signed[:, sure] >= bounds[sure]).all(), seed
            single = network.z(np.float32(rows), True, backend)
            assert (single.dtype == np.float32) <= network.proof.holds_in_float32
            assert ((single >= 0) == logic)[:, sure].all(), seed
        proved += (bounds > 0).all()
        proved_single += single.dtype == np.float32
    assert 30 < proved_single < proved < 370  # all three outcomes are met often


@pytest.mark.slow
def test_every_holds_is_confirmed_by_plain_python():
    verdicts = []
    for seed in range(300):
        circuit, scale = near_gates(seed), [1, 0.3, 0.1, 0.03][seed % 4]
        verdict, scaled = check(circuit, circuit.scaled(2**60), scale=scale), circuit.scaled(scale)
        verdicts.append(verdict.verdict)
        for row in all_rows(len(circuit.inputs)) if verdict else ():
            values, logic = by_hand(scaled, row), by_hand(circuit.scaled(2**60), row)
            for wire in circuit.drivers.values():
                assert (values[wire] - 0.5) * (logic[wire] - 0.5) >= 0, seed
        assert check(circuit, scale=scale).verdict != "differs"  # own weights intend no logic
    assert min(map(verdicts.count, ["holds", "differs", "undecided"])) >= 5


def test_the_smallest_scale_is_the_smallest():
    for seed in 26885, 45711335, *range(200):  # the first two need a tiny scale
        circuit = near_gates(seed)
        scale = Network(circuit).proof.smallest_scale()
        if scale is None:
            sharp = Network(circuit.scaled(1e20))  # some margin is no more than rounding
            assert sharp.proof.margins.min() < 1e-13 * sharp.wiring.totals().max(), seed
            continue
        assert Network(circuit.scaled(scale or 1e-6)).is_proved(neurons=True), seed
        if scale > 1e-6:  # below that, the room left for rounding decides
            assert not Network(circuit.scaled(0.9 * scale)).is_proved(neurons=True), seed


def test_the_compiled_pass_equals_the_plain_one(monkeypatch):
    found = []
    for compiled in True, False:
        force_loops(monkeypatch, compiled)
        network = Network(load("multiplier:6").scaled(0.4))
        found.append([*network.proof.margins, network.proof.smallest_scale()])
    assert found[0] == pytest.approx(found[1])


def test_the_error_of_deep_ands_settles():
    circuit = Circuit()
    a, b = circuit.add_inputs("a", "b")
    for _ in range(2000):
        a, b = circuit.add(AND, a, b), circuit.add(AND, a, b)
    circuit.add_output("y", a)
    verdict = check(circuit)
    assert 1 / (1 + np.exp(verdict.margin)) == pytest.approx(4.55e-5, rel=1e-3)
    assert verdict.smallest_scale == 7.2 / 20


def test_errors_that_add_up_are_not_proved():
    circuit = Circuit()
    lows = [circuit.add(NOT, wire) for wire in circuit.add_inputs("x[11999:0]")]
    circuit.add_output("y", circuit.add(Neuron([20] * 12_000, 10 - 20 * 12_000), *lows))
    assert Network(circuit).forward([0] * 12_000)[0] == pytest.approx(0.29, abs=0.01)
    assert not Network(circuit).is_proved()


@pytest.mark.parametrize("width", [6, 11, 23, 30])
def test_a_comparator_of_one_neuron_is_right_on_float32_rows(width, backend):
    circuit = Circuit()
    wires = circuit.add_inputs(f"a[{width - 1}:0]", f"b[{width - 1}:0]")
    powers = [20 * 2**i for i in reversed(range(width))]
    circuit.add_output("gt", circuit.add(Neuron(powers + [-p for p in powers], -10), *wires))
    a = np.random.default_rng(0).integers(1, 2**width - 1, 3000)
    b = a + np.arange(3000) % 3 - 1
    rows = np.hstack([n[:, None] >> np.arange(width)[::-1] & 1 for n in (a, b)]).astype(np.float32)
    network = Network(circuit)
    assert np.array_equal(network.forward(rows, backend=backend)[:, 0] > 0.5, a > b)
    assert np.array_equal(network.bits(rows, backend=backend)[:, 0], a > b)
    assert check(circuit).method == "bounds"


def test_a_near_tie_runs_in_float64_on_bits_alone():
    circuit = Circuit()
    circuit.add_output("y", circuit.add(Neuron([1, 1], -2 - 1e-9), *circuit.add_inputs("a", "b")))
    network = Network(circuit)
    assert network.bits(np.float32([[0.5, 0.2], [1, 1]])).tolist() == [[0], [0]]
    assert network.z(np.float32([[1, 0.2]])).dtype == np.float32


@pytest.mark.slow
@given(seeds, st.sampled_from([(0, 1), (-1, 1), (-0.5, 2)]), st.sampled_from([1, 10, 1000]))
def test_perceptrons_keep_their_logic(tmp_path_factory, seed, levels, denominator):
    rng = np.random.default_rng(seed)
    sizes = [int(rng.integers(1, 9)), int(rng.integers(1, 26)), 3, 2]
    theta = [rng.integers(-4, 5, (b, a + 1)) for a, b in pairwise(sizes)]
    path = tmp_path_factory.mktemp("step") / "c.json"
    path.write_text(
        f'{{"activation": "step", "levels": {list(levels)}, "inputs": ["x[{sizes[0]}:1]"], '
        f'"theta": {[(m / denominator).tolist() for m in theta]}, "outputs": ["p", "q"]}}'
    )
    values = np.array([Fraction(level) for level in levels])
    bits = rows = np.array(all_rows(sizes[0]))
    for matrix in theta:
        bits = (values[bits] @ matrix[:, 1:].T + matrix[:, 0] >= 0).astype(int)
    assert np.array_equal(Network(load(path)).forward(np.take(levels, rows)), values[bits])
    assert check(path).method == "bounds"


def step_file(gates, inputs=("a", "b"), **keys):
    return {"activation": "step", "inputs": inputs, "gates": gates, "outputs": ["y"]} | keys


def test_a_perceptron_with_large_weights_reads_clean_gates(write):
    gates = {f"n[{i}]": {"type": "BUF", "inputs": [f"x[{i}]"]} for i in range(24)}
    weights = [2**i for i in reversed(range(24))]
    gates["y"] = {"weights": weights, "bias": -(2**24) + 2, "inputs": ["n[23:0]"]}
    assert check(write(step_file(gates, ["x[23:0]"])), "AND(x[23:1]) & (x[0] | 1)")
