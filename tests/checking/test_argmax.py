"""`check --argmax`, against NumPy's own argmax."""

import json
from itertools import product

import numpy as np
import pytest

from thetagate.base import CircuitError
from thetagate.checking import check

ROWS = np.array([*product([0, 1], repeat=3)])


def one_hot(write, classes):
    lines = [[*row, *np.eye(3, dtype=int)[k]] for row, k in zip(ROWS, classes, strict=True)]
    return write(
        "a,b,c,y1,y2,y3\n" + "".join(f"{str([*map(int, x)])[1:-1]}\n" for x in lines), "spec.csv"
    )


def layer(write, theta, activation="linear", **more):
    gates = {
        f"y{k}": {"weights": weights, "bias": bias, "inputs": ["a", "b", "c"]}
        for k, (bias, *weights) in enumerate(np.asarray(theta).tolist(), 1)
    }
    file = {"activation": activation, "gates": gates, "outputs": [*gates]}
    return write(file | {"inputs": ["a", "b", "c"]} | more)


@pytest.mark.slow
@pytest.mark.parametrize("activation", ["linear", "sigmoid", "step"])
def test_the_largest_z_is_the_class(write, activation):
    for seed in range(4):
        theta = np.random.default_rng(seed).normal(size=(3, 4)) + np.array([50, 0, 0, 0])
        z = np.c_[np.ones(8), ROWS] @ theta.T
        model, classes = layer(write, theta, activation), z.argmax(axis=1)
        verdict = check(model, one_hot(write, classes), argmax=True)
        assert verdict and not check(model, "spec.csv")
        assert verdict.margin == pytest.approx(np.diff(np.sort(z))[:, -1].min())
        classes[5] = (classes[5] + 1) % 3
        verdict = check(model, one_hot(write, classes), argmax=True)
        assert verdict.counterexample == {"a": 1, "b": 0, "c": 1} and verdict.share == 7 / 8
        assert [*verdict.outputs.values()] == np.eye(3)[z[5].argmax()].tolist()


@pytest.mark.parametrize("activation", ["linear", "step"])
def test_a_tie_is_undecided_unless_a_third_class_is_wanted(write, activation):
    model = layer(write, [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 0]], activation)
    verdict = check(model, one_hot(write, [0] * 8), argmax=True)
    assert (verdict.verdict, verdict.tie) == ("undecided", {"a": 1, "b": 0, "c": 0})
    assert check(model, one_hot(write, [0] * 7 + [2]), argmax=True).verdict == "differs"


def test_a_model_that_ends_linear_needs_no_threshold(write, cli, caplog):
    theta = np.random.default_rng(1).normal(size=(3, 4))
    np.savez("m.npz", **{"0.weight": theta[:, 1:], "0.bias": theta[:, 0]})
    classes = (np.c_[np.ones(8), ROWS] @ theta.T).argmax(axis=1)
    spec = one_hot(write, classes)
    assert "--threshold" in cli(f"check m.npz --activation linear --against {spec}", 2)
    assert "holds" in cli(f"check m.npz --activation linear --against {spec} --argmax")
    rows = json.loads(cli("table m.npz --activation linear --argmax --format json"))["rows"]
    assert [row[-1] for row in rows] == [f"y{k + 1}" for k in classes]
    with caplog.at_level("INFO"):
        assert "holds" in cli(f"check m.npz --activation sigmoid --against {spec} --argmax")
    assert "unused" not in caplog.text


def test_one_output_is_refused():
    with pytest.raises(CircuitError, match="two outputs or more"):
        check("xor", "a ^ b", argmax=True)


def test_a_clocked_classifier(write):
    def delay(gates):
        registers = {"q": {"next": "d"}}
        return {"inputs": ["x"], "registers": registers, "gates": gates, "outputs": ["y1", "y2"]}

    def own(bias, **weights):
        return {"weights": [*weights.values()], "bias": bias, "inputs": [*weights]}

    spec = write(delay({"d": "x | x", "y1": "q | q", "y2": "~q"}), "spec.json")
    gates = {"d": own(-2, x=4, q=0.5), "y1": own(5, q=2), "y2": own(6, q=0.1)}
    assert check(write(delay(gates)), spec, argmax=True).method == "boxes"
    assert not check("c.json", spec)
    verdict = check(write(delay(gates | {"d": own(-2, x=4, q=2.5)})), spec, argmax=True)
    assert verdict.counterexample["x"][:2] == "10" and verdict.shortest
