"""Ways to a mark that was not earned, and honest work that looks like one."""

import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import test_marking
from oracles import needs_yosys
from support import file, gate
from test_check import own, xor_file
from test_marking import MODULE, needs_links, using, verdicts

from thetagate.base import limits
from thetagate.checking import check, grade
from thetagate.formats import load, save

put = test_marking.put  # a fixture
needs_alarms = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
PARTS_OF_XOR = {"p": gate("OR", *"ab"), "q": gate("NAND", *"ab"), "y": gate("AND", *"pq")}

# Rules


@pytest.mark.parametrize(("rule", "needed"), [("max_neurons", 3), ("max_depth", 2)])
def test_a_limit_is_exact_and_may_be_0(rule, needed):
    found = [check("xor", **{rule: most}).verdict for most in (0, needed - 1, needed)]
    assert found == ["invalid", "invalid", "holds"]


@pytest.mark.parametrize(
    ("weights", "bias", "name"),
    [
        ([1, 1], -1, "OR"),  # a z of 0 reads as 1
        ([1, 1], -2, "AND"),
        ([20, 20, 0], -30, "AND"),
        ([2] * 5, -5, "MAJ"),
        ([2] * 5, -3, None),
    ],
)
def test_own_weights_are_one_gate_or_none(write, weights, bias, name):
    write(file({"y": own(weights, bias, *(inputs := "abcde"[: len(weights)]))}, inputs=[*inputs]))
    passed = [g for g in ("AND", "OR", "MAJ") if check("c.json", gates=g).verdict != "invalid"]
    assert passed == [name] * bool(name)


def test_a_gate_is_named_by_what_it_does_at_its_levels(write):
    write(file({"y": own([1, 1], -1, "a", "b")}, activation="step", levels=[-1, 1]))
    assert [check("c.json", "a & b", gates=g).verdict for g in ("AND", "OR")] == [
        "holds",
        "invalid",
    ]


@pytest.mark.parametrize(
    ("change", "outputs", "verdict"),
    [
        ({}, "y", "holds"),
        ({}, "yp", "invalid"),
        ({"z": "p ^ a"}, "yz", "invalid"),
        ({"q": gate("NOR", *"ab")}, "y", "invalid"),
        ({"p": gate("OR", *"abc")}, "y", "invalid"),
    ],
)
def test_an_allowed_xor_lends_out_none_of_its_parts(write, change, outputs, verdict):
    write(file(PARTS_OF_XOR | change, [*outputs], [*"abc"]))
    assert check("c.json", gates="XOR").verdict == verdict


def test_folded_inverters_take_both_not_and_a_gate(write):
    save(load("NOR"), "c.aag")
    found = [check("c.aag", gates=gates).verdict for gates in ("AND,NOT", "AND", "NOT")]
    assert found == ["holds", "invalid", "invalid"]


@pytest.mark.parametrize("name", ["t.pla", "T.PLA"])
def test_a_pla_has_no_gates(write, name):
    write(".i 2\n.o 1\n11 1\n", name)
    assert check(name, "a & b").verdict == "holds"
    assert check(name, "a & b", gates="AND,OR,NOT").verdict == "invalid"


def test_a_submission_has_no_say_in_what_an_expression_means(write):
    write(file({"y": "AB | C"}, inputs=["AB", "C"]))
    assert check("c.json", "AB + C").verdict == "holds"
    assert verdicts(["c.json"], "AB + C") != ["holds"]
    write(file({"y": "a & b | c"}, inputs=[*"abc"]))
    assert verdicts(["c.json"], "ab | c") != ["holds"]


def test_a_map_to_nothing_is_not_passed_over_in_a_class():
    assert verdicts(["a & b", "b & a"], "a & b", map={"a": "typo"}) == ["invalid"] * 2


# What a submission may read


@pytest.mark.parametrize("option", [{"min_margin": 0}, {"allow": "class"}])
def test_any_rule_or_open_folder_makes_it_marking(put, option):
    name = put(using("../private/solution.json"), "class/c.json")
    assert [check(name).verdict, check(name, **option).verdict] == ["holds", "invalid"]


def test_an_open_folder_is_that_folder_alone(put):
    put(xor_file(), "parts/part.json"), put(xor_file(), "parts2/part.json")
    files = [
        put(using(f"../{folder}/part.json"), f"c/{folder}.json") for folder in ("parts", "parts2")
    ]
    assert verdicts(files, "a ^ b", allow="c/../parts") == ["holds", "invalid"]


def test_a_classmate_may_be_read_if_nothing_is_compared(put):
    files = [
        put(file({"y": "a ^ b"}), "parts/part.json"),
        put(using("../parts/part.json"), "c/c.json"),
    ]
    assert verdicts(files, allow="parts") == ["holds", "holds"]
    assert verdicts(files, "a ^ b", allow="parts") == ["holds", "invalid"]


@needs_links
def test_a_link_takes_nothing_from_a_classmate(put):
    alice, _ = put(using("part.json"), "alice/c.json"), put(xor_file(), "alice/part.json")
    Path("bob.json").symlink_to("alice/part.json")
    assert verdicts([alice, "bob.json"], "a ^ b") == ["holds", "invalid"]


@needs_links
@pytest.mark.parametrize(("link", "real"), [("alice", "private"), ("private", "alice")])
def test_a_folder_with_the_specification_or_its_link_is_nobodys(put, link, real):
    alice, _ = put(using("part.json"), "alice/c.json"), put(xor_file(), "alice/part.json")
    Path(spec := f"{link}/link.json").symlink_to(Path(put(xor_file(), f"{real}/s.json")).absolute())
    assert verdicts([alice], "a ^ b") + verdicts([alice], spec) == ["holds", "invalid"]


def test_a_folder_with_the_compare_file_is_nobodys(put):
    alice, _ = put(using("part.json"), "alice/c.json"), put(xor_file(), "alice/part.json")
    specs = [put("|a|b|y|\n|0|1|1|", f"{folder}/t.cmp") for folder in ("private", "alice")]
    assert [verdicts([alice], spec) for spec in specs] == [["holds"], ["invalid"]]


@needs_yosys
def test_a_circuit_that_is_already_loaded_keeps_its_own_folder(put):
    put(MODULE % "assign y = a ^ b;", "alice/parts/p.v")
    assert verdicts([load(put('`include "parts/p.v"\n', "alice/c.v"))], "a ^ b") == ["holds"]


# The limits on time and memory


def stalled(**options):
    return grade(["xor"], "a ^ b", progress=lambda _: time.sleep(3), **options)[0].verdict


@needs_alarms
def test_one_submission_is_stopped_and_the_callers_own_process_is_not(monkeypatch):
    monkeypatch.setattr(limits, "BATCH_SECONDS", 0)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as helper:
        assert stalled(timeout=0.2) == "undecided"
    assert helper.returncode == 0


@pytest.mark.slow
@needs_alarms
@pytest.mark.parametrize(("more", "verdict"), [(0, "holds"), (2**27, "undecided")])
def test_a_program_past_the_memory_limit_has_only_a_little_room(monkeypatch, more, verdict):
    def stall(_):
        held.append(b"x" * more)
        time.sleep(0.3)

    held = [b"x" * 2**28]
    monkeypatch.setattr(limits, "BATCH_BYTES", 2**28)
    assert grade(["xor"], "a ^ b", progress=stall)[0].verdict == verdict


@needs_alarms
def test_the_callers_alarm_and_its_handler_are_left_as_they_were():
    before = signal.signal(signal.SIGALRM, signal.SIG_IGN)
    try:
        for seconds in 0, 1000:
            signal.alarm(seconds)
            assert verdicts(["xor"], "a ^ b") == ["holds"]
            assert signal.getsignal(signal.SIGALRM) == signal.SIG_IGN
            assert bool(signal.alarm(0)) == bool(seconds)
    finally:
        signal.signal(signal.SIGALRM, before)


def test_a_class_may_be_marked_in_a_thread():
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(verdicts, ["xor", "xnor"], "a ^ b").result() == ["holds", "differs"]
