"""A full disk, Ctrl-C, threads, forks, and files that must not be trusted."""

import csv
import gc
import json
import multiprocessing
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from oracles import needs_yosys
from support import file, gate, process

from thetagate.base import limits
from thetagate.checking import check, grade
from thetagate.formats import load, read_rows, save
from thetagate.logic import CircuitError
from thetagate.simulator import Network
from thetagate.training import retrain

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's devices and limits"),
]

SMALL_DISK = (  # Python would keep a .pyc that is cut short, and then fail to import it
    "sys.dont_write_bytecode = True; "
    "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))"
)
MODULE = "module m(input a, input b, output y);\n%s\nendmodule\n"


def finished(*arguments, **options):
    with process(*arguments, **options) as running:
        output, error = running.communicate()
    return running.returncode, output, error


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("command", ["table xnor", "show adder:4", "--help"])
def test_standard_output_on_a_full_disk(write, command, unbuffered):
    place = "out.txt" if command.startswith("show") else "/dev/full"  # part fits, or none
    with Path(place).open("w") as stream:
        env = os.environ | {"PYTHONUNBUFFERED": unbuffered}
        status, _, error = finished(*command.split(), before=SMALL_DISK, stdout=stream, env=env)
    assert (status, error.count("\n"), error[:6]) == (2, 1, "Error:")


def test_a_message_that_cannot_be_shown_changes_nothing(write):
    with Path("/dev/full").open("w") as full:
        assert finished("check", "xor", "--against", "XOR", stderr=full)[0] == 0
        assert finished("check", "nothing", stderr=full)[0] == 2


@pytest.mark.parametrize(
    "command",
    [
        "convert adder:4 -o old.json",
        "convert adder:4 -o old.npz",
        "table adder:4 -o old.csv",
        "check xor --format json -o old.json",
        "plot xor -o old.png",
        "plot xor -o old.html",
    ],
)
def test_a_full_disk_keeps_the_old_file(write, command):
    name = write("precious", command.split()[-1])
    status, _, error = finished(*command.split(), before=SMALL_DISK)
    assert (status, "Traceback" in error, error.split(" File ")[-1]) == (2, False, "too large\n")
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [(name, "precious")]


@pytest.mark.parametrize("trouble", ["no folder", "a full disk", "a damaged file"])
def test_kernels_work_without_their_cache(write, tmp_path, trouble):
    write("from thetagate.base.jit import kernel\n@kernel\ndef f(x): return x + 1", "k.py")
    write("a file, where not even root can make a folder", "__pycache__")
    folder = str(tmp_path / ("__pycache__" if trouble == "no folder" else "cache"))
    env = os.environ | {"NUMBA_CACHE_DIR": folder, "XDG_CACHE_HOME": folder}
    before = f"{SMALL_DISK * (trouble == 'a full disk')}\nimport k; print(k.f(1)); sys.exit()"
    if trouble == "a damaged file":
        finished(before=before, env=env)
        next(Path(folder).rglob("*.nbc")).write_bytes(b"")
    assert finished(before=before, env=env) == (0, "2\n", "")


def whole_job(number):
    """Return what each part of the library makes of one circuit."""
    save(load(f"adder:{number % 3 + 1}"), name := f"c{number % 3}.blif")  # some at once
    network = Network(load(name))
    rows = np.random.default_rng(0).random((5, len(network.inputs)))
    runs = retrain(load("a ^ b"), runs=3, epochs=30, wiring="same")
    return (
        network.forward(rows, backend="numba").tolist(),
        network.truth_table().packed.tolist(),
        [v.verdict for v in grade([name, "xor"], f"adder:{number % 3 + 1}:lookahead")],
        check("adder:24", "adder:24:lookahead").verdict,
        list(runs.learned.neurons()),
    )


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threads_and_forked_workers_get_the_same_answers(write):
    expected = [whole_job(number) for number in range(3)] * 2
    with ThreadPoolExecutor(6) as threads:
        assert list(threads.map(whole_job, range(6))) == expected
    with multiprocessing.get_context("fork").Pool(2) as workers:
        assert workers.map_async(whole_job, range(6)).get(120) == expected
    assert gc.isenabled()


@pytest.mark.parametrize("number", ["NaN", "Infinity", "-Infinity", "1e999"])
def test_what_is_no_number_is_refused(cli, write, number):
    neuron = {"weights": [1, 777], "bias": 0, "inputs": ["a", "b"]}
    documents = [file({"y": neuron}), file({"y": neuron}, activation="step")]
    documents += [file({}, theta=[[[777, 1, 1]]]), file({"y": neuron}, levels=[0, 777])]
    for document in documents:
        cli(f"table {write(json.dumps(document).replace('777', number))}", status=2)
    np.savez("c.npz", theta1=[[0, 1, float(number)]])
    np.save("rows.npy", [[0, float(number)]])
    write(f"a,b,y\n0.5,{number},1\n0.5,1,0\n", "rows.csv")
    commands = ["table c.npz", f"run xor a=0 b={number}", "retrain xor --target rows.csv"]
    commands += [f"run xor --rows rows.{suffix}" for suffix in ("csv", "npy")]
    commands += [
        f"{name} xor --scale {number}" for name in ("table", "check", "retrain", "explain")
    ]
    commands += [f"retrain xor --{o} {number}" for o in ("rate", "init-scale", "tolerance")]
    for command in commands:
        cli(command, status=2)
    network = Network(load("xor"))
    for call in network.forward, network.bits, network.run:
        with pytest.raises(CircuitError):
            call([[0, float(number)]]).render("csv")


class Trap:
    def __reduce__(self):
        return os.mkdir, ("unpickled",)


def test_arrays_are_never_unpickled(write):
    np.savez("c.npz", theta1=np.array([Trap()]))
    np.save("rows.npy", np.array([Trap()]))
    for read in lambda: load("c.npz"), lambda: read_rows("rows.npy", load("xor").inputs):
        with pytest.raises(CircuitError, match="of numbers"):
            read()
    assert not Path("unpickled").exists()


@needs_yosys
@pytest.mark.parametrize(
    "body",
    [
        'import "DPI-C" function integer abs(integer x); assign y = abs(-1);',
        'initial $system("mkdir ran"); assign y = a;',
    ],
)
def test_verilog_runs_no_code(cli, write, body):
    assert "from Yosys" in cli(f"table {write(MODULE % body, 'm.v')}", status=2)
    assert not Path("ran").exists()


@needs_yosys
def test_an_included_file_is_not_overwritten(cli, write):
    write("assign y = a;", "body.v")
    write(MODULE % '`include "body.v"', "m.v")
    assert "also uses that file" in cli("convert m.v -o body.v", status=2)


def marks(cli, *files):
    text = cli(f"check {' '.join(files)} xor --against 'a ^ b' --format csv", status=None)
    *rows, last = csv.DictReader(text.splitlines())
    assert last["verdict"] == "holds"
    return rows


def test_pipes_and_devices_are_not_waited_for(cli, write):
    os.mkfifo("pipe.json")
    Path("link.json").symlink_to("/dev/zero")
    files = ["link.json"]
    for k, place in enumerate(["pipe.json", "/dev/zero", "/dev/stdin"]):
        files += [
            write(file({"y": gate(place)}), f"{k}.json"),
            write(f".search {place}", f"{k}.blif"),
        ]
        files.append(write(MODULE % f'`include "{place}"', f"{k}.v"))
    assert {row["verdict"] for row in marks(cli, *files)} == {"invalid"}


@pytest.mark.parametrize("limit", ["BATCH_SECONDS", "BATCH_BYTES"])
def test_a_huge_submission_is_left_for_later(write, limit):
    write(file({"y": gate("multiplier:700", *"a" * 1400)}, ["y.product"]), "huge.json")
    before = f"from thetagate.base import limits; limits.{limit} = 1"
    before += "; b'x' * 2**31"  # an earlier peak, which a process may even inherit, is no allowance
    status, output, _ = finished("check", "xor", "huge.json", "--timeout", "1", before=before)
    assert status == 3 and "check it alone. In all:" in " ".join(output.split())
    assert ("seconds" in output) == (limit == "BATCH_SECONDS")


def test_a_batch_outlives_a_hang_and_a_fault(write, monkeypatch):
    os.mkfifo("pipe.json")
    monkeypatch.setattr(limits, "BATCH_SECONDS", 1)
    monkeypatch.setattr("thetagate.formats.tables.pla.read", lambda path: 1 / 0)
    grades = grade(["pipe.json", write("", "c.pla"), "xor"], timeout=0)
    assert [verdict.verdict for verdict in grades] == ["undecided", "undecided", "holds"]
    assert signal.getitimer(signal.ITIMER_REAL) == (0, 0)


def test_marks_quote_no_other_file(cli, write):
    write({"secret": 1}, "other.json")
    write(file({}, ["secret"], ["secret"]), "whole.json")
    write("secret u(a);", "other.txt")
    files = [
        write(file({"y": gate(f"{name}.json")}), f"uses {name}") for name in ("other", "whole")
    ]
    files += [write(".search other.txt", "c.blif"), write(MODULE % '`include "other.txt"', "c.v")]
    Path("link.json").symlink_to("other.json")
    rows = marks(cli, *map(repr, files), "link.json", write(file({"y": "a & typo"})))
    assert {row["verdict"] for row in rows} == {"invalid"}
    assert "secret" not in str(rows)
    assert "'typo'" in rows[-1]["error"]
    assert "secret" in cli("check 'uses other'", status=2)
