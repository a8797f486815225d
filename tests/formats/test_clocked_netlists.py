"""Registers, their first values and their clock, through every netlist format."""

import logging
import random
from itertools import product
from pathlib import Path

import pytest
from oracles import abc, assert_same_from_reset, needs_abc, needs_yosys, yosys
from test_readers import columns, made
from test_verilog import each_yosys  # noqa: F401

from thetagate.composer import Circuit
from thetagate.composer.registers import Clock, outer_inputs, outer_outputs
from thetagate.formats import load, save
from thetagate.gates import AND, NOR, XOR, Neuron
from thetagate.logic import CircuitError
from thetagate.simulator import Network

pytestmark = pytest.mark.usefixtures("write")

SUFFIXES = ["blif", "aag", "aig", "bench", pytest.param("v", marks=needs_yosys)]
PORTS = ".inputs c k d / .outputs q / "


@pytest.fixture
def said(caplog):
    caplog.set_level(logging.INFO, "thetagate")
    return caplog


def first_values(circuit):
    return [(state, init) for state, (_, init) in circuit.registers.items()]


def one_tick(circuit):
    """Return the outputs and next states on every row of inputs and states, with any clock at 0."""
    names = [*outer_inputs(circuit), *circuit.registers]
    rows = [dict(zip(names, row, strict=True)) for row in product((0, 1), repeat=len(names))]
    return Network(circuit).bits([[row.get(n, 0) for n in circuit.inputs] for row in rows]).tolist()


def machine(seed):
    """Inputs follow registers. Next states are any wire, and some outputs are states."""
    rng, circuit = random.Random(seed), Circuit("m")
    wires = [circuit.add_register("odd", init=1), *circuit.add_inputs("a")]
    wires += circuit.add_register("q[1:0]", init=rng.randrange(4))
    wires += [*circuit.add_inputs("b"), *circuit.add_register("p[1:0]", init=rng.randrange(4))]
    for _ in range(6):
        wires.append(circuit.add(rng.choice([AND, NOR, XOR]), *rng.sample(wires, 2)))
    for state in circuit.registers:
        circuit.set_next(state, rng.choice(wires))
    circuit.add_output("q[1:0]", "q[1]", "q[0]")
    circuit.add_output("y", "odd")
    circuit.add_output("z[1:0]", "p[0]", circuit.add(XOR, wires[-1], "p[1]"))
    return circuit


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("seed", range(3))
def test_a_machine_reads_back_the_same(suffix, seed, said):
    save(circuit := machine(seed), f"m.{suffix}")
    again = load(f"m.{suffix}")
    assert first_values(again) == first_values(circuit)
    assert (outer_inputs(again), outer_outputs(again)) == (["a", "b"], outer_outputs(circuit))
    assert one_tick(again) == one_tick(circuit)
    assert again.clock == (Clock("clk", "rising") if suffix == "v" else Clock())
    assert not [text for text in said.messages if "Waiting" not in text]


@pytest.mark.slow
@needs_abc
@needs_yosys
@pytest.mark.parametrize("suffix", ["blif", "aag", "aig", "bench", "v"])
def test_the_judges_read_a_written_counter_as_its_source(write, suffix):
    text = """module m(input clk, input on, output reg [2:0] n = 5, output full);
      reg seen = 1; assign full = &n & seen;
      always @(posedge clk) begin if (on) n <= n + 1; seen <= on; end endmodule"""

    def by_yosys(command, name):
        tidy = "synth -flatten -noabc -nofsm; dffunmap; aigmap; delete -port i:clk"
        yosys(f"{command}; {tidy}; write_aiger -zinit -symbols {name}")
        return f"read {name}"

    source = by_yosys(f"read_verilog {write(text, 'm.v')}", "source.aig")
    for start, same in (5, True), (4, False):
        save(load(write(text.replace("= 5", f"= {start}"), "m.v")), out := f"out.{suffix}")
        written = f"read {out}"
        if suffix == "v":
            written = by_yosys("read_verilog out.v", "judged.aig")
        elif suffix == "aag":
            written = by_yosys("read_aiger -clk_name clk out.aag", "judged.aig")
        elif suffix == "blif":
            written = by_yosys("read_blif out.blif", "judged.aig")
        if same:
            assert_same_from_reset(source, written, by_name=True)
        else:
            with pytest.raises(AssertionError, match="NOT EQUIVALENT"):
                assert_same_from_reset(source, written, by_name=True)


@pytest.mark.parametrize(
    ("suffix", "text", "init", "is_unknown"),
    [
        *(("blif", f".latch d q {end}", 0, True) for end in ("", "2", "3", "re c", "re NIL 3")),
        *(("blif", f".latch d q {end}", int(end[-1]), False) for end in ("0", "1", "fe c 1")),
        ("bench", "q = DFF(d)", 0, False),
        ("bench", "q = DFF0(d)", 0, False),
        ("bench", "q = dff1(d)", 1, False),
        ("bench", "q = DFFRSE( d, gnd, gnd, gnd, gnd )", 0, True),
        *(("aag", f"4 2 {end}", int(end == "1"), end == "4") for end in ("", "0", "1", "4")),
        *(("aig", f"2 {end}", int(end == "1"), end == "4") for end in ("", "0", "1", "4")),
    ],
)
def test_first_values(write, said, suffix, text, init, is_unknown):
    whole = {
        "blif": f"{PORTS}{text}",
        "bench": f"INPUT(d) / OUTPUT(q) / {text}",
        "aag": f"aag 2 1 1 1 0 / 2 / {text} / 4 / l0 q",
        "aig": f"aig 2 1 1 1 0 / {text} / 4 / l0 q",
    }
    assert first_values(load(made(write, suffix, whole[suffix]))) == [("q", init)]
    assert ("No first value is given for q" in said.text) == is_unknown


REG = " / .end / .model reg / .inputs t i / .outputs o / .names t u / 1 1 / .latch i o re u 1"
FREE = " / .end / .model reg / .inputs i / .outputs o / .latch i o re clock 0"


@pytest.mark.parametrize(
    ("text", "clock"),
    [
        (".latch d q 0", Clock()),
        (".latch d q re NIL 0", Clock("", "rising")),
        (".latch d q fe unlisted 0", Clock("", "falling")),
        (".clock t / .latch d q 0", Clock("t")),
        (".latch d p re c 0 / .latch p q 0", Clock("c", "rising")),
        (".names c n / 0 1 / .latch d q re n 0", Clock("c", "falling")),
        (".names c n / 1 0 / .latch d p fe n 0 / .latch p q re c 0", Clock("c", "rising")),
        (
            ".names c n / 0 1 / .names n m / 0 1 / .conn m t / .latch d q re t 0",
            Clock("c", "rising"),
        ),
        (".subckt reg t=c i=d o=p / .subckt reg t=c i=p o=q" + REG, Clock("c", "rising")),
        (".subckt reg i=d o=p / .subckt reg i=p o=q" + FREE, Clock("", "rising")),
    ],
)
def test_one_clock_is_found_and_kept(write, text, clock):
    circuit = load(made(write, "blif", PORTS + text))
    assert (circuit.clock, circuit.neuron_count) == (clock, 0)
    save(circuit, "again.json")
    save(load("again.json"), "again.blif")
    again = load("again.blif")
    assert (again.inputs, again.registers) == (circuit.inputs, circuit.registers)
    assert again.clock == clock._replace(edge=clock.edge or "rising" * bool(clock.wire))


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (".latch d p re c 0 / .latch p q re k 0", "it has several clocks: 'c', 'k'"),
        (".subckt reg t=c i=d o=p / .subckt reg t=k i=p o=q" + REG, "several clocks: 'c', 'k'"),
        (".latch d p re c 0 / .latch p q fe c 0", "both edges of 'c': 'p' takes the rising edge"),
        (".names c n / 0 1 / .latch d p re c 0 / .latch p q re n 0", "both edges of 'c'"),
        (".latch d p re NIL 0 / .latch p q fe NIL 0", "both edges of the clock"),
        (".latch d q ah c 0", "latch 'q' is level-sensitive"),
        (".latch d q as c 0", "latch 'q' is asynchronous"),
        (".names c k g / 11 1 / .latch d q re g 0", "'q' is clocked by 'g', which is no input"),
        (".latch d p re c 0 / .latch d q re p 0", "'q' is clocked by 'p', which is no input"),
        (".names c d x / 11 1 / .latch x q re c 0", "'x' reads the clock 'c'"),
        (".latch c q re c 0", "'q' reads the clock 'c'"),
        (".outputs n / .names c n / 0 1 / .latch d q re c 0", "'n' reads the clock 'c'"),
    ],
)
def test_what_one_edge_cannot_express_has_only_one_tick(cli, write, text, fault):
    circuit = load(path := made(write, "blif", PORTS + text))
    assert fault in circuit.clock.fault
    assert "q_next" in cli(f"table {path}")
    save(circuit, "kept.json")
    for suffix in "blif", "aag", "aig", "bench", "v":
        assert fault in cli(f"convert kept.json -o out.{suffix}", status=2)
        assert not Path(f"out.{suffix}").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (".conn c t / .conn k t / .latch d q re t 0", "'t' is driven twice"),
        (".conn k c / .latch d q re c 0", "'c' is driven twice"),
        (".conn u t / .conn t u / .latch d q re t 0", "feedback loop"),
    ],
)
def test_a_clocks_wiring_is_checked_like_any_other(write, text, message):
    with pytest.raises(CircuitError, match=message):
        load(made(write, "blif", PORTS + text))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_falling_edge_is_kept_or_its_loss_is_told(write, said, suffix):
    text = ".inputs d k[1] k[0] / .outputs q / .latch d q fe k[0] 1"
    save(load(made(write, "blif", text)), f"out.{suffix}")
    again, is_kept = load(f"out.{suffix}"), suffix in ("blif", "v")
    assert (outer_inputs(again), first_values(again)) == (["d", "k[1]"], [("q", 1)])
    assert again.clock == (Clock("k[0]", "falling") if is_kept else Clock())
    assert ("without the input 'k[0]' and its falling edge" in said.text) != is_kept


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_state_gives_up_its_name_to_an_output(write, suffix):
    keys = {"inputs": ["clk"], "registers": {"q": "clk", "r[0]": {"next": "q", "init": 1}}}
    outputs = {"q": "r[0]", "r[1]": "clk", "r[0]": "r[0]"}
    save(circuit := load(write(keys | {"outputs": outputs})), f"out.{suffix}")
    again = load(f"out.{suffix}")
    assert (outer_inputs(again), outer_outputs(again)) == (["clk"], list(outputs))
    assert [init for _, init in first_values(again)] == [0, 1]
    assert one_tick(again) == one_tick(circuit)


@needs_abc
def test_dont_cares_stay_with_latches(write):
    save(
        circuit := load(made(write, "kiss2", ".i 1 / .o 1 / 0 a b - / 1 a a 1 / 1 b a 0")), "o.blif"
    )
    assert columns(load("o.blif")) == columns(circuit) == "--10 1-00"
    assert "lat =    1" in abc("read o.blif; print_stats")


@pytest.mark.parametrize("suffix", ["csv", "pla", "truth", "npz"])
def test_other_formats_hold_one_tick_and_say_so(said, suffix):
    save(load("toggle"), f"t.{suffix}")
    assert f"A .{suffix} file has no registers" in said.text


@pytest.mark.parametrize(("weight", "drifts"), [(20, False), (3, True)])
def test_a_state_that_may_fade_is_rounded_with_a_notice(said, weight, drifts):
    """With small weights, one tick keeps a 1 above a half, but many do not."""
    circuit = Circuit()
    state = circuit.add_register("q", next="y", init=1)
    circuit.add_output("y", circuit.add(Neuron([weight], -0.6 * weight), state, name="y"))
    save(circuit, "held.blif")
    assert (Network(circuit).simulate([[[]] * 20])[0, -1, 0] < 0.5) == drifts
    assert ("errors may build up" in said.text) == drifts


MODULE = "module m(input c, input k, input d, output reg q = 1);\nreg p = 0; %s endmodule\n"
FLOP = "module flop(input t, input i, output reg o = 1); always @(negedge t) o <= i; endmodule"


@pytest.mark.slow
@pytest.mark.usefixtures("each_yosys")
@pytest.mark.parametrize(
    ("body", "fault"),
    [
        ("always @(posedge c) p <= d; always @(posedge k) q <= p;", "several clocks: 'c', 'k'"),
        ("always @(posedge c) p <= d; always @(negedge c) q <= p;", "both edges of 'c'"),
        ("always @* if (c) q = d;", "latch 'q_state' is level-sensitive"),
        ("wire g = c & k; always @(posedge g) q <= d;", "'q' is clocked by 'g', which is no input"),
        ("always @(posedge (c & k)) q <= d;", "which is no input"),
        ("always @(posedge c) q <= d & c;", "reads the clock 'c'"),
    ],
)
def test_verilog_that_one_edge_cannot_express(write, body, fault):
    assert fault in load(write(MODULE % body, "m.v")).clock.fault


@pytest.mark.slow
@pytest.mark.usefixtures("each_yosys")
def test_a_memory_and_a_register_that_nothing_reads_come_back(write):
    text = """module m(input c, input a, input [1:0] d, output [1:0] y);
      reg [1:0] words[0:1]; reg spare = 1; integer k;
      initial begin words[0] = 1; words[1] = 2; end assign y = words[a];
      always @(negedge c) begin spare <= a; for (k = 0; k < 2; k = k + 1) words[a][k] <= d[k]; end
    endmodule"""
    save(circuit := load(write(text, "m.v")), "again.v")
    assert dict(first_values(circuit)) == {
        "spare": 1,
        **{f"words[{word}][{bit}]": int(word == bit) for word in (0, 1) for bit in (0, 1)},
    }
    again = load("again.v")
    assert (again.inputs, again.registers) == (circuit.inputs, circuit.registers)
    assert (again.clock, one_tick(again)) == (Clock("c", "falling"), one_tick(circuit))


@pytest.mark.slow
@pytest.mark.usefixtures("each_yosys")
def test_verilogs_clock_passes_through_ports_and_a_reset_acts_at_once(write, said):
    body = """wire n = ~c, w; flop u(n, d, w); reg r;
      always @(posedge c or posedge k) if (k) q <= 0; else q <= r;
      always @(posedge c) r <= w;"""
    circuit = load(write(MODULE % body + FLOP, "m.v"))
    assert circuit.clock == Clock("c", "rising")
    assert first_values(circuit) == [("q_state", 1), ("r", 0), ("u.o", 1)]
    assert "No first value is given for r," in said.text
    rows = product((0, 1), repeat=5)
    assert one_tick(circuit) == [[q & ~k, r & ~k, w, d] for k, d, q, r, w in rows]
    with pytest.raises(CircuitError, match="line 2: wire 't' is undriven"):
        load(write(MODULE % "wire t; always @(posedge t) q <= d;", "m.v"))
