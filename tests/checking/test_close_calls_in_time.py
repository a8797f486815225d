"""Clocked verdicts at their edges: ties, don't-cares, margins, and what "shortest" promises."""

import pytest
from test_boxes import leading_by
from test_close_calls import hesitant, with_care  # noqa: F401
from test_sequences import machine, only, own

from thetagate.base import CircuitError
from thetagate.checking import check
from thetagate.checking.clocked import Pair, Search
from thetagate.formats import load
from thetagate.simulator import Network

ALWAYS, NEVER = "y = x | ~x", "y = x & ~x"


@pytest.fixture
def made(write):
    return lambda *arguments, **more: load(write(machine(*arguments, **more)))


@pytest.fixture
def soft(made):
    """A register that stays at ½ keeps bounds from proving these gates."""
    return lambda **gates: made({"h": "d"}, {"d": own(0, h=0)} | gates, [*gates])


@pytest.fixture
def kiss(write):
    return lambda *lines: load(write("\n".join([".i 1", ".o 1", *lines, ""]), "m.kiss2"))


@pytest.fixture(params=["on logic", "on real values"])
def either_way(request, monkeypatch):
    if request.param == "on real values":
        monkeypatch.setattr(Network, "proved_for_all_time", False)


@pytest.mark.parametrize(
    ("bias", "spec", "verdict"),
    [(0, NEVER, "differs"), (0, ALWAYS, "undecided"), (-1e-14, ALWAYS, "undecided")],
)
def test_only_a_z_of_just_0_is_a_tie_that_can_be_wrong(soft, bias, spec, verdict):
    circuit = soft(y=own(bias, x=9 if spec == ALWAYS else -9))
    assert check(circuit, spec).verdict == check(spec, circuit).verdict == verdict


def test_a_dont_care_has_no_tie_and_no_margin(soft, monkeypatch):
    only(monkeypatch, "_explore")
    circuit, spec = soft(y=own(0, x=5), z=own(9, x=0)), load("y = x; z = x | ~x")
    spec = with_care(spec, "y = x; z = 1")
    assert check(circuit, spec).verdict == "holds"
    assert check(circuit, spec, min_margin=4).verdict == "undecided"  # states bound no margin
    verdict = check(circuit, spec, min_margin=6)
    assert (verdict.verdict, verdict.margin) == ("invalid", 5)


def test_a_circuit_by_itself_is_held_to_the_margin():
    assert check("toggle", min_margin=9.9).verdict == "holds"
    assert check("toggle", min_margin=10).verdict == "invalid"


def test_a_dont_care_is_expected_to_be_what_was_given(kiss):
    for bit, circuit in ("1", ALWAYS), ("0", NEVER):
        other = str(1 - int(bit))
        verdict = check(circuit, kiss("- a b -", f"- b b {other}"))
        assert (verdict.outputs, verdict.expected) == ({"y": bit * 2}, {"y": bit + other})


@pytest.mark.usefixtures("either_way")
def test_a_state_that_is_left_open_stays_open(made, kiss):
    lazy = with_care(made({"q": "d"}, {"d": "q & x", "y": "q & x"}, ["y"]), "y = 1; d = x")
    verdict = check(lazy, kiss("0 a b 0", "1 a a 0", "0 b b -", "1 b c -", "- c c 0"))
    assert (verdict.verdict, verdict.outputs) == ("differs", {"y": "00x"})


@pytest.mark.usefixtures("either_way")
def test_one_open_register_frees_all_that_follows(made):
    spec = made({"p": "d", "q": "e"}, {"d": "p & x", "e": "q & x", "y": "p & q"}, ["y"])
    late = made({"q": "d"}, {"d": "x | ~x"}, {"y": "q"})
    assert check(late, with_care(spec, "y = 1; d = 1; e = 1")).ticks == 2
    assert check(late, with_care(spec, "y = 1; d = 1; e = 0")).verdict == "holds"


def test_twins_must_both_answer(made, monkeypatch):
    only(monkeypatch, "_pair_off")
    spec = made({"q": "d"}, {"d": "q ^ x", "y": "q & x"}, ["y"])
    assert check(spec.copy(), spec).verdict == "holds"
    assert check(with_care(spec, "y = x; d = 1"), spec).verdict != "holds"


def test_a_soft_specification_means_what_it_really_computes(made):
    """At a tenth of its weights, XNOR gives 1 on every row."""
    ours, spec = (made({"q": "a"}, {"y": y}, ["y"], ["a", "b"]) for y in ("a xnor b", "a | ~a"))
    assert check(ours, ours.scaled(0.1)).ticks == 1
    spec = with_care(spec, f"y = a xnor b; {spec.outputs[1]} = 1")
    assert check(ours, spec).verdict == "holds"
    spec.care = spec.care.scaled(0.1)
    assert check(ours, spec).ticks == 1


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("way", ["_explore", "_pair_off"])
def test_ports_go_by_their_names(made, monkeypatch, way):
    def circuit(inputs, outputs, reads, drives):
        (a, b), (y, z) = reads, drives
        gates = {"d": f"{a} & ~{b}", y: "q | q", z: "~q", "w": "q & q"}
        return made({"q": "d"}, gates, ["w", *outputs], [*inputs])

    only(monkeypatch, way, "_enclose")
    spec = circuit("ab", "yz", "ab", "yz")
    assert check(circuit("ba", "zy", "ab", "yz"), spec).verdict == "holds"
    for swapped in circuit("ba", "yz", "ba", "yz"), circuit("ab", "zy", "ab", "zy"):
        assert check(swapped, spec).verdict == ("differs" if way == "_explore" else "undecided")


def test_a_table_of_one_tick_has_an_input_for_each_state(made):
    circuit = made({"p": "d", "q": "e"}, {"d": "~x", "e": "~x", "y": "~x"}, ["y"])
    with pytest.raises(CircuitError, match="outputs"):
        check(circuit, "; ".join(f"{name} = ~x" for name in circuit.outputs))


def test_own_weights_beside_gates_are_not_judged(made):
    """On clean bits `own` would rise, but q is never much over ½."""
    gates = {"d": own(0.1, q=0), "own": own(-0.8, q=1), "y": "~x"}
    assert check(made({"q": "d"}, gates, ["own", "y"])).verdict == "holds"


def test_a_run_of_two_ticks_is_not_known_to_be_shortest(monkeypatch):
    only(monkeypatch, "_try")
    verdict = check("toggle", "x | x")
    assert (verdict.ticks, verdict.shortest) == (2, False)


def test_states_that_stand_for_their_neighbours_prove_nothing(made, monkeypatch):
    """t counts the ticks, and s the 1s, in steps too small for a coarse grid to see."""
    explore = Search._explore
    only(monkeypatch, "_close_in")
    monkeypatch.setattr(Search, "_explore", lambda *a: explore(*a) if a[2:] else iter(()))
    gates = {"u": own(1, "linear", t=1), "v": own(0, "linear", s=1, x=0.01)}
    verdict = check(
        made({"t": "u", "s": "v"}, gates | {"y": own(3.5, t=-1, s=-100)}, ["y"]), ALWAYS
    )
    assert (verdict.counterexample["x"][:2], verdict.ticks, verdict.shortest) == ("11", 3, True)
    for seed in range(4):
        circuit, leads = leading_by(seed, -0.03)
        assert check(circuit, ALWAYS).ticks == 1 + (leads < 0).argmax()


@pytest.mark.usefixtures("hesitant")
def test_a_tick_that_the_solver_leaves_open_is_asked_again(monkeypatch):
    only(monkeypatch, "_unroll")
    verdict = check("toggle", "x | x")
    assert (verdict.verdict, verdict.ticks, verdict.shortest) == ("differs", 2, True)


def test_a_sequence_that_the_forward_pass_does_not_confirm_is_a_tie(soft, monkeypatch):
    replay = Pair.replay
    monkeypatch.setattr(Pair, "replay", lambda pair, ticks: replay(pair, 1 - ticks))
    verdict = check(soft(y=own(-5, x=10)), ALWAYS)
    assert (verdict.verdict, verdict.tie) == ("undecided", {"x": "0"})
