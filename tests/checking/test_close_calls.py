"""Verdicts at their edges: ties, don't-cares, margins, and searches that stop short."""

import random

import pytest
from support import file
from test_check import own, with_one_row_changed

from thetagate.base import CircuitError
from thetagate.checking import check, grade
from thetagate.checking.paired import Matched
from thetagate.checking.solver import OutOfTime, Solver, Stopwatch
from thetagate.formats import load

ROW = random.Random(0).choices([0, 1], k=44)  # no sample will meet it
WIDE = [f"x{k}" for k in range(len(ROW))]
ON_ROW = own([40 * bit - 20 for bit in ROW], 10 - 20 * sum(ROW), *WIDE)
HALF = {"half": own([], 0)}  # bounds never prove this neuron, so rows have to be tried


def with_care(circuit, equations):
    circuit = circuit.copy()
    circuit.care = load(equations, inputs=list(circuit.inputs))
    return circuit


@pytest.fixture
def made(write):
    return lambda *arguments, **more: load(write(file(*arguments, **more)))


@pytest.fixture
def hesitant(monkeypatch):
    """The solver answers a question only when it is asked again."""
    can_be, asked = Solver.can_be, set()

    def at_second_try(solver, *literals):
        return can_be(solver, *literals) if literals in asked else asked.add(literals)

    monkeypatch.setattr(Solver, "can_be", at_second_try)


# Ties


@pytest.mark.parametrize(
    ("gate", "spec", "verdict"),
    [
        (own([1, 1], -2 + 1e-9, "a", "b"), "a & b", "holds"),
        (own([1, 1], -2 + 1e-14, "a", "b"), "a & b", "undecided"),
        (own([1, 1], -2, "a", "b") | {"activation": "step"}, "a & b", "holds"),
        (own([1, 1], -2, "a", "b"), "a & b & ~b", "differs"),
    ],
)
def test_what_counts_as_a_tie(made, gate, spec, verdict):
    found = check(made(HALF | {"y": gate}), spec)
    assert (found.verdict, bool(found)) == (verdict, verdict == "holds")
    assert found.digital is False  # the hidden neuron is on its threshold


def test_a_row_that_rounding_decides_is_not_counted_as_right(made):
    assert check(made({"y": own([0.1, 0.7], -0.8, "a", "b")}), "a | b").share == 1 / 4


def test_a_row_that_the_forward_pass_does_not_confirm_is_a_tie(monkeypatch):
    replay = Matched.replay
    monkeypatch.setattr(Matched, "replay", lambda side, row: replay(side, 0 * row))
    verdict = check("xnor", scale=0.1)
    assert (verdict.verdict, verdict.tie) == ("undecided", {"x1": 0, "x2": 1})


# Margins


def test_the_margin_may_be_just_what_is_asked(made):
    verdict = check(made({"y": own([20, 20], -30, "a", "b")}), min_margin=10)
    assert (verdict.verdict, verdict.margin) == ("holds", 10)


def test_a_hidden_neuron_may_be_the_weakest(made):
    circuit = made({"h": own([4], -2, "a"), "y": own([100], -50, "h")})
    verdict = check(circuit, min_margin=3)
    assert (verdict.verdict, verdict.weakest, verdict.margin) == ("invalid", "h", 2)


def test_a_step_on_its_threshold_has_no_margin(made):
    assert check(made({"y": own([1, 1], -2, "a", "b")}, activation="step")).margin == 0


def test_a_sample_shows_no_margin(made):
    circuit = made({"y": ON_ROW}, inputs=WIDE)  # which has 10, though only near ROW
    assert check(circuit, circuit.copy(), min_margin=11).verdict == "undecided"


def test_many_rows_of_many_neurons_are_watched_to_the_end(made):
    """They do not fit in memory at once. Only the rows with a = 0 count, and none is a tie."""
    gates = {f"h{k}": own([1], 9, "a") for k in range(130)} | {"y": own([-1, 2], 1, "a", "b")}
    inputs = ["a", "b", "x[10:0]"]
    spec = made({"y": "a | ~a"}, inputs=inputs)
    verdict = check(made(gates, inputs=inputs), with_care(spec, "y = ~a"))
    assert (verdict.verdict, verdict.margin) == ("holds", 1)


# Don't-cares


def test_a_dont_care_is_expected_to_be_what_was_given():
    spec = with_care(load("y = a & b; z = a & b"), "y = 0; z = 1")
    verdict = check(with_care(load("y = a | b; z = a | b"), "y = 0; z = 1"), spec)
    assert (verdict.outputs, verdict.expected) == ({"y": 1, "z": 1}, {"y": 1, "z": 0})


def test_a_tie_on_an_output_that_does_not_count_is_no_matter(made):
    gates = {"y": own([1, 1], -2, "a", "b"), "z": own([9, 9], -4, "a", "b")}
    soft, exact, care = made(gates, ["y", "z"]), load("z = a | b; y = a & b"), "NAND(a, b)"
    assert check(soft, with_care(exact, f"z = 1; y = {care}")).verdict == "holds"
    assert check(exact, with_care(soft, f"y = {care}; z = 1")).verdict == "holds"
    assert check(exact, with_care(soft, f"y = 1; z = {care}")).tie == {"a": 1, "b": 1}


def test_only_rows_that_count_decide_whether_it_is_digital():
    """At a tenth of its weights, XNOR gives 1 on every row."""
    verdict = check("xnor", with_care(load("xnor"), "h = x1 xnor x2"), scale=0.1)
    assert (verdict.verdict, verdict.digital) == ("holds", True)


def test_the_solver_finds_the_one_row_that_is_left_open(made):
    spec = made({"y": "x0 & x1"}, inputs=WIDE)
    lazy = spec.copy()
    lazy.care = made({"rare": ON_ROW, "y": "~rare"}, inputs=WIDE)
    verdict = check(lazy, spec)
    assert ([*verdict.counterexample.values()], verdict.outputs) == (ROW, {"y": None})


@pytest.mark.parametrize("answer", ["v & ~u", "v | v & u"])
def test_another_pairing_need_fit_only_the_rows_that_count(answer):
    spec = with_care(load("y = a & ~b"), "y = NAND(a, b)")
    with pytest.raises(CircuitError, match="which is which"):
        check(load(answer, ["u", "v"]), spec)


# Own weights beside gates


def test_gates_beside_own_weights_earn_no_mark_and_no_share(made):
    circuit = made({"y": "a xnor b", "z": own([1, 1], -1.5, "a", "b")}, ["y", "z"])
    assert grade([circuit])[0].verdict == "undecided"
    verdict = check(circuit, scale=0.1)
    assert (verdict.verdict, verdict.share) == ("differs", None)


def test_the_solver_is_not_asked_about_own_weights(made):
    rare = ", ".join("~" * (1 - bit) + x for bit, x in zip(ROW, WIDE, strict=True))
    gates = {"rare": f"AND({rare})", "z": own([20], -10, "rare"), "y": "x0 & x1"}
    circuit = made(gates, ["y", "z"], WIDE)
    circuit.graph.nodes["rare"]["bias"] -= 20  # only z changes, and it intends nothing
    assert check(circuit).verdict != "differs"


# Searches that stop short


def test_the_rows_that_were_not_reached_are_not_vouched_for():
    """With no time, only the first 8,192 rows are tried."""
    late = with_one_row_changed("adder:7", [1] * 14)
    assert check(late, "adder:7", timeout=0).verdict == "undecided"
    soft = check("adder:7", scale=0.22, timeout=0)
    assert (soft.verdict, soft.digital, soft.share) == ("undecided", None, None)
    early = check("AND:14", "OR:14", timeout=0)
    assert (early.verdict, early.share) == ("differs", None)


def test_the_wrong_row_is_the_first_of_all():
    verdict = check("AND:14", "OR:14")
    assert ([*verdict.counterexample.values()], verdict.share) == ([0] * 13 + [1], 2 / 2**14)


@pytest.mark.slow
@pytest.mark.parametrize("soft_first", [True, False])
def test_the_solver_is_not_asked_about_a_network_that_is_not_its_logic(made, soft_first):
    """On clean bits h would be 1, and y would fire on ROW. Really h is 0.52, and y never does."""
    gates = {"rare": ON_ROW, "h": own([], 0.1), "y": own([100, 100], -170, "rare", "h")}
    sides = made({"y": ON_ROW}, inputs=WIDE), made(gates, inputs=WIDE)
    assert check(*sides[:: -1 if soft_first else 1]).verdict == "undecided"


@pytest.mark.usefixtures("hesitant")
def test_a_question_that_the_solver_leaves_open_is_no_proof():
    verdict = check(with_one_row_changed("parity:44", ROW), "parity:44")
    assert [*verdict.counterexample.values()] == ROW


def test_the_plain_question_is_asked_when_following_adders_takes_too_long(made, monkeypatch):
    def tick(_, share=1):
        if share < 1:
            raise OutOfTime

    monkeypatch.setattr(Stopwatch, "tick", tick)
    gates = {"rare": ON_ROW, "most": own([20] * 11, -110, *WIDE[:11]), "y": "rare & (most | ~most)"}
    verdict = check(made(gates, inputs=WIDE), made({"y": "x0 & ~x0"}, inputs=WIDE))
    assert [*verdict.counterexample.values()] == ROW


# Compare files


@pytest.mark.parametrize(
    ("gate", "rows", "options", "expected"),
    [
        ("a | b", "|0|0|0|\n|1|*|0|", {}, ("differs", 0.5)),
        (own([1, 1], -2, "a", "b"), "|0|0|0|\n|1|1|*|", {}, ("holds", 1)),
        (own([1, 1], -2, "a", "b"), "|0|0|0|", {"min_margin": 3}, ("undecided", 1)),
        (
            own([0.3, 0.3], 0, "a", "b") | {"activation": "relu"},
            "|0|1|0|\n|1|1|1|",
            {},
            ("holds", 1),
        ),
    ],
)
def test_listed_rows_on_real_values(made, write, gate, rows, options, expected):
    verdict = check(made(HALF | {"y": gate}), write(f"|a|b|y|\n{rows}", "t.cmp"), **options)
    assert (verdict.verdict, verdict.share) == expected


def test_a_state_may_be_shown_early_only_on_a_half_tick(write):
    text = "CHIP Top { IN in[16], load; OUT out[16]; PARTS: Register(in=in, load=load, out=out); }"
    rows = "|time|in|load|Register[]|", "|0+|5|1|5|", "|1|7|1|7|", "|1+|7|1|7|", "|2|7|1|9|"
    verdict = check(write(text, "Top.hdl"), write("\n".join(rows), "t.cmp"))
    assert (verdict.line, verdict.outputs, verdict.share) == (3, {"Register[]": 5}, 0.5)


def test_a_heading_that_is_cut_short_must_fit_one_pin(write):
    with pytest.raises(CircuitError, match="out1 or out2"):
        check("out1 = a; out2 = ~a", write("|a|out|\n|0| 0 |", "t.cmp"))
