"""`explain` on other neurons than sigmoids, on other levels, and on the user's own rows."""

import json
from itertools import product

import numpy as np
import pytest
from mixtures import fired, mixture, worked
from test_explain import column_of

from thetagate.composer import from_theta
from thetagate.formats import load, save
from thetagate.gates.activations import LOGIT, SIGMOID
from thetagate.logic import CircuitError
from thetagate.training import explain, sums_of_products

BIPOLAR = [[[1, 1, 1], [1, -1, -1]], [[-1, 1, 1]]]
ENCODER = [
    [[0, -4, 3, -1, 5], [0, -3, -4, 4, 1]],
    [[9, -20, -20], [-11, 20, -20], [-7, -20, 20], [-27, 20, 20]],
]


def bipolar():
    return from_theta(["a", "b"], BIPOLAR, ["y"], activation="step", levels=(-1, 1))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(40))
def test_readings_against_plain_python(seed):
    circuit = mixture(seed)
    rows = list(product(circuit.input_levels, repeat=3))
    found, explanation = [worked(circuit, row) for row in rows], explain(circuit)
    levels = dict.fromkeys(circuit.inputs, circuit.input_levels)

    def outputs(held=None):
        each = (worked(circuit, row, held) for row in rows)
        return [[one[wire][1] for wire in circuit.drivers.values()] for one in each]

    for wire, neuron, sources in circuit.neurons():
        kind, reading = neuron.activation, explanation.neurons[wire]
        values, bits = zip(*(one[wire] for one in found), strict=True)
        levels[wire] = clean = kind.low, kind.high
        assert column_of(reading.function, circuit.inputs) == "".join(str(int(b)) for b in bits)
        judged = [fired(SIGMOID, z)[0] for z in values] if kind == LOGIT else values
        error = max(abs(value - clean[bit]) for value, bit in zip(judged, bits, strict=True))
        assert reading.error == pytest.approx(error, abs=1e-12)
        rounded = [[levels[source][one[source][1]] for source in sources] for one in found]
        follows = bits == tuple(fired(kind, z)[1] for z in neuron.z(rounded))
        assert bool(reading.gate) == (follows and error < (kind.high - kind.low) / 4)
        if reading.gate:
            table = neuron.z(list(product(*map(levels.get, sources))))
            assert column_of(reading.gate, sources) == "".join(
                str(+fired(kind, z)[1]) for z in table
            )
        if not reading.output:
            spare = any(outputs({wire: c}) == outputs() for c in (*clean, np.mean(values)))
            assert reading.needed != spare
            if explanation.hidden:
                assert explanation.hidden.values[wire] == pytest.approx(values)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["step", "tanh", "relu"])
def test_library_gates_of_any_kind_are_gates_and_are_needed(kind):
    circuit = load("adder:3", activation=kind)
    explanation = explain(circuit, against="adder:3")
    assert all(reading.needed for reading in explanation.neurons.values())
    rough = [name for name, reading in explanation.neurons.items() if not reading.gate]
    assert rough == ["maj2.not", "maj3.not"] * (kind == "relu")  # they count, up to 2
    assert (bool(explanation.hidden), explanation.matching.score) == (bool(rough), 1)
    assert sums_of_products(circuit) == sums_of_products("adder:3")


def test_other_levels():
    explanation = explain(bipolar(), against="xor")
    gates = [reading.gate for reading in explanation.neurons.values()]
    assert gates == ["OR(a, b)", "NAND(a, b)", "AND(h1_1, h1_2)"]
    assert 0.6 < explanation.matching.chance < 0.9 < explanation.matching.score == 1
    assert str(sums_of_products(bipolar())) == "y(a, b) = a'b + ab'"
    assert explain(bipolar(), rows=[[1, -1], [1, 1], [1, -1]]).hidden.rows == [[1, -1], [1, 1]]


def test_a_relu_is_active_above_0_though_it_reads_as_1_from_a_half(cli):
    theta = [[[0, 0.001, 2], [-1, 0, 0]], [[0, 1, 1]]]
    save(from_theta(["a", "b"], theta, ["y"], activation="relu"), "c.json")
    found = json.loads(cli("explain c.json --format json"))
    assert found["neurons"][0]["function"] == "BUF(b)"
    assert found["hidden"]["active"] == {
        "h1_1": {"rows": 3, "where": "OR(a, b)", "most": pytest.approx(2.001)},
        "h1_2": {"rows": 0, "where": "always 0", "most": 0},
    }
    assert "1  0 | 0.001     0 |" in cli("explain c.json")


@pytest.mark.slow
def test_an_encoder_shows_its_code_from_rows_or_from_dont_cares(cli):
    circuit = from_theta(list("abcd"), ENCODER, None)
    save(circuit, "c.json")
    assert explain(circuit).hidden.code is None
    np.savetxt("rows.csv", np.eye(4), "%d", ",", header="a,b,c,d", comments="")
    assert "Each of the 4 rows has a code of its own" in cli("explain c.json --rows rows.csv")
    circuit.care = load("; ".join(f"y{k}(a,b,c,d) = m(1,2,4,8)" for k in "1234"))
    for found in explain("c.json", rows="rows.csv"), explain(circuit):
        code = dict(zip(found.hidden.hot, found.hidden.code.words, strict=True))
        assert code == {"a": "00", "b": "10", "c": "01", "d": "11"}
        functions = [reading.function for reading in found.neurons.values()]
        assert functions == ["OR(b, d)", "OR(c, d)", *(f"BUF({x})" for x in "abcd")]


@pytest.mark.slow
def test_many_rows_are_summed_up():
    rng = np.random.default_rng(0)
    theta = [rng.normal(size=(20, 10)), rng.normal(size=(1, 21))]
    found = explain(from_theta(None, theta, None, activation="relu"))
    rows = np.array(list(product([1], *[(0, 1)] * 9)))
    counts = [activity.rows for activity in found.hidden.active.values()]
    assert counts == (rows @ theta[0].T > 0).sum(axis=0).tolist()
    assert "too many values to list" in found.text(verbose=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rows": [[1, 1], [1, 0]]}, "row 2 has b = 0, and explain takes only -1 and 1"),
        ({"rows": []}, "has no rows"),
        ({"rows": [[1, 1, 1]]}, "each needs 2 numbers"),
        ({"rows": [[1, 1]], "sample": 2}, "not both"),
    ],
)
def test_mistakes_in_rows(options, message):
    with pytest.raises(CircuitError, match=message):
        explain(bipolar(), **options)
