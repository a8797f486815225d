import json
import tracemalloc

import numpy as np
import pytest
from click.testing import CliRunner

from thetagate.base import arrays
from thetagate.cli import main
from thetagate.formats import load
from thetagate.simulator import Network

SUMS = "tick,a,b,sum\n0,1,1,0\n1,1,0,0\n2,0,1,0\n3,0,0,1\n"
POLAR = {"levels": [-1, 1], "inputs": ["x"], "registers": {"q": "x"}, "outputs": {"y": "q"}}


def test_inputs_come_by_name_or_from_a_file(cli, write):
    write("b,note,a\n1,p,1\n0,q,1\n1,r,0\n0,s,0\n1,t,1\n", "rows.csv")
    np.save("rows.npy", [[1, 1], [1, 0], [0, 1], [0, 0]])
    for given in (
        "a=1100 b=1,0,true,0",
        "a=11_00 b=1010",
        "--rows rows.csv --ticks 4",
        "--rows rows.npy",
    ):
        assert cli(f"simulate serial_adder {given} --format csv") == SUMS
    assert cli("simulate adder:2 a=1,2,3 b=2 --buses --format csv").split()[1:] == [
        "0,1,2,3",
        "1,2,2,4",
        "2,3,2,5",
    ]
    assert cli("simulate toggle x=1 --ticks 3 --format csv").split()[1:] == [
        "0,1,1",
        "1,1,0",
        "2,1,1",
    ]


def test_the_columns_of_json_are_in_order(cli):
    found = json.loads(cli("simulate counter:2 --ticks 3 --states --neurons --buses --format json"))
    names = [*found["inputs"], *found["hidden"], *found["outputs"]]
    last = dict(zip(names, found["rows"][-1], strict=True))
    assert (last["tick"], last["q"], last["not1"], last["count"]) == (2, 2, 1, 2)
    assert len(names) == 3 + load("counter:2").neuron_count
    assert cli("simulate counter:2 --ticks 3 --outputs count[1] --format csv").split() == [
        "tick,count[1]",
        "0,0",
        "1,0",
        "2,1",
    ]


def test_digits_are_bits_at_any_levels(cli, write):
    assert cli(f"simulate {write(POLAR)} x=101 --format csv").split()[1:] == [
        "0,1,-1",
        "1,-1,1",
        "2,1,-1",
    ]
    assert "takes -1 for false and 1 for true" in cli("simulate c.json x=1,0", 2)


@pytest.mark.parametrize("options", [{}, {"analog": True}, {"argmax": True}])
def test_a_table_may_be_read_in_pieces_and_again(monkeypatch, options):
    network = Network(load("shift_register:3"))
    given = np.random.default_rng(0).choice([0, 1, 1, 0.9], (300, 1))
    whole = str(network.timeline(given, **options))
    monkeypatch.setattr(arrays, "_BLOCK_CELLS", 1)
    table = network.timeline(given, **options)
    first, second = table.blocks(), table.blocks()
    next(first), next(first), next(second)
    np.testing.assert_array_equal(next(first)[-1], list(table.blocks())[2][-1])
    assert str(table) == whole


def test_a_long_run_streams(monkeypatch):
    network, ticks = Network(load("counter:18")), 2**18
    network.simulate_bits(np.empty((1, 0)), backend="numba")
    monkeypatch.setattr(arrays, "_BLOCK_CELLS", 2**16)
    tracemalloc.start()
    for tick, count in network.timeline({}, ticks=ticks, buses=True).blocks():
        assert (tick == count).all()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 18 * ticks  # the bits of the whole table


@pytest.mark.parametrize("command", ["table toggle", "run toggle x=1 odd=0"])
def test_one_tick_is_called_so(command):
    assert "one tick" in CliRunner().invoke(main, command).stderr
    assert not CliRunner().invoke(main, "table xor").stderr


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("counter:2", "no inputs; say how long it runs with --ticks N"),
        ("serial_adder a=01", "no value for b"),
        ("serial_adder a=01 b=011", "a has 2 ticks and b has 3 ticks"),
        ("toggle x=01 --ticks 3", "given for 2 ticks, not 3"),
        ("toggle x=0120", "x: '0120' is not a sequence of bits"),
        ("serial_adder a=10 b=12", "b: '12' is not a sequence of bits"),
        ("toggle x=1,,0", "x: the value is missing"),
        ("toggle 0110", "write NAME=VALUES"),
        ("toggle x=1 --rows r.csv", "not both"),
        ("adder:2 a=1,4 b=0", "a: 4 does not fit in 2 bits"),
        ("counter:2 --ticks 1000000000000", "the limit is"),
    ],
)
def test_mistakes_are_named(cli, given, message):
    assert message in cli(f"simulate {given}", 2)


def test_the_clock_and_the_registers_are_no_inputs(cli, write, tmp_path):
    content = {"inputs": ["clk", "x"], "clock": {"wire": "clk", "edge": "rising"}}
    path = write(
        content
        | {"registers": {"q[1:0]": {"next": ["q[0]", "x"]}}, "gates": {}, "outputs": ["q[1]"]}
    )
    assert "'clk' is the clock" in cli(f"simulate {path} clk=01 x=11", 2)
    assert "'q' is a register" in cli(f"simulate {path} q=2 x=11", 2)
    (rows := tmp_path / "rows.csv").write_text("clk,x\n0,1\n1,1\n0,0\n1,0\n")
    assert "'clk' is the clock" in cli(f"simulate {path} --rows {rows}", 2)
    rows.write_text("clk,x\n1,1\n2,0\n3,0\n")  # which only numbers the ticks
    assert cli(f"simulate {path} --rows {rows} --format csv").split()[-1] == "2,0,1"
