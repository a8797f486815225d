"""The state machine that `explain` finds in a clocked network."""

import json
import re
from itertools import product

import numpy as np
import pytest
from recurrent import DETECTOR, WITH_CLOCK, summing
from support import file

from thetagate.formats import load
from thetagate.simulator import Network
from thetagate.training import explain


def follow(machine, sequence):
    """Run the printed table, in which all the lines that fit must agree."""
    state, outputs = "S0", []
    for row in sequence:
        bits = "".join(map(str, row))
        fitting = (m for m in machine.moves if re.fullmatch(m.inputs.replace("-", "."), bits))
        ((state, given),) = {(m.next, m.outputs) for m in fitting if m.state == state}
        outputs.append(list(map(int, given)))
    return outputs


@pytest.mark.slow
def test_a_trained_network_is_the_textbook_s_machine(write, cli):
    machine = json.loads(cli(f"explain {write(DETECTOR)} --format json"))["machine"]
    table = [" ".join(move.values()) for move in machine["moves"]]
    assert table == ["S0 0 S0 0", "S0 1 S1 0", "S1 0 S2 0", "S1 1 S1 0", "S2 0 S0 0", "S2 1 S1 1"]
    assert [state["codes"] for state in machine["states"]] == [["00"], ["01"], ["10"]]
    assert (machine["proved"], machine["twins"]) == (True, [])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "scale", "states"),
    [
        ("serial_adder", 1, 2),
        ("serial_adder", 0.18, 7),  # a carry that fades
        ("counter:3", 0.3, 8),
        ("shift_register:3", 1, 8),
        (WITH_CLOCK, 1, 4),
    ],
)
def test_the_table_does_what_the_network_does(write, source, scale, states):
    circuit = load(source if isinstance(source, str) else write(source)).scaled(scale)
    machine, network = explain(circuit).machine, Network(circuit)
    assert (len(machine.states), machine.twins) == (states, [])
    sequence = np.random.default_rng(5).integers(2, size=(300, len(network.outer_inputs)))
    assert follow(machine, sequence) == (network.simulate(sequence) >= 0.5).tolist()


@pytest.mark.slow
def test_states_that_only_a_long_sequence_tells_apart_are_found(write):
    """It counts 1s in a row, up to 20, in one real number."""
    gates = {
        "up": {"weights": [21, 1], "bias": -20, "inputs": ["x", "n"], "activation": "relu"},
        "over": {"weights": [1], "bias": -20, "inputs": ["up"], "activation": "relu"},
        "next": {"weights": [1, -1], "bias": 0, "inputs": ["up", "over"], "activation": "relu"},
        "y": {"weights": [10], "bias": -195, "inputs": ["n"]},
    }
    machine = explain(write(file(gates, inputs=["x"], registers={"n": "next"}))).machine
    assert [(s.least, s.most) for s in machine.states] == [([n], [n]) for n in range(21)]
    assert machine.proved


@pytest.mark.slow
def test_a_machine_that_fails_after_the_runs_end_is_not_proved(write):
    leaky = summing(0.999, 0.9)  # on 1s it nears 1, and passes 0.9 on tick 2,302
    leaky["gates"]["total"]["weights"][0] = 0.001
    found = explain(circuit := load(write(leaky)))
    assert Network(circuit).simulate_bits(np.ones((2400, 1))).any()
    assert (len(found.machine.states), found.machine.proved) == (1, False)
    assert "not proved, but seen on 256 sequences of 1,000 ticks" in " ".join(str(found).split())


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (summing(1, 5000), "drift, as a counter's would: n reaches a size of 499 in 500 ticks"),
        (summing(2, 5), "drift, until a value grows past"),
        (summing(0.9, 5), "do not settle round a few points"),
        ("counter:32", "reaches over 64 states"),
        (file({"y": "a[0] ^ q"}, inputs=["a[10:0]"], registers={"q": "y"}), "has 11 inputs"),
    ],
)
def test_it_says_why_there_is_no_machine(write, source, reason):
    found = explain(source if isinstance(source, str) else write(source))
    assert found.machine is None
    assert reason in found.to_dict()["no_machine"]
    assert "No small one was found" in str(found)
    assert found.neurons


def test_gates_keep_their_states_and_a_trained_copy_merges_them(write):
    spare = file({"y": "x ^ odd"}, inputs=["x"], registers={"odd": "y", "last": "x"})
    machine = explain(write(spare)).machine
    codes = {state.name: state.codes[0] for state in machine.states}
    assert sorted(sorted(map(codes.get, names)) for names in machine.twins) == [
        ["00", "01"],
        ["10", "11"],
    ]
    spare["gates"]["spare"] = {"weights": [9], "bias": -4, "inputs": ["x"]}
    spare["registers"]["last"] = "spare"
    merged = explain(write(spare)).machine
    assert [sorted(state.codes) for state in merged.states] == [["00", "01"], ["10", "11"]]


def test_a_state_table_keeps_its_dont_cares(write):
    table = ".i 2\n.o 1\n0- a a 0\n1- a b -\n-1 b a 1\n"
    moves = explain(write(table, "m.kiss2")).machine.moves
    assert moves == [("S0", "0-", "S0", "0"), ("S0", "1-", "S1", "-"), ("S1", "-1", "S0", "1")]


@pytest.mark.slow
@pytest.mark.parametrize(("inputs", "outputs"), list(product([[], ["x"]], [[], ["y"]])))
def test_other_levels_and_no_ports(write, inputs, outputs):
    flip = {"y": {"weights": [-3], "bias": 0, "inputs": ["q"], "activation": "tanh"}}
    found = explain(write(file(flip, outputs, inputs, registers={"q": "y"}, levels=[-1, 1])))
    assert (len(found.machine.states), found.machine.proved) == (1 + len(outputs), True)
    assert "S0" in found._repr_html_()
