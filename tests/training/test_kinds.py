"""Every activation: the definition against PyTorch and differences, and the kernel against it."""

import numpy as np
import pytest

from thetagate.composer import Circuit
from thetagate.gates import Neuron
from thetagate.gates.activations import LINEAR, RELU, SIGMOID, TANH, Activation
from thetagate.simulator import Network
from thetagate.training import by_hand, trainer
from thetagate.training.backprop import gradient
from thetagate.training.examples import Examples
from thetagate.training.readout import Readout
from thetagate.training.settings import Settings

LEAKY, STRETCHED = Activation("leaky", leak=0.1, threshold=0.5), SIGMOID.between((-2, 3))
KINDS = [SIGMOID, TANH, RELU, LINEAR, LEAKY, STRETCHED]
WHOLE, BATCHED = [(9, None, 9), (50, None, 1)], [(9, 1, 1), (15, 6, 9), (50, 21, 2)]
EXACT = {"runs": 1, "seed": 0, "epochs": 4, "optimizer": "gd", "rate": 0.02, "momentum": 0}
EXACT |= {"loss": "mse", "init": "keep", "init_scale": 1, "tolerance": 0, "dtype": "float64"}


def mixture(seed):
    """Two layers with every kind and a wire that skips. Outputs are of every kind, and an input."""
    rng, circuit = np.random.default_rng(seed), Circuit(levels=(-1, 1))
    layer = inputs = circuit.add_inputs("a", "b", "c")
    for _ in range(2):
        sources = sorted({*layer, inputs[0]})
        neurons = [
            Neuron(rng.normal(0, 0.6, len(sources)), rng.normal(0, 0.3), activation=KINDS[k])
            for k in rng.permutation(len(KINDS))
        ]
        layer, hidden = [circuit.add(n, *sources) for n in neurons], layer
    circuit.add_output("y[7:0]", *layer, hidden[0], inputs[1])
    return Network(circuit)


def examples(rows, seed=0):
    rng = np.random.default_rng([rows, seed])
    care = (rng.random((rows, 8)) < 0.8).astype(np.uint8)
    return Examples(rng.uniform(-1, 1, (rows, 3)), rng.random((rows, 8)), care)


def trained(network, data, held_out=None, **options):
    job = trainer.Trainer(network, data, Settings(**EXACT | options), held_out)
    return job.train(lambda share: None)


def worked(network, data, **options):
    return list(by_hand.steps(network, data, Settings(**EXACT | options)))


@pytest.mark.slow
@pytest.mark.parametrize("loss", ["mse", "matched"])
@pytest.mark.parametrize("seed", range(3))
def test_the_definition_against_finite_differences(seed, loss):
    network, data = mixture(seed), examples(5)

    def measured(numbers):
        wiring = network.wiring.with_parameters(numbers)
        return gradient(wiring, network.output_signals, *data, loss)

    found = measured(numbers := network.wiring.parameters())
    nudges = 1e-6 * np.eye(len(numbers))
    expected = [(measured(numbers + d).loss - measured(numbers - d).loss) / 2e-6 for d in nudges]
    assert np.append(found.weights, found.biases) == pytest.approx(expected, abs=1e-7)
    readout = Readout(network.wiring, network.output_signals)
    data = data._replace(care=data.care * (np.arange(8) < 7))
    assert readout.loss(network.z(data.rows).T, data, loss) == pytest.approx(measured(numbers).loss)


@pytest.mark.parametrize(
    ("optimizer", "momentum", "batch"), [("gd", 0.9, 3), ("adam", 0.8, 1), ("rprop", 0, 7)]
)
def test_steps_by_hand_against_pytorch(optimizer, momentum, batch):
    torch = pytest.importorskip("torch")
    torch.set_num_threads(1)
    network, data, decay = mixture(0), examples(7), 0.1 * (optimizer != "rprop")
    wiring, outputs = network.wiring, network.output_signals
    weights, biases = (torch.tensor(x, requires_grad=True) for x in wiring[3:5])
    groups = [{"params": [weights], "weight_decay": decay}, {"params": [biases]}]
    rule = {
        "gd": lambda: torch.optim.SGD(groups, 0.02, momentum),
        "adam": lambda: torch.optim.Adam(groups, 0.02, (momentum, 0.999)),
        "rprop": lambda: torch.optim.Rprop([weights, biases], 0.02, (0.5, 1.2), (1e-6, 0.3)),
    }[optimizer]()
    functions = {SIGMOID: torch.sigmoid, TANH: torch.tanh, RELU: torch.relu, LINEAR: torch.clone}
    functions |= {LEAKY: torch.nn.LeakyReLU(0.1), STRETCHED: lambda z: 5 * z.sigmoid() - 2}
    for start in [*range(0, 7, batch)] * 4:
        x, y, care = (torch.tensor(part[start : start + batch]) for part in data)
        a = list(x.T)
        for k, bias in enumerate(biases):
            inputs = torch.stack([a[source] for source in wiring.sources[wiring.wires(k)]])
            a.append(functions[wiring.activation(k)](bias + weights[wiring.wires(k)] @ inputs))
        rule.zero_grad()
        ((care * (torch.stack(a, 1)[:, outputs] - y) ** 2).sum() / 2 / len(x)).backward()
        rule.step()
    options = {"optimizer": optimizer, "momentum": momentum, "batch": batch, "weight_decay": decay}
    ours = worked(network, data, **options)[-1].after.parameters()
    np.testing.assert_allclose(ours, torch.cat([weights, biases]).detach(), rtol=0, atol=1e-10)


@pytest.mark.slow
@pytest.mark.parametrize("loss", ["mse", "matched"])
@pytest.mark.parametrize(
    ("rows", "batch", "runs", "optimizer"),
    [
        *((*job, optimizer) for job in [*WHOLE, *BATCHED] for optimizer in ("gd", "adam")),
        *((*job, "rprop") for job in WHOLE),  # in a batch, its least slope wakes a dead ReLU
    ],
)
def test_the_kernel_takes_the_same_steps(rows, batch, runs, optimizer, loss):
    momentum = 0 if optimizer == "rprop" else 0.7
    network, data, held = mixture(rows), examples(rows), examples(rows // 2, 1)
    options = {"optimizer": optimizer, "momentum": momentum, "loss": loss, "batch": batch}
    options |= {"weight_decay": 0.05}
    steps = worked(network, data, **options)
    ends = [network.wiring, *{step.epoch: step.after for step in steps}.values()]
    ours = trained(network, data, held, runs=runs, **options)
    np.testing.assert_allclose(ours.parameters, [ends[-1].parameters()] * runs, rtol=0, atol=1e-9)
    for part, curves in (data, ours.curves), (held, ours.held_out_curves):
        losses = [gradient(end, network.output_signals, *part, loss).loss for end in ends]
        np.testing.assert_allclose(curves, [losses] * runs, rtol=1e-9)
    np.testing.assert_array_equal(ours.held_out_losses, ours.held_out_curves[:, -1])


@pytest.mark.slow
@pytest.mark.parametrize("loss", ["mse", "matched"])
def test_bits_stand_for_each_signals_own_in_float32(loss):
    network, real = mixture(1), examples(20)
    data = Examples(*((part > 0.3).astype(np.uint8) for part in real))
    low, high = network.wiring.bits()[:, network.output_signals]
    values = Examples(2.0 * data.rows - 1, np.where(data.targets, high, low), data.care)
    ours = trained(network, data, runs=10, dtype="float32", loss=loss).parameters[-1]
    expected = worked(network, values, loss=loss)[-1].after.parameters()
    np.testing.assert_allclose(ours, expected, rtol=0, atol=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("batch", [None, 1, 6])
def test_a_run_is_the_same_alone_or_in_company_and_held_out_rows_change_nothing(batch):
    network, data, held = mixture(2), examples(14), examples(7)
    options = {"optimizer": "adam", "init": "centred", "epochs": 30, "batch": batch}
    together, alone = (trained(network, data, held, runs=runs, **options) for runs in (19, 1))
    for name in "parameters", "curves", "held_out_curves":
        np.testing.assert_array_equal(getattr(alone, name), getattr(together, name)[:1])
    np.testing.assert_array_equal(trained(network, data, **options).parameters, alone.parameters)


def test_centred_weights_put_each_neuron_at_its_threshold():
    wiring = mixture(0).wiring
    settings = Settings(**EXACT | {"init": "centred"})
    wiring = wiring.with_parameters(next(settings.first_weights(wiring, 1))[0])
    middles = wiring.bits().mean(axis=0)[wiring.sources]
    z = wiring.biases + wiring.per_neuron(wiring.weights * middles)
    assert z == pytest.approx(wiring.each("threshold"))
