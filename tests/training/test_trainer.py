"""The training kernel, against PyTorch and the plain backpropagation."""

import math
import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import all_rows, circuits

from thetagate.base.vectors import tracing
from thetagate.composer import from_theta
from thetagate.logic import CircuitError
from thetagate.simulator import Network
from thetagate.training import retrain, trainer
from thetagate.training.backprop import descend, gradient
from thetagate.training.examples import Examples
from thetagate.training.kernels import problem, shapes
from thetagate.training.runs import KEPT_CURVES, curve_epochs
from thetagate.training.settings import DIVERGED, Settings

EXACT = {"runs": 1, "seed": 0, "epochs": 1, "optimizer": "gd", "rate": 0.1, "momentum": 0}
EXACT |= {"loss": "bce", "init": "keep", "init_scale": 1, "tolerance": 0, "dtype": "float64"}


def train(circuit, examples, **options):
    job = trainer.Trainer(Network(circuit), examples, Settings(**EXACT | options))
    return job.train(lambda share: None)


def dense(*widths):
    rng = np.random.default_rng(0)
    theta = [rng.normal(size=(widths[i + 1], widths[i] + 1)) for i in range(len(widths) - 1)]
    return from_theta([f"x[{widths[0] - 1}:0]"], theta, [f"y[{widths[-1] - 1}:0]"])


def random_examples(circuit, rows):
    """Real-valued rows, with a don't-care here and there."""
    rng, shape = np.random.default_rng(rows), (rows, len(circuit.outputs))
    targets, care = (rng.random((2, *shape)) < [[[0.5]], [[0.8]]]).astype(np.uint8)
    return Examples(rng.random((rows, len(circuit.inputs))) * 2 - 0.5, targets, care)


def with_pytorch(circuit, examples, epochs, optimizer="gd", momentum=0, loss="bce"):
    """Return the last weights then biases, and the loss at each epoch."""
    torch = pytest.importorskip("torch")
    torch.set_num_threads(1)  # on tensors this small, threads only wait for each other
    neurons = [wire for wire in circuit.graph if wire not in circuit.inputs]
    wires = [list(circuit.graph.in_edges(wire, data="weight")) for wire in neurons]
    weights = [torch.tensor([w for *_, w in own], dtype=torch.float64) for own in wires]
    biases = torch.tensor([circuit.graph.nodes[n]["bias"] for n in neurons], dtype=torch.float64)
    parameters = [tensor.requires_grad_() for tensor in [*weights, biases]]
    rule = {
        "gd": lambda: torch.optim.SGD(parameters, 0.1, momentum),
        "adam": lambda: torch.optim.Adam(parameters, 0.1, (momentum, 0.999)),
        "rprop": lambda: torch.optim.Rprop(parameters, 0.1, (0.5, 1.2), (1e-6, 0.3)),
    }[optimizer]()
    rows, targets, care = (torch.tensor(array, dtype=torch.float64) for array in examples[:3])

    def measure():
        a, z = dict(zip(circuit.inputs, rows.T, strict=True)), {}
        for wire, own, weight, bias in zip(neurons, wires, weights, biases, strict=True):
            terms = (a[source] * w for (source, *_), w in zip(own, weight, strict=True))
            z[wire] = sum(terms, bias.expand(len(rows)))
            a[wire] = z[wire].sigmoid()
        outputs = torch.stack([(z if loss == "bce" else a)[w] for w in circuit.drivers.values()], 1)
        if loss == "mse":
            return (care * (outputs - targets) ** 2).sum() / 2 / len(rows)
        entropy = torch.nn.functional.binary_cross_entropy_with_logits
        return entropy(outputs, targets, care, reduction="sum") / len(rows)

    losses = []
    for _ in range(epochs):
        rule.zero_grad()
        losses.append(measure())
        (losses[-1] + 0 * biases.sum()).backward()
        rule.step()
    return torch.cat(parameters).detach().numpy(), [x.item() for x in [*losses, measure()]]


@pytest.mark.slow
@pytest.mark.parametrize("loss", ["bce", "mse"])
@pytest.mark.parametrize(("optimizer", "momentum"), [("gd", 0.9), ("adam", 0.8), ("rprop", 0)])
@pytest.mark.parametrize(("rows", "runs", "epochs"), [(5, 1, 1), (7, 6, 20), (70, 2, 20)])
def test_optimizers_agree_with_pytorch(rows, runs, epochs, optimizer, momentum, loss):
    circuit, options = dense(3, 5, 4, 2), {"optimizer": optimizer, "momentum": momentum}
    examples = random_examples(circuit, rows)
    expected, _ = with_pytorch(circuit, examples, epochs, loss=loss, **options)
    ours = train(circuit, examples, runs=runs, epochs=epochs, loss=loss, **options)
    np.testing.assert_allclose(ours.parameters, [expected] * runs, rtol=0, atol=1e-10)


@pytest.mark.slow
@pytest.mark.parametrize(("loss", "momentum"), [("bce", 0), ("mse", 0.9)])
def test_a_whole_run_and_its_curve_agree_with_pytorch(loss, momentum):
    circuit, rows = dense(2, 3, 1), np.array(all_rows(2))
    examples = Examples(rows, rows[:, :1] ^ rows[:, 1:], np.ones((4, 1), np.uint8))
    expected, losses = with_pytorch(circuit, examples, 3000, momentum=momentum, loss=loss)
    ours = train(circuit, examples, epochs=3000, momentum=momentum, loss=loss)
    assert losses[-1] < losses[0] / 2
    np.testing.assert_allclose(ours.parameters[0], expected, rtol=1e-10)
    np.testing.assert_allclose(ours.curves[0], np.take(losses, ours.curve_epochs), rtol=1e-10)


@pytest.mark.slow
@settings(max_examples=25)
@given(circuits(most_inputs=5, most_layers=4), st.integers(1, 40), st.sampled_from([1, 12]))
def test_any_wiring_has_pytorchs_gradient(circuit, rows, runs):
    examples = random_examples(circuit, rows)
    expected, losses = with_pytorch(circuit, examples, 1, loss="mse")
    for dtype, error in ("float64", 1e-12), ("float32", 1e-5):
        ours = train(circuit, examples, runs=runs, loss="mse", dtype=dtype)
        np.testing.assert_allclose(ours.parameters, [expected] * runs, rtol=0, atol=error)
        np.testing.assert_allclose(ours.curves, [losses] * runs, rtol=0, atol=error * 10)


@pytest.mark.slow
@settings(max_examples=25)
@given(circuits(most_inputs=5, most_layers=4), st.integers(1, 40), st.sampled_from(["bce", "mse"]))
def test_any_wiring_takes_the_steps_of_the_plain_backpropagation(circuit, rows, loss):
    network, examples = Network(circuit), random_examples(circuit, rows)
    wiring, losses = network.wiring, []
    for _ in range(3):
        slopes = gradient(wiring, network.output_signals, *examples, loss)
        wiring, losses = descend(wiring, slopes, 0.1), [*losses, slopes.loss]
    for runs, dtype, error in (1, "float64", 1e-11), (12, "float64", 1e-11), (12, "float32", 1e-4):
        ours = train(circuit, examples, runs=runs, epochs=3, loss=loss, dtype=dtype)
        np.testing.assert_allclose(ours.parameters[-1], wiring.parameters(), rtol=0, atol=error)
        np.testing.assert_allclose(ours.curves[-1, :3], losses, rtol=error, atol=error)


@pytest.mark.slow
@pytest.mark.parametrize("register", [32, 64])
@pytest.mark.parametrize(("dtype", "error"), [("float32", 1e-5), ("float64", 1e-12)])
@pytest.mark.parametrize("rows", [2, 4, 7, 16, 17, 64, 150])
def test_every_layout_has_the_gradient_of_the_definition(monkeypatch, register, dtype, error, rows):
    """The rows and the registers decide the layout, and each layer leaves another remainder."""
    monkeypatch.setattr(problem, "register_bytes", lambda: register)
    circuit = dense(3, 8, 5, 6, 7, 1, 4)
    network, examples = Network(circuit), random_examples(circuit, rows)
    slopes = gradient(network.wiring, network.output_signals, *examples)
    ours = train(circuit, examples, runs=3, rate=1, dtype=dtype)
    expected = descend(network.wiring, slopes, 1).parameters()
    np.testing.assert_allclose(ours.parameters, [expected] * 3, rtol=0, atol=error)
    np.testing.assert_allclose(ours.curves[:, 0], slopes.loss, rtol=error)


@pytest.mark.parametrize(("dtype", "error"), [("float32", 3e-7), ("float64", 1e-15)])
def test_the_kernels_sigmoid(dtype, error):
    @tracing.kernel
    def squash(array):
        for at in tracing.span(0, array.size, 8):
            array[at] = shapes.value(None, array.load(at, 8))

    z = np.linspace(-30, 30, 80_000, dtype=dtype)
    squash(ours := z.copy())
    np.testing.assert_allclose(ours, 1 / (1 + np.exp(-z.astype(float))), rtol=0, atol=error)


def test_a_row_that_is_held_out_may_overflow():
    circuit = from_theta(["x"], [[[0, 1e10]], [[0, 1e-10]]], ["y"], activation="linear")
    rows, one = np.array([[1.0], [1e30]]), np.ones((1, 1), np.uint8)
    seen, held = (Examples(row[None], one * 0.5, one) for row in rows)
    options = {"loss": "mse", "dtype": "float32", "optimizer": "rprop", "rate": 1e-12}
    job = trainer.Trainer(Network(circuit), seen, Settings(**EXACT | options), held)
    alone = train(circuit, seen, **options)
    np.testing.assert_array_equal(job.train(lambda share: None).parameters, alone.parameters)


@pytest.mark.parametrize("z", [-1000, -40, -10, -0.3, 0, 1e-9, 2, 10, 40])
@pytest.mark.parametrize(("dtype", "error"), [("float32", 1e-5), ("float64", 1e-13)])
def test_cross_entropy_is_precise_at_any_z(z, dtype, error):
    one = np.ones((1, 1), np.uint8)
    runs = train(from_theta(["x"], [[[z, 0]]], ["y"]), Examples(one, one, one), dtype=dtype)
    assert runs.curves[0, 0] == pytest.approx(np.logaddexp(0, -z), rel=error, abs=0)


def epochs_to_solve(result, parameters):
    """Return the epoch at which gradient descent with momentum first has every bit right."""
    wiring, outputs = result.network.wiring, result.network.output_signals
    (rows, targets, _), parameters, velocity = result.examples, parameters.astype(float), 0
    for epoch in range(5000):
        wiring = wiring._replace(weights=parameters[:6], biases=parameters[6:])
        if np.abs(Network.of_wiring(wiring, outputs).forward(rows) - targets).max() < 0.5:
            return epoch
        slopes = gradient(wiring, outputs, rows, targets, loss="mse")
        velocity = 0.9 * velocity + np.append(slopes.weights, slopes.biases)
        parameters = parameters - 0.5 * velocity
    return 5000


@pytest.mark.slow
def test_gradient_descent_solves_xor_as_the_plain_backpropagation_does():
    options = {"hidden": [2], "runs": 2000, "init": "uniform", "init_scale": 0.5, "loss": "mse"}
    options |= {"optimizer": "gd", "rate": 0.5, "momentum": 0.9, "tolerance": 0.5}
    starts = retrain("xor", epochs=0, **options).results[0].each.parameters
    (result,) = retrain("xor", epochs=5000, **options).results
    assert 0.91 < result.solved / 2000 < 0.94
    assert 800 < result.median_epochs < 900
    expected = [epochs_to_solve(result, start) for start in starts[:12]]
    assert (np.abs(result.each.epochs[:12] - expected) <= 1).sum() >= 11


@pytest.mark.parametrize("optimizer", ["rprop", "gd", "adam"])
def test_no_optimizer_solves_xor_without_a_hidden_layer(optimizer):
    (result,) = retrain("xor", hidden=[0], runs=500, optimizer=optimizer, tolerance=0.5).results
    assert result.solved == 0
    assert result.each.losses.min() == pytest.approx(math.log(2), abs=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "share"), [("xnor", 0.7), ("half_adder", 0.7), ("full_adder", 0.3), ("parity:4", 0.25)]
)
def test_the_defaults_often_find_a_circuit_on_its_own_wiring(name, share):
    assert retrain(name, wiring="same", runs=2000).results[0].solved >= share * 2000


@pytest.mark.slow
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("optimizer", ["rprop", "gd", "adam"])
@pytest.mark.parametrize("rows", [3, 13, 16, 29, 50])
def test_a_run_is_the_same_alone_or_in_company(monkeypatch, rows, optimizer, dtype):
    """In company it shares its registers with other runs, and may change lanes between calls."""
    circuit, examples = dense(3, 5, 2), random_examples(dense(3, 5, 2), rows)
    options = {"optimizer": optimizer, "momentum": 0 if optimizer == "rprop" else 0.9}
    options |= {"dtype": dtype, "init": "centred", "epochs": 150, "tolerance": 0.4}
    together = train(circuit, examples, runs=37, **options)
    for runs, work in (1, 2**30), (19, 1):
        monkeypatch.setattr(trainer, "_LOCAL_WORK", work)
        apart = train(circuit, examples, runs=runs, **options)
        for name in "solved", "epochs", "losses", "parameters", "curves":
            np.testing.assert_array_equal(getattr(apart, name), getattr(together, name)[:runs])


@pytest.mark.parametrize("optimizer", ["gd", "adam"])
def test_a_run_that_diverges_spoils_no_other(monkeypatch, optimizer):
    """Every third run starts from weights that overflow at once, and hands its lane on."""
    options = {"optimizer": optimizer, "wiring": "same", "runs": 200, "epochs": 2000}
    healthy, draw = retrain("xnor", **options).results[0].each, Settings._draw

    def spoiled(*arguments):
        parameters = draw(*arguments)
        parameters[::3] = np.resize([np.nan, np.inf, -3e38, 3e38], parameters[::3].shape)
        return parameters

    monkeypatch.setattr(Settings, "_draw", spoiled)
    runs = retrain("xnor", **options).results[0].each
    diverged = ~(np.abs(runs.parameters).max(axis=1) < DIVERGED)
    assert 60 < diverged.sum() < 75
    assert not runs.solved[diverged].any()
    assert np.isfinite(runs.losses).all()
    np.testing.assert_array_equal(runs.parameters[~diverged], healthy.parameters[~diverged])
    np.testing.assert_array_equal(runs.solved[~diverged], healthy.solved[~diverged])


@pytest.mark.parametrize("optimizer", ["rprop", "gd", "adam"])
def test_huge_rows_give_finite_results(optimizer):
    circuit = dense(3, 4, 2)
    rows, targets, care = random_examples(circuit, 9)[:3]
    options = {"optimizer": optimizer, "rate": 1e9, "dtype": "float32", "init": "normal"}
    runs = train(circuit, Examples(rows * 6e29, targets, care), runs=20, epochs=30, **options)
    assert np.isfinite(runs.parameters).all()
    assert np.isfinite(runs.losses).all()
    with pytest.raises(CircuitError, match="no number within"):
        train(circuit, Examples(rows * np.nan, targets, care))


def test_curves_are_few_and_end_with_their_runs():
    runs = retrain("xnor", wiring="same", runs=1000, epochs=300).results[0].each
    assert runs.curves.shape == (KEPT_CURVES, len(runs.curve_epochs))
    stopped = runs.curve_epochs > runs.epochs[:KEPT_CURVES, None]
    np.testing.assert_array_equal(np.isnan(runs.curves), stopped)
    earlier = retrain("xnor", wiring="same", runs=KEPT_CURVES, epochs=runs.curve_epochs[10])
    np.testing.assert_array_equal(runs.curves[:, 10], earlier.results[0].each.losses)


@pytest.mark.parametrize("last", [0, 1, 2, 63, 5000, 2**62 - 1])
def test_curve_epochs(last):
    epochs = curve_epochs(last)
    assert (epochs[0], epochs[-1]) == (0, last)
    assert len(epochs) <= 64
    assert (np.diff(epochs) > 0).all()


@pytest.mark.slow
def test_a_small_job_needs_no_numba_and_nothing_from_an_earlier_one(cli, tmp_path):
    script = "import sys; sys.modules['numba'] = None; from thetagate.cli import main; main()"
    command, env = [sys.executable, "-c", script, "retrain", "xnor"], os.environ.copy()
    env |= {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "NUMBA_NUM_THREADS": "3"}
    done = subprocess.run(command, capture_output=True, text=True, env=env)
    assert (done.returncode, done.stdout, done.stderr) == (0, cli("retrain xnor"), "")
