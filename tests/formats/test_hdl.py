"""The chips of nand2tetris."""

import csv
import logging
import os
import re
from pathlib import Path

import pytest
from chips import KEY, MODELS, assert_is, chip, declarations, run
from support import column

from thetagate.base import CircuitError
from thetagate.checking import check, grade
from thetagate.formats import load
from thetagate.formats.courses.hdl import standard
from thetagate.formats.courses.hdl.standard import STANDARD, size_of
from thetagate.simulator import Network

COURSES = Path(os.environ.get("THETAGATE_CORPUS", "no corpus")).absolute().with_name("courses")
XOR = chip(
    "Nand(a=a, b=n, out=p); Nand(a=n, b=b, out=q);\nNand(a=p, b=q, out=out); Nand(a=a, b=b, out=n);"
)


@pytest.mark.slow
@pytest.mark.skipif(not COURSES.is_dir(), reason="no courses folder lies beside THETAGATE_CORPUS")
def test_public_chips():
    with (COURSES / "index.tsv").open() as index:
        answers = {row["file"]: row["answer"] for row in csv.DictReader(index, delimiter="\t")}
    files = sorted(COURSES.rglob("*.hdl"))
    assert files
    for file in files:
        circuit, answer = load(file), answers[file.relative_to(COURSES).as_posix()]
        if answer != "part":
            assert_is(circuit, answer.removeprefix("chip:"))


@pytest.mark.slow
@pytest.mark.parametrize("name", MODELS)
def test_standard_chips(name, write):
    sides = map(declarations, STANDARD[name][1:3])
    circuit = load(write(chip(f"BUILTIN {name};", *sides), "Top.hdl"))
    assert_is(circuit, name)
    assert Network(circuit).proved_for_all_time
    assert all(role.library for role in circuit.body.roles)
    sizes = circuit.neuron_count, circuit.wire_count, len(circuit.registers)
    assert all(size <= bound for size, bound in zip(sizes, size_of(name), strict=True))


def test_larger_memories_are_made_as_the_small_ones_are():
    for name, bits in {"RAM4K": 12, "RAM16K": 14, "Screen": 13}.items():
        assert STANDARD[name].inputs == {"in": 16, "load": 1, "address": bits}
        assert STANDARD[name].logic.func is STANDARD["RAM8"].logic.func


def test_the_map_of_memory(write, monkeypatch):
    """One word stands in for each large memory."""
    for name, bits in ("RAM16K", 14), ("Screen", 13):
        small = STANDARD[name]._replace(logic=lambda c, a, b, _: standard._register(c, a, b))
        monkeypatch.setitem(STANDARD, name, small)
        assert small.inputs["address"] == bits
    text = chip("BUILTIN Memory;", "in[16], load, address[15]", "out[16]")
    steps = [(1, 0x2000), (1, 0x5FFF), (1, 0x6000), (0, 0), (0, 0x4000), (0, 0x3FFF)]
    ticks = [{"in": 7 + k, "load": w, "address": a, KEY: 75} for k, (w, a) in enumerate(steps)]
    outs = [tick["out"] for tick in run(load(write(text, "Top.hdl")), ticks)]
    assert outs == [0, 0, 75, 7, 8, 7]


# It runs a Hack program from ROM, with eight words of RAM. While `load` is 1 it is held in reset,
# and `in` goes to the word at `address`.
COMPUTER = """
CHIP Pocket {
    IN in[16], load, address[3];
    OUT out[16], pc[5];
    PARTS:
    ROM32K(address=at, out=code);
    CPU(instruction=code, inM=word, reset=load,
        outM=result, writeM=writes, addressM[0..2]=wanted, pc=at, pc[0..4]=pc);
    Mux16(a[0..2]=wanted, b[0..2]=address, sel=load, out[0..2]=place);
    Mux16(a=result, b=in, sel=load, out=value);
    Or(a=writes, b=load, out=stores);
    RAM8(in=value, load=stores, address=place, out=word, out=out);
}
"""
SUMS = {"0": 0b0101010, "M": 0b1110000, "M-1": 0b1110010, "D+M": 0b1000010, "D": 0b0001100}
MULTIPLY = "@2 M=0  @1 D=M @14 D;JEQ @1 M=M-1 @0 D=M @2 M=D+M @2 0;JMP  @2 D=M @14 0;JMP"


def assembled(word):
    if word[0] == "@":
        return f"{int(word[1:]):016b}\n"
    to, value, jump = re.fullmatch(r"(?:(\w)=)?([^;]+);?(\w*)", word).groups()
    to, jump = {None: 0, "M": 1, "D": 2}[to], {"": 0, "JEQ": 2, "JMP": 7}[jump]
    return f"111{SUMS[value]:07b}{to:03b}{jump:03b}\n"


@pytest.mark.slow
@pytest.mark.parametrize("a, b", [(123, 7), (0, 3), (-5 % 2**16, 4)])
def test_a_computer_multiplies_as_a_proved_sigmoid_network(a, b, write):
    write("".join(map(assembled, MULTIPLY.split())), "ROM32K.hack")
    circuit = load(write(COMPUTER, "Pocket.hdl"))
    assert circuit.wiring.is_plain and Network(circuit).proved_for_all_time
    ticks = [{"in": word, "load": 1, "address": k} for k, word in enumerate([a, b, 999])]
    ticks += [{"in": 0, "load": 0, "address": 0}] * (12 * b + 12)
    assert {tick["out"] for tick in run(circuit, ticks) if tick["pc"] == 15} == {a * b % 2**16}


@pytest.mark.parametrize("words", [0, 1, 2, 5])
def test_a_rom_holds_0_past_its_program(words, write):
    write("".join(f"{40_000 + k:016b}\r\n" for k in range(words)), "ROM32K.hack")
    circuit = load(write(chip("BUILTIN;", "address[15]", "out[16]", "ROM32K"), "ROM32K.hdl"))
    addresses = [*range(10), 2**14, 2**15 - 1]
    found = run(circuit, [{"address": k} for k in addresses])
    assert found == [{"out": (40_000 + k) * (k < words)} for k in addresses]


def test_slices_constants_and_open_pins(write, caplog):
    parts = """
        Or16(a[0..3]=x[4..7], a[4..5]=true, a[15]=x[0], b[8]=late, b[9..10]=false,
             out[0..8]=y[1..9], out[15]=y[0], out[0..1]=z, out=whole);
        Not(in=x[1], out=late);
        And(a=whole[4], out=y[10]);"""
    with caplog.at_level(logging.INFO):
        circuit = load(write(chip(parts, "x[8]", "y[12], z[2]"), "Top.hdl"))
    assert run(circuit, [{"x": x} for x in range(256)]) == [
        {"y": (x >> 4 | 48 | (~x & 2) << 7) << 1 | x & 1, "z": x >> 4 & 3} for x in range(256)
    ]
    assert caplog.messages == [
        "No part of Top drives y[11], so it is 0.",
        "Top slices the internal pin whole, which the course's simulator refuses.",
    ]


@pytest.mark.parametrize(
    "text",
    [
        XOR.replace("\n", "\r\n").encode("utf-8-sig"),
        ("/** a \u2013 b **/ // CHIP\n" + XOR).replace("\n", "\r").encode("cp1252"),
        XOR.replace("=n", "=not-both.1").replace(" ", "\xa0").replace("out);", "out,);"),
        XOR.replace("Nand", "NAND").replace("PARTS:", "PARTS : /* // */"),
        XOR.replace("=p", "=Nand_1").replace("=q", "=INPUT").replace("a=a", "a[0]=a[0..0]"),
        chip("Xor(a=false, a=a, b=b, out=out, out=false); / one slash"),
        "CHIP Xor { IN a, b; OUT out; PARTS: BUILTIN; }",
        "CHIP Mine { IN p, q; OUT r; BUILTIN Xor; CLOCKED p; }",
    ],
)
def test_as_people_write_it(text, write):
    assert column(write(text, "Top.hdl")) == "0110"


def test_a_file_comes_before_the_standard_chip(write):
    top = write(chip("And(a=a, b=b, out=out);"), "Top.hdl")
    assert column(top) == "0001"
    write(XOR, "and.hdl")
    assert column(top) == "0110"
    assert [path.name for path in load(top).files] == ["and.hdl", "Top.hdl"]
    assert column(load(top, activation="relu")) == "0110"
    write(chip("Nand(a=a, c=b, out=out);"), "and.hdl")
    with pytest.raises(CircuitError, match=r"Top\.hdl: and\.hdl: line 3: Nand has no pin c"):
        load(top)


def test_a_builtin_line_with_a_narrower_name(write):
    text = "CHIP And16 { IN a[16], b[16]; OUT out[16]; BUILTIN And; }"
    assert_is(load(write(text, "And16.hdl")), "And16")


def test_a_loop_through_registers_alone(write):
    parts = "DFF(in=q, out=p); DFF(in=n, out=q, out=out); Not(in=p, out=n); DFF(in=z, out=z);"
    ticks = run(load(write(chip(parts, "a"), "Top.hdl")), [{"a": 0}] * 6)
    assert [tick["out"] for tick in ticks] == [0, 1, 1, 0, 0, 1]


@pytest.mark.parametrize(
    "text, message",
    [
        ("", "line 1: the file holds no chip"),
        (chip("Not(in=a, out=x)\n\nNot(in=x, out=out);"), "line 3: after ')' should come ';', not"),
        (chip("Not(in=a out=out);"), "line 3: after 'a' should come ')' or ',' or '['"),
        (chip("Not(in=, out=out);"), "line 3: after '=' should come a name, not ','"),
        (XOR[:-2], "line 4: after ';' should come"),
        (chip("Not(in=1, out=out);"), "line 3: 1 is no pin; the constants are true and false"),
        (chip("/* open"), "line 3: this comment never ends"),
        (chip("# note"), "line 3: '#' has no meaning here"),
        (chip("", "a, a"), "line 1: a is declared twice"),
        (chip("", "a[0]"), "line 1: a[0] has no bits"),
        (chip("", "a[999999999999]"), "ports, and the limit is"),
        (chip("Nto(in=a);"), "line 3: Nto is no standard chip, and there is no Nto.hdl; did you"),
        (chip("Not(a=a, out=out);"), "line 3: Not has no pin a; its pins are in, out"),
        (chip("Not(in=True);"), "line 3: True is no input, and no part drives it; did you mean"),
        (chip("Not(in=clk);"), "line 3: clk is no input, and no part drives it; a DFF needs"),
        (chip("Not(in=true[0]);"), "line 3: true fits any width"),
        (chip("Not16(in=a);"), "line 3: in in=a, in has 16 bits, and a has 1"),
        (chip("Not16(out=x);\nNot(in=x);"), "line 4: in in=x, in has 1 bit, and x has 16"),
        (chip("Not(in=a[1]);"), "line 3: there is no a[1], since a has 1 bit"),
        (chip("Not16(in[16]=a);"), "line 3: there is no in[16], since in has 16 bits"),
        (chip("Not16(in[7..0]=true);"), "line 3: the lower bit comes first; write in[0..7]"),
        (chip("Not(in=a, in=b);"), "line 3: Not's in is given twice"),
        (chip("Not(out=out);\nNot(out=out);"), "line 4: out is driven twice, first at line 3"),
        (chip("Not16(out=x);\nNot(out=x);"), "line 4: x is driven twice, first at line 3"),
        (chip("Not(out=x[1]);\nNot(in=x[0]);"), "line 4: no part drives x[0]"),
        (chip("Not(out=x[999999999999]);\nNot(in=x);"), "line 4: in in=x, in has 1 bit"),
        (chip("Not(out=a);"), "line 3: a is an input of Top, so Not's out cannot drive it"),
        (chip("Not(out=true);"), "line 3: true is a constant"),
        (chip("Not(out=out);\nNot(in=out);"), "line 4: out is an output of Top, so no part reads"),
        (chip("Not(in=y, out=x);\nNot(in=x, out=y, out=out);"), "line 3: feedback loop Not_1"),
        (chip("Top(a=a);"), "these chips use each other: Top.hdl -> Top.hdl"),
        (chip("ROM32K();"), "line 3: after '(' should come a name"),
        (chip("ROM32K(out[0]=out);"), "line 3: ROM32K has no program"),
        (chip("BUILTIN Shift;"), "line 3: there is no standard chip Shift"),
        (chip("BUILTIN Mux;"), "line 3: the standard Mux has the pins a, b, sel, out"),
        (chip("BUILTIN And; CLOCKED c;"), "line 3: CLOCKED names no pin c"),
        (chip("RAM16K(load=a);" * 4), "neurons, and the limit is"),
    ],
)
def test_faulty_chips(text, message, write, monkeypatch):
    monkeypatch.setitem(STANDARD, "RAM16K", STANDARD["RAM16K"]._replace(logic=None))
    with pytest.raises(CircuitError, match=rf"^Top\.hdl: .*{re.escape(message)}"):
        load(write(text, "Top.hdl"))


@pytest.mark.parametrize(
    "leaf, copies, message",
    [("Not(in=a);", 2, "neurons"), ("DFF(in=a);", 2, "ports"), ("", 1, "levels of chips")],
)
def test_nests_are_counted_before_they_are_built(leaf, copies, message, write):
    write(chip(leaf), "C0.hdl")
    for level in range(1, 102):
        top = write(chip(f"C{level - 1}(a=a);" * copies), f"C{level}.hdl")
    with pytest.raises(CircuitError, match=f"{message}, and the limit is"):
        load(top)


def test_a_part_that_may_not_be_read_is_never_the_standard_chip(write):
    uses_xor = chip("Xor(a=a, b=b, out=out);")
    files = [write(uses_xor, name) for name in ("class/a.hdl", "class/b.hdl", "own/c.hdl")]

    def verdicts(**options):
        return [verdict.verdict for verdict in grade(files, "a ^ b", **options)]

    assert verdicts() == ["holds"] * 3
    for folder in "class", "own":
        write(chip("Or(a=a, b=b, out=out);"), f"{folder}/XOR.hdl")
    assert verdicts() == ["invalid", "invalid", "differs"]
    assert "Xor.hdl: it uses a file that it may not read" in grade(files, "a ^ b")[0].reason
    assert verdicts(allow="class") == ["differs"] * 3
    assert "the specification itself" in check(files[2], "own/XOR.hdl").reason
