"""Tables as they are really saved: as circuits, as rows and as targets."""

import json
import logging
import random
from pathlib import Path

import numpy as np
import pytest
from support import all_rows, column

from thetagate.base.files import confined, files_used
from thetagate.formats import load, read_rows
from thetagate.logic import CircuitError
from thetagate.simulator import Network
from thetagate.training import retrain

XOR = [[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]


@pytest.fixture
def sheet(write):
    """A slash between spaces stands for a line break."""
    return lambda text, name="t.csv": write(text.replace(" / ", "\n"), name)


def xor(row):
    return " / ".join(row.format(*bits) for bits in XOR)


def described(name):
    """Return the ports, and each output's column with a dash wherever it does not count."""
    circuit = load(name)
    columns = []
    for k, output in enumerate(circuit.outputs):
        counts = column(circuit.care, k) if circuit.care else "1" * 2 ** len(circuit.inputs)
        bits = zip(column(circuit, k), counts, strict=True)
        columns.append(output + "=" + "".join(b if c == "1" else "-" for b, c in bits))
    return " ".join([*circuit.inputs, *columns])


def examples(name, circuit="xor"):
    found = retrain(circuit, target=name, hidden=0, runs=1, epochs=0).examples
    return np.c_[found.rows, found.targets].tolist()


UNNAMED = [
    xor("{},{},{}"),
    xor("{} {} {}"),
    xor("{}.0, {}.0, {}.0,"),
    xor("{:.3e} {:.3e} {:.3e}"),
    xor("{},0;{},0;{},0"),
    xor("{} {} => {}"),
    xor("{}\t{}\t{}").replace("0", "F").replace("1", "T"),
    "Week 3 /  / " + xor("{},{},{}"),
    "# the gate of week three / " + xor("{} {} {}  # a row"),
    "0,1,2 / " + xor("{},{},{}"),
    ",0,1,2 / 0,0,0,0 / 1,0,1,1 / 2,1,0,1 / 3,1,1,0",
]
NAMED = [
    "A B Y / " + xor("{} {} {}"),
    "Here is my table of the gate / A   B   Y / --------- / " + xor("{}   {}   {}"),
    "# Truth table / # Use 'x', or \"-\" /  / A B | Y / ~~~~~~~ / " + xor("{} {} | {}"),
    '"A","B","|","Y" / ' + xor('{},{},"|",{}'),
    "| A | B | Y | / |:-:|---|-:| / " + xor("| {} | {} | {} |"),
    "A | B | Y / -|-|- / " + xor("{}|{}|{}"),
    "# Lab 2 / Is it A | B? /  / |**A**|`B`|$Y$| / |-|-|-| / "
    + xor("|{}|{}|**{}**|")
    + " /  / No.",
    "+---+---+---+ / | A | B | Y | / +===+===+===+ / " + xor("| {} | {} | {} |"),
    "# A,B,Y / " + xor("{:.18e},{:.18e},{:.18e}"),
    "# A B Y / " + xor("{:.18e} {:.18e} {:.18e}"),
    "#A,B,Y / " + xor("{},{},{}"),
    "A B Y / " + xor("{},{},{}"),
    "   A  B  Y / 0  0  0  0 / 1  0  1  1 / 2  1  0  1 / 3  1  1  0",
    "# A B Y / 1 0 0 0 / 2 0 1 1 / 3 1 0 1 / 4 1 1 0",
    "n,A,B,Y / 0,0,0,0 / 1,0,1,1 / 2,1,0,1 / 3,1,1,0",
    "A,B,Y / " + xor("{},{},{}") + " / ,, / Total,2,2 / Source: week 3",
    'Why,A,B,Y / "both / are low",0,0,0 / "one, or / so, it seems",0,1,1 / other,1,0,1 / ,1,1,0',
    "A,B,Y,Notes / " + xor("{},{},{},"),
]


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".csv", ".txt", ".md"])
@pytest.mark.parametrize("text", UNNAMED + NAMED)
def test_one_file_as_a_table_as_rows_and_as_a_target(cli, sheet, text, suffix):
    name = sheet(text, "t" + suffix)
    assert described(name) == ("A B Y=0110" if text in NAMED else "x1 x2 y=0110")
    assert json.loads(cli(f"run 'A ^ B' --rows {name} --format json"))["rows"] == XOR
    assert examples(name, "A ^ B") == XOR


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x1,x2,t / -1,-1,-1 / -1,1,1 / 1,-1,1 / 1,1,-1", "x1 x2 t=0110"),
        ("a b y / −1 −1 0 / −1 +1 0 / +1 −1 1 / +1 +1 0", "a b y=0010"),
        ("a,b,code / 0,0,00 / 0,1,01 / 1,0,11 / 1,1,10", "a b code[1]=0011 code[0]=0110"),
        ("a,,s,c / 0,,00,0 / 1,,00,1", "a s[1]=00 s[0]=00 c=01"),
        ("a[1..0],y[1..0] / 00,11 / 01,10 / 10,1x / 11,00", "a[1] a[0] y[1]=1110 y[0]=10-0"),
        ("a[1..0] b | y / ~~~~ / -1 - | 1 / 10 1 | 0", "a[1] a[0] b y=--11-011"),
        ('"a[1..0]",,"|","y[1..0]", / 0,-,"|",0,1 / 1,0,"|",1,1', "a[1] a[0] y[1]=001- y[0]=111-"),
        ("a,y[1:0] / 0,1 / 1,10", "a y[1]=01 y[0]=10"),  # ten would not fit
        ("a,y[3:0] / 0,2 / 1,10", "a y[3]=01 y[2]=00 y[1]=11 y[0]=00"),  # 2 is not binary
        ("a,y[3:0] / 0,0b10 / 1,0xA", "a y[3]=01 y[2]=00 y[1]=11 y[0]=00"),
        ("A B A xor B / " + xor("{} {} {}"), "A B A xor B=0110"),
        ("x,y,F / T,T,F / T,F,T / F,T,T / F,F,F", "x y F=0110"),
        ("x00,x01,x10 / " + xor("{},{},{}"), "x00 x01 x10=0110"),
        ("_1,2,22 / " + xor("{},{},{}"), "_1 2 22=0110"),
        ('"the / door",y / 0,1 / 1,0 / 0,1', "the door y=10"),
    ],
)
def test_what_cells_mean(sheet, text, expected):
    assert described(sheet(text)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,y / 0,-1 / 1,0", "line 2, column 'y': -1 is false only in a column with no 0"),
        ("a,y / 0,10 / 1,11", "'10' is not a bit; .* as in y\\[1:0\\]"),
        ("a,y[3:0] / 0,1 / 1,10", "line 3, .*: 10 may be binary or decimal"),
        ("a,y[7..0] / 0,20 / 1,40", "line 2, .*: 20 may be hexadecimal or decimal"),
        ("a,y[1:0] / 0,1 / 1,4", "line 3, .*: 4 does not fit in 2 bits"),
        ("x,p,q,r / 0,0,0,1 / 1,0,1,1 / 2,1,1,0 / 3,1,0,1", "column 'x': .* as in x\\[1:0\\]"),
        ("A,B,Y / L,L,L / L,H,H / H,L,H / H,H,L", "line 2, column 'A': 'L' is not a bit"),
        ("a,b,y / 0,0,0 / 0,1,1 / 1,0,1 / 1 1 0", "line 5, column 'a'"),
        ("My table / 0 0 0 / 0 1 1", "line 1 has 2 names for 3 columns"),
        ("|a|y| / |-|-| / |0|1| / |1|0| /  / |a|z| / |-|-| / |0|0|", "line 6 .* one table"),
        ("a,y / 0,1 / 1,0 / a,b,y / " + xor("{},{},{}"), "line 4 .* one table"),
        ("Nothing but words.", "no table is found"),
    ],
)
def test_what_is_unclear_is_refused(sheet, text, message):
    with pytest.raises(CircuitError, match=message):
        load(sheet(text))


@pytest.mark.parametrize(
    "cells",
    [
        "yes no no yes",
        "Yes no maybe never",
        "yes   ",
        "H L Z H",
        "on on on on",
        "open shut shut open",
        " ✓  ",
        "00 1 1 0",
        "0 1 2 3",
        "0.1 0.9 0.8 0.2",
        "2'b00 2'b01 2'b10 2'b11",
    ],
)
def test_a_column_that_could_be_data_is_never_dropped(sheet, cells):
    rows = (f"{a},{b},,{cell},{y}" for (a, b, y), cell in zip(XOR, cells.split(" "), strict=True))
    name = sheet(" / ".join(["a,b,,z,y", *rows]))
    with pytest.raises(CircuitError, match="column 'z'"):
        load(name)
    assert column(load(name, "a,b", "y")) == "0110"


@pytest.mark.parametrize("suffix", [".csv", ".txt", ".md"])
def test_our_own_tables_read_back(cli, sheet, suffix):
    source = sheet("blue shirt,a_b,,may enter,x*y / 0,0,,0,x / 0,1,,1,1 / 1,0,,x,0", "source.csv")
    cli(f"table {source} -o t{suffix}")
    assert described(f"t{suffix}") == "blue shirt a_b may enter=01-- x*y=-10-"
    cli(f"table adder:2 --buses -o t{suffix}")
    assert "head each bus with its range of bits, as in b[1:0]" in cli(f"table t{suffix}", status=2)
    header, rows = Path(f"t{suffix}").read_text().split("\n", 1)
    ranges = header.replace("a", "a[1:0]").replace("b", "b[1:0]").replace("sum", "sum[2:0]")
    Path(f"t{suffix}").write_text(f"{ranges}\n{rows}")
    assert described(f"t{suffix}") == described("adder:2")


def test_a_bus_declared_ascending_keeps_its_values(cli, sheet):
    name = sheet("a[0:1],y[0:1] / 0,1 / 1,2 / 2,3 / 3,0")
    assert cli(f"table {name} --buses --format csv") == "a,y\n0,1\n1,2\n2,3\n3,0\n"


def test_dont_cares_are_marked_in_print_and_filled_in_arrays(cli, sheet):
    name = sheet("a,b,,y[1:0] / 0,0,,10 / 0,1,,1x / 1,0,,01")
    assert cli(f"table {name} --format csv").split()[2:] == ["0,1,1,-", "1,0,0,1", "1,1,-,-"]
    assert cli(f"table {name} --buses --format csv").split()[1::3] == ["0,0,2", "1,1,-"]
    assert json.loads(cli(f"table {name} --format json"))["rows"][1] == [0, 1, 1, None]
    rows = json.loads(cli(f"table {name} --buses --format json"))["rows"]
    assert [row[2] for row in rows] == [2, "0b1-", 1, None]
    assert cli(f"table {name} --neurons --set a=1 --outputs y").endswith("-     -\n")
    network = Network(load(name))
    assert "-" in network.table().render("csv")
    assert "-" not in network.run([1, 1]).render("csv")
    filled = np.c_[all_rows(2), network.bits(all_rows(2))]
    assert np.array_equal(network.table(), filled) and np.array_equal(network.truth_table(), filled)


@pytest.mark.parametrize("width", [3, 11, 14, 25])
def test_a_missing_row_is_a_dont_care_at_any_width(sheet, width):
    rng = random.Random(width)
    rows = [[int(bit) for bit in f"{n:0{width}b}"] for n in rng.sample(range(2**width), 8)]
    lines = [",".join([*(f"i{k}" for k in range(width)), "", "y"])]
    lines += [",".join(map(str, [*row, "", k % 2])) for k, row in enumerate(rows[:5])]
    care = Network(load(sheet(" / ".join(lines))).care)
    assert care.bits(rows).ravel().tolist() == [1] * 5 + [0] * 3


def test_minus_one_is_false_only_in_a_truth_table(sheet):
    signed = "x1,x2,t / -1,-1,-1 / -1,1,1 / 1,-1,1 / 1,1,-1"
    assert examples(sheet(signed)) == XOR
    assert read_rows("t.csv", load("xor").inputs).tolist() == [[-1, -1], [-1, 1], [1, -1], [1, 1]]
    assert examples(sheet("x1,x2,t / -1,-1,0 / -1,1,1 / 1,-1,1 / 1,1,0")) == XOR
    assert examples(sheet("x1,x2,t / -1,1,1 / 1,1,0")) == [[-1, 1, 1], [1, 1, 0]]
    assert examples(sheet("-1 0 1 / 1 0.5 0")) == [[-1, 0, 1], [1, 0.5, 0]]


def test_rows_with_buses(sheet):
    inputs = load("adder:2").inputs
    for text in "a[1..0] b[1..0] / 10 01 / 11 00", "2,1 / 3,0", "1 0 0 1 / 1 1 0 0":
        assert read_rows(sheet(text), inputs).tolist() == [[1, 0, 0, 1], [1, 1, 0, 0]]
    with pytest.raises(CircuitError, match="no line names the inputs"):
        read_rows(sheet("2,1,3 / 3,0,3"), inputs)


def test_totals_are_not_data(sheet, caplog):
    caplog.set_level(logging.INFO, "thetagate")
    inputs, text = load("xor").inputs, "who,x1,x2,h / Ann,0.5,1,1 / Bo,2,1,0 / "
    for last in "Total,2.5,2,1", "SUM:,2.5,2,1", "Average,1.25,1,0.5":
        assert read_rows(sheet(text + last), inputs).tolist() == [[0.5, 1], [2, 1]]
        assert examples("t.csv") == [[0.5, 1, 1], [2, 1, 0]]
    assert "line 4 of t.csv, as totals" in caplog.text
    for text in "0,0 / 0,1 / 1,0 / 1,1 / 2,2", "0.1,1 / 0.2,1 / 0.3,0 / 0.1,1 / 0.7,3":
        with pytest.raises(CircuitError, match="line 6 holds the sums of the rows above"):
            read_rows(sheet("x1,x2 / " + text), inputs)
    assert len(read_rows(sheet("x / 0 / 1 / 2 / 3"), load("decoder:2").inputs)) == 4


@pytest.mark.parametrize("suffix", [".txt", ".md", ".csv"])
def test_json_is_json_whatever_its_suffix(write, suffix):
    nand = {"inputs": ["a", "b"], "gates": {"y": "~(a & b)"}, "outputs": ["y"]}
    name = write("\ufeff\n" + json.dumps(nand), "nand" + suffix)
    user = nand | {"gates": {"y": {"type": name, "inputs": ["a", "b"]}}}
    assert column(name) == column(write(user)) == "1110"
    assert [row[2] for row in examples(name)] == [1, 1, 1, 0]


def test_a_file_is_read_once_and_only_if_allowed(sheet):
    name, inputs = sheet(xor("{} {} {}"), "t.txt"), load("AND:3").inputs
    for read in load, lambda name: read_rows(name, inputs), examples:
        with files_used() as used:
            read(name)
        assert used.count(Path(name)) == 1
        with confined(lambda path: path.name != name), pytest.raises(CircuitError, match="may not"):
            read(name)


@pytest.mark.parametrize(
    "text",
    [
        "Input Output / A B Y / " + xor("{} {} {}"),
        "Input,Output / A,B,Y / " + xor("{},{},{}"),
        "| Input | Output | / |---|---| / | A | B | Y | / " + xor("| {} | {} | {} |"),
        "Inputs | Output / A B | Y / " + xor("{} {} | {}"),
    ],
)
def test_roles_that_do_not_line_up_place_no_boundary(sheet, text):
    assert described(sheet(text)) == "A B Y=0110"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Output Input / Y A B / " + xor("{2} {0} {1}"), "do not line up"),
        ("Input,Output / A,B,Y / 0,0,0 / 0,1,1 / 1,0,1", "not clear which columns"),
        ("A | B | Y / " + xor("{} {} {}"), "different bars"),
        ("A\\BC,00,01,11,10 / 0,0,1,1,0 / 1,1,0,0,1", "Karnaugh"),
        ("A\\B,0,1 / 0,0,1 / 1,1,0", "Karnaugh"),
    ],
)
def test_a_misleading_header_is_refused(sheet, text, cause):
    with pytest.raises(CircuitError, match=cause):
        load(sheet(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a,b,,y / 0,x,,1 / 1,0,,? / 1,1,,0", "a b y=11-0"),
        ("a; b;; y; / 0; X;; 1; / 1; 0;; -; / 1; 1;; 0;", "a b y=11-0"),
        ("| a | b | | y | / | 0 | - | | 1 | / | 1 | 1 | | 0 |", "a b y=11-0"),
        ("a b | y / 0 - | 1 / - - | - / 1 1 | 0", "a b y=11-0"),
        ("a,,y / 0,,1 / 1,0,", "line 3: there is a value in a column with no name"),
        ("a,,y / 0,,1 / 1,,2", "line 3, column 'y': '2' is not a bit"),
        ("a,,y,z / 0,,1,0 / 1,,1,0 / 0,,0,0", "line 2 makes 'y' 1 where line 4 makes it 0"),
        ("a,,y / 00,,1 / 01,,0 / 1-,,1", "a[1] a[0] y=1011"),
    ],
)
def test_lines_of_one_length_are_read_like_any_others(sheet, text, expected):
    for ending in "", " ":
        try:
            found = described(sheet(text + ending))
        except CircuitError as error:
            found = str(error)
        assert expected in found


def test_columns_are_named_in_any_clear_letter_case(sheet):
    assert load(sheet("A,B,Y / " + xor("{},{},{}")), "b,a").inputs == ["B", "A"]
    with pytest.raises(CircuitError, match="no column 'ab'"):
        load(sheet("Ab,aB,Y / " + xor("{},{},{}")), "ab")


@pytest.mark.parametrize(
    ("source", "in_python", "on_the_command_line"),
    [
        ("t.csv", "as in `inputs=A,B`, or", "as in --inputs A,B, or"),
        ("m(1,2)", "or with `inputs`", "or with --inputs"),
        ("p v q", "with `inputs` or", "with --inputs or"),
    ],
)
def test_an_option_is_named_as_its_caller_writes_it(
    cli, sheet, source, in_python, on_the_command_line
):
    sheet("a,b,y / 0,0,1 / 0,1,1 / 1,1,0")
    with pytest.raises(CircuitError, match=in_python):
        load(source)
    assert on_the_command_line in cli(f"table '{source}'", status=2)
