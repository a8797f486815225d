"""The rules of an exercise, the marks, and what a submission may read."""

import csv
import json
import os
import sys
from pathlib import Path

import psutil
import pytest
from oracles import needs_yosys
from support import process
from test_check import own, xor_file

from thetagate.checking import check, grade
from thetagate.formats import load, save
from thetagate.logic import CircuitError
from thetagate.training import explain

needs_links = pytest.mark.skipif(sys.platform == "win32", reason="links need privileges")
MODULE = "module m(input a, input b, output y);\n%s\nendmodule\n"
NANDS = {"n": "NAND(a, b)", "y": "NAND(NAND(a, n), NAND(b, n))"}


def of_gates(gates, **more):
    return {"inputs": ["a", "b"], "gates": gates, "outputs": ["y"]} | more


def using(kind):
    return of_gates({"y": {"type": kind, "inputs": ["a", "b"]}})


def verdicts(*arguments, **options):
    return [verdict.verdict for verdict in grade(*arguments, **options)]


@pytest.fixture
def put(write):
    def put(content, name):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        return write(content, name)

    put(xor_file(), "private/spec.json")
    put(xor_file(), "private/solution.json")
    return put


def test_depth(cli):
    assert check("xor", max_depth=2)
    assert check("xor", max_depth=1).reason == "It has a depth of 2, but may have at most 1."
    assert ",invalid," in cli("check xor --max-depth 1 --format csv", status=None)


def test_a_margin_is_judged_by_rows_and_not_by_its_bound(write):
    assert check("xor", "a ^ b", min_margin=9.9)
    assert "margin is 9.998" in check("xor", "a ^ b", min_margin=10).reason
    assert check("xor", "a & b", min_margin=10).verdict == "differs"
    bound = check("adder:2", scale=0.3).margin
    least = min(r.margin for r in explain("adder:2", scale=0.3).neurons.values())
    assert bound < least
    assert check("adder:2", scale=0.3, min_margin=(bound + least) / 2)
    assert check("adder:2", scale=0.3, min_margin=least + 1e-6).verdict == "invalid"
    assert check("adder:40", min_margin=9)
    assert check("adder:40", "adder:40", min_margin=11).verdict == "invalid"


@pytest.mark.parametrize(
    ("gates", "allowed", "fault"),
    [
        (NANDS, "NAND", None),
        (NANDS, "AND,OR,NOT", "uses NAND, at 'n'"),
        ({"y": "NAND(NAND(a, a), NAND(b, 1))"}, "nand", None),
        ({"y": "NAND(NOT(a), b)"}, "NAND", "uses NOT"),
        ({"y": "NAND(a, a)"}, "NOT", "uses NAND"),
        ({"y": "a ^ b"}, "NAND", "uses OR"),
        ({"y": "(a ^ b) & XNOR(a, a)"}, "XOR,XNOR,AND", None),
        ({"y": "AND(OR(a, b), NAND(a, a))"}, "XOR", "uses OR"),
        ({"y": "MUX(a, b, a)"}, "MUX", None),
        (using("XOR")["gates"], "AND,OR,NAND", "uses XOR"),
        (using("xor")["gates"], "XOR", None),
        ({"y": own([-7, -9], 12, "a", "b")}, "NAND", None),
        ({"y": own([-7, -9], 8, "a", "b")}, "NAND", "none of the gates"),
        ({"y": own([-7], 3, "a")}, "NOR", None),
        ({"y": own([20, -20], -10, "a", "b")}, "AND", "uses AND and NOT"),
        ({"n": "~a", "y": own([2, 2, 2], -3, "a", "b", "n")}, "MAJ,NOT", None),
    ],
)
def test_allowed_gates(write, gates, allowed, fault):
    verdict = check(write(of_gates(gates)), gates=allowed)
    assert fault in verdict.reason if fault else verdict, verdict


def test_allowed_gates_in_subcircuits_netlists_and_tables(cli, write):
    for name in "XOR", "NAND":  # what it is called makes no difference
        write(using(name) | {"define": {name: of_gates({"y": "a | b"})}})
        assert "uses OR" in check("c.json", gates=["NAND"]).reason
    assert check(write(using("XOR") | {"define": {"XOR": of_gates(NANDS)}}), gates="NAND")
    for suffix in "json", "bench", "blif":
        save(load(write(of_gates(NANDS))), f"n.{suffix}")
        cli(f"check n.{suffix} --against 'a ^ b' --gates NAND")
    save(load("NAND"), "t.csv")
    assert "uses a table" in check("t.csv", gates="NAND").reason
    assert "did you mean 'NAND'" in cli("check xor --gates NADN", status=2)


@needs_yosys
def test_allowed_gates_in_verilog(write):
    nands = "wire n, p, q; nand(n, a, b); nand(p, a, n); nand(q, b, n); nand(y, p, q);"
    assert check(write(MODULE % nands, "m.v"), "a ^ b", gates="NAND")
    write(MODULE % "assign y = (a | b) & ~(a & b);", "m.v")
    assert check("m.v", "a ^ b", gates="AND,OR,NOT")
    assert check("m.v", "a ^ b", gates="NAND").verdict == "invalid"


def test_own_weights_earn_no_mark_without_a_specification(cli, write):
    files = [write(xor_file()), write(xor_file() | {"activation": "step"}, "step.json")]
    assert verdicts([*files, "xor"]) == ["undecided", "undecided", "holds"]
    assert "holds" not in cli("check c.json step.json", status=3)
    assert "holds" not in cli("check c.json --format csv", status=3)
    assert "holds" in cli("check c.json")


def test_the_marks_fit_a_terminal(cli, write):
    long = "a student with a very long name, " * 4 + ".json"
    files = [write(xor_file(), long), write("{", "broken.json"), "'p | q'", "'a & b & c'"]
    files[0] = repr(long)
    text = cli(f"check {' '.join(files)} xnor --against 'a ^ b' --max-neurons 3 -v", status=None)
    assert max(map(len, text.splitlines())) <= 80
    assert " ".join(text.split()).startswith("file | verdict rows right neurons depth margin -")
    assert " ".join(text.split()).count("p | q | differs 75% 1 1 10 Wrong row: p=1 q=1") == 1


def test_the_marks_end_with_their_totals(cli):
    text = cli("check xor XOR xnor absent.json AND OR --against 'x1 ^ x2' -v", status=None)
    assert text.endswith("\nIn all: 3 differ, 2 hold, 1 invalid.\n")
    assert str(grade(["xor"], "xnor")).endswith("In all: 1 differs.")


@pytest.mark.parametrize("name", ["c.json", "./c.json", "c.circ:main", "./c.circ:A", "no.circ:A"])
def test_a_reason_does_not_repeat_the_name_of_its_file(write, name):
    write("{"), write("<project>", "c.circ")
    (verdict,) = grade([name], "xor")
    assert (verdict.circuit, verdict.verdict) == (name, "invalid")
    assert not verdict.reason.startswith(("c.", "./", "no."))


@pytest.mark.parametrize("scale", [1, 0.25, 0.2, 0.15, 0.11, 0.1])
def test_check_and_explain_mean_one_thing_by_a_gate(cli, scale):
    text = cli(f"check xnor --scale {scale} --verbose", status=None)
    gates = all(reading.gate for reading in explain("xnor", scale=scale).neurons.values())
    assert ("sharp enough to be a gate" in text) == gates


def test_a_submission_reads_only_a_folder_that_is_its_own(put):
    alice = put(using("parts/part.json"), "class/alice/answer.json")
    put(xor_file(), "class/alice/parts/part.json")
    bob = put(using("../alice/parts/part.json"), "class/bob/answer.json")
    eve = put(using("../../private/solution.json"), "class/eve/answer.json")
    above = put(using("alice/parts/part.json"), "class/above.json")
    bundled = put(using("half_adder") | {"outputs": ["y.sum"]}, "class/bundled.json")
    found = verdicts([alice, bob, eve, above, bundled], "private/spec.json")
    assert found == ["holds", "invalid", "invalid", "invalid", "holds"]
    assert verdicts([bob, above], "a ^ b", allow="class/alice/parts") == ["holds", "holds"]
    assert verdicts([alice, above], "a ^ b") == ["holds", "invalid"]
    assert verdicts([load(alice), load(eve)], "a ^ b") == ["holds", "invalid"]
    for beside in "class/alice/other.json", "class/alice/parts/other.json":
        assert verdicts([alice, put(xor_file(), beside)], "a ^ b") == ["invalid", "holds"]
        assert verdicts([alice], beside) == ["invalid"]


def test_allowing_a_folder_opens_neither_the_specification_nor_a_classmate(cli, put):
    files = [
        put(using(f"../private/{name}.json"), f"c/{name}.json") for name in ("spec", "solution")
    ]
    files.append(put(using("solution.json"), "c/copy.json"))
    text = cli(f"check {' '.join(files)} --against private/spec.json --allow . --format csv", None)
    assert [row[1] for row in csv.reader(text.splitlines())][1:] == ["invalid", "holds", "invalid"]
    assert "no such folder" in cli("check xor --allow nowhere", status=2)


def test_the_specifications_parts_are_not_a_submissions(put):
    put(xor_file(), "alice/part.json")
    spec, alice = put(using("../alice/part.json"), "private/spec.json"), "alice/c.json"
    assert verdicts([put(using("part.json"), alice)], spec) == ["invalid"]
    assert verdicts([alice], spec, allow=["alice"]) == ["holds"]
    assert check(alice, spec)


@pytest.mark.parametrize(
    ("options", "status"),
    [
        *((o, 0) for o in ["", "--against XOR", "--against XOR --format json", "xor"]),
        *((o, 2) for o in ["xor --against XOR", "--format csv", "-o marks.md", "--no-library"]),
        *((f"--{rule} 9", 2) for rule in ["max-neurons", "max-depth", "min-margin"]),
        ("--gates AND,OR,NAND", 2),
    ],
)
def test_when_it_is_marking(cli, put, options, status):
    put(of_gates({"y": "a ^ b"}), "private/gates.json")
    text = cli(f"check {put(using('../private/gates.json'), 'c/c.json')} {options}", status=None)
    text = Path("marks.md").read_text() if "-o" in options.split() else text
    assert ("may not read" in text) == bool(status)


def ways_to_the_specification(put):
    save(load("a ^ b"), "private/spec.blif")
    blif = Path("private/spec.blif").read_text().split()[1]
    search = f".model m\n.inputs a b\n.outputs y\n.subckt {blif} a=a b=b out=y\n.end\n"
    yield put(using("../private/spec.json"), "a/c.json"), "private/spec.json"
    yield put(search + ".search ../private/spec.blif", "b/c.blif"), "private/spec.blif"
    for folder, link in ("s", os.symlink), ("h", os.link):
        put(using("part.json"), f"{folder}/c.json")
        for name in "part", "whole":
            link(Path("private/spec.json").absolute(), f"{folder}/{name}.json")
        yield from ((f"{folder}/{name}.json", "private/spec.json") for name in ("c", "whole"))
    put(xor_file(), "deep/spec.json")
    Path("d").symlink_to("deep")
    yield "d/spec.json", "deep/spec.json"


@needs_links
def test_the_specification_is_out_of_reach_alone_or_in_a_class(put):
    for file, spec in ways_to_the_specification(put):
        assert check(file, "a ^ b")
        assert check(file, spec).reason.endswith("it uses the specification itself")
        assert verdicts([file, "xor"], spec) == ["invalid", "holds"]
        assert check(load(file), load(spec)).verdict == "invalid"


@needs_yosys
def test_verilog_cannot_include_the_specification(put):
    spec = put(MODULE % "assign y = a ^ b;", "private/spec.v")
    file = put('`include "../private/spec.v"\n', "c/c.v")
    assert check(file, "a ^ b")
    assert [check(file, spec).verdict, *verdicts([file], spec)] == ["invalid", "invalid"]


@needs_links
def test_a_link_borrows_nothing(put):
    alice = put(xor_file(), "class/alice/solution.json")
    Path("class/bob.json").symlink_to("alice/solution.json")
    Path("class/eve.json").symlink_to("../private/solution.json")
    Path("class/carol").symlink_to("alice")
    Path("class/dan").symlink_to("../private")
    links = ["bob.json", "eve.json", "carol/solution.json", "dan/solution.json"]
    assert verdicts([alice, *(f"class/{n}" for n in links)], "a ^ b") == ["holds"] + 4 * ["invalid"]
    Path("elsewhere").symlink_to("class")  # the teacher's own link is no matter
    assert verdicts(["elsewhere/alice/solution.json", "private/spec.json"], "XOR") == ["holds"] * 2
    os.link(alice, "class/hard.json")
    assert "holds" not in verdicts([alice, "class/hard.json"], "a ^ b")


@needs_links
def test_the_marks_do_not_tell_which_files_exist(put):
    files = [put(using("../private/final.csv"), "c/a.json"), "c/link.json", "c/absent.json"]
    files += [put(".search ../private/final.csv", "c/b.blif"), put(using("final"), "c/c.json")]
    Path("c/link.json").symlink_to("../private/final.csv")
    before = grade(files, "a ^ b").table().render("csv")
    for name in "private/final.csv", "private/finals.csv", "c/final", "c/absent2.json":
        put("a,b,y\n0,0,0\n", name)
    assert grade(files, "a ^ b").table().render("csv") == before
    assert "did you mean 'AND'" in grade([put(using("ANDD"), "c/d.json"), *files], "XOR")[0].reason
    with pytest.raises(CircuitError, match="did you mean 'finals"):
        check(put(using("../private/finalss.csv"), "c/a.json"))


@pytest.mark.slow
@needs_yosys
@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits")
@pytest.mark.parametrize("limit", ["BATCH_SECONDS = 2", "BATCH_BYTES = 2**28"])
def test_yosys_is_stopped_in_a_loop_that_never_ends(write, limit):
    loop = "genvar i; wire w; for (i = 0; i >= 0; i = i + 0) begin : g assign w = a; end"
    before = f"from thetagate.base import limits; limits.BATCH_SECONDS = 200; limits.{limit}"
    arguments = write(MODULE % loop, "m.v"), "xor", "--against", "XOR", "--timeout", "0"
    with process("check", *arguments, "--format", "json", before=before) as running:
        looping, other = json.loads(running.communicate()[0])
    assert (looping["verdict"], other["verdict"]) == ("undecided", "holds")
    assert ("memory" in looping["reason"]) == ("BYTES" in limit)
    assert not [
        left
        for left in psutil.process_iter(["name", "cwd"])
        if left.info["name"] == "yosys" and left.info["cwd"] == str(Path.cwd())
    ]


def test_the_other_side_names_a_tables_inputs_unless_it_is_a_submission(write):
    three = write("A,B,y\n0,0,0\n0,1,1\n1,0,1\n", "three.csv")
    verdict = check(three, "a | b")
    assert (verdict.verdict, verdict.share) == ("differs", 0.75)
    assert verdicts([three], "a | b") == ["differs"]
    assert check("a | b", three)
    with pytest.raises(CircuitError, match="not clear which columns"):
        grade(["a | b"], three)
