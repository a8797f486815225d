import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from any_neurons import mixed
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import all_rows, circuits, column, near_gates

from thetagate.composer import Circuit, from_theta
from thetagate.formats import from_torch, load, save, to_torch
from thetagate.gates import ACTIVATIONS
from thetagate.logic import CircuitError
from thetagate.simulator import Network

pytestmark = pytest.mark.slow

in_one_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch", reason="PyTorch is not installed")


def real_rows(circuit, count=7):
    return np.random.default_rng(0).normal(size=(count, len(circuit.inputs))).astype(np.float32)


def run_onnx(path, rows):
    onnx.checker.check_model(path, full_check=True)
    return onnxruntime.InferenceSession(path).run(None, {"inputs": rows})[0]


@in_one_folder
@given(circuits())
def test_npz_and_onnx_give_the_same_activations(write, circuit):
    expected = Network(circuit).forward((rows := real_rows(circuit)).astype(float))
    save(circuit, "c.npz")
    values = rows
    with np.load("c.npz") as arrays:
        for k in range(1, len(arrays) // 3 + 1):
            z = np.c_[np.ones(len(rows)), values] @ arrays[f"theta{k}"].T
            values = np.where(arrays[f"identity{k}"], z, 1 / (1 + np.exp(-z)))
    np.testing.assert_allclose(values, expected, atol=1e-12)
    np.testing.assert_allclose(
        Network(load("c.npz")).forward(rows.astype(float)), expected, atol=1e-12
    )
    save(circuit, "c.onnx")
    np.testing.assert_allclose(run_onnx("c.onnx", rows), expected, atol=2e-5)


def test_a_circuit_without_neurons(write):
    circuit = Circuit()
    circuit.add_output("y", circuit.add_inputs("a", "b")[1])
    save(circuit, "c.npz")
    save(circuit, "c.onnx")
    assert (column("c.npz"), run_onnx("c.onnx", np.float32([[2, 3]])).tolist()) == ("0101", [[3]])


def test_a_typed_table_becomes_an_onnx_model(cli, write):
    write("A;B;;Q\r\n0;0;;F\r\n1;x;;T\r\n0;1;;t\r\n", "or.csv")
    cli("convert or.csv -o or.onnx")
    assert run_onnx("or.onnx", np.float32(all_rows(2)))[:, 0] == pytest.approx(
        [0, 1, 1, 1], abs=1e-4
    )


def test_skipping_wires_do_not_blow_up_the_size(write):
    save(circuit := load("adder:300"), "c.onnx")
    assert Path("c.onnx").stat().st_size < 150 * circuit.wire_count
    with pytest.raises(CircuitError, match="matrix entries"):
        save(circuit, "c.npz")


def test_weights_too_wide_for_float32(write, torch):
    weights = [20.0 * 2**i for i in range(30)]
    save(circuit := from_theta(None, [[[-10, *weights, *(-w for w in weights)]]], None), "c.onnx")
    rows = np.ones((2, 60), np.float32)
    rows[1, 30] = 0
    for outputs in run_onnx("c.onnx", rows), to_torch(circuit)(torch.tensor(rows)).detach().numpy():
        assert outputs[:, 0] == pytest.approx([0, 1], abs=1e-4)


def exported(torch, circuit, rows):
    save(circuit, "c.onnx")
    return run_onnx("c.onnx", rows), to_torch(circuit)(torch.tensor(rows)).detach().numpy()


@pytest.mark.parametrize(("size", "gap"), [(1000, 1e-5), (20, 1e-7), (1, 1e-8)])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_margin_too_fine_for_float32(write, torch, size, gap, sign):
    """On row 1,1 the first z is ±gap, which the next two neurons turn into a clean bit."""
    gain = min(1 / gap, 1e5)
    first = [[-sign * gap, size + 2 * sign * gap, -size]]
    circuit = from_theta(None, [first, [[-gain / 2, gain]], *[[[-500, 1000]]] * 2], None)
    rows = np.float32([[0, 1], [1, 0], [1, 1]])
    assert Network(circuit).forward(rows)[:, 0] == pytest.approx([0, 1, max(sign, 0)], abs=1e-4)
    for outputs in exported(torch, circuit, rows):
        assert outputs.dtype == np.float32
        assert outputs[:, 0] == pytest.approx([0, 1, max(sign, 0)], abs=1e-4)


@in_one_folder
@given(seed=st.integers(0, 10**6))
def test_exports_give_the_bits_of_forward(write, torch, seed):
    network = Network(circuit := near_gates(seed))
    rows = np.float32(all_rows(len(circuit.inputs)))
    clear = abs(network.z(rows.astype(float))) > 1e-5  # float32 results can tell these from 0.5
    for outputs in exported(torch, circuit, rows):
        assert np.array_equal((outputs >= 0.5)[clear], network.bits(rows)[clear])


@in_one_folder
@given(circuits(most_layers=5), st.integers(0, 10**6))
def test_exports_run_any_mixture(write, torch, circuit, seed):
    circuit, rows = mixed(circuit, seed), real_rows(circuit)
    expected = Network(circuit).forward(rows.astype(float), backend="numpy")
    for outputs in exported(torch, circuit, rows):
        np.testing.assert_allclose(outputs, expected, rtol=1e-4, atol=1e-4)
    back = from_torch(to_torch(circuit, torch.float64))
    assert list(back.neurons()) == list(circuit.neurons())
    assert back.wiring.input_levels == circuit.wiring.input_levels


@pytest.mark.parametrize(
    ("kind", "operator"), [("relu", "Relu"), ("step", "Where"), ("tanh", "Tanh")]
)
def test_an_adder_of_each_kind_is_exported_in_float32(cli, torch, kind, operator):
    cli(f"convert adder:8 --activation {kind} -o a.onnx")
    graph, module = onnx.load("a.onnx").graph, to_torch(load("adder:8", activation=kind))
    assert operator in {node.op_type for node in graph.node}
    assert onnx.TensorProto.DOUBLE not in {array.data_type for array in graph.initializer}
    assert next(module.parameters()).dtype == torch.float32
    rows = np.float32(all_rows(16))
    a, b = np.divmod(np.arange(2**16), 256)
    bits = (a + b)[:, None] >> np.arange(9)[::-1] & 1
    expected, error = (2 * bits - 1, 1e-3) if kind == "tanh" else (bits, 0)
    for outputs in run_onnx("a.onnx", rows), module(torch.tensor(rows)).detach().numpy():
        assert abs(outputs - expected).max() <= error


@pytest.mark.parametrize("tie", [0, 1])
def test_exported_steps_obey_their_ties(write, torch, tie):
    theta = [[[-2, 1, 1], [-0.8, 0.1, 0.7], [-0.3, 0.1, 0.2]]]
    step = ACTIVATIONS["step"].between((-1, 1))._replace(tie=tie)
    circuit = from_theta(None, theta, None, activation=step, levels=(-1, 1))
    for outputs in exported(torch, circuit, np.float32([[1, 1], [-1, 1], [1, 1.001]])):
        assert outputs.tolist() == [[2 * tie - 1] * 3, [-1] * 3, [1] * 3]


def test_a_module_is_float32_where_that_is_proved(torch):
    proved, unproved = to_torch(load("adder:8")), to_torch(load("xnor").scaled(0.1))
    assert [next(m.parameters()).dtype for m in (proved, unproved)] == [
        torch.float32,
        torch.float64,
    ]
    for rows in torch.ones(3, 2), torch.ones(3, 2, dtype=torch.uint8):
        assert unproved(rows).dtype == torch.float32
    assert unproved.double()(torch.ones(3, 2, dtype=torch.uint8)).dtype == torch.float64
    asked = to_torch(load("xnor").scaled(0.1), torch.float32)
    assert next(asked.parameters()).dtype == torch.float32


@given(circuits())
def test_torch_gives_the_same_activations(torch, circuit):
    module, rows = to_torch(circuit, torch.float64), real_rows(circuit).astype(float)
    actual = module(torch.tensor(rows)).detach()
    np.testing.assert_allclose(actual.numpy(), Network(circuit).forward(rows), atol=1e-12)
    assert sum(p.numel() for p in module.parameters()) == circuit.wire_count + circuit.neuron_count
    assert list(from_torch(module).neurons()) == list(circuit.neurons())


def test_a_module_trains_and_moves_between_devices(torch):
    module = to_torch(load("full_adder").scaled(0.1))
    rows, targets = (
        torch.tensor(a).float() for a in Network(load("full_adder")).truth_table().to_arrays()
    )
    optimizer = torch.optim.Adam(module.parameters(), 0.1)
    assert column(from_torch(module)) != "01101001"
    for _ in range(400):
        optimizer.zero_grad()
        torch.nn.functional.binary_cross_entropy(module(rows), targets).backward()
        optimizer.step()
    assert column(from_torch(module)) == "01101001"
    assert module.to("meta")(torch.zeros(5, 4, 3, device="meta")).shape == (5, 4, 2)


def test_a_missing_extra_names_itself(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    monkeypatch.delitem(sys.modules, "thetagate.formats.models.onnx_model", raising=False)
    assert "pip install onnx" in cli("convert xnor -o x.onnx", status=2)
