"""The arrays under a circuit: how they are ordered, stamped out, edited and saved."""

import copy
import json
import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from support import all_rows, by_hand, column, file, force_loops, gate

from thetagate.base.arrays import distinct, offsets
from thetagate.checking import check, grade
from thetagate.composer import Circuit, order
from thetagate.formats import load, save
from thetagate.gates import AND, GATES, NOT, OR, XOR, Neuron
from thetagate.logic import CircuitError
from thetagate.simulator import Network


@pytest.fixture(params=["plain", "compiled"])
def loops(request, monkeypatch):
    force_loops(monkeypatch, request.param == "compiled")
    monkeypatch.setattr(order, "_MOST_NODES", 0 if request.param == "compiled" else 10**9)


def test_spans_are_numbered_as_a_dictionary_would(loops):
    rng = random.Random(0)
    words = [bytes(rng.choices(b"ab\0", k=rng.randint(0, 6))) for _ in range(3000)]
    starts, numbers = offsets(list(map(len, words))), {}
    found = distinct(np.frombuffer(b"".join(words), np.uint8), starts[:-1], starts[1:])
    assert found.numbers.tolist() == [numbers.setdefault(word, len(numbers)) for word in words]
    assert [words[first] for first in found.firsts] == list(numbers)
    assert found.joined.tobytes() == b"".join(word + b"\0" for word in numbers)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(20))
def test_the_walk_gives_networkxs_order_and_loops(monkeypatch, seed):
    rng, items = random.Random(seed), list(range(40))
    rng.shuffle(items)
    needs = {item: rng.choices(items[:k], k=min(k, 2)) for k, item in enumerate(items)}
    if seed % 2:
        needs[items[0]] = items[-1:]
    lists, results = [needs[item] for item in range(40)], []
    arrays = offsets(list(map(len, lists))), np.array([k for one in lists for k in one])
    for most in 0, 10**9:
        monkeypatch.setattr(order, "_MOST_NODES", most)
        try:
            results.append(order.in_order(*arrays, np.arange(40)).tolist())
        except CircuitError as error:
            results.append(str(error))
    assert results[0] == results[1]
    assert isinstance(results[0], list) == nx.is_directed_acyclic_graph(nx.DiGraph(needs))


def random_gates(rng, count):
    wires, gates = ["a", "b", "c", "d"], {}
    for number in range(count):
        kind = rng.choice(["AND", "OR", "NAND", "NOR", "XOR", "XNOR", "NOT"])
        gates[f"g{number}"] = kind, rng.choices(wires[-6:], k=GATES[kind].fan_in or 3)
        wires.append(f"g{number}")
    return gates


@pytest.mark.parametrize("suffix", ["bench", "json", "blif"])
def test_gates_in_any_order_compute_what_python_does(write, loops, suffix):
    logic = {"AND": all, "OR": any, "XOR": lambda bits: sum(bits) % 2, "OT": all}

    def apply(kind, bits):
        positive = {"XNOR": "XOR"}.get(kind, kind.removeprefix("N"))
        return int(bool(logic[positive](bits)) ^ (positive != kind))

    rng = random.Random(suffix)
    gates = random_gates(rng, 60)
    shuffled = rng.sample(list(gates.items()), len(gates))
    if suffix == "json":
        text = file({name: gate(kind, *ins) for name, (kind, ins) in shuffled}, [*gates], [*"abcd"])
    elif suffix == "bench":
        text = "".join(f"{name} = {kind}({', '.join(ins)})\n" for name, (kind, ins) in shuffled)
        text += "".join([*(f"INPUT({x})\n" for x in "abcd"), *(f"OUTPUT({g})\n" for g in gates)])
    else:
        text = f".inputs a b c d\n.outputs {' '.join(gates)}\n"
        for name, (kind, ins) in shuffled:
            ones = ("".join(map(str, row)) for row in all_rows(len(ins)) if apply(kind, row))
            text += f".names {' '.join(ins)} {name}\n" + "".join(f"{cube} 1\n" for cube in ones)
    network = Network(load(write(text, f"c.{suffix}")))
    for row in all_rows(4):
        values = dict(zip("abcd", row, strict=True))
        for name, (kind, ins) in gates.items():
            values[name] = apply(kind, [values[wire] for wire in ins])
        assert network.bits(row).tolist() == [values[name] for name in gates]


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ("y = AND(g2999, typo)", "line 3003: wire 'typo' is undriven"),
        ("g7 = NOT(g0)", "line 3003: 'g7' is driven twice, first at line 10"),
        ("y = NOT(p)\np = NOT(y)", "line 3003: feedback loop y -> p -> y"),
        ("y = NOT(g1, g2)", "line 3003: NOT takes 1 input, not 2"),
        ("y = NOT(g1) g2", "line 3003: .* is not of the form"),
    ],
)
def test_errors_deep_in_a_file_keep_their_lines(write, loops, last, message):
    chain = "".join(f"g{k + 1} = NOT(g{k})  # one more\r\n" for k in range(2999))
    with pytest.raises(CircuitError, match=message):
        load(write(f"INPUT(g0)\n\nOUTPUT(y)\n{chain}{last}", "c.bench"))


def test_lines_after_a_continued_one_keep_their_numbers(write):
    text = ".inputs a \\\n b \\\n c\n.outputs y\n.names a b \\\n y\n11 1\n\n1 1\n"
    with pytest.raises(CircuitError, match="line 9: this row must be 2"):
        load(write(text, "c.blif"))


@pytest.mark.parametrize("seed", range(10))
def test_cones_are_networkxs_ancestors_and_descendants(loops, seed):
    circuit = Circuit()
    circuit.add_inputs(*"abcd")
    for name, (kind, ins) in random_gates(random.Random(seed), 12).items():
        circuit.add(GATES[kind], *ins, name=name)
    names, signal = np.array(list(circuit.wires)), circuit.wires.signals(["g5"])
    assert set(names[circuit.wiring.cone(signal)]) == {"g5", *nx.ancestors(circuit.graph, "g5")}
    fed = names[circuit.wiring.fed_by(signal - 4)]
    assert set(fed) == {"g5", *nx.descendants(circuit.graph, "g5")}


def test_inputs_parts_and_edits_may_come_in_any_order():
    circuit = Circuit()
    (a,) = circuit.add_inputs("a")
    inverse = circuit.add(NOT, a)
    graph = circuit.graph
    graph.nodes[inverse]["bias"] = 3
    (b,) = circuit.add_inputs("b")
    circuit.add_output("y", circuit.add(XOR, inverse, b))
    assert circuit.graph is graph
    assert circuit.neuron(inverse).bias == 3
    for twin in (
        circuit,
        circuit.copy(),
        copy.deepcopy(circuit),
        pickle.loads(pickle.dumps(circuit)),
    ):
        expected = [by_hand(circuit, row)[circuit.drivers["y"]] for row in all_rows(2)]
        assert Network(twin).forward(all_rows(2))[:, 0] == pytest.approx(expected)


def test_a_copy_shares_nothing_that_can_change():
    circuit = load("xnor")
    twin = circuit.copy()
    twin.graph.nodes["h"]["bias"] = 50
    twin.add_output("more", twin.add(AND, *twin.add_inputs("x3"), "h", name="new"))
    assert (column(circuit), len(circuit.wires), circuit.outputs) == ("1001", 5, ["h"])
    assert "new" not in circuit.wires


def test_the_graph_follows_a_strengthened_gate():
    circuit = Circuit()
    inverses = [circuit.add(NOT, x) for x in circuit.add_inputs("x[299:0]")]
    assert circuit.graph.nodes["not1"]["bias"] == 10
    circuit.graph.nodes["not2"]["bias"] = 7
    circuit.add(OR, *inverses)
    assert circuit.neuron("not2") == Neuron([-20], 7)
    assert circuit.graph.nodes["not1"]["bias"] == circuit.neuron("not1").bias == 20


def test_threads_may_read_a_circuit_that_is_not_yet_stamped_out():
    circuit = load("multiplier:12")
    with ThreadPoolExecutor(4) as pool:
        sizes = set(pool.map(lambda _: len(Network(circuit).wiring.biases), range(8)))
    assert sizes == {circuit.neuron_count}


def edited_and():
    circuit = load("AND")
    circuit.graph.nodes["out"]["bias"] = -10
    return circuit


def inside(part, *inputs):
    circuit = Circuit()
    circuit.add_inputs("a", "b")
    circuit.add_output("y", circuit.add(part, *inputs))
    return circuit


def test_an_edited_gate_is_still_held_to_its_logic():
    verdict = check(circuit := edited_and())
    assert (verdict.verdict, verdict.counterexample) == ("differs", {"x1": 0, "x2": 1})
    assert check(circuit, against="OR")
    assert not check(inside(circuit, "b", "a"))
    assert check(inside(circuit, "a", "a"))  # on one wire, AND and OR are the same
    circuit.graph.nodes["out"]["bias"] = -25
    assert check(circuit)


CIRCUITS = {
    "edited": edited_and,
    "edited, then scaled": lambda: edited_and().scaled(3),
    "edited, in a subcircuit": lambda: inside(edited_and(), "b", "a"),
    "weakened": lambda: load("xnor").scaled(0.1),
    "negated": lambda: load("xnor").scaled(-1),
    "counting": lambda: load("parity:3:count").scaled(0.2),
    "wide": lambda: load("mux:9"),
    "wide, halved": lambda: load("mux:10").scaled(0.5),
    "netlist": lambda: load("c.aag").scaled(0.05),
    "perceptrons": lambda: load("step.json").scaled(0.01),
    "own": lambda: load("own.json"),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", CIRCUITS)
def test_saving_changes_no_weight_and_no_verdict(write, name):
    write("aag 4 2 0 1 2\n2\n4\n9\n6 3 4\n8 7 5\n", "c.aag")
    theta = {"inputs": ["a", "b"], "theta": [[[-1, 1, 1], [1, -1, -1]], [[-2, 1, 1]]]}
    write(theta | {"outputs": ["y"], "activation": "step"}, "step.json")
    write(theta | {"outputs": ["y"]}, "own.json")
    save(circuit := CIRCUITS[name](), "saved.json")
    assert list(load("saved.json").neurons()) == list(circuit.neurons())
    assert load("saved.json").body.roles == circuit.body.roles
    circuit.files.clear()
    for rules in {}, {"library": False}:
        before, after = (
            (check(one, **rules).verdict, grade([one], **rules)[0].verdict)
            for one in (circuit, load("saved.json"))
        )
        assert before == after


def test_a_saved_file_with_roles_opens():
    """The file stands for those that users have saved: it must never be edited."""
    circuit = load(Path(__file__).parents[1] / "saved" / "version1_roles.json")
    assert [tuple(role) for role in circuit.body.roles] == [
        ("AND", (-15, 10, 10), True),
        ("NOR", True, True),
        ("OR", True, True),
    ]
    assert (column(circuit), check(circuit).verdict) == ("1111", "differs")


def test_what_a_gate_is_meant_to_be_must_fit_it(write):
    entry = {"weights": [1, 1], "bias": 0, "meant": [1, 1], "inputs": ["a", "b"]}
    with pytest.raises(CircuitError, match="gate 'y': \"meant\" takes a bias, and then"):
        load(write(file({"y": entry})))


def test_a_key_given_twice_is_noticed_behind_an_escaped_colon(write):
    text = json.dumps(file({"y": "a"}, name="COLON")).replace('"y": "a"', '"y": "b", "y": "a"')
    with pytest.raises(CircuitError, match="'y' is given twice"):
        load(write(text.replace("COLON", "\\u003a")))


def test_dont_cares_take_the_circuits_order_of_ports(write):
    care = file({"p": "a & ~b"}, {"z": "b", "y": "p"}, ["b", "a"])
    circuit = load(write(file({"y": "a", "z": "b"}, ["y", "z"], care=care)))
    assert (circuit.care.inputs, circuit.care.outputs) == (["a", "b"], ["y", "z"])
    assert (column(circuit.care, 0), column(circuit.care, 1)) == ("0010", "0101")


def test_a_box_keeps_its_neurons_when_cubes_before_it_are_shared(write):
    lines = ["INPUT(a)", "INPUT(b)", "p = LUT 0x6 (a, b)", "q = LUT 0x6 (a, b)", "y = XOR(p, a)"]
    circuit = load(write("\n".join([*lines, "OUTPUT(y)", "OUTPUT(q)"]), "c.bench"))
    (block,) = circuit.blocks
    assert [circuit.wires.neurons[k] for k in block.neurons] == ["y.or1", "y.nand1", "y"]
    assert (circuit.neuron_count, column(circuit), column(circuit, 1)) == (7, "0101", "0110")


def test_two_subcircuits_may_be_given_one_name():
    circuit = Circuit()
    a, b = circuit.add_inputs("a", "b")
    first = circuit.add(load("xor"), a, b, name="part")
    circuit.add_output("y", circuit.add(load("xor"), first, b, name="part"))
    assert (len(set(circuit.wires)), column(circuit)) == (8, "0011")


def test_what_is_no_neuron_or_no_number_is_refused():
    circuit = load("xnor")
    with pytest.raises(CircuitError, match="'x1' is an input, not a neuron"):
        circuit.neuron("x1")
    with pytest.raises(CircuitError, match="'AND' is not a gate"):
        circuit.add("AND", "x1", "x2")
    circuit.graph.edges["x1", "a1"]["weight"] = "heavy"
    with pytest.raises(CircuitError, match="no number"):
        Network(circuit)
