"""PyTorch's modules and files, with PyTorch as the judge."""

import os
import warnings
from pathlib import Path

import numpy as np
import pytest
from support import all_rows, column

from thetagate.formats import from_torch, load
from thetagate.logic import CircuitError
from thetagate.simulator import Network

pytestmark = pytest.mark.slow

torch = pytest.importorskip("torch", reason="PyTorch is not installed")
nn, F = torch.nn, torch.nn.functional
ROWS = torch.tensor(np.random.default_rng(1).normal(size=(9, 2))).float()


class Net(nn.Module):
    """Its layers are defined in another order than they are used."""

    def __init__(self, forward):
        super().__init__()
        torch.manual_seed(0)
        self.output, self.hidden, self.steps = nn.Linear(4, 1), nn.Linear(2, 4), forward

    def forward(self, x):
        return self.steps(self, x)


class Doubled(nn.Linear):
    def forward(self, rows):
        return 2 * super().forward(rows)


def normalised():
    torch.manual_seed(0)
    layers = [nn.Flatten(), nn.BatchNorm1d(2), nn.Linear(2, 4), nn.BatchNorm1d(4), nn.ReLU(True)]
    model = nn.Sequential(*layers, nn.Dropout(), nn.Linear(4, 2, bias=False), nn.LogSoftmax(1))
    model(3 * ROWS + 1)  # moves the running means
    return model


def assert_same(circuit, expected):
    found = Network(circuit).forward(ROWS.double().numpy())
    np.testing.assert_allclose(found, expected.detach().reshape(len(ROWS), -1), atol=2e-5)


def export(model, path, **options):
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(model.eval(), (ROWS,), path, verbose=False, **options)
    return path


@pytest.fixture(scope="module")
def xor():
    model = Net(lambda m, x: torch.sigmoid(m.output(torch.tanh(m.hidden(x.view(x.size(0), -1))))))
    rows, targets = torch.tensor(all_rows(2)).float(), torch.tensor([[0.0], [1], [1], [0]])
    optimizer = torch.optim.Adam(model.parameters(), 0.1)
    for _ in range(150):
        optimizer.zero_grad()
        F.binary_cross_entropy(model(rows), targets).backward()
        optimizer.step()
    return model, optimizer


def test_a_trained_xor_saved_each_way(cli, xor):
    model, optimizer = xor
    weights = model.state_dict()
    torch.save(weights, "xor.pt")
    torch.save(weights, "old.pth", _use_new_zipfile_serialization=False)
    torch.save({"epoch": 3, "model": weights, "optimizer": optimizer.state_dict()}, "point.pt")
    torch.save({"net": weights, "opt": optimizer.state_dict(), "loss": ROWS[0, 0]}, "short.pt")
    pytest.importorskip("safetensors.torch").save_file(weights, "xor.safetensors")
    for path in "xor.pt", "old.pth", "point.pt", "short.pt", "xor.safetensors":
        assert "--activation" in cli(f"table {path}", status=2)
        assert_same(load(path, activation="tanh"), model(ROWS))
    assert_same(from_torch(model), model(ROWS))
    assert_same(from_torch(weights, activation="tanh"), model(ROWS))
    assert "holds" in cli("check xor.pt --activation tanh --against 'a ^ b'")
    assert "h1_4" in cli("explain xor.pt --activation tanh")
    cli("plot xor.pt --activation tanh -o xor.svg")
    assert "<svg" in Path("xor.svg").read_text()


@pytest.mark.parametrize("dynamo", [False, True])
def test_both_exporters(write, xor, dynamo):
    pytest.importorskip("onnxscript")
    free = {} if dynamo else {"input_names": ["x"], "dynamic_axes": {"x": {0: "rows"}}}
    circuit = load(export(xor[0], "xor.onnx", dynamo=dynamo, **free))
    assert column(circuit) == "0110"
    assert_same(circuit, xor[0](ROWS))
    model = normalised()
    assert_same(load(export(model, "c.onnx", dynamo=dynamo)), model(ROWS).exp()[:, 1])


def test_half_precision(write, xor):
    weights = {key: value.bfloat16() for key, value in xor[0].state_dict().items()}
    torch.save(weights, "c.pt")
    pytest.importorskip("safetensors.torch").save_file(weights, "c.safetensors")
    first, second = (load(path, activation="tanh") for path in ("c.pt", "c.safetensors"))
    assert (list(first.neurons()), column(second)) == (list(second.neurons()), "0110")


class Trap:
    def __reduce__(self):
        return os.mkdir, ("unpickled",)


def test_only_weights_are_unpickled(cli):
    for saved in nn.Linear(2, 1), {"weight": Trap()}:
        torch.save(saved, "c.pt")
        assert "model.state_dict()" in cli("show c.pt --activation relu", status=2)
    assert not Path("unpickled").exists()
    torch.save(normalised().state_dict(), "c.pt")
    assert "'1.weight', of shape (2,)" in cli("show c.pt --activation relu", status=2)
    torch.save({"weight": torch.zeros(1).expand(10**6, 10**6)}, "c.pt")
    assert "the limit is" in cli("show c.pt --activation relu", status=2)


FORWARDS = [
    lambda m, x: m.output(m.hidden(x).relu()).sigmoid().squeeze(1),
    lambda m, x: m.output(F.relu(m.hidden(x.float()), inplace=True)),
    lambda m, x: m.output(m.hidden(x)).tanh(),
    lambda m, x: m.output(m.hidden(2 * x - 1).tanh().sigmoid()) / 3,
    lambda m, x: (1 + m.output(1 - F.dropout(m.hidden(x), 0.5, m.training).relu()).tanh()) * 0.5,
    lambda m, x: torch.mm(torch.tanh(m.hidden.bias + x @ m.hidden.weight.T), m.output.weight.t()),
    lambda m, x: (m.output((m.hidden(x) > 0.1).float()) >= 0).float(),
]


@pytest.mark.parametrize("forward", FORWARDS)
def test_a_forward_of_its_own(write, forward):
    model = Net(forward).eval()
    assert_same(from_torch(model, threshold=0), model(ROWS))
    assert_same(load(export(model, "c.onnx", dynamo=False), threshold=0), model(ROWS))


def test_subclasses_hooks_and_pruning_give_the_module_s_own_outputs():
    from torch.nn.utils import prune

    hooked, watched, pruned = (nn.Linear(2, 3) for _ in range(3))
    hooked.register_forward_hook(lambda layer, rows, z: -z)
    watched.register_forward_hook(lambda layer, rows, z: print(z.abs().max()))
    prune.l1_unstructured(pruned, "weight", 0.5)
    for first in Doubled(2, 3), hooked, watched, pruned:
        circuit = from_torch([[first], nn.Identity(), nn.Sigmoid()], ["a", "b"], ["y[2:0]"])
        assert_same(circuit, first(ROWS).sigmoid())
        assert list(circuit.inputs) == ["a", "b"]


def test_softmax_and_normalisation_and_the_module_is_left_as_it_was():
    model = normalised()
    model[5].eval()
    before = {key: value.clone() for key, value in model.state_dict().items()}
    circuit = from_torch(model)
    assert (model.training, model[3].training, model[5].training) == (True, True, False)
    assert all(value.equal(before[key]) for key, value in model.state_dict().items())
    assert_same(circuit, model.eval()(ROWS).exp()[:, 1])
    assert_same(from_torch([three := nn.Linear(2, 3), nn.Softmax(-1)]), three(ROWS))


@pytest.mark.parametrize(
    ("forward", "in_torch", "in_onnx"),
    [
        (lambda m, x: m.output(F.leaky_relu(m.hidden(x))), "leaky_relu cannot", "LeakyRelu cannot"),
        (lambda m, x: m.output((h := m.hidden(x)) + h.relu()), "skip conn", "skip conn"),
        (lambda m, x: m.output(m.hidden(x).softmax(1)), "softmax before", "softmax before"),
        (lambda m, x: m.hidden(x).softmax(0), "something other", "not over each row"),
        (lambda m, x: m.hidden(x)[:, :2], "indexing cannot", "Slice"),
        (lambda m, x: m.hidden(x).to(torch.int64), "something other", "Cast cannot"),
        (lambda m, x: (m.hidden(x), m.hidden(x).relu()), "returns a tuple", "several outputs"),
        (lambda m, x: m.output(m.hidden(x).relu()), "threshold=0.5", "threshold=0.5"),
    ],
)
def test_refusals_name_the_cause(write, forward, in_torch, in_onnx):
    threshold = None if "threshold" in in_torch else 0
    with pytest.raises(CircuitError, match=in_torch):
        from_torch(Net(forward), threshold=threshold)
    with pytest.raises(CircuitError, match=in_onnx):
        load(export(Net(forward), "c.onnx", dynamo=False), threshold=threshold)


def test_what_is_no_chain_of_dense_layers():
    for model, message in [
        (nn.Conv2d(1, 2, 3), r"\(Conv2d\) does not run on rows"),
        (nn.ReLU(), "no weights"),
        ("model.pt", "not str"),
        (Net(lambda m, x: m.hidden(x).relu() if len(x) > 9 else m.hidden(x).tanh()), "other than"),
    ]:
        with pytest.raises(CircuitError, match=message):
            from_torch(model)
