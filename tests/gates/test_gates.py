import numpy as np
import pytest
from support import all_rows, column

from thetagate.composer import Circuit
from thetagate.formats import load, save
from thetagate.gates import AND, GATES, MAJ, MUX, NAND, NOR, NOT, OR, XOR, Neuron
from thetagate.logic import CircuitError
from thetagate.simulator import Network


@pytest.mark.parametrize(
    ("gate", "theta", "bits", "z"),
    [
        (AND, [-30, 20, 20], "0001", [-30, -10, -10, 10]),
        (OR, [-10, 20, 20], "0111", [-10, 10, 10, 30]),
        (NOT, [10, -20], "10", [10, -10]),
        (NOR, [10, -20, -20], "1000", [10, -10, -10, -30]),
    ],
)
def test_textbook_units(gate, theta, bits, z, backend):
    neuron, circuit, rows = gate.neuron(), load(gate.name), all_rows(len(theta) - 1)
    assert [neuron.bias, *neuron.weights] == theta
    assert circuit.neuron_count == 1
    assert column(circuit) == bits
    assert neuron.z(rows).tolist() == z
    assert Network(circuit).z(rows, backend=backend)[:, 0].tolist() == z
    assert neuron(rows).round().tolist() == [int(bit) for bit in bits]


MEANINGS = {
    "AND": all,
    "OR": any,
    "NAND": lambda row: not all(row),
    "NOR": lambda row: not any(row),
    "MAJ": lambda row: 2 * sum(row) > len(row),
    "XOR": lambda row: sum(row) % 2,
    "XNOR": lambda row: 1 - sum(row) % 2,
}


@pytest.mark.parametrize("name", MEANINGS)
def test_any_fan_in(name):
    for fan_in in range(1, 9):
        expected = "".join(str(int(MEANINGS[name](row))) for row in all_rows(fan_in))
        assert column(f"{name}:{fan_in}") == expected


def test_fixed_fan_in():
    assert [column(name) for name in ("BUF", "ZERO", "ONE", "MUX")] == ["01", "0", "1", "00110101"]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: NOT.steps(2), "NOT takes 1 input, not 2"),
        (lambda: MUX.steps(2), "MUX takes 3 inputs, not 2"),
        (lambda: AND.steps(0), "AND has no inputs"),
        (lambda: XOR.neuron(), "XOR is 3 neurons"),
        (lambda: Neuron([float("nan")], 0), "nan cannot be a weight"),
        (lambda: Neuron([1], float("inf")), "inf cannot be a weight"),
    ],
)
def test_mistakes(make, message):
    with pytest.raises(CircuitError, match=message):
        make()


def wide(gate, fan_in, source=NOT):
    circuit = Circuit()
    inputs = circuit.add_inputs(f"x[{fan_in - 1}:0]")
    circuit.add_output("y", circuit.add(gate, *(circuit.add(source, x) for x in inputs)))
    return circuit


@pytest.mark.slow
@pytest.mark.parametrize(
    ("gate", "threshold", "sign"), [(AND, 12000, 1), (NAND, 12000, 0), (OR, 1, 1), (NOR, 1, 0)]
)
def test_very_wide_gates_come_out_right(gate, threshold, sign, tmp_path):
    rows = np.ones((2, 12000), np.float32)
    rows[0, : threshold - 1] = rows[1, :threshold] = 0
    save(circuit := wide(gate, 12000), tmp_path / "wide.json")
    for version in circuit, load(tmp_path / "wide.json"):
        assert Network(version).forward(rows)[:, 0] == pytest.approx([1 - sign, sign], abs=1e-4)


def test_a_wide_subcircuit_strengthens_the_gates_that_feed_it():
    assert Network(wide(load("AND:12000"), 12000)).forward(np.zeros(12000))[0] > 0.9999


def test_one_wire_read_many_times_counts_as_wide():
    circuit = Circuit()
    (x,) = circuit.add_inputs("x")
    circuit.add_output("y", circuit.add(AND, *[circuit.add(NOT, x)] * 12000))
    assert column(circuit) == "10"


@pytest.mark.parametrize("fan_in", [256, 257, 1000])
def test_errors_do_not_grow_through_a_chain_of_wide_gates(fan_in):
    circuit = Circuit()
    (wire,) = circuit.add_inputs("x")
    for _ in range(50):
        wire = circuit.add(AND, *[wire] * fan_in)
    circuit.add_output("y", wire)
    assert Network(circuit).forward([[0], [1]])[:, 0] == pytest.approx([0, 1], abs=1e-4)


def test_only_library_gates_before_a_wide_gate_are_strengthened():
    own = Neuron([-20], 10)
    assert wide(MAJ, 256).neuron("not1") == NOT.neuron()
    assert wide(MAJ, 257).neuron("not1") == NOT.neuron().scaled(2)
    assert wide(MAJ, 257, own).neuron("n1") == own
    assert wide(MAJ, 1200, load("NOT").scaled(0.25)).neuron("NOT1.out") == NOT.neuron().scaled(0.25)
    assert load("AND:5000").neuron("out") == GATES["AND"].neuron(5000)
