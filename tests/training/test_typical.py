"""The run that `retrain` shows and saves, and how the report speaks of the result."""

import json
import re
from base64 import b64decode
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from support import all_rows, by_hand, circuits, column, with_parameters

from thetagate.formats import load
from thetagate.simulator import Network
from thetagate.training import explain, retrain
from thetagate.training.lineup import lined_up


def tables(circuit):
    """Return each neuron's bits, from the all-zero row upward."""
    values = [by_hand(circuit, row) for row in all_rows(len(circuit.inputs))]
    return {wire: [row[wire] >= 0.5 for row in values] for wire, *_ in circuit.neurons()}


def page_words(path):
    page = Path(path).read_text("utf-8")
    pictures = [b64decode(text).decode() for text in re.findall('base64,([^"]*)', page)]
    return re.sub('base64,[^"]*', "", page), [re.findall(">([^<]*)</text>", p) for p in pictures]


@pytest.mark.slow
def test_xnor_shows_and_saves_the_textbooks_circuit(cli):
    text = cli("retrain xnor --save l.json --report r.html --verbose")
    record = json.loads(cli("retrain xnor --format json"))
    result, saved = record["results"][record["chosen"]], load("l.json")
    typical, commonest = result["typical"], result["census"]["circuits"][0]
    assert commonest["hand_set"] and typical["run"] in commonest["runs"]
    assert tables(saved) == tables(load("xnor"))
    assert typical["gates"] == {"a1": "AND(x1, x2)", "a2": "NOR(x1, x2)", "h": "OR(a1, a2)"}
    assert {w: n.bias for w, n, _ in saved.neurons()} == {
        wire: neuron["bias"] for wire, neuron in typical["neurons"].items()
    }
    assert all(f"Run {typical['run']} on" in words for words in (text, saved.description))
    assert "a2: NOR(x1, x2)" in saved.description
    assert re.findall(r"^\w+ +\| (\w+) .*\| (\w+) .* [xa]2$", text, re.M)[-3:] == [
        (gate, gate) for gate in ("AND", "NOR", "OR")
    ]
    page, (_, learned, _) = page_words("r.html")
    assert {"AND", "NOR", "OR"} <= set(learned)
    assert page.index("Training did best with") < page.index("<figure>")


@pytest.mark.parametrize("seed", range(8))
def test_the_typical_run_is_the_median_of_the_commonest_circuit(seed):
    for result in retrain("xnor", runs=40, seed=seed).results:
        found = max(result.census.circuits, key=lambda one: one.count)
        runs = found.clean_runs or found.runs
        assert result.typical.number in runs
        epochs = sorted(result.each.epochs[runs])
        assert result.typical.epochs == epochs[(len(runs) - 1) // 2]


WIRINGS = [
    ("xnor", {"hidden": [2, 8, [3, 4]], "wiring": "same"}),
    ("full_adder", {"hidden": [[5, 4, 3]], "wiring": ["same", "dense"]}),
    ("multiplexer", {"wiring": ["same", "dense"]}),
    ("parity:4", {"wiring": ["same", "dense"], "epochs": 40}),
    ("AND", {"hidden": [0, 3]}),
]


@pytest.mark.parametrize(("name", "options"), WIRINGS)
def test_lining_up_changes_no_output_and_no_wire(name, options):
    rows, changed = np.random.default_rng(0).uniform(-1, 2, (50, len(load(name).inputs))), False
    for result in retrain(name, **{"runs": 30, "epochs": 500} | options).results:
        shown, trained = result.typical, result.run(result.typical.number)
        ours, theirs = (Network(run.circuit).forward(rows) for run in (shown, trained))
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-11)
        assert [s for *_, s in shown.circuit.neurons()] == [
            s for *_, s in trained.circuit.neurons()
        ]
        changed |= shown.weights != trained.weights
    assert changed


@given(circuits(most_inputs=5, most_layers=5))
def test_any_wiring_keeps_its_outputs(circuit):
    network, rng = Network(circuit), np.random.default_rng(0)
    rows, drawn = (
        rng.random((9, len(circuit.inputs))),
        rng.normal(0, 2, network.wiring.parameters().shape),
    )
    lined = lined_up(network, drawn, network, rows)
    ours, theirs = (Network(with_parameters(circuit, p)).forward(rows) for p in (lined, drawn))
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-12)


def test_a_shuffled_network_is_put_back_in_every_layer(write):
    """`p` and `q` list their inputs in other orders. `r` has other readers, so it cannot move."""

    def network(p, q, r, u, v, y):
        inputs = {"p": "ab", "q": "ba", "r": "ab", "u": "pqc", "v": "cqp", "y": "uvr"}
        gates = {
            wire: {"bias": bias, "weights": weights, "inputs": list(inputs[wire])}
            for wire, (bias, *weights) in zip(inputs, (p, q, r, u, v, y), strict=True)
        }
        return Network(load(write({"inputs": list("abc"), "gates": gates, "outputs": ["y"]})))

    p, q, r = [-30, 20, 20], [-10, 22, -24], [-10, 20, 20]
    hand = network(p, q, r, [-30, 20, 21, 22], [-10, -20, 23, 24], [-10, 25, 26, -27])
    # p and q have traded places, and so have u and v. Then q, r and v are negated.
    u, v, y = [14, 23, -24, -20], [10, -22, 20, -21], [-12, 26, -25, 27]
    shuffled = network([-10, -24, 22], [30, -20, -20], [10, -20, -20], u, v, y)
    lined = lined_up(hand, shuffled.wiring.parameters(), hand, np.array(all_rows(3)))
    assert lined.tolist() == hand.wiring.parameters().tolist()


def test_a_wide_layer_starts_with_the_hand_set_gates():
    learned, hand = tables(retrain("xnor", hidden=16, runs=30).learned), tables(load("xnor"))
    assert (learned["h1_1"], learned["h1_2"]) == (hand["a1"], hand["a2"])


def test_kept_weights_stay_in_their_places():
    result = retrain("xnor", target="x1 ^ x2", scale=-0.1, init="keep", runs=1).chosen
    assert result.typical.weights == result.each.parameters[0].tolist()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["xnor", "half_adder"])
def test_labels_agree_with_explain(name):
    kinds = set()
    for result in retrain(name, runs=25, wiring="same", hidden=3).results:
        for run in map(result.run, range(25)):
            for wire, reading in explain(run.circuit).neurons.items():
                label = run.gates[wire]
                kind = label[:9] if label.startswith(("rounds to", "not a gate")) else "gate"
                assert reading.gate == (label if kind == "gate" else None)
                kinds.add(kind)
    assert len(kinds) == 3


@pytest.mark.parametrize(
    ("options", "sentence"),
    [
        ("xnor", r"did best with 1 dense hidden layer \(2-8-1\), which solved xnor in 20 of 20 "
         r"runs, against 1\d of 20 runs with its own wiring"),
        ("xor --hidden 16 --hidden 0", r"did best with .*\(2-16-1\).* 0 of 20 runs with no .*"),
        ("AND", r"did best with .*, which solved AND in 20 of 20 runs, and sooner than .*"),
        ("xor --hidden 0", r"with no hidden layer \(2-1\) never solved xor, and .* rows right"),
        ("majority:7 --hidden 8 --hidden 0 --holdout 0.5", r"did best with no hidden .*held-out.*"),
    ],
)  # fmt: skip
def test_the_report_begins_with_the_result(cli, options, sentence):
    first = cli(f"retrain {options} --runs 20").split("\n\n")[0]
    assert re.fullmatch(f"Training {sentence}\\.", first.replace("\n", " ")), first


def noisy_points():
    rng = np.random.default_rng(0)
    points = rng.uniform(-1, 1, (150, 2))
    return np.c_[points, (points.prod(axis=1) > 0) ^ (rng.random(150) < 0.15)]


@pytest.mark.slow
@pytest.mark.parametrize("more", ["", "--holdout 0.2"])
@pytest.mark.parametrize(
    "data",
    [noisy_points(), np.array([[0, 0, 0], [0, 1, 1], [1, 0, 1], *[[1, 1, 0], [1, 1, 1]] * 3])],
)
def test_data_that_nothing_fits_gets_an_accuracy_and_no_hand_set_half(cli, data, more):
    np.savetxt("d.csv", data, "%.17g", ",", header="x1,x2,h", comments="")
    options = "--runs 3 --epochs 200 --save l.json --save-all all --report r.html"
    text = cli(f"retrain xor --target d.csv {options} {more}")
    full = cli(f"retrain xor --target d.csv --runs 3 --epochs 200 {more} --verbose")
    text, full = (" ".join(words.split()) for words in (text, full))
    page, pictures = page_words("r.html")
    saved = [path.read_text() for path in [Path("l.json"), *Path("all").iterdir()]]
    for words in text, full, page.split("<body>")[1], *saved, *map(" ".join, pictures):
        assert not re.search("solved|hand-set", words, re.I)
    assert "Accuracy" in pictures[-1]
    if not more:
        learned = load("l.json")
        right = np.mean([(by_hand(learned, row[:2])["h"] >= 0.5) == row[2] for row in data])
        assert f"accuracy {right:.1%}" in text
        assert f"accuracy {right:.1%}" in learned.description


def test_data_is_compared_only_with_a_hand_set_network_that_fits_it():
    rows = np.array(all_rows(2))
    for labels in [0, 1, 1, 0], [1, 0, 1, 1]:
        for given_rows in rows, rows * 0.9:
            comparison = retrain("xor", target=(given_rows, labels), runs=10)
            assert ("hand-set" in str(comparison)) == (labels == [0, 1, 1, 0])
            assert "hand_set" in comparison.to_dict()
    assert column(comparison.learned) == "1011"


def test_changing_the_learned_circuit_changes_no_result():
    comparison, twin = (retrain("xnor", runs=20) for _ in range(2))
    comparison.learned.graph.nodes[comparison.learned.wires.neurons[0]]["bias"] = 99
    assert comparison.learned.wiring.biases[0] == 99
    assert (str(comparison), comparison.to_dict()) == (str(twin), twin.to_dict())
