"""Past a limit, a command stops with a message, and within 2 GiB of memory."""

import io
import os
import re
import shlex
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from support import file, gate, process

from thetagate.base import limits
from thetagate.formats import load
from thetagate.logic import CircuitError

pytestmark = pytest.mark.slow

WIDE = "a[3999999:0]"


def doubling(leaf, levels):
    twice = [file({"p": gate(f"d{k}", "a", "b"), "y": gate(f"d{k}", "p", "b")}) for k in range(99)]
    define = {f"d{k}": circuit for k, circuit in enumerate([leaf, *twice[:levels]])}
    return file({"y": gate(f"d{levels}", "a", "b")}, define=define)


def nested(levels):
    return '{"inputs": [], "outputs": [], "define": {"d": ' * levels + "%s" + "}}" * levels


def doubling_blif(leaf, levels):
    models = (f".model m{k}\n" + f".subckt m{k + 1}\n" * 2 for k in range(levels))
    return "".join(models) + f".model m{levels}\n{leaf}\n"


def archive(descr, shape, zeros=0):
    """Return an .npz file whose one array declares this shape, and holds this many MiB."""
    with (
        zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as npz,
        npz.open("theta1.npy", "w") as member,
    ):
        header = {"descr": descr, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(member, header)
        member.writelines([bytes(2**20)] * zeros)
    return buffer.getvalue()


FILES = {
    "range.json": lambda: file({}, inputs=["a[99999999:0]"]),
    "ranges.json": lambda: file({}, inputs=[f"x{k}[3999999:0]" for k in range(99)]),
    "long range.json": lambda: file({}, inputs=["a" * 9999 + WIDE]),
    "theta.json": lambda: {"inputs": [], "theta": [[[0]]], "outputs": [WIDE] * 99},
    "doubling.json": lambda: doubling(file({"y": "a & b"}), 60),
    "doubling wires.json": lambda: doubling(file({}, ["a"]), 60),
    "generators.json": lambda: file({f"g{k}": gate(f"multiplier:{k}") for k in range(600, 700)}),
    "doubled generator.json": lambda: doubling(file({"y": gate("decoder:19", *"a" * 19)}), 9),
    "xor.json": lambda: file({"y": gate("XOR", *["x"] * 999)}, inputs=["x[1999:0]"]),
    "buses.json": lambda: file({f"g{k}": gate("OR", "x") for k in range(999)}, [], ["x[99999:0]"]),
    "calls.json": lambda: file({f"g{k}": f"OR({WIDE})" for k in range(99)}),
    "nested.json": lambda: nested(150) % '{"inputs": [], "outputs": []}',
    "gates.json": lambda: '{"gates": {' + '"g": "a & b", ' * 4_100_000,
    "gates.bench": lambda: "g = AND(a, b)\n" * 4_100_000,
    "xor.bench": lambda: f"y = XOR({'a, ' * 2_000_000}a)",
    "lut.bench": lambda: f"y = LUT 0x1 ({'a, ' * 60}a)",
    "gates.blif": lambda: ".names a y\n1 1\n" * 4_100_000,
    "doubling.blif": lambda: doubling_blif("", 60),
    "doubling wires.blif": lambda: doubling_blif(f".names {'a ' * 9999}y\n{'1' * 9999} 1", 19),
    "ands.aag": lambda: "aag 99999999999 0 0 0 99999999999\n",
    "inputs.aig": lambda: "aig 99999999999 99999999999 0 0 0\n",
    "inputs.pla": lambda: ".i 99999999999\n.o 1\n",
    "ports.pla": lambda: ".i 3999999\n.o 3999999\n",
    "wires.pla": lambda: f".i 9999\n.o 9999\n{'1' * 9999} {'1' * 9999}\n",
    "rows.truth": lambda: "01" * 2**24,
    "cells.csv": lambda: "a,y\n" + "0,1\n" * 99_999 + "0,1" + "," * 999_999,
    "unpacked.npz": lambda: archive("<f8", (2**13, 2**13), 512),
    "entries.npz": lambda: archive("|i1", (2**14, 2**14), 256),
    "empty rows.npz": lambda: archive("<f8", (10**12, 0)),
}
COMMANDS = [
    *(f"show {name}:99999999999" for name in ("adder", "comparator", "parity", "majority", "AND")),
    *(f"show {name}" for name in ("multiplier:800", "decoder:22", "mux:99999999999")),
    *(f"show {name}" for name in ("parity:9999:count", "adder:999999:lookahead", "XOR:3999999")),
    f"show 'XNOR({WIDE})'",
    f"show 'OR({', '.join([WIDE] * 9)})'",
    "show multiplier:40 --theta",
    "table adder:32",
    "table adder:32 --sample 99999999999",
    "table adder:32 --sample 99999999",
    "table AND:30000 --sample 500000",
    "table xor --set a[99999999:0]=1",
    "convert adder:32 -o out.csv",
    "retrain xor --runs 99999999999",
    "retrain xor --hidden 99999999999",
    "retrain xor --hidden 99999,99999",
    "retrain adder:32",
    "retrain adder:32 --sample 99999999",
    "explain adder:32 --sample 99999999",
]


def refusal(*arguments):
    before = "import resource; resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))"
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each thread sets memory aside
    with process(*arguments, before=before * (sys.platform == "linux"), env=one_thread) as running:
        try:
            output, error = running.communicate(timeout=60)
        finally:
            running.kill()
    assert (running.returncode, output) == (2, "")
    return error


@pytest.mark.parametrize("name", FILES)
def test_a_file_past_a_limit(write, name):
    assert "the limit is" in refusal("show", write(FILES[name](), name))
    Path(name).unlink()


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_past_a_limit(write, command):
    assert "the limit is" in refusal(*shlex.split(command))


def test_a_huge_file_is_not_read(write, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 99)
    with pytest.raises(CircuitError, match="needs 100 bytes"):
        load(write("\n" * 100, "c.csv"))


@pytest.mark.parametrize("levels", [400, 9999])
def test_nesting_never_exhausts_the_stack(write, levels):
    for leaf in '{"inputs": [], "outputs": []}', '{"inputs": 1}':
        with pytest.raises(CircuitError):
            load(write(nested(levels) % leaf))


def test_the_manual_states_every_limit():
    page = (Path(__file__).parents[1] / "docs/limits.md").read_text("utf-8")
    stated = dict(re.findall(r"^\| `(\w+)` \| ([^ ]+) \|", page, re.MULTILINE))
    for name, value in vars(limits).items():
        if name.isupper():
            base, _, power = stated[name].replace(",", "").partition("^")
            assert float(base) ** int(power or 1) == value
