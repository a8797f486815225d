import itertools
import json
import math
import random
import re

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from support import all_rows, by_hand, circuits, column

from thetagate.analysis import ablation, flips
from thetagate.analysis.formulas import formula, gate_formula
from thetagate.cli import main
from thetagate.composer import Circuit
from thetagate.formats import load, save
from thetagate.gates import AND, BUF, MAJ, NAND, NOR, NOT, OR, Neuron
from thetagate.logic import CircuitError
from thetagate.simulator import Network
from thetagate.training import explain, retrain


def bits(text):
    return np.array([c == "1" for c in text])


def column_of(text, inputs):
    """Read a formula back with the parser of expressions."""

    def spelled_out(match):
        terms = itertools.combinations(match[2].split(", "), int(match[1]))
        return f"({' | '.join(map(' & '.join, terms))})"

    text = re.sub(r"at least (\d+) of \(([^()]*)\)", spelled_out, text)
    return column(load(f"BUF({text.removeprefix('always ')})", inputs=inputs))


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        *("AND(a, b)", "NAND(a, b, c)", "OR(a, c)", "NOR(b, c, d)", "NOT(c)", "BUF(d)"),
        *("AND(a, ~b)", "OR(~a, d)", "XOR(a, b, c, d)", "XNOR(a, d)", "MAJ(a, ~b, c)"),
        *("MUX(c, b, a)", "AND(a, OR(b, c))", "XOR(a, b, AND(c, d))", "MAJ(a, b, AND(c, d))"),
        *("at least 2 of (a, b, c, d)", "always 0", "always 1"),
    ],
)
def test_a_function_is_called_by_its_name(name):
    assert formula(bits(column_of(name, list("abcd"))), "abcd") == name


@pytest.mark.slow
def test_every_formula_reads_back_as_its_function():
    rng = random.Random(0)
    tables = [f"{number:08b}" for number in range(256)]
    tables += [f"{rng.getrandbits(16):016b}" for _ in range(300)]
    written = 0
    for table in tables:
        inputs = ["a", "1GAT(0)", "or", "{x}"][: len(table).bit_length() - 1]
        if not (text := formula(bits(table), inputs)).startswith("a function of 4"):
            assert column_of(text, inputs) == table, text
            written += 1
    assert written > 500


@pytest.mark.slow
def test_a_neuron_is_named_by_its_weights():
    rng, inputs = random.Random(1), list("abcde")
    for _ in range(200):
        weights, bias = [rng.gauss(0, 1) for _ in inputs], rng.gauss(0, 1)
        table = "".join(str(int(bias + np.dot(weights, row) >= 0)) for row in all_rows(5))
        text = gate_formula(Neuron(weights, bias), inputs)
        assert text == "a function of 5 inputs" or column_of(text, inputs) == table


@pytest.mark.parametrize(
    ("weights", "bias", "start"),
    [
        ([-20] * 30, 590, "NAND(x0, x1, "),
        ([0, -10.1, *[10] * 28], -275, "AND(~x1, x2, "),
        ([1] * 30, -3, "at least 3 of (x0, "),
        ([1] * 30, 0, "always 1"),
        ([1] * 30, -31, "always 0"),
        (range(30), -100, "a threshold on 29 inputs"),
    ],
)
def test_wide_neurons(weights, bias, start):
    assert gate_formula(Neuron(weights, bias), [f"x{k}" for k in range(30)]).startswith(start)


def test_the_textbook_network(cli):
    neurons = json.loads(cli("explain xnor --format json"))["neurons"]
    assert [(n["name"], n["gate"], n["function"], n["needed"]) for n in neurons] == [
        ("a1", "AND(x1, x2)", "AND(x1, x2)", True),
        ("a2", "NOR(x1, x2)", "NOR(x1, x2)", True),
        ("h", "OR(a1, a2)", "XNOR(x1, x2)", True),
    ]
    assert [n["error"] for n in neurons] == pytest.approx([4.54e-5, 4.54e-5, 4.548e-5], rel=1e-3)
    assert "not a gate" not in cli("explain xnor --scale 0.25")
    assert cli("explain xnor --scale 0.1").count("| not a gate") == 3


def test_a_sharp_neuron_that_reads_the_values_in_between_is_not_a_gate(write):
    gates = {
        "faint": {"weights": [2], "bias": -4, "inputs": ["a"]},  # 0.018 and 0.119
        "y": {"weights": [400], "bias": -28, "inputs": ["faint"]},
    }
    faint, y = explain(write({"inputs": ["a"], "gates": gates, "outputs": ["y"]})).neurons.values()
    assert (faint.gate, faint.needed) == ("always 0", True)
    assert (y.gate, y.function, y.error < 1e-6) == (None, "BUF(a)", True)


def is_needed_by_hand(circuit, wire):
    def outputs(circuit):
        values = (by_hand(circuit, row) for row in all_rows(len(circuit.inputs)))
        return [[row[driver] >= 0.5 for driver in circuit.drivers.values()] for row in values]

    mean = np.mean([by_hand(circuit, row)[wire] for row in all_rows(len(circuit.inputs))])
    for z in -50, 50, math.log(mean / (1 - mean)):
        held = circuit.copy()
        held.graph.nodes[wire]["bias"] = z
        for _, _, edge in held.graph.in_edges(wire, data=True):
            edge["weight"] = 0
        if outputs(held) == outputs(circuit):
            return False
    return True


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["numba", "numpy"])
@settings(max_examples=15)
@given(circuit=circuits(most_inputs=4, most_layers=3))
def test_readings_against_plain_python(backend, circuit):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Network, "backend_for", lambda *_: backend)
        patch.setattr(ablation, "_PROBES", 4)
        readings = explain(circuit).neurons
    values = [by_hand(circuit, row) for row in all_rows(len(circuit.inputs))]
    for wire, reading in readings.items():
        assert reading.error == pytest.approx(max(min(v[wire], 1 - v[wire]) for v in values))
        table = "".join(str(int(v[wire] >= 0.5)) for v in values)
        assert column_of(reading.function, circuit.inputs) == table
        assert reading.needed == (reading.output or is_needed_by_hand(circuit, wire))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_the_need_for_proved_gates_against_plain_python(seed, backend, monkeypatch):
    rng, circuit = random.Random(seed), Circuit()
    wires = circuit.add_inputs("x[4:0]")
    for _ in range(18):
        gate, fan_in = rng.choice([(AND, 3), (OR, 2), (NAND, 2), (NOR, 2), (MAJ, 3), (NOT, 1)])
        wires.append(circuit.add(gate, *rng.sample(wires[-8:], fan_in)))
    circuit.add_output("y[2:0]", circuit.add(BUF, wires[-1]), wires[-2], wires[0])
    monkeypatch.setattr(flips, "quickest", lambda _: backend)
    for name, value in ("_PROBES", 7), ("_FIRST_ROWS", 1), ("_FIRST_FLIPS", 3):
        monkeypatch.setattr(ablation, name, value)
    assert Network(circuit).is_proved(neurons=True)
    for wire, reading in explain(circuit).neurons.items():
        assert reading.needed == (reading.output or is_needed_by_hand(circuit, wire)), wire


def test_a_neuron_that_one_row_in_65536_needs():
    circuit = Circuit()
    x = circuit.add_inputs("x[15:0]")
    rare, covered = circuit.add(AND, *x), circuit.add(AND, *x[:3])
    common = circuit.add(AND, x[0], circuit.add(NOT, x[-1]))
    circuit.add_output("y", circuit.add(OR, rare, common))
    circuit.add_output("z", circuit.add(OR, covered, x[0]))
    neurons = explain(circuit).neurons
    assert [neurons[wire].needed for wire in (rare, covered, common)] == [True, False, True]


def test_spare_neurons_and_dont_cares(write):
    gates = {"p": "a & b", "q": "a & ~b", "unread": "a | b", "y": "p | q | a"}
    gates["w"] = "p | q"
    content = {"inputs": ["a", "b"], "gates": gates, "outputs": ["y"]}

    def needed(**changes):
        neurons = explain(write(content | changes)).neurons
        return [neurons[name].needed for name in ("p", "q", "unread")]

    assert needed() == [False, False, False]
    text = " ".join(str(explain("c.json")).split())
    assert "Not needed: p, q.not1, q, unread, w." in text
    assert "may not be true of several at once" in text
    assert needed(outputs=["w"]) == [True, True, False]
    care = {"inputs": ["a", "b"], "gates": {"w": "a nand b"}, "outputs": ["w"]}
    assert needed(outputs=["w"], care=care) == [False, True, False]
    assert "3 rows that matter" in str(explain("c.json"))


def test_many_inputs_are_sampled_and_it_says_so(cli):
    explanation = explain("adder:32")
    assert (explanation.sampled, explanation.rows) == (True, 4096)
    readings = list(explanation.neurons.values())
    assert readings[2].function == "XOR(a[0], b[0])"
    assert readings[-1].function is None
    assert all(reading.gate and reading.needed for reading in readings)
    assert "a sample of 10 rows" in cli("explain adder:32 --sample 10")
    assert "Not needed on these rows: " in cli("explain comparator:32 --sample 50")
    assert "  not on these rows" in cli("explain comparator:32 --sample 50 --verbose")
    assert explain("AND:64").neurons["out"].function.startswith("AND(x1, x2, x3")


def test_what_the_budget_leaves_out_is_marked_and_can_be_asked_for(monkeypatch):
    monkeypatch.setattr(ablation, "_BUDGET", 0)
    assert explain("xnor").neurons["a1"].needed is None
    assert "`neurons=NAME`" in explain("xnor").text(verbose=True)
    assert [r.needed for r in explain("xnor", neurons="a1").neurons.values()] == [True]
    assert list(explain("full_adder", neurons=["sum"]).neurons) == ["h2.sum"]


def test_matching_ignores_order_and_negation(cli):
    matching = json.loads(cli("explain xor --against xnor --format json"))["matching"]
    assert [tuple(pair.values()) for pair in matching["pairs"]] == [
        ("a1", "a2", True, 1),
        ("a2", "a1", True, 1),
    ]
    assert 0.7 < matching["chance"] < 0.8 < matching["score"] == 1
    assert 0 < matching["as_good"] < matching["trials"] / 10
    turned = load("a & ~b | c", inputs=["c", "a", "b"])
    assert explain("a & ~b | c", against=turned).matching.score == 1
    assert explain("AND", against="xnor").matching.score == 0.5


def test_the_matching_is_the_best_of_all(cli):
    reference = load("a & b | c & ~a")
    learned = retrain("a ^ b ^ c", hidden=5, runs=4).learned
    save(learned, "learned.json")

    def columns(circuit):
        hidden = [w for w, *_ in circuit.neurons() if w not in circuit.drivers.values()]
        return [np.array([by_hand(circuit, row)[w] > 0.5 for row in all_rows(3)]) for w in hidden]

    gates = columns(reference)
    best = max(
        np.mean([max(np.mean(g == n), np.mean(g != n)) for g, n in zip(gates, some, strict=True)])
        for some in itertools.permutations(columns(learned), len(gates))
    )
    assert explain(learned, against=reference).matching.score == pytest.approx(best)
    assert f"score is {best:.1%}" in cli("explain learned.json --against 'a & b | c & ~a'")


@pytest.mark.slow
def test_spare_neurons_match_by_chance():
    narrow, wide = (retrain("xnor", hidden=width, runs=4).learned for width in (2, 64))
    narrow, wide = (explain(circuit, against="xnor").matching for circuit in (narrow, wide))
    assert narrow.chance < 0.8 < 0.97 < wide.chance


def test_names_stay_text_in_a_notebook():
    page = explain('"<b>" & "r&s" | c', against='"<b>" & c | "r&s"')._repr_html_()
    assert "<b>" not in page
    assert "AND(&quot;&lt;b&gt;&quot;, &quot;r&amp;s&quot;)" in page


@pytest.mark.parametrize(
    ("circuit", "options", "message"),
    [
        ("xnor", {"neurons": "a3"}, "no neuron 'a3'; did you mean"),
        ("xnor", {"against": "full_adder"}, "reference full_adder: the inputs"),
        ("xnor", {"against": "AND"}, "no hidden gates"),
        ("xnor", {"sample": 0}, "from 1 up"),
        ("xnor", {"seed": -1}, "from 0 up"),
        ("adder:32", {"sample": 10**7}, "take fewer with `sample=N`"),
        ("multiplier:16", {"against": "multiplier:16", "sample": 1}, "remove `against`"),
    ],
)
def test_mistakes(circuit, options, message):
    with pytest.raises(CircuitError, match=message):
        explain(circuit, **options)


def test_a_long_report_says_where_the_rest_is():
    assert "; `to_dict()` has all" in str(explain("multiplier:8", sample=64))
    printed = CliRunner().invoke(main, "explain multiplier:8 --sample 64").stdout
    assert "; --format json has all" in printed
