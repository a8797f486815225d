"""Checking for all time, against walks through plain tables, long runs, and ABC."""

import json
import os
import random
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from oracles import abc, needs_abc

from thetagate.base import CircuitError
from thetagate.checking import check, grade
from thetagate.checking.clocked import Search
from thetagate.formats import load, save
from thetagate.simulator import Network

ISCAS = Path(os.environ.get("THETAGATE_CORPUS", "no corpus")).absolute() / "iscas89"
needs_corpus = pytest.mark.skipif(not ISCAS.is_dir(), reason="THETAGATE_CORPUS names no corpus")
TOGGLE = (
    ".model t\n.inputs x\n.outputs y\n.latch d q {}\n.names x q d\n01 1\n10 1\n.names q y\n{} 1\n"
)


def machine(registers, gates, outputs, inputs=("x",), **more):
    """`registers` gives each one's next wire, or that and its first value."""
    held = {q: (d, 0) if isinstance(d, str) else d for q, d in registers.items()}
    registers = {q: {"next": d, "init": init} for q, (d, init) in held.items()}
    return {"inputs": inputs, "registers": registers, "gates": gates, "outputs": outputs} | more


def own(bias, activation="sigmoid", **weights):
    given = {"weights": [*weights.values()], "bias": bias, "inputs": [*weights]}
    return given | {"activation": activation}


def only(monkeypatch, *ways):
    for way in {"_explore", "_try", "_induct", "_unroll", "_enclose", "_close_in", "_pair_off"} - {
        *ways
    }:
        monkeypatch.setattr(Search, way, lambda *_: (None for _ in ()))


def ticks_of(verdict):
    return np.array([[*map(int, bits)] for bits in verdict.counterexample.values()]).T


def assert_replays(verdict, circuit):
    """The sequence gives what the verdict says, and is wrong on its last tick alone."""
    network = Network(circuit)
    gives = network.simulate(network.levelled(ticks_of(verdict))) >= 0.5
    assert ["".join(map(str, line)) for line in gives.T.astype(int)] == [*verdict.outputs.values()]
    pairs = [(bits, verdict.expected[name]) for name, bits in verdict.outputs.items()]
    assert all(a[:-1] == b[:-1] for a, b in pairs) and any(a != b for a, b in pairs)


# Small random machines, as tables of (state, row): (next state, output), with None for "free".


def random_table(rng, states, free=0.0):
    def maybe(value):
        return None if rng.random() < free else value

    return {
        (s, row): (maybe(rng.choice([0, s, (s + 1) % states])), maybe(int(rng.random() < 0.2)))
        for s in range(states)
        for row in range(4)
    }


def as_kiss(table):
    lines = [
        f"{row:02b} s{s} {'*' if to is None else f's{to}'} {'-' if y is None else y}"
        for (s, row), (to, y) in table.items()
    ]
    return "\n".join([".i 2", ".o 1", ".r s0", *lines, ".e", ""])


def encoded(rng, table):
    """The same machine in gates, with a random code for each state."""
    codes, names = (
        rng.sample(range(16), 1 + max(s for s, _ in table)),
        ["q3", "q2", "q1", "q0", "a", "b"],
    )

    def where(test):
        rows = [f"{codes[s]:04b}{row:02b}" for (s, row), move in table.items() if test(*move)]
        terms = [zip(row, names, strict=True) for row in rows]
        return " | ".join(" & ".join("~" * (b == "0") + n for b, n in t) for t in terms) or "a & ~a"

    gates = {f"d{k}": where(lambda to, _, k=k: codes[to] >> k & 1) for k in range(4)}
    registers = {f"q{k}": (f"d{k}", codes[0] >> k & 1) for k in range(4)}
    return machine(registers, gates | {"y": where(lambda _, y: y)}, ["y"], ["a", "b"])


def shortest(ours, theirs):
    """Return how many ticks it takes to tell the tables apart, or None."""
    pairs, seen, ticks = {(0, 0)}, set(), 0
    while pairs := pairs - seen:
        seen, ticks = seen | pairs, ticks + 1
        moves = [
            (ours.get((a, row), (None, None)), theirs[b, row])
            for (a, b), row in product(pairs, range(4))
        ]
        if any(want is not None and y != want for (_, y), (_, want) in moves):
            return ticks
        pairs = {(a, b) for (a, _), (b, _) in moves if b is not None}
    return None


@pytest.mark.slow
@pytest.mark.parametrize("ways", [["_explore"], ["_induct", "_unroll"]])
def test_random_machines_against_their_tables(write, monkeypatch, ways):
    only(monkeypatch, *ways)
    monkeypatch.setattr("thetagate.checking.clocked.search._HEAD_START", 0)
    lengths = set()
    for seed in range(20):
        rng = random.Random(seed)
        ours = random_table(rng, states := rng.randint(2, 8))
        changed = random_table(rng, states)
        theirs = ours | {key: changed[key] for key in rng.sample(sorted(ours), 2)}
        circuit = load(write(encoded(rng, ours)))
        verdict = check(circuit, write(encoded(rng, theirs), "spec.json"))
        lengths.add(ticks := shortest(ours, theirs))
        assert (verdict.verdict, verdict.ticks) == ("differs" if ticks else "holds", ticks), seed
        if ticks:
            assert verdict.shortest
            assert_replays(verdict, circuit)
    assert None in lengths and len(lengths) > 4


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ways", "scale"),
    [(["_explore"], 1), (["_induct", "_unroll"], 1), (["_enclose", "_explore"], 1.0001)],
)
def test_dont_cares_against_their_tables(write, monkeypatch, ways, scale):
    only(monkeypatch, *ways)
    monkeypatch.setattr("thetagate.checking.clocked.search._HEAD_START", 0)
    if scale != 1:  # take the way of networks that bounds do not prove
        monkeypatch.setattr(Network, "proved_for_all_time", False)
    verdicts = []
    for seed in range(14):
        rng = random.Random(seed)
        theirs, other = random_table(rng, 4, free=0.3), random_table(rng, 4, free=seed % 2 * 0.05)
        ours = {
            key: tuple(b if a is None else a for a, b in zip(move, other[key], strict=True))
            for key, move in theirs.items()
        }
        ours |= {key: other[key] for key in rng.sample(sorted(ours), seed % 3)}
        files = write(as_kiss(ours), "ours.kiss2"), write(as_kiss(theirs), "spec.kiss2")
        verdicts.append(verdict := check(*files, scale=scale))
        ticks = shortest(ours, theirs)
        assert (verdict.verdict, verdict.ticks) == ("differs" if ticks else "holds", ticks), seed
    assert 3 < sum(map(bool, verdicts)) < 12


def test_a_submission_may_not_leave_its_next_state_open(write):
    table = ".i 1\n.o 1\n0 a a 0\n1 a {} 0\n"
    spec, lazy = write(table.format("a"), "spec.kiss2"), write(table.format("*"), "lazy.kiss2")
    verdict = check(lazy, spec)
    assert [*verdict.outputs.values()] == ["0x"] and "no answer" in verdict.reason
    assert check(spec, lazy)


def test_toggles_that_start_apart_differ_on_the_first_tick(write):
    verdict = check(write(TOGGLE.format(0, 1), "a.blif"), write(TOGGLE.format(1, 1), "b.blif"))
    assert (verdict.verdict, verdict.ticks, verdict.shortest) == ("differs", 1, True)


def test_a_toggle_that_stores_the_inverse_holds(write):
    assert check(write(TOGGLE.format(0, 1), "a.blif"), write(TOGGLE.format(1, 0), "b.blif"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("always @(negedge c) q <= d;", "falling"),
        ("reg p; always @(posedge c) p <= d; always @(posedge d) q <= p;", "clocks"),
        ("always @* if (c) q = d;", "level-sensitive"),
    ],
)
def test_what_one_edge_cannot_express_is_refused(write, cli, body, cause):
    module = "module m(input c, input d, output reg q); {} endmodule"
    write(module.format("always @(posedge c) q <= d;"), "up.v")
    write(module.format(body), "other.v")
    assert cause in cli("check other.v --against up.v", 2)
    assert cause in cli("check up.v --against other.v", 2)
    if cause == "falling":
        assert "holds" in cli("check other.v") and check(
            "other.v", write(module.format(body), "same.v")
        )
    else:
        assert cause in cli("check other.v", 2)


def test_a_clock_is_no_port(write):
    module = "module m(input clk, input x, output reg y); always @(posedge clk) y <= x; endmodule"
    verdict = check(write(module, "d.v"), write(machine({"q": "x"}, {}, {"y": "q"})))
    assert verdict and not verdict.note


@needs_corpus
def test_errors_build_up_in_s27(cli):
    (found,) = json.loads(cli(f"check {ISCAS / 's27.bench'} --scale 0.25 --format json", 1))
    assert found["ticks"] == 3 and found["shortest"]
    soft, sharp = (
        Network(load(ISCAS / "s27.bench")).scaled(0.25),
        Network(load(ISCAS / "s27.bench")),
    )
    assert (soft.truth_table().packed == sharp.truth_table().packed).all()
    for ticks in 2, 3:
        every = np.reshape([*product([0, 1], repeat=4 * ticks)], (-1, ticks, 4))
        assert (soft.simulate_bits(every) == sharp.simulate_bits(every)).all() == (ticks == 2)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["toggle", "serial_adder"])
def test_each_scale_against_long_runs(name):
    sharp, methods = Network(load(name)), set()
    rng, width = np.random.default_rng(0), len(sharp.outer_inputs)
    runs = rng.random((64, 300, width)) < rng.choice([0.02, 0.5, 0.98], (64, 1, width))
    for scale in 0.15, 0.2, 0.23, 0.26, 0.28, 0.5:
        verdict, soft = check(name, scale=scale), sharp.scaled(scale)
        right = ((soft.simulate(runs) >= 0.5) == sharp.simulate_bits(runs)).all()
        assert verdict.verdict == ("holds" if right else "differs"), scale
        methods.add(verdict.method if right else None)
        if not right:
            assert_replays(verdict, load(name).scaled(scale))
        elif verdict.method == "boxes":
            values = soft.simulate(runs)
            assert 0 < verdict.margin <= np.abs(np.log(values / (1 - values))).min()
    assert methods == {None, "boxes", "bounds"}


@pytest.mark.parametrize("activation", ["sigmoid", "tanh", "relu", "step"])
def test_bounds_prove_each_activation(activation):
    verdict = check("serial_adder", activation=activation)
    assert verdict and verdict.method == "bounds" and verdict.digital
    assert check("serial_adder", "serial_adder", activation=activation)


def test_the_smallest_scale_is_for_all_time():
    least = check("toggle").smallest_scale
    assert least > Network(load("toggle")).proof.smallest_scale()
    assert check("toggle", scale=least).method == "bounds"


def remembers(write, keep, activation="linear"):
    """A state that is no clean bit should say whether x has ever been 1."""
    write(machine({"q": "y"}, {"y": "q | x"}, ["y"]), "spec.json")
    gates = {"d": own(0, activation, h=keep, x=3), "y": own(-5, d=20)}
    return write(machine({"h": "d"}, gates, ["y"]))


@pytest.mark.slow
def test_a_memory_that_fades_is_caught_however_late(write):
    verdict = check(remembers(write, 0.95), "spec.json")
    first = next(tick for tick in range(1, 999) if 3 * 0.95 ** (tick - 1) < 0.25)
    assert verdict.verdict == "differs" and verdict.ticks == first == 50 and verdict.shortest
    assert_replays(verdict, load("c.json"))


def test_a_random_run_is_not_said_to_be_shortest(write, monkeypatch):
    only(monkeypatch, "_try")
    verdict = check(remembers(write, 0.9), "spec.json")
    assert verdict.shortest is False and "shorter sequence may" in " ".join(repr(verdict).split())
    assert_replays(verdict, load("c.json"))


def test_a_memory_of_soft_values_is_proved_by_boxes(write):
    write(machine({"q": "y"}, {"y": "q | x"}, ["y"]), "spec.json")
    gates = {"d": own(-0.3, "tanh", h=1.7, x=3), "y": own(0, d=1)}
    verdict = check(write(machine({"h": "d"}, gates, ["y"])), "spec.json")
    assert verdict and verdict.method == "boxes"


def test_a_state_that_grows_is_undecided(write):
    verdict = check(remembers(write, 1e3), "spec.json")
    assert verdict.verdict == "undecided" and verdict.ticks >= 10 and "grows" in verdict.reason


@pytest.mark.slow
def test_boxes_never_prove_what_a_run_refutes(write, monkeypatch):
    only(monkeypatch, "_enclose")
    rng, verdicts = np.random.default_rng(0), []
    runs = rng.random((32, 100, 1)) < rng.choice([0.03, 0.5, 0.97], (32, 1, 1))
    wanted = Network(toggle := load("toggle")).simulate_bits(runs)
    for _ in range(30):
        circuit = load("toggle", activation=rng.choice(["sigmoid", "tanh"])).scaled(0.3)
        numbers = circuit.wiring.parameters()
        wiring = circuit.wiring.with_parameters(numbers * rng.normal(1, 0.07, len(numbers)))
        circuit = circuit.with_body(circuit.body._replace(wiring=wiring))
        verdicts.append((verdict := check(circuit, toggle)).method)
        assert not verdict or (Network(circuit).simulate_bits(runs) == wanted).all()
    assert 3 < verdicts.count("boxes") < 27


def test_own_weights_reach_outputs_through_registers(write):
    gates = {"d": own(-1, x=2), "y": "~p"}
    verdict = check(write(machine({"q": "d", "p": "q"}, gates, ["y"])))
    assert verdict and "its own weights" in verdict.reason
    assert grade(["c.json"])[0].verdict == "undecided"


def test_a_tie_in_time_is_undecided(write):
    write(machine({"q": "x"}, {"y": "q | ~x"}, ["y"]), "spec.json")
    verdict = check(write(machine({"q": "x"}, {"y": own(0, q=9, x=-9)}, ["y"])), "spec.json")
    assert verdict.verdict == "undecided" and verdict.tie == {"x": "0"}
    assert "activation=step" in verdict.reason


def counts_to(write, bits, last, name):
    circuit = load(f"counter:{bits}")
    save(circuit, "counter.json")
    test = " & ".join(f"{'~' * (1 - (last >> k & 1))}c.count[{k}]" for k in range(bits))
    gates = {"c": {"type": "counter.json", "inputs": []}, "y": test}
    return write({"inputs": [], "gates": gates, "outputs": ["y"]}, name)


def test_a_late_difference_without_inputs(write, cli):
    counts_to(write, 10, 700, "a.json"), counts_to(write, 10, 900, "b.json")
    text = cli("check a.json --against b.json", 1)
    assert "the last of the 701 is wrong" in text and f"y=…{'0' * 63}1\n" in text


@pytest.mark.slow
def test_too_late_a_difference_is_undecided_with_its_depth(write):
    files = [counts_to(write, 40, 2**39 + k, f"{k}.json") for k in (1, 2)]
    verdict = check(*files, timeout=1)
    assert verdict.verdict == "undecided" and verdict.ticks > 0
    assert f"any sequence of {verdict.ticks:,} tick" in verdict.reason


def lock(write, code, name):
    """It opens on the tick after a run of these numbers, on 30 inputs."""
    gates = {
        f"d{n}": " & ".join(f"{'~' * (1 - (word >> k & 1))}x[{k}]" for k in range(30))
        + f" & q{n - 1}" * (n > 0)
        for n, word in enumerate(code)
    }
    registers = {f"q{n}": f"d{n}" for n in range(len(code))}
    return write(machine(registers, gates, {"y": f"q{len(code) - 1}"}, ["x[29:0]"]), name)


@pytest.mark.slow
def test_the_solver_opens_a_lock(write):
    code = [random.Random(n).getrandbits(30) for n in range(6)]
    verdict = check(lock(write, code, "a.json"), lock(write, [*code[:5], 7], "b.json"))
    assert (verdict.method, verdict.ticks, verdict.shortest) == ("sat", 7, True)
    assert (ticks_of(verdict) @ 2 ** np.arange(30)[::-1])[:5].tolist() == code[:5]


def test_twin_registers_need_only_one_tick(write, monkeypatch):
    only(monkeypatch, "_pair_off")
    assert check("counter:200", "counter:200").method == "induction"
    registers, gates = {"p": "d", "q": ("p", 1), "r": "q"}, {"d": "x ^ r"}
    spec = write(machine(registers, gates, {"y": "q"}), "spec.json")
    turned = {name: registers[name] for name in "qrp"}
    assert check(write(machine(turned, {"d": "x & ~r | r & ~x"}, {"y": "q"})), spec)
    for change in {"r": ("q", 1)}, {"r": "p"}:
        assert check(write(machine(turned | change, gates, {"y": "q"})), spec).verdict != "holds"
    assert not check(lock(write, [12345678], "a.json"), lock(write, [87654321], "b.json"))


def test_without_the_solver_it_says_what_is_missing(write, monkeypatch):
    monkeypatch.setitem(sys.modules, "pysat.solvers", None)
    monkeypatch.setattr("thetagate.checking.clocked.search._LONGEST_RUN", 8)
    verdict = check(lock(write, [12345678], "a.json"), lock(write, [87654321], "b.json"))
    assert verdict.verdict == "undecided" and "pip install python-sat" in verdict.reason


def test_the_marks_give_a_sequence_that_simulate_takes(write, cli):
    gates = {"s": "a ^ b ^ c", "d": "a & b"}
    write(machine({"c": "d"}, gates, {"S": "s"}, ["a", "b"]))
    heading, row = cli("check c.json --against serial_adder --format csv", 1).splitlines()
    sequence = dict(zip(heading.split(","), row.split(","), strict=True))["wrong row"]
    runs = [cli(f"simulate {c} {sequence} --format csv") for c in ("c.json", "serial_adder")]
    ours, theirs = ([line[-1] for line in run.splitlines()[1:]] for run in runs)
    assert len(ours) == 3 and ours[:2] == theirs[:2] and ours != theirs
    assert f"Wrong sequence: {sequence}" in cli(
        "check c.json serial_adder --against serial_adder", 1
    )


def test_the_rules_of_an_exercise_apply():
    for rule in {"max_neurons": 3}, {"gates": "NAND"}, {"library": False}, {"min_margin": 10}:
        assert check("serial_adder", "serial_adder", **rule).verdict == "invalid"
    assert check("serial_adder", "serial_adder", min_margin=9.9, max_neurons=9)
    assert check("serial_adder", scale=0.28, min_margin=1.5)
    assert check("serial_adder", scale=0.28, min_margin=2.5).verdict == "invalid"


def test_a_doubtful_pairing_is_asked_about(write):
    write(machine({"q": "d"}, {"d": "a & ~b"}, {"y": "q"}, ["a", "b"]), "spec.json")
    write(machine({"q": "d"}, {"d": "v & ~u"}, {"y": "q"}, ["u", "v"]))
    with pytest.raises(CircuitError, match="which is which"):
        check("c.json", "spec.json")
    assert check("c.json", "spec.json", map={"v": "a"})
    write(machine({"q": "d"}, {"d": "v & u"}, {"y": "q"}, ["u", "v"]))
    assert check("c.json", "spec.json").verdict == "differs"


def test_a_clocked_circuit_against_one_without_registers(write):
    assert check("toggle", "x | x").counterexample == {"x": "10"}
    assert check("x | x", "toggle").ticks == 2
    idle = write(machine({"q": "d"}, {"d": "q & x", "y": "x ^ q"}, ["y"]))
    assert check(idle, "x | x") and check("x | x", idle)
    assert check("x & (z | ~z)", idle).note == "Extra inputs: z."
    assert check(idle, "x & z").counterexample == {"x": "1", "z": "0"}


def test_one_tick_against_a_table_with_the_states(cli):
    cli("table serial_adder -o tick.csv")
    for pair in ("serial_adder", "tick.csv"), ("tick.csv", "serial_adder"):
        verdict = check(*pair)
        assert verdict and "all 8 rows" in verdict.reason and "one tick" in verdict.note
    assert grade(["serial_adder"], "tick.csv")[0]
    assert grade(["tick.csv"], "serial_adder")[0].verdict == "invalid"


def agrees_with_abc(first, second):
    verdict = check(first, second, match="position")
    miter = f"miter -n {first} {second}"
    logs = abc(f"dsec -n {first} {second}"), abc(f"{miter}; dprove")
    assert [("are equivalent" in log, "NOT EQUIVALENT" in log.upper()) for log in logs] == [
        (verdict.verdict == "holds", verdict.verdict == "differs")
    ] * 2, logs
    if not verdict:  # ABC counts frames from 0
        log = abc(f"{miter}; bmc3")
        assert verdict.shortest and f"frame {verdict.ticks - 1}." in log, log
    return verdict


@pytest.mark.slow
@needs_abc
@needs_corpus
@pytest.mark.parametrize(
    ("name", "script"),
    [
        *product(["s27", "s298", "s1196"], ["dc2; dretime; strash; scorr"]),
        ("s5378", "dc2; dretime; strash; scorr"),
    ],
)
def test_iscas_against_its_optimised_copy(write, name, script):
    abc(
        f"read {ISCAS / name}.bench; strash; zero; write a.aig; {script}; strash; zero; write b.aig"
    )
    assert agrees_with_abc("a.aig", "b.aig")


@pytest.mark.slow
@needs_abc
@needs_corpus
@pytest.mark.parametrize(("name", "count"), [("s298", 6), ("s1196", 2)])
def test_iscas_with_one_gate_changed(write, name, count):
    text = (ISCAS / f"{name}.bench").read_text()
    places = [k for k in range(len(text)) if text.startswith("= NOR(", k)]
    abc(f"read {ISCAS / name}.bench; strash; zero; dc2; write a.aig")
    for k in random.Random(0).sample(places, count):
        write(f"{text[:k]}= NAND({text[k + 6 :]}", "b.bench")
        abc("read b.bench; strash; zero; write b.aig")
        agrees_with_abc("a.aig", "b.aig")
