import json
import random
import re
import shlex
import signal
import sys
import time
from itertools import pairwise
from pathlib import Path

import pytest
from click.testing import CliRunner
from support import column, process

from thetagate.cli import COMMANDS, main
from thetagate.formats import load


def test_table(cli):
    expected = "x1,x2,a1,a2,h\n0,0,0,1,1\n0,1,0,0,0\n1,0,0,0,0\n1,1,1,0,1\n"
    assert cli("table xnor --neurons --format csv") == expected
    assert cli("table xnor --scale 0.1 --set x1=0 --format csv") == "x1,x2,h\n0,0,1\n0,1,1\n"
    assert cli("table 'a & ~b' --inputs b,a --set b=0 --format csv") == "b,a,out\n0,0,0\n0,1,1\n"
    assert cli("table comparator:1 --outputs gt,lt --format csv") == (
        "a[0],b[0],gt,lt\n0,0,0,0\n0,1,0,1\n1,0,1,0\n1,1,0,0\n"
    )


def test_run(cli):
    assert cli("table xnor --set x1=1,x2=0 --format csv") == "x1,x2,h\n1,0,0\n"
    assert "0.99993495" in cli("run xnor x1=0.9 x2=0.8 --analog")
    assert cli("run decoder:2 x=2 --argmax").split()[-1] == "y[2]"
    big = json.loads(cli(f"run adder:80 a={2**80 - 1} b=0x2 --buses --format json"))
    assert big["rows"] == [[2**80 - 1, 2, 2**80 + 1]]


def test_show_and_list(cli):
    theta = json.loads(cli("show xnor --theta --format json"))["theta"]
    assert theta == [[[-30, 20, 20], [10, -20, -20]], [[-10, 20, 20]]]
    assert re.search(r"a2 +\| +10 +-20 +-20", cli("show xnor --theta"))
    assert "carry (identity)" in cli("show half_adder --theta")
    assert "3 neurons, 6 wires, depth 2" in cli("show xnor")
    assert "holds buf5\n         ... and 4 more registers" in cli("show shift_register:12")
    assert re.search(r"AND +\| -30 \+ 20 x1 \+ 20 x2", cli("list"))
    listed = json.loads(cli("list --format json"))
    columns = {
        entry["name"]: column(entry["name"]) for entry in listed["gates"] + listed["circuits"]
    }
    known = {"NAND": "1110", "MUX": "00110101", "xnor": "1001", "full_adder": "01101001"}
    assert columns.items() >= known.items()


@pytest.mark.parametrize(
    ("command", "detail"),
    [
        ("check xnor", "Margin:    9.998, at neuron h"),
        ("check xor xnor", "9.998"),
        ("explain xnor", "0.000045"),
        ("explain xor --activation relu --scale 2", "Where is each ReLU active?"),
        ("explain toggle", "What does each neuron"),
        ("show adder:8", "\nmaj8 "),
    ],
)
def test_details_wait_for_verbose(cli, command, detail):
    brief, full = cli(command, status=None), cli(f"{command} --verbose", status=None)
    assert detail in full and detail not in brief
    assert brief.endswith("\nAdd --verbose for the details.\n") and "--verbose" not in full
    as_json = f"{command} --format json"
    assert cli(as_json, status=None) == cli(f"{as_json} --verbose", status=None)


def test_verbose_is_offered_only_if_it_has_more_to_say(cli):
    for command in "show xnor", "check xor --max-neurons 2":
        assert cli(command, status=None) == cli(f"{command} --verbose", status=None)


@pytest.mark.parametrize(
    ("command", "caveat"),
    [
        ("check xor --against 'a ^ b'", "Matched by position"),
        ("check 'a | a' --against 'a | a & b'", "Inputs left out: b"),
        ("explain adder:32", "On other rows, some may not"),
        ("explain toggle --against xor", "The score is"),
    ],
)
def test_what_qualifies_an_answer_is_never_held_back(cli, command, caveat):
    assert caveat in " ".join(cli(command).split())


def test_retrain_reports_and_saves(cli):
    report = cli("retrain xnor --save learned.json")
    assert all(text in report for text in ("5,000 epochs.", "hand-set", "-30 + 20 x1 + 20 x2"))
    assert column("learned.json") == "1001"
    assert "its own wiring: solved" in load("learned.json").description
    cli("retrain xor --hidden 0 --hidden 3,3 --save second.json")
    assert "(2-3-3-1): solved" in load("second.json").description
    assert "no straight line" in cli("retrain xor --hidden 0 --save failed.json")
    assert "Try more --epochs" in cli("retrain AND --hidden 0 --epochs 1")
    assert "NOT solved" in load("failed.json").description


def test_a_scaled_network_is_trained_on_the_unscaled_table(cli):
    cli("retrain xnor --scale 0.1 --init keep --runs 1 --save repaired.json")
    assert column("repaired.json") == "1001"


def test_a_subcircuits_file_is_not_overwritten(cli, write):
    cli("convert xor -o part.json")
    write(
        {
            "inputs": ["a"],
            "gates": {"y": {"type": "part.json", "inputs": ["a", "a"]}},
            "outputs": ["y"],
        }
    )
    assert "also uses that file" in cli("table c.json -o part.json", status=2)
    assert column("part.json") == "0110"


def test_output_files(cli):
    cli("plot xnor -o xnor.png")
    assert Path("xnor.png").read_bytes().startswith(b"\x89PNG")
    assert cli("table NOT -o t.CSV") == ""
    assert Path("t.CSV").read_text() == "x1,out\n0,1\n1,0\n"
    Path("link.csv").symlink_to("t.CSV")
    Path("t.CSV").chmod(0o600)
    cli("table BUF -o link.csv")
    assert Path("t.CSV").read_text() == "x1,out\n0,0\n1,1\n"
    assert Path("t.CSV").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("table xnorr", "did you mean 'xnor'"),
        ("table adder:16", "--sample N or --set NAME=VALUE"),
        ("table adder:3000", "2^6000 or more rows"),
        ("table xnor --set x3=1", "no input 'x3'"),
        ("table xnor --outputs hh", "no output 'hh'; did you mean 'h'"),
        ("table xnor --scale nan", "nan cannot be a weight"),
        ("table xnor --inputs x2,x1", "--inputs is for expressions"),
        ("table xnor -o nowhere/t.csv", "there is no folder nowhere"),
        ("table xnor -o .", "is a folder"),
        ("table c.json -o ./c.json", "also uses that file"),
        ("run xnor x1=1", "no value for x2"),
        ("run xnor 1 0", "write NAME=VALUE"),
        ("run xnor x1 = 1 x2 = 0", "no spaces round the ="),
        ("run xnor x1=1 x1=0 x2=1", "given twice"),
        ("run adder:2 a=4 b=0", "a: 4 does not fit in 2 bits"),
        ("run xnor --rows c.json -o old.json", "c.json: no line names the inputs"),
        ("plot xnor -o old.json", ".svg"),
        ("retrain xnor --hidden two -o old.json", "--hidden is two"),
        ("retrain xnor --save learned.txt", "must end in .json"),
        ("retrain c.json --save old.json", "no outputs"),
        ("retrain c.json --save c.json", "also uses that file"),
        ("retrain xnor --target c.json --save c.json", "also uses that file"),
        ("convert c.json -o c.json", "also uses that file"),
        ("convert xnor -o xnor.txt", "must end in .json, .bench"),
        ("table xnor -o t.png", "use plot for pictures"),
        ("retrain xnor -o report.html", "this command writes text, json"),
        ("table my-xor", "did you mean 'xor'"),
    ],
)
def test_bad_input_gets_one_message_and_loses_nothing(cli, write, command, message):
    write({"inputs": [], "outputs": []})
    write("precious", "old.json")
    error = cli(command, status=2)
    assert message in error
    assert error.count("\n") == 1
    assert Path("old.json").read_text() == "precious"
    assert sorted(path.name for path in Path().iterdir()) == ["c.json", "old.json"]


def test_an_expression_that_the_shell_has_split(cli):
    assert "put it in quotes" in cli("table a AND b", status=2)
    assert "put it in quotes" not in cli("table", status=2)


def test_two_circuits_are_not_compared_without_against(write):
    def notice(command):
        return CliRunner().invoke(main, command.split()).stderr

    assert "use --against" in notice("check xor AND")
    assert notice("check xor XOR --against xor") == notice("check xor") == ""


WRITING_FLAGS = "-o", "--save", "--report"


@pytest.mark.slow
@pytest.mark.parametrize("name", [None, *COMMANDS])
def test_the_examples_in_help_work(cli, write, name):
    write("a,b\n3,4\n", "pairs.csv")
    examples = re.findall(r"^ +thetagate (.*)", cli(f"{name or ''} --help"), re.MULTILINE)
    assert examples
    for example in examples:
        printed, words = cli(example), shlex.split(example)
        saved = [Path(file) for flag, file in pairwise(words) if flag in WRITING_FLAGS]
        assert all(file.stat().st_size for file in saved) if saved else printed, example
    if name == "run":
        assert Path("products.csv").read_text() == "a,b,product\n3,4,12\n"


def test_wildcards_that_the_shell_has_left(cli, write):
    for name in "ab.json", "a[1].json", "class [2]/a.json", "class [2]/b.json":
        write({"inputs": ["a", "b"], "gates": {"y": "a & b"}, "outputs": ["y"]}, name)

    def checked(*arguments):
        text = cli(f"check {shlex.join(arguments)} --against AND --format json", status=None)
        return [Path(verdict["circuit"]).as_posix() for verdict in json.loads(text)]

    pair = ["class [2]/a.json", "class [2]/b.json"]
    assert checked("class [2]/*.json") == checked("class [2]/*") == checked("*/?.json") == pair
    assert checked("a*.json", "AND") == ["a[1].json", "ab.json", "AND"]
    assert checked("a[1].json", "a*n", "none/*.json") == ["a[1].json", "a*n", "none/*.json"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("circuit", "expected"), [("a*b", "0001"), ("~root", "10"), ("~/or.json", "0111")]
)
def test_expressions_are_not_paths_on_windows(write, monkeypatch, tmp_path, circuit, expected):
    write("a file that a*b matches", "a_tab")
    write({"inputs": ["a", "b"], "gates": {"y": "a | b"}, "outputs": ["y"]}, "home/or.json")
    for home in "HOME", "USERPROFILE":
        monkeypatch.setenv(home, str(tmp_path / "home"))
    windows = "import click.core as c, os, types; c.os = types.SimpleNamespace(**vars(os))"
    command = "table", circuit, "--format", "csv"
    output, _ = process(*command, before=f"{windows}; c.os.name = 'nt'").communicate()
    assert "".join(line[-1] for line in output.split()[1:]) == expected


def test_a_small_job_imports_nothing_heavy():
    heavy = "{'llvmlite', 'matplotlib', 'lark', 'scipy', 'pygraphviz'} & set(sys.modules)"
    output, _ = process("table", "xnor", after=f"print({heavy})").communicate()
    assert output.endswith(" 1   1 | 1\nset()\n")


@pytest.mark.slow
def test_a_large_job_goes_to_the_kernel(write):
    command = ["table", "multiplier:32", "--sample", "20000", "--analog", "--outputs", "product[0]"]
    output, _ = process(
        *command, "-o", "t.csv", after="print('llvmlite' in sys.modules)"
    ).communicate()
    assert output == "True\n"


@pytest.mark.slow
def test_many_products_do_not_wait_for_numba(write):
    rng = random.Random(0)
    pairs = [(rng.getrandbits(32), rng.getrandbits(32)) for _ in range(100_000)]
    write("a,b\n" + "".join(f"{a},{b}\n" for a, b in pairs), "pairs.csv")
    command = ["run", "multiplier:32", "--rows", "pairs.csv", "--buses", "-o", "out.csv"]
    output, _ = process(*command, after="print('numba' in sys.modules)").communicate()
    assert output == "False\n"
    assert Path("out.csv").read_text().split()[1:] == [f"{a},{b},{a * b}" for a, b in pairs]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_command_leaves_the_old_file(write, stop):
    write("precious", "t.csv")
    with process(
        *["table", "multiplier:12", "--analog", "-o", "t.csv"],
    ) as running:
        while running.poll() is None and not any(p.stat().st_size for p in Path().glob(".*")):
            time.sleep(0.01)
        running.send_signal(stop)
        assert "Traceback" not in running.communicate()[1]
    assert running.returncode == 128 + stop
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("t.csv", "precious")]


def test_a_closed_pipe_is_quiet():
    with process("table", "AND:15") as running:
        running.stdout.readline()
        running.stdout.close()
        assert (running.stderr.read(), running.wait()) == ("", 141)


def test_argmax_does_not_speak_of_a_threshold_that_nobody_gave(cli):
    cli("convert decoder:2 -o d.json")
    assert not CliRunner().invoke(main, ["table", "d.json", "--argmax"]).stderr
    given = CliRunner().invoke(main, ["table", "d.json", "--argmax", "--threshold", "0"])
    assert "--threshold is unused" in given.stderr
