"""`retrain` with other activations, the perceptron rule, real targets and a trace."""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from support import all_rows, column

from thetagate.composer import Circuit
from thetagate.formats import load
from thetagate.gates import Neuron
from thetagate.gates.activations import LOGIT
from thetagate.logic import CircuitError
from thetagate.simulator import Network
from thetagate.training import retrain

MAZUR = [[[0.35, 0.15, 0.2], [0.35, 0.25, 0.3]], [[0.6, 0.4, 0.45], [0.6, 0.5, 0.55]]]
XOR = {"inputs": ["a", "b"], "outputs": ["y"]}
STEPS = XOR | {"levels": [-1, 1], "theta": [[[-1, 1, 1], [1, 1, 1]], [[-1, -1, 1]]]}
RELUS = XOR | {"activation": ["relu", "linear"], "theta": [[[0, 1, 1], [-1, 1, 1]], [[0, 1, -2]]]}


def kinds(circuit):
    return [neuron.activation.name for _, neuron, _ in circuit.neurons()]


@pytest.mark.slow
@pytest.mark.parametrize("optimizer", ["rprop", "gd", "adam"])
@pytest.mark.parametrize("activation", ["relu", "tanh", "relu,linear", "tanh,tanh", "relu,relu"])
def test_the_defaults_suit_each_activation(activation, optimizer):
    options = {"hidden": 16, "activation": activation, "optimizer": optimizer, "runs": 40}
    comparison = retrain("parity:4", **options)
    assert comparison.results[0].share > 0.8
    assert column(comparison.learned) == "0110100110010110"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "layers", "loss"),
    [
        ("xor --hidden 2,1 --activation relu", ["relu relu relu sigmoid"], "bce"),
        ("xor --hidden 1,1 --activation relu,tanh,linear", ["relu tanh linear"], "mse"),
        ("xor --hidden 0 --hidden 1 --activation tanh", ["sigmoid", "tanh sigmoid"], "bce"),
        ("xor --hidden 0 --activation linear", ["linear"], "mse"),
        ("xor --activation tanh", ["tanh " * 3, "tanh " * 9], "bce"),
        ("xor --activation relu --wiring dense", ["relu " * 5], "matched"),
        ("xor --activation linear --wiring same", ["linear " * 3], "mse"),
        ("relus.json", ["relu relu linear", "relu " * 8 + "linear"], "mse"),
        ("relus.json --activation tanh --wiring same", ["tanh " * 3], "bce"),
        ("steps.json --activation tanh --wiring same", ["tanh " * 3], "bce"),
        ("steps.json --hidden 2", ["sigmoid " * 3], "bce"),
    ],
)
def test_which_networks_are_trained(cli, write, options, layers, loss):
    write(STEPS, "steps.json")
    write(RELUS, "relus.json")
    cli(f"retrain {options} --runs 1 --epochs 2 -o out.json")
    data = json.loads(Path("out.json").read_text("utf-8"))
    neurons = [result["best"]["neurons"].values() for result in data["results"]]
    assert [[n["activation"] for n in some] for some in neurons] == [x.split() for x in layers]
    assert (data["settings"]["loss"], data["targets"]) == (loss, [[0], [1], [1], [0]])


def test_a_circuit_and_its_name_are_trained_alike():
    named, given = (retrain(c, activation="relu", runs=3) for c in ("xor", load("xor")))
    assert named.chosen.best.weights == given.chosen.best.weights
    assert named.hand_set_loss == 0


def test_a_last_layer_of_logits_is_trained_as_the_sigmoid_that_it_stands_for():
    circuit = Circuit()
    neuron = Neuron([20, 20], -30, activation=LOGIT)
    circuit.add_output("y", circuit.add(neuron, *circuit.add_inputs("a", "b")))
    comparison = retrain(circuit, init="keep", runs=1)
    assert (kinds(comparison.learned), comparison.chosen.typical.epochs) == (["sigmoid"], 0)
    assert comparison.hand_set_loss == pytest.approx(retrain("AND", runs=1).hand_set_loss)


@pytest.mark.slow
@pytest.mark.parametrize("activation", ["tanh", "relu", "relu,tanh", "tanh,linear"])
def test_the_census_and_the_line_up_on_other_levels(write, activation):
    comparison = retrain(write(STEPS), hidden=3, activation=activation, runs=60)
    result, rows = comparison.results[0], 2.0 * np.array(all_rows(2)) - 1
    typical = result.typical
    assert typical.outputs(rows) == pytest.approx(result.run(typical.number).outputs(rows))
    assert column(comparison.learned) == "0110"
    clean = {run for found in result.census.circuits for run in found.clean_runs}
    assert result.census.circuits
    for number in np.flatnonzero(result.each.solved):
        circuit = result.run(number).circuit
        values, rounded = (dict(zip("ab", rows.T, strict=True)) for _ in range(2))
        are_gates = is_clean = True
        for wire, neuron, sources in circuit.neurons():
            g = neuron.activation
            z, ideal = (neuron.z(np.array([v[s] for s in sources]).T) for v in (values, rounded))
            values[wire], rounded[wire] = g(z), np.where(g.reads(z), g.high, g.low)
            are_gates &= np.array_equal(g.reads(z), g.reads(ideal))
            is_clean &= abs(values[wire] - rounded[wire]).max() < (g.high - g.low) / 4
        assert are_gates == (number not in result.census.not_gates)
        assert (are_gates and is_clean) == (number in clean)
        assert are_gates == ("not a gate" not in result.run(number).gates.values())


def test_the_perceptron_rule_on_and():
    epochs = [(0, 1, 1), (-1, 2, 1), (-2, 2, 1), (-2, 2, 2), (-3, 2, 1), (-3, 2, 1)]
    comparison = retrain("AND", activation="step", init="zero", runs=1, trace=100)
    assert len(comparison.trace) == 24
    assert [(*s.after.biases, *s.after.weights) for s in comparison.trace[3::4]] == epochs
    assert not any(step.found.loss for step in comparison.trace[-4:])
    for last, (bias, *weights) in enumerate(epochs, 1):
        (result,) = retrain("AND", optimizer="perceptron", init="zero", epochs=last).results
        assert result.each.parameters.tolist() == [[*weights, bias]] * 100
        assert (result.best.solved, result.best.epochs) == (last >= 5, min(last, 5))


@pytest.mark.parametrize(("levels", "tie"), [((0, 1), 1), ((0, 1), 0), ((-1, 1), 1)])
def test_the_perceptron_rule_breaks_ties_as_exact_fractions_do(write, levels, tie):
    own = {"weights": [5, -3, 2, 2, -1], "bias": -1.5, "inputs": list("abcde")}
    content = {"activation": "step", "levels": levels, "tie": tie, "gates": {"y": own}}
    circuit = load(write(content | {"inputs": own["inputs"], "outputs": ["y"]}))
    rows = [[1, *(levels[bit] for bit in row)] for row in all_rows(5)]
    targets = [levels[int(bit)] for bit in column(circuit)]
    weights, history = np.full(6, Fraction(0)), []
    while len(history) < 33 or (history[-1] != history[-33]).any():
        for row, target in zip(rows, targets, strict=True):
            z = weights @ row
            weights = weights + Fraction(target - levels[z > 0 or (z == 0 and tie)], 10) * np.array(
                row
            )
            history.append(weights)
    comparison = retrain(circuit, init="zero", rate=0.1, runs=1, trace=len(history))
    ours = [[*step.after.biases, *step.after.weights] for step in comparison.trace]
    np.testing.assert_allclose(ours, np.array(history, float), rtol=1e-12, atol=0)
    *last, bias = comparison.chosen.best.weights
    assert [bias, *last] == pytest.approx(weights.astype(float), rel=1e-12, abs=0)
    assert column(comparison.learned) == column(circuit)


def test_mazurs_step_is_printed_in_full(cli, write):
    write({"inputs": ["i1", "i2"], "theta": MAZUR, "outputs": ["o1", "o2"]}, "mazur.json")
    write("i1,i2,o1,o2\n0.05,0.1,0.01,0.99\n", "row.csv")
    command = "retrain mazur.json --target row.csv --init keep --loss mse --rate 0.5 --trace 1"
    hidden = [0.14978072, 0.19956143, 0.24975114, 0.29950229]
    last = [0.35891648, 0.40866619, 0.51130127, 0.56137012]
    words = cli(command).split()
    assert {*map(str, [0.75136507, 0.77292847, 0.29837111, *hidden, *last])} <= {*words}
    comparison = retrain(
        "mazur.json", target="row.csv", init="keep", loss="mse", rate=0.5, trace=2, epochs=1
    )
    (step,) = json.loads(json.dumps(comparison.to_dict()))["trace"]
    assert step["new_weights"][:8] == pytest.approx(hidden + last, abs=5e-9)
    assert comparison.chosen.best.weights == pytest.approx(step["new_weights"], abs=1e-6)


@pytest.mark.slow
def test_a_trace_starts_from_the_first_runs_weights():
    options = {"hidden": 3, "activation": "relu,linear", "optimizer": "gd", "runs": 2}
    comparison = retrain("xor", epochs=5, trace=5, tolerance=0, **options)
    expected = comparison.trace[-1].after.parameters()
    assert comparison.results[0].run(0).weights == pytest.approx(expected, abs=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("rate", [3, 1e4])
@pytest.mark.parametrize("activation", ["linear,linear,linear,linear", "relu"])
def test_ramps_that_diverge_are_still_reported(activation, rate, tmp_path):
    options = {"hidden": [[3, 3, 3]], "activation": activation, "rate": rate, "holdout": 0.25}
    comparisons = [retrain("xor", epochs=n, trace=50, runs=20, **options) for n in (2, 3, 50)]
    for comparison in comparisons:
        json.dumps(comparison.to_dict(), allow_nan=False)
        assert "Training with" in str(comparison)
    if activation != "relu":
        assert 0 < len(comparison.trace) < 10
        assert "weights grew without bound" in " ".join(str(comparison).split())
        if rate > 3:
            comparison.save_report(tmp_path / "r.svg")


def test_real_targets_and_weight_decay_give_ridge_regression():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(40, 2))
    y = x @ [3, -2] + 5 + rng.normal(0, 0.1, 40)
    options = {"hidden": 0, "activation": "linear", "weight_decay": 0.3, "optimizer": "gd"}
    comparison = retrain("AND", target=(x, y), runs=1, epochs=500, **options)
    design = np.c_[x, np.ones(40)]
    ridge = np.linalg.solve(design.T @ design / 40 + np.diag([0.3, 0.3, 0]), design.T @ y / 40)
    assert comparison.chosen.best.weights == pytest.approx(ridge, abs=1e-4)
    assert comparison.chosen.accuracy[0] == (abs(design @ ridge - y) < 0.1).mean()
    assert "every output is within 0.1 of its target. Always" in " ".join(str(comparison).split())


def test_targets_between_0_and_1_are_met():
    rows, targets = all_rows(2), [0.2, 0.9, 0.7, 0.4]
    comparison = retrain("xor", target=(rows, targets), hidden=4, tolerance=0.01, runs=5)
    assert Network(comparison.learned).forward(rows)[:, 0] == pytest.approx(targets, abs=0.01)


def test_the_held_out_curve_is_in_the_json_and_the_chart():
    from matplotlib.figure import Figure

    comparison = retrain("majority:5", hidden=4, holdout=0.25, runs=1)
    (result,), held = comparison.to_dict()["results"], comparison.held_out
    h, y = comparison.chosen.best.outputs(held.rows), held.targets
    final = result["each"][0]["held_out_loss"]
    assert final == pytest.approx(-np.log(np.where(y, h, 1 - h)).mean(), rel=1e-4)
    curve = [loss for loss in result["curves"]["held_out_losses"][0] if loss is not None]
    ax = comparison.plot(Figure().add_subplot())
    (line,) = (line for line in ax.lines if line.get_label() == "_held_out")
    assert (*line.get_ydata()[:3], line.get_ydata()[-1]) == (*curve[:3], final)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"activation": "step"}, "only as a single layer.*activation=.*sigmoid"),
        ({"optimizer": "perceptron", "hidden": 4}, "only as a single layer.*and no `optimizer"),
        ({"activation": "step", "hidden": 0, "optimizer": "gd"}, "a step has no slope"),
        ({"activation": "tanh", "hidden": 0, "optimizer": "perceptron"}, "is for steps"),
        ({"activation": "step", "hidden": 0, "momentum": 0.5}, "no use for `momentum"),
        ({"activation": "relu", "loss": "bce"}, "not relu"),
        ({"activation": "relu,tanh,relu", "hidden": 4}, "3 activations are named"),
        ({"activation": "rleu"}, "did you mean 'relu'"),
        ({"batch": 0}, "batch.* is 0"),
        ({"weight_decay": float("nan")}, "weight_decay.* is nan"),
        ({"trace": -1}, "trace.* is -1"),
        ({"trace": 10**9}, "lines.*lower `trace"),
        ({"target": ([[0, 1]], [1.5])}, "any number from 0 to 1"),
        ({"target": ([[0, 1]], [-1]), "activation": "relu"}, "any number from 0 up"),
        ({"target": ([[0, 1]], [0.5]), "activation": "step", "hidden": 0}, "of 0 or 1$"),
    ],
)
def test_what_cannot_be_trained_is_refused(options, message):
    with pytest.raises(CircuitError, match=message):
        retrain("xor", **options)
