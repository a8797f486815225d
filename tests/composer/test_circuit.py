import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from support import all_rows, circuits, column

from thetagate.circuits import BUNDLED
from thetagate.composer import Circuit, from_theta, layers
from thetagate.formats import load
from thetagate.gates import AND, NOR, NOT, OR, XOR, Neuron
from thetagate.logic import CircuitError
from thetagate.simulator import Network


def test_xnor_is_three_neurons():
    xnor = Circuit("xnor")
    x1, x2 = xnor.add_inputs("x1", "x2")
    xnor.add_output("h", xnor.add(OR, xnor.add(AND, x1, x2), xnor.add(NOR, x1, x2)))
    assert (xnor.inputs, xnor.outputs, column(xnor)) == (["x1", "x2"], ["h"], "1001")
    assert isinstance(xnor.graph, nx.DiGraph)
    assert xnor.levels() == {"x1": 0, "x2": 0, "and1": 1, "nor1": 1, "or1": 2}


@pytest.mark.slow
@given(circuits())
def test_the_graph_is_as_networkx_would_build_it(circuit):
    plain = nx.DiGraph()
    plain.add_nodes_from(circuit.inputs)
    for wire, neuron, sources in circuit.neurons():
        plain.add_node(wire, bias=neuron.bias, gate=neuron.role.label)
        plain.add_weighted_edges_from(
            (s, wire, w) for s, w in zip(sources, neuron.weights, strict=True)
        )
    assert nx.utils.graphs_equal(circuit.graph, plain)
    assert all(edge is circuit.graph.pred[b][a] for a, b, edge in circuit.graph.edges(data=True))


def test_a_wire_given_twice_adds_its_weights():
    circuit = Circuit()
    (a,) = circuit.add_inputs("a")
    assert circuit.neuron(circuit.add(Neuron([3, -1, 0.5], 1), a, a, a)) == Neuron([2.5], 1)


def test_subcircuits_are_private_copies():
    circuit, half = Circuit(), load("half_adder")
    a, b, c = circuit.add_inputs("a", "b", "c")
    first = circuit.add_circuit(half, a, b)
    second = circuit.add_circuit(half, first["sum"], c)
    circuit.add_output(
        "n[1:0]", circuit.add(load("OR"), first["carry"], second["carry"]), second["sum"]
    )
    assert Network(circuit).table(buses=True)["n"].tolist() == [sum(row) for row in all_rows(3)]
    assert half.neuron_count == 4


def test_made_up_names_avoid_given_ones():
    circuit = Circuit()
    a, b = circuit.add_inputs("and1", "y.or1")
    circuit.add_output("p", circuit.add(AND, a, b))
    circuit.add_output("q", circuit.add(XOR, a, b, name="y"))
    assert (column(circuit, 0), column(circuit, 1)) == ("0001", "0110")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda c: c.add(AND, "x1", "x3"), "no wire 'x3'; did you mean 'x"),
        (lambda c: c.add(XOR, "x1", "x2", name="h"), "'h' is declared twice"),
        (lambda c: c.add_inputs("a1"), "'a1' is declared twice"),
        (lambda c: c.add_inputs("a\x1b[2J"), "cannot be a name"),
        (lambda c: c.add_output("h", "a1"), "'h' is declared twice"),
        (lambda c: c.add_output("y[1:0]", "a1"), "takes 2 wires, not 1"),
        (lambda c: c.add(Neuron([1, 2], 0), "x1"), "2 weights for 1 input"),
        (lambda c: c.add(load("half_adder"), "x1", "x2"), "use add_circuit"),
        (lambda c: c.add_circuit(load("full_adder"), "x1"), r"3 inputs \(a, b, cin\), not 1"),
    ],
)
def test_a_mistake_changes_nothing(change, message):
    circuit = load("xnor")
    with pytest.raises(CircuitError, match=message):
        change(circuit)
    assert nx.utils.graphs_equal(circuit.graph, load("xnor").graph)
    assert (circuit.inputs, circuit.outputs) == (["x1", "x2"], ["h"])


def test_a_network_is_a_snapshot_of_the_graph():
    circuit = load("AND")
    before = Network(circuit)
    circuit.graph.nodes["out"]["bias"] = -10
    assert (before.bits([0, 1])[0], Network(circuit).bits([0, 1])[0]) == (0, 1)
    broken = circuit.copy()
    broken.graph.nodes["out"]["bias"] = float("nan")
    with pytest.raises(CircuitError, match="no number"):
        Network(broken)
    circuit.graph.add_edge(circuit.add(NOT, "out"), "out", weight=1)
    with pytest.raises(CircuitError, match="rewired by hand"):
        Network(circuit)


def test_theta_of_xnor():
    thetas = [layer.theta.tolist() for layer in layers(load("xnor"))]
    assert thetas == [[[-30, 20, 20], [10, -20, -20]], [[-10, 20, 20]]]
    assert column(from_theta(["a", "b"], thetas, ["y"])) == "1001"


@given(circuits())
def test_theta_matrices_compute_the_same_activations(circuit):
    values = rows = np.random.default_rng(0).random((5, len(circuit.inputs)))
    for layer in (view := layers(circuit)):
        z = np.hstack([np.ones((5, 1)), values]) @ layer.theta.T
        values = np.where(layer.identity, z, 1 / (1 + np.exp(-z)))
    picks = [view[-1].units.index(wire) for wire in circuit.drivers.values()]
    np.testing.assert_allclose(values[:, picks], Network(circuit).forward(rows), atol=1e-12)


def test_huge_theta_matrices_are_refused():
    with pytest.raises(CircuitError, match="matrix entries"):
        layers(load("adder:300"))


def test_bundled_circuits():
    expected = {
        "xnor": ["1001"],
        "xor": ["0110"],
        "half_adder": ["0110", "0001"],
        "full_adder": ["01101001", "00010111"],
        "multiplexer": ["00110101"],
        "classifier": ["1000", "0100", "0010", "0001"],
    }
    assert set(BUNDLED) == {
        *expected,
        "seven_segment",
        "toggle",
        "serial_adder",
        "sequence_detector",
    }
    assert all(load(name).description for name in BUNDLED)
    for name, columns in expected.items():
        assert [column(name, k) for k in range(len(load(name).outputs))] == columns


def test_seven_segment_shows_hexadecimal_digits():
    codes = bytes.fromhex("3f 06 5b 4f 66 6d 7d 07 7f 6f 77 7c 39 5e 79 71")  # segment a lowest
    segments = Network(load("seven_segment")).truth_table().to_arrays()[1]
    assert (segments @ 2 ** np.arange(7)).tolist() == list(codes)
