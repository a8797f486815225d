"""Public circuits, found through THETAGATE_CORPUS, against ABC and Yosys."""

import csv
import os
import random
import re
from pathlib import Path

import numpy as np
import pytest
from oracles import (
    abc,
    assert_equivalent,
    assert_same_from_reset,
    needs_abc,
    needs_yosys,
    simulated_by_abc,
    yosys,
)

from thetagate.checking import check
from thetagate.formats import load, save
from thetagate.logic import CircuitError
from thetagate.simulator import Network

CORPUS = Path(os.environ.get("THETAGATE_CORPUS", "no corpus")).absolute()
REFUSED = {
    "itc99/b01_C.blif": "line 29: wire 'LINE1' is undriven",
    "aiger/cnt1.aag": "line 1: bad-state properties",
    "yosys-aiger/cnt1.aig": "line 1: bad-state properties",
}
NAMES = [f"{p.parent.name}/{p.name}" for p in sorted(CORPUS.glob("*/*")) if p.suffix != ".txt"]
STATE_TABLE = "student-blif-zanhk/stg4.blif"  # which neither judge reads
LOADABLE = [name for name in NAMES if name not in (*REFUSED, STATE_TABLE)] or ["no corpus"]
CLOCKED = [
    *("aiger/toggle.aag", "yosys-aiger/toggle.aig", "itc99/b01.bench"),
    *(f"iscas89/s{number}.bench" for number in (27, 298, 1196, 5378)),
    *("mcnc-blif/s27.blif", "mcnc-blif/s298.blif", "student-blif-zanhk/reg1.blif"),
]

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not NAMES, reason="THETAGATE_CORPUS does not name the corpus folder"),
    needs_abc,
    needs_yosys,
]


def some_rows(width):
    """All rows of a narrow circuit. Otherwise random ones, from mostly 0s to mostly 1s."""
    if width <= 12:
        return np.arange(2**width)[:, None] >> np.arange(width)[::-1] & 1
    rng = np.random.default_rng(0)
    return (rng.random((2048, width)) < rng.random((2048, 1))).astype(int)


def abc_reading(path, circuit):
    """Return an ABC script that reads the file's logic, with its ports in our order."""
    if path.suffix == ".blif":  # ABC skips .search, so it gets those files' text
        texts = [path.read_text()]
        for text in texts:
            texts += [
                (path.parent / n).read_text() for n in re.findall(r"^\.search (\S+)", text, re.M)
            ]
        models = [re.sub(r"^\.search.*", "", text, flags=re.M) for text in texts]
        Path("in.blif").write_text(
            "".join(re.split(r"\.end|\.exdc", m)[0] + "\n.end\n" for m in models)
        )
        return "read in.blif"
    if path.suffix == ".aag":
        Path("in.aag").write_bytes(path.read_bytes())
        yosys("read_aiger in.aag; write_aiger -symbols in.aig")
        return "read in.aig"
    Path(f"in{path.suffix}").write_bytes(path.read_bytes())
    if path.suffix == ".v":
        yosys("read_verilog in.v; synth -auto-top -flatten -noabc; write_blif in.blif")
        return "read in.blif"
    return "read_truth -xf in.truth" if path.suffix == ".truth" else f"read in{path.suffix}"


def pla_meaning(text, rows):
    """Return the outputs, and which of them count, straight from the format's rules."""
    width, count = (int(re.search(rf"\.{key} (\d+)", text)[1]) for key in "io")
    cells = re.sub(r"[\s|]", "", re.sub(r"^\..*|#.*", "", text, flags=re.M)).replace("2", "-")
    said = {mark: np.zeros((len(rows), count), bool) for mark in "10-"}
    for cube in re.findall(f".{{{width + count}}}", cells):
        inside = np.all([rows[:, i] == int(c) for i, c in enumerate(cube[:width]) if c != "-"], 0)
        for mark in said:
            said[mark] |= np.outer(inside, [c == mark for c in cube[width:]])
    return said["1"], said["1"] | said["0"] if ".type fr" in text else ~said["-"]


def table_meaning(path, width):
    """Return some rows of a CSV table or a PLA, their outputs, and which of those count."""
    if path.suffix == ".pla":
        return (rows := some_rows(width)), *pla_meaning(path.read_text(), rows)
    table = list(csv.reader(path.read_text().splitlines()))[1:]
    cells = np.isin(table, ["1", "TRUE"]).astype(int)
    return cells[:, :-1], cells[:, -1:], np.ones((len(cells), 1), bool)


@pytest.mark.parametrize("name", LOADABLE)
def test_a_file_computes_what_the_judges_say(name, write):
    circuit, path = load(CORPUS / name), CORPUS / name
    if path.suffix in (".csv", ".pla"):
        rows, expected, counts = table_meaning(path, len(circuit.inputs))
        assert (counts == (Network(circuit.care).bits(rows) if circuit.care else True)).all()
    else:
        rows = some_rows(len(circuit.inputs))
        expected, counts = simulated_by_abc(abc_reading(path, circuit), rows), ...
    network = Network(circuit)
    assert np.array_equal((network.z(rows) >= 0)[counts], expected[counts])
    assert np.array_equal(network.bits(rows, total=2**40)[counts], expected[counts])
    verdict = check(circuit)
    assert (verdict.verdict, verdict.method, verdict.digital) == ("holds", "bounds", True)


@pytest.mark.parametrize(
    "name",
    [
        "iscas85/c432.bench",
        "iscas85/c880.bench",
        "iscas89/s1196.bench",
        "iscas89/s5378.bench",
        "epfl/ctrl.aig",
        "epfl-lut6/adder_depth_2023.blif",
        "espresso-pla/apex2.pla",
        "mcnc-blif/i2.blif",
        "mcnc-blif/frg1.blif",
    ],
)
def test_a_flipped_weight_gets_abcs_verdict(name, write):
    circuit, rng = load(CORPUS / name), random.Random(0)
    circuit.registers = {}  # this leaves one tick
    save(circuit, "first.aig")
    edges = list(circuit.graph.edges)
    for number, (source, wire) in enumerate(rng.sample(edges, 6)):
        other = circuit.copy()
        edge = other.graph.edges[source, wire]
        edge["weight"] *= -1
        if number % 2:  # this inverts the input, and leaves the gate alive
            other.graph.nodes[wire]["bias"] -= edge["weight"]
        save(other, "second.aig")
        log = abc("cec -n first.aig second.aig")
        verdict = check(other, circuit).verdict
        assert {"holds": "are equivalent", "differs": "NOT EQUIVALENT"}[verdict] in log


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("epfl/multiplier.aig", "epfl/multiplier.blif"),
        ("epfl/adder.aig", "epfl-lut6/adder_size_2022.blif"),
        ("iscas85/c6288.bench", "iscas85-verilog/c6288.v"),
        ("iscas85/c432.bench", "mcnc-blif/C432.blif"),
        ("mcnc-blif/inc.blif", "espresso-pla/inc.pla"),
    ],
)
def test_two_versions_of_a_circuit_are_equal(first, second):
    assert check(CORPUS / first, CORPUS / second, match="position").verdict == "holds"


def test_compact_circuits_are_proved_against_public_ones():
    assert check("majority:1001", CORPUS / "epfl/voter.aig", match="position").verdict == "holds"
    c6288 = load(CORPUS / "iscas85/c6288.bench")  # lowest bits first, but for its last two outputs
    ours = [f"{bus}[{k}]" for bus in "ab" for k in range(16)]
    ours += [f"product[{k}]" for k in [*range(30), 31, 30]]
    ports = dict(zip(ours, c6288.inputs + c6288.outputs, strict=True))
    assert check("multiplier:16:compact", c6288, map=ports).verdict == "holds"


@pytest.mark.parametrize(
    "name", [name for name in LOADABLE if "sin_size" not in name]
)  # slow in ABC
def test_what_is_written_equals_what_was_read(name, write):
    circuit, path = load(CORPUS / name), CORPUS / name
    circuit.care, free = None, circuit.care and path.suffix == ".pla"
    circuit.registers = {}  # this leaves one tick; the next test keeps them
    readers = {".aig": "read", ".blif": "read", ".bench": "read", ".v": "read"}
    if circuit.neuron_count > 15_000:
        readers = {".aig": "read"}
    if 0 < len(circuit.inputs) <= 12:
        readers[".pla"] = "read"
        if np.ptp(
            Network(circuit).truth_table().to_arrays()[1], axis=0
        ).all():  # ABC wants no constant
            readers[".truth"] = "read_truth -xf"
    for suffix in readers:
        save(circuit, f"out{suffix}")
    # Where ABC cannot read the file, or fills its don't-cares another way, one writer is held to
    # the table itself, and the others to that writer.
    if free or path.suffix == ".csv" or path.name in ("amd.pla", "ex4.pla"):
        reference = f"{readers.pop('.aig')} out.aig"
        rows, expected, counts = table_meaning(path, len(circuit.inputs))
        assert np.array_equal(simulated_by_abc(reference, rows)[counts], expected[counts])
    else:
        reference = abc_reading(path, circuit)
    for suffix, reader in readers.items():
        assert_equivalent(reference, f"{reader} out{suffix}")


@pytest.mark.parametrize("name", CLOCKED)
def test_a_clocked_circuit_passes_through_every_format(name, write):
    circuit, path = load(CORPUS / name), CORPUS / name
    reference, registers = abc_reading(path, circuit), circuit.registers
    assert registers
    by_yosys = {
        ".aag": "read_aiger out.aag",
        ".v": "read_verilog out.v; proc; techmap; aigmap; delete -port i:clk",
    }
    for suffix in ".aig", ".bench", ".json", ".blif", ".aag", ".v":
        save(circuit, out := Path(f"out{suffix}"))
        circuit = load(out)
        assert circuit.registers == registers
        if suffix in by_yosys:  # which keeps the ports' names, but not their order
            yosys(f"{by_yosys[suffix]}; write_aiger -zinit -symbols judged.aig")
            assert_same_from_reset("read out.aig", "read judged.aig", by_name=True)
        elif suffix != ".json":
            assert_same_from_reset(reference, f"read {out}")


def test_a_students_state_table_is_followed():
    """A walk through the table's own lines, which takes each of them."""
    text, rng = (CORPUS / STATE_TABLE).read_text(), random.Random(0)
    lines = re.findall(r"^([01-]{5}) (\w+) (\w+) ([01]{5})", text, re.M)
    state, walk = "INIZIO", []
    for _ in range(500):
        walk.append(line := rng.choice([line for line in lines if line[1] == state]))
        state = line[2]
    rows = [[int(rng.choice("01") if bit == "-" else bit) for bit in line[0]] for line in walk]
    gives = Network(load(CORPUS / STATE_TABLE)).simulate_bits(rows)
    assert ["".join(map(str, bits)) for bits in gives] == [line[3] for line in walk]
    assert len(set(walk)) == 19


@pytest.mark.parametrize(("name", "message"), REFUSED.items())
def test_refused_files(cli, name, message):
    assert f"{name}: {message}" in cli(f"show {CORPUS / name}", status=2)


@pytest.mark.parametrize("name", ["dekoder", "inc", "dk27"])
def test_dont_cares_agree_between_blif_and_pla(name):
    blif, pla = (
        load(CORPUS / file) for file in (f"mcnc-blif/{name}.blif", f"espresso-pla/{name}.pla")
    )
    assert np.array_equal(*(Network(c.care).truth_table().packed for c in (blif, pla)))


def test_an_aiger_and_is_one_neuron(cli):
    path = CORPUS / "epfl/multiplier.aig"
    assert load(path).neuron_count == 27_062
    assert cli(f"run {path} a=1234567 b=7654321 --buses").split()[-1] == str(1234567 * 7654321)


def test_a_binary_file_cut_anywhere_in_its_logic_is_refused(write):
    content = (CORPUS / "iwls2022/ex11.aig").read_bytes()
    for size in range(content.index(b"\n") + 40):
        with pytest.raises(CircuitError, match=r"cut\.aig: line \d+"):
            load(write(content[:size], "cut.aig"))
