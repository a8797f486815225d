"""What exporters seldom write. Their usual files are tested with each library."""

from pathlib import Path

import numpy as np
import pytest

from thetagate.base import limits
from thetagate.base.files import confined
from thetagate.composer import from_theta
from thetagate.formats import load, save
from thetagate.gates.activations import LOGIT, SIGMOID, STEP
from thetagate.logic import CircuitError
from thetagate.simulator import Network

onnx = pytest.importorskip("onnx")
MATRIX, BIAS = np.float32([[1, 2, 3], [4, 5, 6]]), np.float32([1, 0, -1])


def model(*steps):
    """Each step is an operator, its constants and its attributes."""
    helper, nodes = onnx.helper, []
    for k, (kind, constants, said) in enumerate(steps):
        nodes.append(helper.make_node(kind, [f"t{k}", *constants], [f"t{k + 1}"], **said))
    ports = [[helper.make_tensor_value_info(f"t{k}", 1, None)] for k in (0, len(steps))]
    arrays = [onnx.numpy_helper.from_array(*pair) for pair in ((MATRIX, "W"), (BIAS, "b"))]
    return helper.make_model(helper.make_graph(nodes, "net", *ports, arrays))


def test_gemm_s_factors(write):
    onnx.save(model(("Gemm", "Wb", {"alpha": 2.0, "beta": 3.0})), "c.onnx")
    assert Network(load("c.onnx", threshold=0)).forward([[1, 1]]).tolist() == [[13, 14, 15]]


def test_weights_in_a_file_beside_it(cli):
    apart = {"save_as_external_data": True, "size_threshold": 0, "location": "c.data"}
    onnx.save(model(("Gemm", "Wb", {}), ("Relu", "", {})), "c.onnx", **apart)
    assert Network(load("c.onnx")).forward([[1, 1]]).tolist() == [[6, 7, 8]]
    assert "also uses that file" in cli("table c.onnx -o c.data", status=2)
    with (
        confined(lambda path: path.suffix == ".onnx"),
        pytest.raises(CircuitError, match="may not"),
    ):
        load("c.onnx")
    moved = onnx.load("c.onnx", load_external_data=False)
    Path("inner").mkdir()
    Path("inner/lone.onnx").write_bytes(moved.SerializeToString())
    assert "its weights are in c.data: cannot read" in cli("show inner/lone.onnx", status=2)
    for place in "../c.data", str(Path("c.data").resolve()):
        moved.graph.initializer[0].external_data[0].value = place
        Path("inner/c.onnx").write_bytes(moved.SerializeToString())
        assert "outside the model's folder" in cli("show inner/c.onnx", status=2)


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([("Gemm", "Wb", {}), ("Gemm", "Wb", {})], "mixes widths 2, 3"),
        ([("Gemm", "Wb", {"transA": 1})], "Gemm cannot"),
        ([("MatMul", "W", {}), ("Add", "W", {})], "from row to row"),
        ([("Relu", "", {}), ("MatMul", "W", {})], "a relu before the first dense layer"),
        ([("MatMul", "W", {}), ("Relu", "", {"domain": "mine"})], "mine.Relu cannot"),
        ([("Identity", "", {})], "no dense layers"),
    ],
)
def test_refusals(cli, steps, message):
    onnx.save(model(*steps), "c.onnx")
    assert message in cli("show c.onnx --threshold 0", status=2)


def assert_read_back(circuit):
    save(circuit, "own.onnx")
    before, after = Network(circuit), Network(load("own.onnx"))
    assert (after.inputs, after.outputs) == (before.inputs, before.outputs)
    assert set(after.wiring.activations) == set(before.wiring.activations)
    assert after.table().render("csv") == before.table().render("csv")
    rows = np.random.default_rng(0).random((9, len(before.inputs)))
    np.testing.assert_allclose(after.forward(rows), before.forward(rows), atol=1e-9)


@pytest.mark.slow
@pytest.mark.parametrize("activation", [None, "step", "tanh", "relu"])
@pytest.mark.parametrize("source", ["xnor", "adder:3", "F = a; G = 1; H = a ^ b"])
def test_our_own_files_are_read_back(write, source, activation):
    assert_read_back(load(source, activation=activation))


def test_our_own_files_keep_levels_ties_and_thresholds(write):
    kinds = [STEP._replace(tie=0), SIGMOID.between((-1, 1)), LOGIT]
    theta = [[[0, 1, 1], [0.1, 0.7, -0.8]], [[0.3, 1, -1]], [[0.1, 0.25]]]
    assert_read_back(from_theta(["a", "b"], theta, ["y"], activation=kinds, levels=(-1, 1)))


@pytest.mark.parametrize(("operator", "message"), [("Elu", "Elu"), ("Tanh", "since been changed")])
def test_our_own_file_with_another_node_is_refused(cli, operator, message):
    cli("convert xnor -o own.onnx")
    own = onnx.load("own.onnx")
    next(node for node in own.graph.node if node.op_type == "Sigmoid").op_type = operator
    onnx.save(own, "own.onnx")
    assert message in cli("show own.onnx", status=2)


def test_our_own_clocked_file_is_refused(cli):
    cli("convert counter:2 -o own.onnx")
    assert "clocked circuit's ONNX file is not read back" in cli("show own.onnx", status=2)


def test_damaged_and_large_files(cli, write, monkeypatch):
    content = model(("MatMul", "W", {})).SerializeToString()
    for length in 0, 20, len(content) // 2:
        assert "not a whole ONNX" in cli(f"show {write(content[:length], 'c.onnx')}", status=2)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 8)
    assert "the limit is" in cli(f"show {write(content, 'c.onnx')}", status=2)
