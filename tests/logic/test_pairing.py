"""Which port is which, and what an answer may leave out."""

import random

import pytest
from test_check import own

from thetagate.checking import check, grade
from thetagate.composer import Circuit
from thetagate.formats import load
from thetagate.gates import NAND, NOT, ONE
from thetagate.logic import CircuitError
from thetagate.simulator import Network
from thetagate.training import explain, retrain

SUM, CARRY, ASKS = "a ^ b", "a & b", "`map` or `match=position`"


@pytest.fixture
def answer(write):
    def answer(outputs, inputs=("a", "b"), name="c.json"):
        gates = {f"g{k}": logic for k, logic in enumerate(outputs.values())}
        wires = dict(zip(outputs, gates, strict=True))
        return write({"inputs": inputs, "gates": gates, "outputs": wires}, name)

    return answer


@pytest.mark.slow
@pytest.mark.parametrize("total", ["S", "s", "Sum", "SUM", "sum_out", "o_sum", "s_o"])
@pytest.mark.parametrize("carry", ["C", "Cout", "co", "carry_out", "CarryOut", "cy", "carry"])
def test_outputs_go_by_their_abbreviations_in_any_order(answer, total, carry):
    assert check(answer({carry: CARRY, total: SUM}), "half_adder")
    assert check("half_adder", "c.json")
    assert check(answer({total: CARRY, carry: SUM}), "half_adder").verdict == "differs"


@pytest.mark.parametrize("names", ["p q", "X Y", "sum overflow", "s sm", "a1 b1"])
def test_other_words_are_never_paired_by_position(answer, names):
    first, second = names.split()
    for logic in (SUM, CARRY), (CARRY, SUM):
        with pytest.raises(CircuitError, match=ASKS):
            check(answer(dict(zip((first, second), logic, strict=True))), "half_adder")
    assert check("c.json", "half_adder", map={first: "carry", second: "sum"})
    assert check("c.json", "half_adder", match="position").verdict == "differs"


@pytest.mark.parametrize("names", ["y1 y2", "o0 o1", "22 23", "y[0] y[1]", "N9 N10"])
def test_numbers_go_by_position(answer, names):
    first, second = names.split()
    verdict = check(answer({first: SUM, second: CARRY}), "half_adder")
    assert verdict and verdict.note == f"Matched by position: {first} = sum, {second} = carry."
    assert check(answer({first: CARRY, second: SUM}), "half_adder").verdict == "differs"
    with pytest.raises(CircuitError, match=ASKS):  # the numbers say one thing, the order another
        check(answer({second: CARRY, first: SUM}), "half_adder")


def test_bits_keep_their_places(answer):
    for low, high in ("y[0]", "y[1]"), ("s0", "s1"), ("S_0", "S_1"):
        assert check(answer({low: SUM, high: CARRY}), "adder:1")
    assert check("majority:3", "MAJ:3")


def test_a_guess_at_the_inputs_never_fails_an_answer(cli):
    assert "Note:      Matched by position: x1 = a, x2 = b." in cli('check xor --against "a ^ b"')
    assert check("p | q", "a & ~b").verdict == "differs"  # either way round
    assert check("x2 & ~x1", "a & ~b").verdict == "differs"
    wide = "a & b & c & d & e & f & ~g", "~p & q & r & s & t & u & v"
    for ours, theirs in ("q & ~p", "a & ~b"), ("a & c", "a & b"), wide:
        with pytest.raises(CircuitError, match=ASKS):
            check(ours, theirs)
    assert check("blue & ~ticket", load("b & ~t", ["t", "b"]))
    assert check("a & ~b", "blue & ~ticket")  # b alone is no abbreviation


def test_targets_and_references_are_paired_likewise(answer):
    target = answer({"C": CARRY, "S": SUM})
    learned = retrain("half_adder", target=target, hidden=[4], runs=4).learned
    assert check(learned, "half_adder")
    turned = load("b & ~t | s", ["t", "s", "b"])
    assert explain("blue & ~ticket | shirt", against=turned).matching.score == 1


def test_an_input_may_be_left_out_unless_it_matters(write):
    verdict = check("a | a", "a | (a & b)")
    assert verdict and verdict.note == "Inputs left out: b."
    assert check("a | (a & b)", "a | a").note == "Extra inputs: b."
    assert check("a | (c & ~c)", "a | (a & b)")
    assert check("ONE", "a | ~a")
    for verdict in check("b | b", "a | b"), check("a | b", "b | b"):
        assert (verdict.counterexample, verdict.share) == ({"a": 1, "b": 0}, 0.75)
    assert check("b | b", "a | b", match="position").verdict == "differs"
    write({"inputs": ["a"], "gates": {"b": "~a", "y": "~b"}, "outputs": ["y"]})
    assert check("c.json", "a | (a & b)")  # its neuron b is not the input
    write({"inputs": ["b"], "gates": {"y": own([1], -1, "b")}, "outputs": ["y"]})
    assert check("b | (a & b)", "c.json").tie == {"a": 0, "b": 1}


def test_the_solver_allows_for_inputs_that_are_left_out():
    terms = " ^ ".join(f"x{k}" for k in range(50))
    rare = " & ".join(f"x{k}" if k % 3 else f"~x{k}" for k in range(50))
    for sides in (terms, f"{terms} ^ (e & ~e)"), (f"{terms} ^ (e & ~e)", terms):
        assert (check(*sides).verdict, check(*sides).method) == ("holds", "sat")
    verdict = check(terms, f"{terms} ^ (e & {rare})")
    assert (verdict.method, verdict.counterexample["e"], verdict.share) == ("sat", 1, None)


@pytest.mark.parametrize("last", ["", "1,1,,x\n"])
def test_a_missing_row_is_not_a_right_row(cli, write, last):
    write(f"a,b,,y\n0,0,,0\n0,1,,1\n1,0,,1\n{last}", "t.csv")
    for spec in "a | b", "a ^ b", "a | b | (c & ~c)":
        (verdict,) = grade(["t.csv"], spec)
        assert (verdict.verdict, verdict.outputs, verdict.share) == ("differs", {"y": None}, 0.75)
    assert "It gives:  y=x" in cli("check t.csv --against 'a | b'", status=1)
    assert check("t.csv", "t.csv").share == 1


def without_a_row(source, row):
    circuit = load(source)
    circuit.care = care = Circuit()
    wires = care.add_inputs(*circuit.inputs)
    terms = [wire if bit else care.add(NOT, wire) for wire, bit in zip(wires, row, strict=True)]
    for number, name in enumerate(circuit.outputs):
        care.add_output(name, care.add(NAND, *terms) if number == 3 else care.add(ONE))
    return circuit


def test_the_solver_finds_a_missing_row():
    row, other = (random.Random(seed).choices([0, 1], k=50) for seed in (0, 1))
    ours = without_a_row("adder:25", row)
    for spec in "adder:25:lookahead", without_a_row("adder:25:lookahead", other):
        verdict = check(ours, spec)
        assert (verdict.method, list(verdict.counterexample.values())) == ("sat", row)
    assert check(ours, without_a_row("adder:25:lookahead", row))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(25))
def test_the_share_against_counting_by_hand(write, seed):
    rng, width = random.Random(seed), seed % 5 + 1
    rows = [",".join(f"{k:0{width}b}") for k in range(2**width)]
    theirs = [["1", "0"], *(rng.choices("01x", k=2) for _ in rows[1:])]
    ours = [[c if rng.random() < 0.8 else rng.choice("01x") for c in cells] for cells in theirs]
    for name, table in ("ours.csv", ours), ("spec.csv", theirs):
        lines = (f"{row},,{','.join(cells)}" for row, cells in zip(rows, table, strict=True))
        write("\n".join([",".join("abcde"[:width]) + ",,p,q", *lines]), name)
    right = [
        all(t in ("x", o) for o, t in zip(*both, strict=True))
        for both in zip(ours, theirs, strict=True)
        if both[1] != ["x", "x"]
    ]
    verdict = check("ours.csv", "spec.csv")
    assert (bool(verdict), verdict.share) == (all(right), sum(right) / len(right))


def test_the_share_is_exact_or_unknown():
    assert check("AND:20", "OR:20").share == 2 / 2**20
    assert "right on 99.9% of" in str(check("AND:20", "x1 & ~x1"))
    assert check("AND:60", "OR:60").share is None
    outputs = Network(load("xnor").scaled(0.1)).truth_table().to_arrays()[1]
    assert check("xnor", scale=0.1).share == (outputs[:, 0] == [1, 0, 0, 1]).mean()
