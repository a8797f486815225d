"""What `minimize` claims: the same function, within the bounds, and that none has fewer neurons."""

import random

import numpy as np
import pytest
from support import all_rows, file
from test_minimize import QUICK, minimized, outputs

from thetagate.composer import Circuit
from thetagate.formats import load
from thetagate.gates import Neuron
from thetagate.synthesis import minimize
from thetagate.synthesis.minimizing import minimize as minimizing

# Its own check


def with_a_tie(circuit):
    circuit.add(Neuron([], 0))
    return circuit


@pytest.mark.parametrize(
    ("spoil", "registers"),
    [
        pytest.param(lambda _: load("y = x ^ q"), {}, id="one wrong row"),
        pytest.param(with_a_tie, {}, id="an unproved hidden neuron"),
        pytest.param(lambda found: found.scaled(0.1), {"q": "y"}, id="a register that fades"),
    ],
)
def test_a_network_that_was_built_wrongly_is_never_returned(write, monkeypatch, spoil, registers):
    build, inputs = minimizing.as_circuit, ["x"] if registers else ["x", "q"]
    circuit = load(write(file({"y": "x | q"}, inputs=inputs, registers=registers)))
    assert minimize(circuit).after.neurons == 1
    monkeypatch.setattr(minimizing, "as_circuit", lambda *net: spoil(build(*net)))
    with pytest.raises(AssertionError, match="wrong network"):
        minimize(circuit)


def test_a_sample_of_rows_does_not_stand_for_the_function():
    rare = "AND(x[8:0]) & NOR(x[17:9]) | NOR(x[8:0]) & AND(x[17:9])"
    found = minimize(load(rare, ["x[17:0]"]), **QUICK).circuit
    rows = [[0] * 9 + [1] * 9, [1] * 9 + [0] * 9, [1] * 18]
    assert outputs(found, rows).ravel().tolist() == [1, 1, 0]


# The bounds


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "bound", "most"),
    [("AND:4", "fan_in", 2), ("parity:8:compact", "depth", 2), ("c.json", "max_weight", 1)],
)
def test_a_smaller_circuit_that_breaks_a_bound_does_not_stay(write, source, bound, most):
    write(file({"y": {"weights": [40, 20, 20], "bias": -30, "inputs": [*"abc"]}}, inputs=[*"abc"]))
    found = minimized(source, **QUICK, **{bound: most}).circuit
    sizes = {
        "fan_in": np.diff(found.wiring.starts).max(),
        "depth": found.depth,
        "max_weight": np.abs(found.wiring.weights).max() / 20,
    }
    assert sizes[bound] == most


def test_a_smaller_circuit_of_another_activation_does_not_stay(write):
    gates = {
        "h": {"weights": [-9, 1, 2, 4], "bias": 0, "inputs": [*"sabc"], "activation": "relu"},
        "k": {"weights": [9, 1, 2, 4], "bias": -9, "inputs": [*"sdef"], "activation": "relu"},
    }
    for k in range(1, 8):
        gates[f"y{k}"] = {"weights": [20, 20], "bias": 10 - 20 * k, "inputs": ["h", "k"]}
    result = minimized(write(file(gates, [*gates][2:], [*"sabcdef"])), to="step", effort=1e-3)
    assert result.after.neurons > result.before.neurons
    assert [kind.name for kind in result.circuit.wiring.activations] == ["step"]


# The floor, against networks that are known to exist


def planted(seed, width, neurons, count, free, fan_in, max_weight):
    """Return the table of a random network within these bounds, as a PLA with some don't-cares."""
    rng, signals = random.Random(seed), [*np.array(all_rows(width)).T]
    for _ in range(neurons):
        reads = [signals[-1], *rng.sample(signals[:-1], min(fan_in, len(signals)) - 1)]
        sums = sum(rng.choice([-1, 1]) * rng.randint(1, max_weight) * bits for bits in reads)
        signals.append((sums >= rng.choice(sums[sums > sums.min()].tolist() or [0])).astype(int))
    lines = [f".i {width}", f".o {count}"]
    for row in np.array(signals).T:
        cells = ("-" if rng.random() < free else str(bit) for bit in row[-count:])
        lines.append(f"{''.join(map(str, row[:width]))} {''.join(cells)}")
    return "\n".join(lines)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("shape", "bounds", "effort", "seeds"),
    [
        pytest.param((4, 2, 1, 0), {}, 1e-9, range(20), id="no effort"),
        pytest.param((4, 3, 3, 0), {}, 0.03, range(30), id="three layers"),
        pytest.param((3, 2, 2, 0.3), {}, 0.03, [*range(10), 119, 266, 427], id="don't-cares"),
        pytest.param((3, 2, 2, 0), {"fan_in": 2, "max_weight": 1}, 0.01, range(10), id="bounds"),
        pytest.param((6, 3, 3, 0), {"fan_in": 4}, 0.001, range(10), id="many rows"),
    ],
)
def test_the_floor_is_never_above_a_network_that_exists(write, shape, bounds, effort, seeds):
    for seed in seeds:
        text = planted(seed, *shape, bounds.get("fan_in", 9), bounds.get("max_weight", 3))
        result = minimized(write(text, "t.pla"), effort=effort, **bounds)
        assert result.at_least <= shape[1], seed


def test_outputs_that_may_be_one_signal_need_one_neuron():
    result = minimized("F(A,B,C) = m(7) + d(3); G(A,B,C) = m(3,7); H(A,B,C) = m(3) + d(7)")
    assert (result.at_least, result.after.neurons, result.optimal) == (1, 1, True)


def test_the_floor_of_parity_is_for_every_row_and_is_counted_once():
    assert minimized("y = XOR(x[6:0]); z = XNOR(x[6:0])", **QUICK).at_least <= 3 + 1
    circuit = load("parity:7")
    circuit.care = care = Circuit()  # on rows with at most one 1, it is an OR
    care.add_output("odd", care.add(Neuron([-20] * 7, 30), *care.add_inputs(*circuit.inputs)))
    assert minimized(circuit, **QUICK).at_least == 1


def test_the_floor_is_for_the_depth_that_was_asked():
    """ReLUs take two layers for a gate, so the search stays within half of that depth."""
    assert minimized("adder:2", depth=3).after.neurons == 3
    assert minimized("adder:2", depth=4, to="relu", **QUICK).at_least <= 3
