import logging
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pygraphviz
import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st
from oracles import assert_equivalent, needs_abc, needs_yosys, simulated_by_abc
from support import circuits, column

from thetagate.composer import Circuit, from_theta
from thetagate.formats import load, save
from thetagate.gates import GATES, XOR, Neuron
from thetagate.logic import CircuitError
from thetagate.simulator import Network

LOGIC = [
    ".bench",
    ".blif",
    ".aag",
    ".aig",
    ".pla",
    ".truth",
    ".csv",
    pytest.param(".v", marks=needs_yosys),
]
NAMES = [
    "a",
    "b[0]",
    "b[1]",
    "x y",
    "y#1",
    "22",
    "0",
    "wire",
    "f(x)",
    "é",
    "-",
    "=1",
    "INPUTS",
    "z\\",
    "f",
    "|",
    "a,b",
    ".end",
    "//",
    "`x",
    "$y",
    "$undef",
    "t",
    "vdd",
    "gnd",
    "1",
    "2",
    "a_2",
    "not_a",
    "a.1",
    "zero",
]
in_one_folder = settings(
    max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


@st.composite
def odd_circuits(draw):
    """Some are not proved, so their logic comes from a table. Some have don't-cares."""
    random = draw(st.randoms(use_true_random=True))
    names = random.sample(NAMES, 8)  # so few that ports and wires often share one
    inputs = random.sample(names, random.randint(0, 6))
    outputs = random.sample(names, random.randint(1, 5))
    circuit = odd_circuit(random, names, inputs, outputs)
    if random.random() < 0.3:
        circuit.care = odd_circuit(random, names, inputs, outputs)
    return circuit


def odd_circuit(random, names, inputs, outputs):
    """Library gates under awkward names, with outputs that repeat or are inputs."""
    circuit = Circuit(random.choice(NAMES))
    wires = circuit.add_inputs(*inputs)
    for _ in range(random.randint(1, 12)):
        gate = random.choice(list(GATES.values())) if wires else GATES["ONE"]
        fan_in = random.choice([1, 2, 3, 11]) if gate.fan_in is None else gate.fan_in
        name = circuit.wires.fresh(random.choice(names))
        wires.append(circuit.add(gate, *random.choices(wires, k=fan_in), name=name))
    if inputs and random.random() < 0.5:  # z is 0 on some rows, which bounds never prove
        wires.append(circuit.add(Neuron([20], -20), random.choice(inputs)))
    for name in outputs:
        circuit.add_output(
            name, name if name in wires and random.random() < 0.5 else random.choice(wires)
        )
    return circuit


def packed(circuit):
    return Network(circuit).truth_table().packed.tolist()


def bits(circuit):
    return Network(circuit).truth_table().to_arrays()[1]


def counts(circuit):
    """Return which cells of the table are not don't-cares."""
    return bits(circuit.care) == 1 if circuit.care else bits(circuit) >= 0


@pytest.mark.slow
@pytest.mark.parametrize("suffix", LOGIC)
@in_one_folder
@given(circuit=circuits(6, 4) | circuits(6, 4).map(lambda c: c.scaled(300)))
def test_logic_survives_each_format(write, suffix, circuit):
    save(circuit, f"c{suffix}")
    assert packed(load(f"c{suffix}")) == packed(circuit)


@pytest.mark.slow
@pytest.mark.parametrize("suffix", LOGIC)
@settings(in_one_folder, max_examples=60)
@given(circuit=odd_circuits())
def test_odd_circuits_survive_each_format(write, suffix, circuit):
    save(circuit, f"c{suffix}")
    back = load(f"c{suffix}")
    kept = counts(back)
    assert np.array_equal(kept, counts(circuit) | (suffix not in (".blif", ".pla", ".csv")))
    assert np.array_equal(bits(back)[kept], bits(circuit)[kept])


@pytest.mark.parametrize("suffix", [".bench", ".blif", ".aag", ".aig"])
def test_an_output_that_is_an_input_of_an_unproved_network(write, suffix):
    tied = {"weights": [20, 20], "bias": -20, "inputs": ["a", "b"]}
    circuit = load(write({"inputs": ["a", "b"], "gates": {"y": tied}, "outputs": ["a", "y"]}))
    save(circuit, f"c{suffix}")
    back = load(f"c{suffix}")
    assert (back.outputs, column(back, 0), column(back, 1)) == (["a", "y"], "0011", "0111")


@pytest.mark.slow
@needs_abc
@pytest.mark.parametrize("suffix", [".bench", ".blif", ".aig", ".pla", ".v"])
@settings(in_one_folder, max_examples=60)
@given(circuit=odd_circuits().filter(lambda circuit: circuit.inputs))
def test_abc_reads_the_same_logic(write, suffix, circuit):
    save(circuit, f"c{suffix}")
    assume(suffix != ".v" or "[1:0]" not in Path("c.v").read_text())  # ABC puts its bit 0 first
    rows, outputs = Network(circuit).truth_table().to_arrays()
    assert np.array_equal(simulated_by_abc(f"read c{suffix}", rows), outputs)


@needs_abc
@pytest.mark.parametrize("suffix", [".bench", ".blif", ".aig"])
def test_abc_reads_a_circuit_of_mere_wires(write, suffix):
    save(load(write({"inputs": ["a", "vdd"], "outputs": ["vdd"]})), f"c{suffix}")
    assert simulated_by_abc(f"read c{suffix}", np.eye(2)).tolist() == [[0], [1]]


@pytest.mark.parametrize("suffix", [*LOGIC[:5], *LOGIC[6:], ".npz"])
def test_plain_names_and_their_order_are_kept(write, suffix):
    save(circuit := load("mux:2"), f"c{suffix}")
    assert (load(f"c{suffix}").inputs, load(f"c{suffix}").outputs) == (
        circuit.inputs,
        circuit.outputs,
    )


@pytest.mark.parametrize("suffix", [".json", ".blif", ".pla", ".csv"])
def test_dont_cares_are_kept(write, suffix):
    care = {"inputs": ["b", "a"], "gates": {"p": "a | ~b", "q": "1"}, "outputs": ["q", "p"]}
    gates = {"p": "a ^ b", "q": "a & b"}
    save(
        load(write({"inputs": ["a", "b"], "gates": gates, "outputs": ["p", "q"], "care": care})),
        f"d{suffix}",
    )
    back = load(f"d{suffix}")
    assert Network(back.care).run({"a": 0, "b": 1})["p"].tolist() == [0]
    assert int(Network(back.care).truth_table().to_arrays()[1].sum()) == 7
    assert column(back, 0)[::2] + column(back, 1) == "010001"


def test_losses_are_announced(write, caplog):
    caplog.set_level(logging.INFO, "thetagate")
    save(load(Path(__file__).parents[1] / "saved" / "version1.json"), "c.bench")
    assert "don't-cares" in caplog.text
    assert "index 0 of a is the lowest bit" in caplog.text


@needs_yosys
def test_verilog_keeps_a_buss_direction(write):
    circuit = load(Path(__file__).parents[1] / "saved" / "version1.json")
    save(circuit, "c.v")
    assert list(Network(load("c.v")).table(buses=True)) == list(Network(circuit).table(buses=True))


@needs_abc
def test_wide_threshold_neurons(write):
    weights = [20.0 * 2**k for k in reversed(range(24))]
    save(
        from_theta(["a[23:0]", "b[23:0]"], [[[-10, *weights, *(-w for w in weights)]]], ["gt"]),
        "one.blif",
    )
    save(load("comparator:24"), "many.blif")
    assert_equivalent("read one.blif", "read many.blif; strash; cone -a -O 2")


def test_a_weakened_network_is_written_as_what_it_computes(write):
    save(load("xnor").scaled(0.1), "weak.blif")
    assert column("weak.blif") == "1111"
    write("precious", "wide.blif")
    with pytest.raises(CircuitError, match=r"cannot be shown to follow its logic.* larger `scale`"):
        save(load("adder:16").scaled(0.1), "wide.blif")
    assert Path("wide.blif").read_text() == "precious"


def test_wide_circuits_as_tables(write):
    circuit = load(" | ".join(f"(a{k} ^ b{k}) & ~c" for k in range(40)))
    save(circuit, "wide.pla")
    rows = np.random.default_rng(0).random((999, 81)) < 0.02
    assert np.array_equal(Network(load("wide.pla")).bits(rows), Network(circuit).bits(rows))
    for suffix in ".pla", ".csv", ".truth":
        with pytest.raises(CircuitError, match="the limit is"):
            save(load("parity:64"), f"parity{suffix}")


def test_dot_keeps_names_as_text(write):
    names = ["d<0>", "r&amp;s", 'say "x"', "\\N", "{a|b}"]
    circuit = Circuit()
    circuit.add_output("y", circuit.add(XOR, *circuit.add_inputs(*names)))
    save(circuit, "c.dot")
    graph = pygraphviz.AGraph("c.dot")
    assert graph.number_of_edges() == circuit.wire_count + 1
    texts = {
        element.text for element in ElementTree.fromstring(graph.draw(None, "svg", "dot")).iter()
    }
    assert texts >= set(names)
