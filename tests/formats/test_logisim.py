"""Drawings whose wires are placed by hand, and public ones with known answers."""

import csv
import json
import os
import re
from pathlib import Path

import pytest
from drawings import out, part, pin, project, sheet, tunnel, wire
from support import column

from thetagate.composer.registers import Clock, outer_inputs
from thetagate.formats import load
from thetagate.logic import CircuitError
from thetagate.simulator import Network

COURSES = Path(os.environ.get("THETAGATE_CORPUS", "no corpus")).absolute().parent / "courses"
ABOVE = {"size": 20, "selloc": "tr"}
NAND = pin(40, 80, "a"), pin(40, 120, "b"), part("NAND Gate", 100, 100), out(100, 100, "y")


@pytest.fixture
def drawn(write):
    def drawn(*things, others=(), source="2.7.1"):
        return load(write(project(sheet("main", *things), *others, source=source), "c.circ"))

    return drawn


def rows_of(circuit):
    """Yield each row's inputs and outputs by name, with a number for each bus."""
    for row, result in zip(*Network(circuit).truth_table().to_arrays(), strict=True):
        sides = []
        for ports, bits in (circuit.inputs, row), (circuit.outputs, result):
            found = dict(zip(ports, map(int, bits), strict=True))
            for bus, names in ports.buses.items():
                found[bus] = int("".join(str(found.pop(name)) for name in names), 2)
            sides.append(found)
        yield sides


@pytest.mark.skipif(not COURSES.is_dir(), reason="there are no courses beside THETAGATE_CORPUS")
def test_public_drawings_give_their_answers():
    with (COURSES / "index.tsv").open(encoding="utf-8") as file:
        rows = csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        answers = {COURSES / row[0]: row[-1] for row in rows if row[0].endswith(".circ")}
    assert set(answers) == set(COURSES.rglob("*.circ")) != set()
    for path, answer in answers.items():
        kind, _, equations = answer.partition(":")
        circuit = load(f"{path}:{kind[4:]}" if "@" in kind else path)
        formulas = dict(equation.split("=") for equation in equations.split(";"))
        for given, found in rows_of(circuit):
            names = {"given": given, "MAJ": lambda *bits: sum(bit & 1 for bit in bits) > 1, **given}
            assert set(found) == {name.strip('"') for name in formulas}
            for name, formula in formulas.items():
                size = 2 ** len(circuit.outputs.find(name := name.strip('"'), "output"))
                expected = eval(re.sub(r'"[^"]*"', r"given[\g<0>]", formula), names)
                assert found[name] == expected % size, (path, name, given)


def test_a_drawn_gate_is_the_textbook_neuron(drawn):
    stray = part("NOT Gate", 300, 300), wire((300, 300), (400, 300)), part("Register", 500, 500)
    decoration = part("Text", 43, 81, text="hello"), part("LED", 100, 100), part("Probe", 40, 80)
    circuit = drawn(*NAND, *stray, *decoration)
    assert (circuit.name, circuit.inputs, circuit.outputs) == ("c", ["a", "b"], ["y"])
    assert [(n.weights, n.bias) for _, n, _ in circuit.neurons()] == [((-20, -20), 30)]


def test_pins_are_named_from_the_top_and_then_from_the_left(drawn):
    pins = [pin(50, 10), pin(10, 20, "in1"), pin(10, 10), pin(10, 30, " n [1..0]", width=2)]
    outs = [out(50, 10, "y"), out(10, 10, "y"), out(10, 30, width=2), out(10, 20, "two\nlines")]
    circuit = drawn(*pins, *outs)
    assert circuit.inputs == ["in1_2", "in2", "in1", "n[1]", "n[0]"]
    assert circuit.outputs == ["y", "y_2", "two lines", "out4[1]", "out4[0]"]
    assert list(circuit.drivers.values()) == circuit.inputs


@pytest.mark.parametrize(
    ("source", "name", "given", "inputs", "expected"),
    [
        ("2.7.1", "AND Gate", {}, [(-50, -10), (-50, 0), (-50, 20)], "00000001"),
        ("3.8.0", "AND Gate", {}, [(-50, -20), (-50, 0), (-50, 20)], "00000101"),
        ("3.8.0", "XOR Gate", {"inputs": 3}, [(-60, -20), (-60, 0), (-60, 20)], "01101000"),
        ("2.15", "NOR Gate", {"inputs": 4, "size": 70}, [(-80, -20), (-80, 40)], "1000"),
        ("4.0.0", "NOR Gate", {"inputs": 4, "size": 70}, [(-80, -30), (-80, 30)], "1000"),
        ("3.8.0", "Multiplexer", {"size": 20}, [(-20, -10), (-20, 10), (-10, 20)], "00011011"),
        ("3.8.0", "Multiplexer", ABOVE, [(-10, -30), (-20, -10), (-20, 10)], "00110101"),
        ("3.9.0", "Multiplexer", ABOVE, [(-10, -20), (-20, -10), (-20, 10)], "00110101"),
        ("3.6.1", "Demultiplexer", {}, [(0, 0), (10, 20), (20, 20)], "00000001"),
        ("3.7.2", "Demultiplexer", {}, [(0, 0), (10, 20), (20, 20)], "00000101"),
        ("3.4.3-61c.0a1b2c3", "Demultiplexer", {}, [(0, 0), (10, 20), (20, 20)], "00000001"),
        ("3.8.0-61c.4d5e6f7", "Demultiplexer", {}, [(0, 0), (10, 20), (20, 20)], "00000101"),
        ("5.0.0", "AND Gate", {}, [(-50, -20), (-50, 0), (-50, 20)], "00000101"),
    ],
)  # fmt: skip
def test_ports_and_defaults_follow_the_version(drawn, source, name, given, inputs, expected):
    y = out(30, 10) if name == "Demultiplexer" else out(0, 0)
    pins = [pin(*at) for at in inputs]
    assert column(drawn(part(name, 0, 0, **given), *pins, y, source=source)) == expected


def test_a_signed_multiplier_and_a_spaced_splitter(drawn):
    pins = [pin(-40, -10, "a", width=3), pin(-40, 10, "b", width=3), pin(-20, -20, "c", width=3)]
    multiplier = part("Multiplier", 0, 0, width=3, mode="twosComplement")
    ends = {f"bit{k}": k // 3 for k in range(6)}
    splitter = part(
        "Splitter", 20, 30, incoming=6, facing="west", appear="right", spacing=2, **ends
    )
    y = pin(20, 30, "y", type="output", width=6)
    circuit = drawn(*pins, multiplier, splitter, wire((-20, 20), (0, 20)), y, source="4.0.0")
    for given, found in rows_of(circuit):
        a, b, c = ((given[name] ^ 4) - 4 for name in "abc")
        assert found["y"] == (a * b + c) % 64


OWN = (
    '<circ-port dir="in" pin="40,80" x="10" y="0"/><circ-port dir="in" pin="40,120" x="20" y="30"/>'
)
OWN = f'<appear>{OWN}<circ-port dir="out" pin="100,100" x="60" y="10"/>'
OWN += '<circ-anchor facing="east" x="60" y="10"/></appear>'
NEW, FIXED = {"appearance": "logisim_evolution"}, {"circuitnamedboxfixedsize": "true"}


@pytest.mark.parametrize(
    ("source", "given", "appear", "first", "second"),
    [
        ("3.8.0", {}, "", (-30, 0), (-30, 10)),
        ("2.14.6", {"circuitnamedbox": "false"}, "", (-30, 0), (-30, 10)),
        ("2.15", {"circuitnamedbox": "true"} | FIXED, "", (-220, 0), (-220, 20)),
        ("3.8.0", NEW, "", (-120, 0), (-120, 20)),
        ("3.8.0", NEW | FIXED, OWN, (-220, 0), (-220, 20)),
        ("3.5.0", NEW | FIXED, OWN, (-50, -10), (-40, 20)),
        ("3.8.0", {"appearance": "evolution"}, "", (-110, 0), (-110, 10)),
        ("3.8.0", {"appearance": "custom"}, "", (-220, 0), (-220, 10)),
        ("4.0.0", {"appearance": "custom"}, OWN, (-50, -10), (-40, 20)),
    ],
)
def test_the_layouts_of_a_subcircuit(drawn, source, given, appear, first, second):
    gate, label = part("AND Gate", 100, 100, negate1="true"), "MMMMMMMM"
    inner = pin(40, 80, label), wire((40, 80), (50, 80)), pin(40, 120), gate, out(100, 100, "y")
    others = [sheet("inner", appear, *inner, **given)]
    main = part("inner", 0, 0), pin(*first), pin(*second), out(0, 0)
    assert column(drawn(*main, others=others, source=source)) == "0010"


@pytest.mark.parametrize(
    ("name", "look", "ports", "after"),
    [
        ("D Flip-Flop", "logisim_evolution", [(-10, 10), (-10, 50), (20, 60), (50, 10)], "d"),
        ("T Flip-Flop", "classic", [(-40, 20), (-40, 0), (-10, 30), (0, 0)], "d ^ q"),
        ("Register", "logisim_evolution", [(0, 30), (0, 70), (30, 90), (60, 30)], "d"),
        ("Register", "classic", [(-30, 0), (-20, 20), (-10, 20), (0, 0)], "d"),
    ],
)
def test_memory_in_both_looks(drawn, name, look, ports, after):
    pins = [pin(*at, label) for at, label in zip(ports, ["d", "clk", "clear"], strict=False)]
    memory = part(name, 0, 0, appearance=look, width=1, label="q")
    circuit = drawn(memory, *pins, out(*ports[3], "y"), source="3.8.0")
    assert (circuit.clock, set(outer_inputs(circuit))) == (Clock("clk", "rising"), {"d", "clear"})
    for given, found in rows_of(circuit):
        kept = 1 - given["clear"]
        assert found == {"y": given["q"] & kept, "q_next": eval(after, given) & kept}


def toggle(y, *clock, **given):
    return part("T Flip-Flop", 0, y, **given), part("Power", -40, y + 20), out(0, y), *clock


def test_one_clock_may_pass_through_pins_and_be_drawn_twice(drawn):
    inner = sheet("bit", *toggle(0, pin(-40, 0)))
    main = part("bit", 0, 100, label="low"), part("Clock", -30, 100), out(0, 100)
    circuit = drawn(*main, *toggle(0, part("Clock", -40, 0)), others=[inner])
    assert circuit.inputs == ["clock", "q1", "low.q1"]
    assert circuit.clock == Clock("clock", "rising")


@pytest.mark.parametrize(
    ("second", "fault"),
    [
        (toggle(100, part("Clock", -40, 100, highDuration=2)), "several clocks: clock, clock_2"),
        (toggle(100, pin(-40, 100, "c")), "several clocks: clock, c"),
        (toggle(100, part("Clock", -40, 100), trigger="falling"), "both edges"),
        (toggle(100, part("Clock", -40, 100), trigger="high"), "(0,100) is triggered by a level"),
        (toggle(100, tunnel(0, 0, "q"), tunnel(-40, 100, "q")), "(0,100) comes from a gate or a"),
        (toggle(100, part("NOT Gate", -40, 100), part("Clock", -70, 100)), "comes from a gate"),
        ([out(-40, 0)], "its clock, clock, also feeds"),
    ],
)
def test_what_ticks_cannot_describe(drawn, second, fault):
    assert fault in drawn(*toggle(0, part("Clock", -40, 0)), *second).clock.fault


@pytest.mark.parametrize("activation", ["sigmoid", "step", "tanh", "relu"])
def test_any_activation_is_proved(cli, write, activation):
    gate = part("XNOR Gate", 0, 0), pin(-70, -20, "a"), pin(-70, 0, "b"), pin(-70, 20, "c")
    adder = part("Adder", 40, 10, width=1), part("Power", 0, 20), out(40, 10, "y")
    write(project(sheet("main", *gate, *adder)), "c.circ")
    verdict = cli(f"check c.circ --activation {activation} --against '(a^b^c) & ~(a&b&c)'")
    assert verdict.startswith("c.circ: holds")


def test_an_enable_may_be_tied_high_and_an_open_pin_pulled(drawn):
    decoder = part("Decoder", 0, 0), pin(0, 0), part("Constant", -10, 0), out(10, -30)
    assert column(drawn(*decoder)) == "10"
    inner = sheet("inner", pin(0, 0, pull="up"), out(0, 0), pin(0, 50, "unused"), out(0, 90))
    assert column(drawn(part("inner", 0, 0), pin(0, 50), out(0, 0), others=[inner])) == "11"


LOOP = part("NOR Gate", 0, 0), pin(-60, -20), out(0, 0), tunnel(0, 0, "t"), tunnel(-60, 0, "t")
SELF_CLEARING = toggle(0, part("Clock", -40, 0), tunnel(0, 0, "q"), tunnel(-10, 30, "q"))
THROUGH = sheet("through", pin(0, 0, "x"), out(0, 0))


@pytest.mark.parametrize(
    ("things", "message"),
    [
        ([*NAND, part("Counter", 7, 9, label="n")], "'main': Counter 'n' at (7,9): this kind of"),
        ([part("Controlled Buffer", 0, 0)], "Controlled Buffer at (0,0): this kind of part is not"),
        ([*NAND, pin(100, 100)], "two drivers: NAND Gate at (100,100), and Pin at (100,100)"),
        ([*NAND, wire((40, 100), (0, 100))], "(100,100): nothing drives its input 2, at (40,100)"),
        (NAND[2:], "NAND Gate at (100,100): nothing drives its input 0"),
        ([*NAND, out(5, 5, "z")], "Pin 'z' at (5,5): nothing drives its wire"),
        ([part("through", 0, 0), out(0, 0)], "(0,0): nothing drives its input 'x', at (-30,0)"),
        ([part("through", 0, 0), out(0, 0), wire((0, 0), (-30, 0))], "only leads back to itself"),
        (toggle(0), "T Flip-Flop at (0,0): nothing drives its clock, at (-40,0)"),
        ([*NAND, out(40, 80, width=4)], "Pin 'a' at (40,80) has 1, and Pin at (40,80) has 4"),
        (SELF_CLEARING, "(0,0), with its asynchronous clear: feedback loop"),
        (LOOP, "NOR Gate at (0,0): feedback loop nor1 -> nor1"),
        ([part("Decoder", 0, 0), pin(-10, 0)], 'Decoder at (0,0): it floats while it is disabled'),
        ([part("Decoder", 0, 0, tristate="true"), pin(0, 0)], "its outputs would float"),
        ([part("OR Gate", 0, 0, out="0Z"), out(0, 0)], "its out is '0Z', which is not read"),
        ([pin(0, 0, width=10**9)], "Pin at (0,0): its width is '1000000000'; give a number"),
        ([part("OR Gate", 0, 0, facing="up")], "its facing is 'up'"),
        ([wire((0, 0), (10, 10))], "the wire from (0,0) is aslant"),
        (['<comp lib="0" name="Pin"/>'], "'' is not a position"),
        ([part("thru", 0, 0)], "thru at (0,0): there is no circuit 'thru'; did you mean 'through'"),
        ([part("main", 0, 0)], "these circuits use each other: 'main' -> 'main'"),
        ([], "has no output pin; add one, or name another as c.circ:NAME, from 'through'"),
    ],
)  # fmt: skip
def test_refusals_give_the_name_and_the_position(drawn, things, message):
    with pytest.raises(CircuitError, match=f"^c.circ: .*{re.escape(message)}"):
        drawn(*things, others=[THROUGH])


STRICT = '<options><a name="gateUndefined" val="error"/></options>'
GOOD = project(sheet("main", *NAND))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GOOD.replace("<project", '<!DOCTYPE p [<!ENTITY a "b">]><project'), "XML entities"),
        (GOOD[:-30], "it is not whole XML"),
        ("<circuit/>", "not a Logisim project"),
        (GOOD.replace("2.7.1", "2.16.1.4.exe"), "neither Logisim 2.7 nor Logisim-evolution"),
        (GOOD.replace("2.7.1", "2.15.0.2"), "neither Logisim 2.7 nor Logisim-evolution"),
        (GOOD.replace("2.7.1", "4.0.4-HC"), "neither Logisim 2.7 nor Logisim-evolution"),
        (GOOD.replace("2.7.1", "2.3.4"), "it is from version '2.3.4'"),
        (GOOD.replace("#Gates", "jar#gates.jar#Gates"), "NAND Gate at .* is not read"),
        (GOOD.replace("<main", f"{STRICT}<main"), "input 1"),
        (project(sheet("main"), sheet("main")), "two circuits are named 'main'"),
    ],
)  # fmt: skip
def test_files_that_are_refused(write, text, message):
    with pytest.raises(CircuitError, match=message):
        load(write(text, "c.circ"))


def test_a_library_with_no_number_holds_no_subcircuit(write):
    inner = sheet("inner", pin(0, 0, "x"), part("NOT Gate", 30, 0), out(30, 0))
    text = project(sheet("main", part("inner", 0, 0), pin(-30, 0), out(0, 0)), inner)
    assert column(write(text.replace("<main", '<lib desc="#Wiring"/><main'), "c.circ")) == "10"


def test_subcircuits_nest_deeply_but_are_counted_first(drawn):
    def levels(count, copies):
        inner = [part(f"s{k}", 30, 0) * copies for k in range(count)]
        return [sheet(f"s{k + 1}", pin(0, 0), out(30, 0), text) for k, text in enumerate(inner)]

    first = sheet("s0", pin(0, 0), part("NOT Gate", 30, 0), out(30, 0))
    main = pin(0, 0), part("s1200", 30, 0), out(30, 0)
    assert column(drawn(*main, others=[first, *levels(1200, 1)])) == "10"
    doubling = [sheet(f"s{k + 1}", part(f"s{k}", 0, 0) * 2) for k in range(60)]
    with pytest.raises(CircuitError, match="neurons, and the limit is"):
        drawn(part("s60", 0, 0), others=[sheet("s0"), *doubling])


def test_a_circuit_is_chosen_by_name_wherever_one_is_named(cli, write):
    text = project(sheet("main"), sheet("not/and", *NAND))
    for name in "class/ann.circ", "class/bob.CIRC", "spec.circ":
        write(text.replace("NAND", "NOR") if "bob" in name else text, name)
    circuit = load("spec.circ:not/and")
    assert (circuit.name, circuit.files, column(circuit)) == (
        "not/and",
        [Path("spec.circ")],
        "1110",
    )
    gates = {"y": {"type": "../spec.circ:not/and", "inputs": ["a", "b"]}}
    write({"inputs": ["a", "b"], "gates": gates, "outputs": ["y"]}, "class/eve.json")
    assert column("class/eve.json") == "1110"
    names = "'class/*.circ:not/and' class/bob.CIRC:not/and class/eve.json"
    marks = json.loads(cli(f"check {names} --against spec.circ:not/and --format json", None))
    assert [mark["verdict"] for mark in marks] == ["holds", "differs", "invalid"]
    assert "did you mean 'not/and'" in cli("table spec.circ:not", 2)
    assert "spce.circ: there is no such file" in cli("table spce.circ:main", 2)


def test_a_library_is_read_only_if_it_is_used_and_allowed(cli, write):
    write(project(sheet("gate", *NAND)), "given/parts.circ")
    main = sheet("main", part("gate", 0, 0, 7), pin(-30, 0, "a"), pin(-30, 10, "b"), out(0, 0, "y"))
    write(project(main, files=["..\\given\\parts.circ", "C:\\gone.circ"]), "ann/c.circ")
    assert (column("ann/c.circ"), len(load("ann/c.circ").files)) == ("1110", 2)
    write(project(main, files=["gone.circ"]), "bob/c.circ")
    assert "at (0,0): library gone.circ: there is no such file" in cli("table bob/c.circ", 2)
    command = "check ann/c.circ --against nand --max-neurons 1"
    assert "a file that it may not read" in cli(command, None)
    assert "holds" in cli(f"{command} --allow given")
