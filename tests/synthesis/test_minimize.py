import json
import random
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from oracles import assert_equivalent, needs_abc
from support import all_rows, file, near_gates, step_logic

from thetagate.base import limits
from thetagate.composer import Circuit
from thetagate.formats import load, save
from thetagate.gates import AND, MAJ, NAND, NOR, NOT, OR, XOR
from thetagate.logic import CircuitError
from thetagate.simulator import Network
from thetagate.synthesis import Interrupted, minimize
from thetagate.synthesis.minimizing import budget, search
from thetagate.synthesis.minimizing.net import Net

QUICK = {"effort": 0.03}


def outputs(circuit, rows):
    """Take the forward pass itself, and no logic that stands in for it."""
    network = Network(circuit)
    return network.leads(network.levelled(rows), backend="numpy") >= 0


def assert_same(result, circuit):
    new, width = result.circuit, len(circuit.inputs)
    rng = np.random.default_rng(1)
    odds = rng.choice([0.03, 0.5, 0.5, 0.97], (2000, 1))
    rows = np.array(all_rows(width)) if width <= 12 else rng.random((2000, width)) < odds
    counts = outputs(circuit.care, rows) if circuit.care else True
    assert not ((outputs(new, rows) != outputs(circuit, rows)) & counts).any()
    assert (new.inputs, new.outputs) == (circuit.inputs, circuit.outputs)
    assert Network(new).is_proved(neurons=True)
    assert result.after == (new.neuron_count, new.depth, new.wire_count)


def minimized(source, **options):
    circuit = load(source) if isinstance(source, str) else source
    assert_same(result := minimize(circuit, **options), circuit)
    return result


def of_function(width, *functions):
    """Write each function as a list of its rows, which hides any structure."""
    names = ",".join(f"x{k}" for k in range(width))
    lists = ([n for n, row in enumerate(all_rows(width)) if f(row)] for f in functions)
    return "; ".join(f"y{k}({names}) = m({str(ones)[1:-1]})" for k, ones in enumerate(lists))


def random_gates(seed, inputs, gates):
    rng, circuit = random.Random(seed), Circuit()
    wires = circuit.add_inputs(*(f"x{k}" for k in range(inputs)))
    for _ in range(gates):
        reads = rng.sample(wires[-20:], rng.choice([2, 2, 3]))
        for gate in rng.choice([[AND], [OR], [NAND], [NOR], [XOR], [XOR, MAJ], [XOR, MAJ]]):
            wires.append(circuit.add(gate, *reads))
        wires.append(circuit.add(NOT, rng.choice(wires)))
    for k, wire in enumerate(wires[-4:] + rng.choices(wires, k=4)):
        circuit.add_output(f"y{k}", wire)
    return circuit


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "neurons"),
    [
        ("xor", 2),
        ("full_adder", 2),
        pytest.param(of_function(9, lambda row: 3 <= sum(row) <= 6), 2, id="9sym"),
        pytest.param(
            of_function(5, *(lambda row, k=k: sum(row) >> k & 1 for k in range(3))), 3, id="rd53"
        ),
        ("comparator:4", 3),
        ("comparator:24", 3),
        ("adder:4", 5),
        ("adder:32", 33),
        ("adder:20:lookahead", 21),
        ("parity:7", 3),
        ("parity:8", 4),
        ("parity:64", 7),
        ("parity:20:count", 5),
        ("multiplier:2", 5),
        ("seven_segment", 8),
        ("majority:31", 1),
        ("NOT", 1),
        ("ONE", 1),
        ("a | a", 0),
    ],
)
def test_the_known_optima_are_met_and_shown_to_be_optima(source, neurons):
    result = minimized(source)
    assert (result.after.neurons, result.optimal, result.stopped) == (neurons, True, False)


@pytest.mark.slow
@pytest.mark.parametrize("source", ["adder:20", "comparator:12", "parity:20", "majority:21"])
def test_they_are_met_from_a_netlist_of_ands_too(source, write):
    save(load(source), "ands.aig")
    assert minimized("ands.aig").after.neurons == minimize(load(source)).after.neurons


@pytest.mark.slow
@pytest.mark.parametrize("width", [4, 9])
def test_a_multiplier_counts_its_columns(width):
    result = minimized(f"multiplier:{width}", **QUICK)
    assert result.after.neurons <= width**2 + 2 * width - 1
    assert not result.optimal


def test_an_adder_is_found_behind_other_logic():
    circuit = Circuit()
    x = circuit.add_inputs("x[47:0]")
    masked = [circuit.add(NOR, a, b) for a, b in zip(x[::2], x[1::2], strict=True)]
    circuit.add_output("y[12:0]", *circuit.add_circuit(load("adder:12"), *masked).values())
    assert minimized(circuit, **QUICK).after.neurons <= 24 + 13


def test_a_high_column_may_add_a_low_columns_total():
    circuit = Circuit()
    a, b, c, d = circuit.add_inputs(*"abcd")
    low, carry = circuit.add(XOR, a, b, c), circuit.add(MAJ, a, b, c)
    high = [circuit.add(gate, carry, low, d) for gate in (XOR, MAJ)]
    circuit.add_output("y[2:0]", low, *high)
    circuit.add_output("wide", circuit.add(OR, *circuit.add_inputs("x[19:0]")))
    assert minimized(circuit, **QUICK).after.neurons <= 5


@pytest.mark.parametrize(("seed", "inputs", "gates"), [(724, 12, 8), (848, 24, 15), (872, 24, 15)])
def test_one_adders_carry_may_be_anothers_total(seed, inputs, gates):
    circuit = random_gates(seed, inputs, gates)
    assert minimized(circuit, **QUICK).after.neurons < circuit.neuron_count


def test_a_loop_is_seen():
    net = Net(1)
    net.outputs = [net.add({0: -1, 1: 1, net.add({0: -1, 1: 1}): 1})]
    assert not net.has_loop()
    net.put(2, {0: -1, 3: 1})
    assert net.has_loop()


def test_two_level_logic_is_factored():
    """(a0 + b0·c0)(a1 + b1·c1)… has 128 terms when it is multiplied out, over 21 inputs."""
    terms = product(*([f"a{k}", f"b{k} & c{k}"] for k in range(7)))
    circuit = load(" | ".join(f"({' & '.join(term)})" for term in terms))
    assert minimized(circuit, **QUICK).after.neurons <= 8


def test_registers_stay(write):
    gates = {"flip": "odd ^ x ^ z"}
    content = file(gates, {"y": "flip"}, ["x", "z"], registers={"odd": {"next": "flip", "init": 1}})
    found = minimized(circuit := load(write(content))).circuit
    assert (found.neuron_count, found.registers) == (2, circuit.registers)


@pytest.mark.slow
@pytest.mark.parametrize("delay", [1, 3])
def test_a_register_is_clean_enough_for_its_heaviest_reader(delay):
    circuit = Circuit("below")
    inputs = circuit.add_inputs("x[19:0]")
    held = [circuit.add(NOT, x) for x in inputs]
    for k in range(delay):
        held = circuit.add_register(f"q{k}[19:0]", held)
    circuit.add_output("y", circuit.add_circuit(load("comparator:20"), *inputs, *held)["lt"])
    found = minimize(circuit, **QUICK).circuit
    first = np.random.default_rng(0).integers(2**20, size=50)
    second = (2**20 - 1 - first) ^ 1  # which only the lowest bit tells from the register
    words = np.c_[np.tile(first, (delay, 1)).T, second]
    values = Network(found).simulate(words[..., None] >> np.arange(20)[::-1] & 1)
    assert found.neuron_count == 21
    assert np.array_equal(values[:, -1, 0] > 0.5, second < 2**20 - 1 - first)


@pytest.mark.parametrize("levels", [[0, 1], [-1, 1]])
@pytest.mark.parametrize("to", ["sigmoid", "step", "tanh", "relu"])
def test_registers_keep_their_levels(write, tmp_path, levels, to):
    registers = {"odd": {"next": "flip", "init": 1}}
    content = file({"flip": "odd ^ x"}, {"y": "flip"}, ["x"], registers=registers, levels=levels)
    result = minimize(load(write(content)), to=to, depth=5)
    network, bits = Network(result.circuit), np.random.default_rng(0).integers(2, size=(40, 1))
    assert np.array_equal(network.simulate_bits(network.levelled(bits)), ~bits.cumsum(axis=0) & 1)
    save(result.circuit, tmp_path / "small.json")
    assert load(tmp_path / "small.json").neuron_count == result.after.neurons == 2 + result.helpers
    assert ("ReLUs" in repr(result)) == (to == "relu")


def test_a_network_whose_errors_build_up_is_not_taken_for_its_logic(cli):
    assert "only on clean bits" in cli("minimize serial_adder --scale 0.2", 2)


@pytest.mark.parametrize("width", range(2, 9))
def test_half_of_the_inputs_can_silence_any_neuron(width):
    """The lower bound for parity rests on this."""
    rows, rng = 2 * np.array(all_rows(width)) - 1, np.random.default_rng(width)
    for bias, *weights in rng.integers(-4, 5, (200, width + 1)):
        fixed = np.argsort(-np.abs(weights))[: -(-width // 2)]
        wanted = np.where(np.less(weights, 0) == (bias < 0), 1, -1)
        left = rows[(rows == wanted)[:, fixed].all(axis=1)]
        assert len(left) == 2 ** (width // 2)
        assert set(bias + left @ weights >= 0) == {bias >= 0}


@pytest.mark.slow
def test_textbook_circuits_need_no_kernel():
    script = (
        "import sys; from thetagate.formats import load; from thetagate.synthesis import minimize\n"
        "for name in 'full_adder', 'parity:4', 'adder:8': assert minimize(load(name)).optimal\n"
        "assert not {'llvmlite', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_full_adder_has_the_textbook_weights():
    found = minimized("full_adder", to="step").circuit
    carry, total = ((n.weights, n.bias, n.activation.name) for _, n, _ in found.neurons())
    assert (carry, total) == (((1, 1, 1), -2, "step"), ((1, 1, 1, -2), -1, "step"))


@pytest.mark.slow
@pytest.mark.parametrize("to", ["sigmoid", "step", "tanh", "relu"])
@pytest.mark.parametrize(
    "source", ["xnor", "adder:32", "multiplier:3", "y = a & ~a; z = ~a; w = a | ~a"]
)
def test_every_activation_is_proved(source, to):
    result = minimized(source, to=to, **QUICK)
    assert [kind.name for kind in result.circuit.wiring.activations] == [to]
    assert (result.helpers > 0) == (to == "relu" and source[0] != "y")
    assert not (result.helpers and result.optimal)


@pytest.mark.parametrize("to", ["sigmoid", "step", "tanh", "relu"])
def test_levels_and_other_activations_are_read(write, to):
    theta = [[[-1, 1, 1], [-1, -1, -1]], [[1, 1, 1]]]
    content = {"inputs": ["a", "b"], "activation": "step", "levels": [-1, 1], "theta": theta}
    result = minimized(write(content | {"outputs": ["y"]}), to=to)
    assert (result.after.neurons - result.helpers, result.circuit.input_levels) == (2, (-1, 1))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_random_netlists_keep_their_function_and_their_bounds(seed):
    circuit = random_gates(seed, inputs=[6, 12, 24][seed % 3], gates=30)
    bounds = [{}, {"fan_in": 3}, {"max_weight": 2}, {"depth": circuit.depth // 2}][seed % 4]
    found = minimized(circuit, to="step", **QUICK, **bounds).circuit
    assert found.neuron_count < circuit.neuron_count
    assert found.depth <= bounds.get("depth", 999)
    assert np.diff(found.wiring.starts).max() <= bounds.get("fan_in", 999)
    assert np.abs(found.wiring.weights).max() <= bounds.get("max_weight", 2**32)
    assert not (found.wiring.weights % 1).any()


@pytest.mark.slow
@needs_abc
@pytest.mark.parametrize("seed", range(3))
def test_abc_agrees_on_netlists_with_too_many_rows_to_try(seed, write):
    save(circuit := random_gates(seed, inputs=20, gates=50), "before.blif")
    save(minimize(circuit, **QUICK).circuit, "after.blif")
    assert_equivalent("read before.blif", "read after.blif")


def test_trained_and_weak_networks_keep_what_they_really_compute():
    for circuit in load("xnor").scaled(0.1), load("xnor").scaled(0.25), *map(near_gates, range(20)):
        assert minimized(circuit, **QUICK).after.neurons <= circuit.neuron_count
    assert minimize(load("xnor").scaled(0.1)).after.wires == 0


def test_a_network_with_fewer_neurons_than_were_found_stays_as_it_is(write, caplog):
    """Neurons that are no gates can do more: each of these ReLUs passes on a whole number."""
    gates = {
        "h": {"weights": [-9, 1, 2, 4], "bias": 0, "inputs": list("sabc"), "activation": "relu"},
        "k": {"weights": [9, 1, 2, 4], "bias": -9, "inputs": list("sdef"), "activation": "relu"},
    }
    for k in range(1, 8):
        gates[f"y{k}"] = {"weights": [20, 20], "bias": 10 - 20 * k, "inputs": ["h", "k"]}
    circuit = load(write(file(gates, list(gates)[2:], list("sabcdef"))))
    with caplog.at_level("INFO", "thetagate"):
        result = minimize(circuit, **QUICK)
    assert list(result.circuit.neurons()) == list(circuit.neurons())
    assert "stay as they are" in caplog.text
    assert not result.optimal


@pytest.mark.slow
def test_dont_cares_are_used_and_kept():
    result = minimized("F(A,B) = m(1,2) + d(3)")
    assert (result.after.neurons, result.optimal) == (1, True)
    assert result.circuit.care
    rng = random.Random(0)
    rows = rng.sample(range(256), 40)
    table = f"F(a,b,c,d,e,f,g,h) = m({str(rows[:20])[1:-1]})"
    free = f" + d({str(sorted(set(range(256)) - set(rows)))[1:-1]})"
    sizes = [minimized(text, effort=0.2).after.neurons for text in (table + free, table)]
    assert sizes[0] < sizes[1]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "bounds", "neurons", "optimal"),
    [
        ("parity:16", {"depth": 2}, 9, False),
        ("adder:12", {"depth": 2}, 24, False),
        ("xor", {"fan_in": 2}, 3, True),
        ("xor", {"max_weight": 1}, 3, True),
        ("full_adder", {"max_weight": 1}, 3, True),
        ("decoder:3", {"depth": 1}, 8, True),
    ],
)
def test_bounds_change_the_optimum(source, bounds, neurons, optimal):
    result = minimized(source, effort=1 if optimal else 0.03, **bounds)
    assert (result.after.neurons, result.optimal) == (neurons, optimal)
    assert result.after.depth <= bounds.get("depth", 9)


def test_the_depth_counts_the_neurons_that_relus_add():
    assert minimized("adder:4", depth=4, to="relu", **QUICK).after.depth <= 4


def test_a_bound_that_cannot_be_met_shows_the_rows(cli):
    message = cli("minimize 'y = a ^ b' --depth 1 -o y.json", 2)
    assert "--depth 1 cannot be met: no single neuron computes 'y'" in message
    assert message.endswith("  a b | y\n  0 0 | 0\n  0 1 | 1\n  1 0 | 1\n  1 1 | 0\n")
    assert not Path("y.json").exists()
    assert "no network within --fan-in 1 was found" in cli("minimize adder:9 --fan-in 1", 2)
    assert "2 layers as relu; allow --depth 2" in cli("minimize OR --depth 1 --to relu", 2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--depth 0", "--depth must be a whole number, 1 or more"),
        ("--max-weight -1", "--max-weight must be"),
        ("--timeout 0", "--timeout must be a number above 0"),
        ("--effort nan", "--effort must be"),
        ("--effort inf", "--effort must be"),
        ("--to linear", "linear neurons make no gates"),
        ("--to stepp", "did you mean 'step'"),
        ("-o small.png", "a circuit file's name must end in"),
    ],
)
def test_bad_options_are_refused(cli, options, message):
    assert message in cli(f"minimize xor {options}", 2)


@pytest.mark.parametrize("name", ["softmax", "lineer"])
def test_linear_is_never_suggested(cli, name):
    assert cli(f"minimize xor --to {name}", 2).endswith("from sigmoid, step, tanh, relu\n")


def test_the_report_claims_no_more_than_was_shown(cli):
    assert "\nNo network of gates can do that with fewer neurons." in cli("minimize xor")
    text = cli("minimize parity:8 --depth 2")  # four neurons will do, at a greater depth
    assert "With --depth 2, no network of gates can do that with fewer than 4 neurons." in text
    assert "fewer than 5 may exist" in text and "add -o FILE" in text
    assert "-o FILE" not in cli("minimize xor -o xor.json")


def test_a_circuit_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MINIMIZED_WIRES", 50)
    with pytest.raises(CircuitError, match="the limit is 50"):
        minimize(load("adder:8"))


def test_the_command_reports_and_saves(cli):
    found = json.loads(cli("minimize full_adder -o two.json --format json"))
    assert found["before"]["neurons"] == 9
    assert (found["after"], found["optimal"]) == ({"neurons": 2, "depth": 2, "wires": 7}, True)
    assert "holds" in cli("check two.json --against full_adder")
    saved = load("two.json")
    assert step_logic(saved, (1, 1, 0))[saved.drivers["sum"]] == 0


def test_the_same_request_gives_the_same_network():
    first, second = (minimize(random_gates(0, 20, 30), **QUICK).circuit for _ in range(2))
    assert list(first.neurons()) == list(second.neurons())


@pytest.mark.parametrize("turns", [0, 3, 200, 600, 1500])
def test_time_may_run_out_at_any_step(monkeypatch, turns):
    class Clock:
        monotonic = iter(range(10**9)).__next__

    monkeypatch.setattr(budget, "time", Clock)
    result = minimized(circuit := load("multiplier:5"), timeout=turns + 0.5)
    assert result.stopped
    assert result.after.neurons <= circuit.neuron_count


@pytest.mark.parametrize("turns", [0, 10, 25, 40])
@pytest.mark.parametrize("to", ["sigmoid", "step"])
def test_time_may_run_out_while_a_large_network_is_copied(monkeypatch, turns, to):
    class Clock:
        monotonic = iter(range(10**9)).__next__

    monkeypatch.setattr(budget, "time", Clock)
    monkeypatch.setattr(budget, "_STRIDE", 8)
    result = minimize(circuit := load("multiplier:5"), timeout=turns + 0.5, to=to)
    assert result.stopped
    assert Clock.monotonic() <= turns + 3
    assert_same(result, circuit)
    assert {kind.name for kind in result.circuit.wiring.activations} == {to}
    if (turns, to) == (0, "sigmoid"):
        assert list(result.circuit.neurons()) == list(circuit.neurons())


@pytest.mark.slow
def test_ctrl_c_gives_the_best_so_far_and_spares_an_earlier_file(cli, monkeypatch):
    def progress(share):
        if share > 0.3:
            raise KeyboardInterrupt

    with pytest.raises(Interrupted) as caught:
        minimize(circuit := load("multiplier:5"), progress=progress)
    assert_same(caught.value.result, circuit)
    assert caught.value.result.after.neurons < circuit.neuron_count / 2

    monkeypatch.setattr(search.Search, "_shrink", lambda *_: progress(1))
    Path("good.json").write_text("earlier")
    assert "cut short" in cli("minimize multiplier:3 -o good.json", 130)
    assert Path("good.json").read_text() == "earlier"
    assert "holds" in cli("check good.interrupted.json --against multiplier:3")
