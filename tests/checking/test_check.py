import csv
import json
import random
import signal
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from support import process

from thetagate.checking import check, grade
from thetagate.composer import Circuit
from thetagate.formats import load, save
from thetagate.gates import AND, NOT, OR, XOR
from thetagate.logic import CircuitError
from thetagate.simulator import Network


def own(weights, bias, *inputs):
    return {"weights": weights, "bias": bias, "inputs": inputs}


def xor_file(**gates):
    hidden = {"p": own([20, 20], -10, "a", "b"), "q": own([-20, -20], 30, "a", "b")}
    gates = hidden | {"y": own([20, 20], -30, "p", "q")} | gates
    return {"inputs": ["a", "b"], "gates": gates, "outputs": ["y"]}


def test_xnor_at_three_scales(cli):
    (verdict,) = json.loads(cli("check xnor --format json"))
    low = 1 / (1 + np.exp(10))
    assert verdict["margin"] == pytest.approx(10 - 40 * low)
    facts = "verdict", "method", "digital", "weakest", "smallest_scale", "counterexample"
    assert [verdict[fact] for fact in facts] == ["holds", "bounds", True, "h", 0.11, None]
    assert "holds" in cli("check xnor --scale 0.11")
    assert "x1=0 x2=1\nIt gives:  h=1\nExpected:  h=0" in cli("check xnor --scale 0.1", status=1)


@pytest.mark.parametrize("scale", [0, -1])
def test_a_scale_that_changes_the_gates_is_caught(scale):
    assert check("xnor", scale=scale).verdict == "differs"
    assert check("adder:40", scale=scale).verdict == "differs"


@pytest.mark.slow
def test_when_bounds_fail_rows_decide_or_nothing_does(cli):
    few = check("multiplier:4", scale=0.3)
    assert (few.verdict, few.method, few.digital) == ("holds", "rows", True)
    network = Network(load("multiplier:4").scaled(0.3))
    assert few.margin == np.abs(network.z(np.array(network.table())[:, :8], True)).min().item()
    assert "Nothing is wrong on" in cli("check adder:40 --scale 0.22", status=3)
    assert check("adder:40", scale=0.1).verdict == "differs"


def test_a_trained_network_may_be_right_without_being_digital(write):
    weak = xor_file(p=own([1, 1], 0.5, "a", "b"), q=own([8, 8], -12, "a", "b"))
    weak["gates"]["y"] = own([100, -40], -70, "p", "q")
    for verdict in check(write(weak)), check("c.json", "a ^ b"):
        assert (verdict.verdict, verdict.method, verdict.digital) == ("holds", "rows", False)
        assert verdict.weakest == "y"


def test_a_tie_is_reported_and_never_holds(cli, write):
    write({"inputs": ["a", "b"], "gates": {"y": own([1, 1], -2, "a", "b")}, "outputs": ["y"]})
    assert "Tie on:    a=1 b=1" in cli("check c.json", status=3)
    assert check("c.json", "a & b").tie == {"a": 1, "b": 1}
    assert check("c.json", "a & ~a & b").counterexample == {"a": 1, "b": 1}
    assert check("c.json").smallest_scale is None
    assert check("b & a", "c.json").verdict == "undecided"


def test_a_row_that_rounding_decides_is_no_evidence(write):
    write({"inputs": ["b", "a"], "gates": {"y": own([0.1, 0.7], -0.8, "a", "b")}, "outputs": ["y"]})
    for verdict in check("c.json", "a & b"), check("a & b", "c.json"):
        assert (verdict.verdict, verdict.tie) == ("undecided", {"a": 1, "b": 1})
    assert check("c.json", "a | b").counterexample == {"a": 1, "b": 0}


def test_outputs_that_only_gates_feed_are_judged(write):
    gates = {"y": "a xnor b", "own": own([1, 1], -1.5, "y", "y")}
    assert check(write({"inputs": ["a", "b"], "gates": gates, "outputs": ["own"]}), scale=0.1)
    write({"inputs": ["a", "b"], "gates": gates, "outputs": ["own", "y"]})
    assert check("c.json", scale=0.1).expected == {"own": 0, "y": 0}
    assert check("xnor", scale=1e-70).digital is False


def test_the_margin_of_uneven_weights_is_exact(write):
    gates = {"y": own([100, 100, 1, 1, 1, 1, 1], -50.5, "x")}
    write({"inputs": ["x[6:0]"], "gates": gates, "outputs": ["y"]})
    assert check("c.json").margin == pytest.approx(45.5)


def test_parity_is_not_its_complement(cli):
    text = cli('check "a ^ b ^ c" --against "XNOR(a, b, c)" --format json', status=1)
    (verdict,) = json.loads(text)
    assert verdict["counterexample"] == {"a": 0, "b": 0, "c": 0}
    assert (verdict["outputs"], verdict["expected"]) == ({"out": 0}, {"out": 1})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("adder:64", "adder:64:lookahead"),
        ("adder:300:lookahead", "adder:300"),
        ("multiplier:32", "multiplier:32"),
        ("majority:101", "MAJ:101"),
    ],
)
def test_equal_by_sat(first, second):
    verdict = check(first, second)
    assert (verdict.verdict, verdict.method) == ("holds", "sat")


def with_one_row_changed(source, row):
    circuit = load(source)
    wires = [w if bit else circuit.add(NOT, w) for w, bit in zip(circuit.inputs, row, strict=True)]
    output = circuit.outputs[0]
    circuit.drivers[output] = circuit.add(XOR, circuit.drivers[output], circuit.add(AND, *wires))
    return circuit


@pytest.mark.parametrize(("source", "method"), [("adder:25", "sat"), ("adder:11", "rows")])
def test_one_row_is_enough(source, method):
    row = random.Random(0).choices([0, 1], k=len(load(source).inputs))
    verdict = check(with_one_row_changed(source, row), source + ":lookahead")
    assert (verdict.verdict, verdict.method) == ("differs", method)
    assert list(verdict.counterexample.values()) == row


def test_sat_leaves_out_dont_cares():
    row = random.Random(1).choices([0, 1], k=50)
    spec = load("parity:50")
    spec.care = Circuit()
    wires = dict(zip(spec.inputs[::-1], spec.care.add_inputs(*spec.inputs[::-1]), strict=True))
    others = [
        spec.care.add(NOT, wires[w]) if b else w for w, b in zip(spec.inputs, row, strict=True)
    ]
    spec.care.add_output("odd", spec.care.add(OR, *others))
    assert check(with_one_row_changed("parity:50", row), spec)
    assert not check(with_one_row_changed("parity:50", row[::-1]), spec)


HARD = ["multiplier:24", "--against", "multiplier:24", "--map", "a=b,b=a"]


@pytest.mark.slow
def test_a_hard_question_is_undecided(cli):
    assert "--timeout may settle" in cli(f"check {' '.join(HARD)} --timeout 0.5", status=3)
    assert check("parity:300", "parity:300:count", timeout=1).verdict == "undecided"


def test_the_missing_solver_names_itself(monkeypatch):
    monkeypatch.setitem(sys.modules, "pysat.solvers", None)
    verdict = check("adder:64", "adder:64:lookahead")
    assert (verdict.verdict, "install python-sat" in verdict.reason) == ("undecided", True)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_stops_the_solver():
    announce = (
        "from thetagate.checking import sat; run = sat._Sweep.run; "
        "sat._Sweep.run = lambda self, _: print(flush=True) or run(self, 10**9)"
    )
    with process("check", *HARD, before=announce) as running:
        running.stdout.readline()
        time.sleep(0.5)
        running.send_signal(signal.SIGINT)
        assert running.communicate(timeout=30) == ("", "\nInterrupted.\n")
    assert running.returncode == 130


def test_only_the_specifications_dont_cares_are_left_out(write):
    write("a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,x\n", "spec.csv")
    assert check("a | b", "spec.csv")
    assert check("a ^ b", "spec.csv")
    assert check("a & b", "spec.csv").counterexample == {"a": 0, "b": 1}
    assert "gives no answer" in check("spec.csv", "a ^ b").reason


def test_own_dont_cares_are_left_out_of_its_own_check():
    circuit = load("xnor")
    circuit.care = Circuit()
    circuit.care.add_output("h", circuit.care.add(AND, *circuit.care.add_inputs("x1", "x2")))
    assert check(circuit, scale=0.1).margin == pytest.approx(np.log(0.63575 / 0.36425), abs=1e-4)


def test_ports(cli, write):
    assert check("a & ~b", load("a & ~b", ["b", "a"]))
    assert not check("a & ~b", load("a & ~b", ["b", "a"]), match="position")
    assert check("a & ~b", "p & ~q").note == "Matched by position: a = p, b = q."
    assert not check(load("B & ~A", ["B", "A"]), "a & ~b")
    assert all(grade(["a & ~q", "x1 & ~x2"], "a & ~b", map={"q": "b"}))
    assert check("a & ~b", "q & ~p", map={"a": "q"})
    assert not check("comparator:3", "comparator:3", map={"a": "b", "b": "a"})
    cli("check comparator:3 --against comparator:3 --map a=b,b=a --map lt=gt --map gt=lt")
    write("y,a,b\n0,0,0\n1,1,0\n0,0,1\n0,1,1\n", "spec.csv")
    save(load("a & ~b"), "c.json")
    cli("check c.json --against spec.csv --inputs a,b")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--against 'a & c'", "pair them with --map or --match position"),
        ("--against 'p & q' --match name", "do not match"),
        ("--against AND:3", "it has 3 inputs, but the circuit has 2; pair them with --map\n"),
        ("--against half_adder", "it has 2 outputs, but the circuit has 1; give both the same"),
        ("--against AND --map z=x1", "--map z=x1: put an input or output"),
        ("--against AND --map a=x1 --map b=x1", "twice"),
        ("--against adder:2 --map a=a", "pairs 1 bit with 2"),
        ("--against missing.csv", "missing.csv: there is no such file; check its name"),
        ("--map a=b", "add --against"),
        ("--timeout nan", "--timeout is nan"),
        ("--scale inf", "--scale is inf"),
        ("--against c.json -o c.json", "also uses that file"),
    ],
)
def test_bad_options(cli, write, options, message):
    write(xor_file())
    assert message in cli(f"check 'a & b' {options}", status=2)


def test_circuits_without_inputs_outputs_or_neurons(write):
    assert check("ONE", "ONE")
    assert check("ONE", "ZERO").counterexample == {}
    assert check(write({"inputs": ["a"], "outputs": ["a"]}), "~~a").margin is None
    assert check(write({"inputs": ["a"], "outputs": []}), "c.json")


def test_grading_a_class(cli, write):
    write("a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n", "spec.csv")
    files = {
        "right.json": xor_file(),
        "=wrong.json": xor_file(y=own([20, 20], -10, "p", "q")),
        "broken.json": '{"inputs": [',
        "large.json": xor_file(r=own([], 1)),
        "borrowed.json": xor_file(p="a | b"),
        "perceptrons.json": xor_file(y=own([1, 1], -2, "p", "q")) | {"activation": "step"},
        "ports.json": {"inputs": ["p"], "outputs": ["p"]},
    }
    names = " ".join(write(content, name) for name, content in files.items())
    rules = "--against spec.csv --max-neurons 3 --no-library"
    cli(f"check {names} absent.json {rules} -o marks.csv", status=2)
    rows = list(csv.DictReader(Path("marks.csv").read_text().splitlines()))
    verdicts = ["holds", "differs", "invalid", "invalid", "invalid", "holds", "invalid", "invalid"]
    assert [row["verdict"] for row in rows] == verdicts
    assert list(rows[1].values()) == [
        "'=wrong.json",
        "differs",
        "3",
        "2",
        "9.998",
        "a=0 b=0",
        "",
        "",
        "0.5",
    ]
    errors = ["ends early", "4 neurons", "library's OR", "", "do not match", "no such file"]
    assert all(error in row["error"] for error, row in zip(errors, rows[2:], strict=True))
    assert "differs" in cli(f"check right.json =wrong.json {rules}", status=1)
    assert [bool(v) for v in grade(["right.json", "broken.json"], "spec.csv")] == [True, False]
    with pytest.raises(CircuitError, match="ends early"):
        check("broken.json")


def test_the_marks_never_replace_a_file_that_a_submission_uses(cli, write):
    write(xor_file(), "part.json")
    write(xor_file(y={"type": "part.json", "inputs": ["a", "b"]}))
    assert "also uses that file" in cli("check c.json -o part.json", status=2)


def test_a_submission_may_not_borrow_the_answer(write):
    write(xor_file(), "spec.json")
    write(xor_file(y={"type": "spec.json", "inputs": ["a", "b"]}))
    assert [v.verdict for v in grade(["c.json", "spec.json"], "spec.json")] == ["invalid", "holds"]


def test_the_marks_never_replace_a_file_that_a_broken_submission_uses(cli, write):
    write(xor_file(), "part.json")
    write(xor_file(y={"type": "part.json", "inputs": ["a"]}))
    assert "also uses that file" in cli("check c.json -o part.json", status=2)
    assert check("part.json", "a ^ b")
