import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import all_rows, by_hand, circuits, column

from thetagate.formats import load
from thetagate.logic import CircuitError
from thetagate.simulator import Network
from thetagate.training import retrain, trainer

EXACT = {"init": "keep", "runs": 1, "tolerance": 0, "dtype": "float64"}
DOORKEEPER = {
    "inputs": ["blue", "ticket"],
    "theta": [
        [[0, 0.49671415, -0.1382643], [0, 0.64768854, 1.52302986], [0, -0.23415337, -0.23413696]],
        [[0, 1.57921282, 0.76743473, -0.46947439]],
    ],
    "outputs": ["enter"],
}


def numbers(circuit):
    """Return the dictionary and key behind each weight and bias."""
    places = [(edge, "weight") for *_, edge in circuit.graph.edges(data=True)]
    return places + [(node, "bias") for _, node in circuit.graph.nodes(data=True) if node]


def vector(circuit):
    return np.array([holder[key] for holder, key in numbers(circuit)])


def loss_by_hand(circuit, targets, kind):
    total = 0
    for row, wanted in zip(all_rows(len(circuit.inputs)), targets, strict=True):
        values = by_hand(circuit, row)
        for wire, target in zip(circuit.drivers.values(), wanted, strict=True):
            miss = abs(values[wire] - target)
            total += miss**2 / 2 if kind == "mse" else -math.log1p(-miss)
    return total / len(targets)


def finite_differences(circuit, targets, kind):
    gradient = []
    for holder, key in numbers(circuit):
        original, losses = holder[key], []
        for holder[key] in original + 1e-5, original - 1e-5:
            losses.append(loss_by_hand(circuit, targets, kind))
        holder[key] = original
        gradient.append((losses[0] - losses[1]) / 2e-5)
    return np.array(gradient)


@pytest.mark.parametrize(
    ("epochs", "loss", "outputs"),
    [
        (0, "0.859613", [0.718814, 0.760928, 0.782145, 0.808100]),
        (10_000, "0.0138133", [0.003041, 0.984986, 0.986895, 0.023605]),
        (100_000, "0.000895272", [0.000101, 0.998984, 0.999148, 0.001609]),
    ],
)
def test_the_doorkeeper(cli, write, epochs, loss, outputs):
    command = (
        f'retrain {write(DOORKEEPER)} --target "blue ^ ticket" --init keep --runs 1 --optimizer gd '
        f"--rate 0.1 --loss bce --tolerance 0 --dtype float64 --epochs {epochs}"
    )
    (result,) = json.loads(cli(command + " --format json"))["results"]
    assert (f"{result['best']['loss']:.6g}", result["best"]["epochs"]) == (loss, epochs)
    assert np.ravel(result["best"]["outputs"]) == pytest.approx(outputs, abs=5e-7)
    report = cli(command + " --verbose")
    assert all(text in report for text in (loss, *(f"{value:.6f}" for value in outputs)))


@pytest.mark.slow
@settings(max_examples=30)
@given(circuits(most_inputs=3, most_layers=4), st.sampled_from(["bce", "mse"]))
def test_gradient_against_finite_differences(circuit, kind):
    targets = Network(circuit).bits(all_rows(len(circuit.inputs))).tolist()
    comparison = retrain(circuit, **EXACT, optimizer="gd", rate=1, epochs=1, loss=kind)
    gradient = vector(circuit) - vector(comparison.learned)
    np.testing.assert_allclose(gradient, finite_differences(circuit, targets, kind), atol=1e-7)
    assert comparison.hand_set_loss == pytest.approx(loss_by_hand(circuit, targets, kind), abs=1e-9)


def gd(gradient, memory, step):
    memory["velocity"] = 0.8 * memory.get("velocity", 0) + gradient
    return 0.1 * memory["velocity"]


def adam(gradient, memory, step):
    memory["mean"] = 0.8 * memory.get("mean", 0) + 0.2 * gradient
    memory["square"] = 0.999 * memory.get("square", 0) + 0.001 * gradient**2
    spread = np.sqrt(memory["square"] / (1 - 0.999**step))
    return 0.1 * memory["mean"] / (1 - 0.8**step) / (spread + 1e-8)


def rprop(gradient, memory, step):
    agreement = gradient * memory.get("last", 0)
    factor = np.select([agreement > 0, agreement < 0], [1.2, 0.5], 1)
    memory["size"] = np.clip(memory.get("size", 0.1) * factor, 1e-6, 0.3)
    memory["last"] = np.where(agreement < 0, 0, gradient)
    return np.sign(memory["last"]) * memory["size"]


@pytest.mark.slow
@pytest.mark.parametrize(("rule", "momentum"), [(gd, 0.8), (adam, 0.8), (rprop, 0)])
def test_optimizers_follow_their_definitions(write, rule, momentum):
    circuit, memory = load(write(DOORKEEPER)), {}
    options = {"optimizer": rule.__name__, "rate": 0.1, "momentum": momentum, "epochs": 25}
    learned = retrain(circuit, **EXACT, **options, target="blue ^ ticket").learned
    for step in range(1, 26):
        gradient = finite_differences(circuit, [[0], [1], [1], [0]], "bce")
        for (holder, key), change in zip(
            numbers(circuit), rule(gradient, memory, step), strict=True
        ):
            holder[key] -= change
    np.testing.assert_allclose(vector(learned), vector(circuit), atol=1e-6)


def test_the_defaults_solve_xnor():
    same, wide = retrain(load("xnor"), runs=2000).results
    assert (same.architecture, wide.architecture) == ("same", "hidden 8")
    assert 1400 <= same.solved < 1950 < wide.solved


def test_a_run_is_solved_exactly_when_it_is_within_tolerance():
    (result,) = retrain(load("full_adder"), runs=60, wiring="same", epochs=300).results
    targets = [[sum(row) % 2, sum(row) // 2] for row in all_rows(3)]
    runs = [result.run(number) for number in range(60)]
    for run in runs:
        error = np.abs(Network(run.circuit).forward(all_rows(3)) - targets).max()
        assert run.solved == (error < 0.1)
        assert run.solved or run.epochs == 300
        assert run.loss == pytest.approx(loss_by_hand(run.circuit, targets, "bce"), rel=1e-3)
    assert result.best.loss == min(run.loss for run in runs if run.solved)
    sooner = retrain(load("full_adder"), runs=60, wiring="same", epochs=result.best.epochs - 1)
    assert not sooner.results[0].run(result.best.number).solved


def test_a_comparison_is_a_snapshot():
    comparison = retrain(circuit := load("xnor"), runs=4)
    before = comparison.to_dict()
    circuit.graph.nodes["h"]["bias"] = 10
    circuit.add_output("more", "a1")
    assert comparison.to_dict() == before


def test_arguments_may_be_numpy_values_or_single():
    comparison = retrain("xor", runs=np.uint8(200), epochs=np.int16(900), hidden=np.array([4, 8]))
    assert [r["architecture"] for r in json.loads(json.dumps(comparison.to_dict()))["results"]] == [
        "hidden 4",
        "hidden 8",
    ]
    assert [result.architecture for result in retrain("xor", hidden=0).results] == ["hidden 0"]


def test_one_neuron_cannot_learn_xor():
    (result,) = retrain(load("xor"), hidden=[0]).results
    assert (result.solved, result.median_epochs) == (0, None)
    assert result.best.loss == pytest.approx(math.log(2), abs=1e-5)


def test_results_depend_only_on_the_seed(monkeypatch):
    def weights(**options):
        return retrain(load("xor"), wiring="same", **options).results[0].each.parameters

    first = weights(seed=1, runs=3000)
    assert np.array_equal(first[:5], weights(seed=1, runs=5))
    assert not np.array_equal(first[:5], weights(seed=2, runs=5))
    monkeypatch.setattr(trainer, "WORKERS", 7)
    assert np.array_equal(first, weights(seed=1, runs=3000))


def test_first_weights():
    def first(**options):
        comparison = retrain(load("AND"), wiring="same", runs=4000, epochs=0, **options)
        return comparison.results[0].each.parameters

    centred, uniform = first(), first(init="uniform", init_scale=0.5)
    assert centred[:, :2].std() == pytest.approx(2, rel=0.05)
    assert centred[:, 2] == pytest.approx(-centred[:, :2].sum(axis=1) / 2, abs=1e-5)
    assert [uniform.min(), uniform.max()] == pytest.approx([-0.5, 0.5], abs=0.01)
    assert first(init="normal", init_scale=3).std(axis=0) == pytest.approx([3] * 3, rel=0.05)


def test_architectures():
    circuit = load("multiplexer")
    same, dense, deep = retrain(circuit, wiring=["same", "dense"], hidden=[[5, 4]]).results
    assert set(same.best.circuit.graph.edges) == set(circuit.graph.edges)
    added = set(dense.best.circuit.graph.edges) - set(circuit.graph.edges)
    assert added == {("a", "not_s"), ("b", "not_s"), ("a", "pick_b"), ("pick_b", "pick_a")}
    assert deep.best.circuit.wire_count == 3 * 5 + 5 * 4 + 4
    assert {column(result.best.circuit) for result in (same, dense, deep)} == {"00110101"}


def test_target_ports_match_by_name_or_else_by_position():
    circuit = load("a & b & c")
    by_name = load("a & ~b | c", inputs=["b", "c", "a"])
    for target in by_name, "p & ~q | r":
        assert column(retrain(circuit, target=target, hidden=[4]).learned) == "01011101"
    with pytest.raises(CircuitError, match=r"inputs \(a, b, d\) do not match"):
        retrain(circuit, target="a & b & d")


def test_dont_cares_are_left_out(write):
    care = {"inputs": ["b", "a"], "gates": {"y": "a | ~b"}, "outputs": ["y"]}
    content = {"inputs": ["a", "b"], "gates": {"y": "a ^ b"}, "outputs": ["y"], "care": care}
    learned = retrain(load(write(content)), hidden=[0]).learned
    assert (column(learned), column(learned.care)) == ("0010", "1011")


def test_a_run_that_diverges_has_failed():
    comparison = retrain(load("OR"), optimizer="gd", rate=1e30, wiring="same", epochs=50)
    (result,) = comparison.results
    diverged = np.abs(result.each.parameters).max(axis=1) > 1e14
    assert diverged.any()
    assert not result.each.solved[diverged].any()
    json.dumps(comparison.to_dict(), allow_nan=False)


def test_a_large_circuit_trains_on_a_sample():
    with pytest.raises(CircuitError, match="`sample=N`"):
        retrain(load("adder:16"))
    comparison = retrain(load("adder:16"), sample=5, runs=2, hidden=[32])
    assert (len(comparison.examples.rows), comparison.results[0].solved) == (5, 2)
    assert "more outputs" in comparison.text(verbose=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"runs": 0}, "`runs` is 0"),
        ({"runs": 10**9}, "lower `runs`"),
        ({"epochs": -1}, "`epochs` is -1"),
        ({"rate": float("nan")}, "`rate` is nan"),
        ({"tolerance": 0.9}, "`tolerance` is 0.9"),
        ({"optimizer": "sgd"}, "did you mean 'gd'"),
        ({"momentum": 0.9}, "rprop has no momentum"),
        ({"hidden": [[4, 0]]}, "`hidden` is 4,0"),
        ({"hidden": [[10**5, 10**5]]}, "the limit is"),
        ({"wiring": "wide"}, "no wiring 'wide'"),
        ({"init": "keep", "hidden": [4]}, "own wiring"),
    ],
)
def test_mistakes(options, message):
    with pytest.raises(CircuitError, match=message):
        retrain(load("xnor"), **options)


@pytest.mark.parametrize("optimizer", ["rprop", "gd", "adam"])
def test_neurons_that_reach_no_output_change_nothing(write, optimizer):
    gates = {"p": "a & b", "twin": "a | b", "idle": "~twin", "q": "~a", "y": "p | q"}
    content = {"inputs": ["a", "b"], "gates": gates, "outputs": ["y"]}
    lean = content | {"gates": {name: gates[name] for name in "pqy"}}
    options = {"scale": 0.1, "init": "keep", "runs": 1, "epochs": 30, "tolerance": 0}
    full, bare = (
        retrain(write(one), optimizer=optimizer, **options).learned for one in (content, lean)
    )
    for wire in "pqy":
        assert full.neuron(wire).weights == pytest.approx(bare.neuron(wire).weights, rel=1e-5)
    assert (full.neuron("twin").weights, full.neuron("idle").weights) == ((2, 2), (-2,))
    assert full.neuron("y").weights != (2, 2)
