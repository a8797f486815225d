"""The plain backpropagation, against finite differences and a published worked example."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import by_hand, circuits

from thetagate.composer import from_theta
from thetagate.simulator import Network
from thetagate.training.backprop import descend, gradient


def test_one_step_of_matt_mazurs_example():
    theta = [[[0.35, 0.15, 0.2], [0.35, 0.25, 0.3]], [[0.6, 0.4, 0.45], [0.6, 0.5, 0.55]]]
    network, rows = Network(from_theta(["i1", "i2"], theta, ["o1", "o2"])), [[0.05, 0.1]]
    wiring, outputs = network.wiring, network.output_signals
    assert Network.of_wiring(wiring, outputs).forward(rows)[0] == pytest.approx(
        [0.75136507, 0.77292847], abs=5e-9
    )
    slopes = gradient(wiring, outputs, rows, [[0.01, 0.99]], loss="mse")
    assert slopes.loss == pytest.approx(0.29837111, abs=5e-9)
    hidden = [0.14978072, 0.19956143, 0.24975114, 0.29950229]
    last = [0.35891648, 0.40866619, 0.51130127, 0.56137012]
    stepped = descend(wiring, slopes, 0.5)
    assert stepped.weights == pytest.approx(hidden + last, abs=5e-9)
    assert stepped.biases == pytest.approx(wiring.biases - 0.5 * slopes.deltas[0])
    with pytest.raises(ValueError, match="no loss 'hinge'"):
        gradient(wiring, outputs, rows, [[0, 1]], loss="hinge")


@pytest.mark.slow
@settings(max_examples=30)
@given(circuits(most_inputs=3, most_layers=3), st.sampled_from(["bce", "mse"]))
def test_against_finite_differences(circuit, loss):
    network, rng = Network(circuit), np.random.default_rng(0)
    wiring, outputs = network.wiring, network.output_signals
    rows, targets = rng.random((3, wiring.inputs)), rng.random((3, len(outputs)))
    care = rng.random(targets.shape) < 0.8
    if loss == "bce":  # no weight reaches an output that is an input
        care &= outputs >= wiring.inputs

    def measured(wiring, some=slice(None)):
        return gradient(wiring, outputs, rows[some], targets[some], care[some], loss)

    def differences(name, some=slice(None)):
        numbers = getattr(wiring, name)
        return [
            measured(wiring._replace(**{name: numbers + step}), some).loss / 2e-5
            - measured(wiring._replace(**{name: numbers - step}), some).loss / 2e-5
            for step in 1e-5 * np.eye(len(numbers))
        ]

    total = 0
    for row, output in np.argwhere(care):
        h = by_hand(circuit, rows[row])[circuit.drivers[circuit.outputs[output]]]
        y = targets[row, output]
        total += (h - y) ** 2 / 2 if loss == "mse" else -y * math.log(h) - (1 - y) * math.log1p(-h)
    slopes = measured(wiring)
    assert slopes.loss == pytest.approx(total / 3)
    assert slopes.weights == pytest.approx(differences("weights"), abs=1e-7)
    assert slopes.biases == pytest.approx(differences("biases"), abs=1e-7)
    assert slopes.deltas[1] == pytest.approx(differences("biases", [1]), abs=1e-7)
