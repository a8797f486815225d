"""Clocked circuits in PyTorch and ONNX."""

import json

import numpy as np
import pytest
from recurrent import DETECTOR, WITH_CLOCK

from thetagate.composer.registers import Clock
from thetagate.formats import from_torch, load, save, to_torch
from thetagate.logic import CircuitError
from thetagate.simulator import Network

pytestmark = pytest.mark.slow

torch = pytest.importorskip("torch", reason="PyTorch is not installed")
onnxruntime = pytest.importorskip("onnxruntime", reason="ONNX Runtime is not installed")

TANH = WITH_CLOCK | {"activation": "tanh", "levels": [-1, 1]}
SILENT = DETECTOR | {"outputs": []}


@pytest.fixture(params=["counter:3", "shift_register:2", DETECTOR, WITH_CLOCK, TANH, SILENT])
def case(request, write):
    circuit = load(source if isinstance(source := request.param, str) else write(source))
    network = Network(circuit)
    given = np.random.default_rng(0).random((5, 12, len(network.outer_inputs)))
    given = network.levelled(given > 0.5).astype(np.float32)
    return circuit, given, network.simulate(given.astype(float))


def test_a_module_runs_sequences(case):
    circuit, given, expected = case
    module, tensor = to_torch(circuit), torch.tensor(given)
    np.testing.assert_allclose(module(tensor).detach(), expected, atol=1e-5)
    np.testing.assert_allclose(module(tensor[1]).detach(), expected[1], atol=1e-5)
    assert module(tensor[:, :0]).shape == expected[:, :0].shape
    back = from_torch(module)
    assert (back.registers, back.clock) == (circuit.registers, circuit.clock)
    np.testing.assert_allclose(Network(back).simulate(given), expected, atol=1e-5)


def test_onnx_runs_a_tick_at_a_time(case):
    circuit, given, expected = case
    save(circuit, "m.onnx")
    session = onnxruntime.InferenceSession("m.onnx")
    facts = {k: json.loads(v) for k, v in session.get_modelmeta().custom_metadata_map.items()}
    assert facts["state"] == list(circuit.registers)
    dtype = {"tensor(float)": np.float32, "tensor(double)": float}[session.get_inputs()[1].type]
    state = np.array([facts["first_state"]] * len(given), dtype)
    for tick in range(given.shape[1]):
        feed = {"inputs": given[:, tick], "state": state}
        outputs, state = session.run(["outputs", "next_state"], feed)
        np.testing.assert_allclose(outputs, expected[:, tick], atol=1e-5)


def test_training_through_time_matches_pytorch_s_own_loop(write):
    neurons = DETECTOR["gates"].values()
    theta = torch.tensor([[*n["weights"], n["bias"]] for n in neurons], dtype=torch.float64)
    theta.requires_grad_()
    given = torch.tensor(np.random.default_rng(1).random((4, 9, 1)))
    state, ones, loss = torch.zeros(4, 2), torch.ones(4, 1), 0
    for x in given.unbind(1):
        state, y = torch.sigmoid(torch.cat([x, state, ones], 1) @ theta.T).split(2, 1)
        loss = loss + y.sum()
    loss.backward()
    module = to_torch(load(write(DETECTOR)), torch.float64)
    module(given).sum().backward()
    torch.optim.SGD(module.parameters(), 1).step()
    found = [[*neuron.weights, neuron.bias] for _, neuron, _ in from_torch(module).neurons()]
    assert theta.grad.abs().min() > 1e-4
    np.testing.assert_allclose(found, (theta - theta.grad).detach(), atol=1e-12)


def test_the_ways_to_a_single_tick(write):
    circuit = load(write(WITH_CLOCK))
    rows = np.random.default_rng(2).random((6, 5), np.float32)
    expected, module = Network(circuit).forward(rows), to_torch(circuit)
    with pytest.raises(CircuitError, match=r"give \(batch, ticks, 2\), or use the module's tick"):
        module(torch.tensor(rows))
    np.testing.assert_allclose(module.tick(torch.tensor(rows)).detach(), expected, atol=1e-5)

    circuit.clock = Clock(fault="it has two clocks")
    for export in to_torch, lambda circuit: save(circuit, "m.onnx"):
        with pytest.raises(CircuitError, match="two clocks"):
            export(circuit)
    circuit.registers = {}
    save(circuit, "m.onnx")
    (found,) = onnxruntime.InferenceSession("m.onnx").run(None, {"inputs": rows})
    np.testing.assert_allclose(found, expected, atol=1e-5)
    np.testing.assert_allclose(to_torch(circuit)(torch.tensor(rows)).detach(), expected, atol=1e-5)
