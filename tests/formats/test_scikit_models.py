"""scikit-learn's models, as objects and as ONNX files, with scikit-learn as the judge."""

import warnings

import numpy as np
import pytest
from support import all_rows, column

from thetagate.formats import from_sklearn, load
from thetagate.logic import CircuitError
from thetagate.simulator import Network

pytest.importorskip("sklearn")
from sklearn.linear_model import LogisticRegression, Perceptron
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, PolynomialFeatures, StandardScaler
from sklearn.tree import DecisionTreeClassifier

pytestmark = pytest.mark.slow

BITS = np.float32(all_rows(2))
ROWS = np.r_[BITS, np.random.default_rng(0).normal(size=(20, 2))]
XOR, AND, COUNT, BOTH = [0, 1, 1, 0], [0, 0, 0, 1], [0, 1, 1, 2], [[0, 0], [0, 1], [0, 1], [1, 0]]


def mlp(activation="tanh", kind=MLPClassifier):
    sizes = {"hidden_layer_sizes": (8, 3), "max_iter": 60}
    return kind(**sizes, activation=activation, solver="lbfgs", random_state=1)


def both_ways(model, targets, **options):
    with warnings.catch_warnings(action="ignore"):
        model.fit(BITS, targets)
        exported = pytest.importorskip("skl2onnx").to_onnx(model, BITS)
    pytest.importorskip("onnx").save(exported, "c.onnx")
    return Network(from_sklearn(model)), Network(load("c.onnx", **options))


@pytest.mark.parametrize(
    ("model", "targets"),
    [
        *((mlp(name), XOR) for name in ("tanh", "relu", "logistic", "identity")),
        (mlp(), BOTH),
        (mlp(), COUNT),
        (mlp(), ["no", "yes", "yes", "no"]),
        (make_pipeline(StandardScaler(), mlp()), XOR),
        (make_pipeline(MinMaxScaler((-1, 1)), mlp()), XOR),
        (LogisticRegression(C=50), AND),
        (LogisticRegression(C=50), COUNT),
    ],
)
def test_probabilities(write, model, targets):
    networks, expected = both_ways(model, targets), model.predict_proba(ROWS)
    for network in networks:
        found = network.forward(ROWS)
        if targets is COUNT:
            found = np.exp(found) / np.exp(found).sum(1, keepdims=True)
        np.testing.assert_allclose(found, expected[:, -found.shape[1] :], atol=1e-4)
        assert found.shape[1] == (3 if targets is COUNT else np.ndim(targets))


def test_a_regressor(write):
    for network in both_ways(model := mlp(kind=MLPRegressor), XOR, threshold=0.5):
        np.testing.assert_allclose(network.forward(ROWS)[:, 0], model.predict(ROWS), atol=1e-4)
    assert column(from_sklearn(model)) == "0110"


def test_a_perceptron_gives_0_on_its_line(write):
    networks = both_ways(model := Perceptron(tol=None, max_iter=20), AND)
    rows = np.r_[ROWS, [[-model.intercept_[0] / model.coef_[0, 0], 0]]]
    assert model.decision_function(rows)[-1] == 0
    for network in networks:
        assert network.forward(rows)[:, 0].tolist() == model.predict(rows).tolist()


def test_refusals():
    for model, message in [
        (Perceptron(), "not fitted"),
        (DecisionTreeClassifier().fit(BITS, XOR), "DecisionTreeClassifier cannot"),
        (make_pipeline(PolynomialFeatures(), Perceptron()).fit(BITS, XOR), "PolynomialFeatures"),
        (StandardScaler().fit(BITS), "no dense layers"),
    ]:
        with pytest.raises(CircuitError, match=message):
            from_sklearn(model)
