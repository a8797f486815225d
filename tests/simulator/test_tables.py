import csv
import html
import io
import json

import numpy as np
import pytest
from support import all_rows

from thetagate.composer import Circuit
from thetagate.formats import load, read_rows
from thetagate.logic import CircuitError
from thetagate.simulator import Network


def network(source):
    return Network(load(source))


def passing(*names):
    circuit = Circuit()
    circuit.add_output("y", circuit.add_inputs(*names)[0])
    return Network(circuit)


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("text", "x1 | out\n---+----\n 0 |   1\n 1 |   0\n"),
        ("csv", "x1,out\n0,1\n1,0\n"),
        ("markdown", "| x1 | out |\n| --: | --: |\n| 0 | 1 |\n| 1 | 0 |\n"),
        (
            "latex",
            "\\begin{tabular}{r|r}\nx1 & out \\\\\n\\hline\n"
            "0 & 1 \\\\\n1 & 0 \\\\\n\\end{tabular}\n",
        ),
    ],
)
def test_formats(format, text):
    assert network("NOT").truth_table().render(format) == text


@pytest.mark.slow
def test_a_table_of_many_blocks():
    table, rows = network("parity:18").truth_table(), np.array(all_rows(18))
    expected = np.column_stack([rows, rows.sum(axis=1) % 2])
    assert table.packed.shape == (1, 2**15)
    assert np.array_equal(np.asarray(table), expected)
    assert json.loads(table.render("json"))["rows"] == expected.tolist()
    assert repr(table).endswith("261,888 more rows")
    assert table._repr_html_().count("<tr>") == 257


def test_truth_tables_compare_by_content():
    tables = [network(source).truth_table() for source in ("XOR", "x1 ^ x2", "XNOR")]
    assert tables[0] == tables[1] != tables[2]


def test_activations_are_written_in_full():
    table = network("xnor").table(analog=True, neurons=True)
    rows = list(csv.reader(io.StringIO(table.render("csv"))))
    assert rows[0] == ["x1", "x2", "a1", "a2", "h"]
    assert np.array_equal(np.array(rows[1:], float), np.asarray(table))


def test_names_stay_text(write):
    names = ["=1+1", "-x", "@a", "'+b", "a,b", 'say "x"', "<b>&", "$x_1$", "a|b", "100%s", "名"]
    table = passing(*names).table(sample=3)
    header = next(csv.reader(io.StringIO(table.render("csv"))))
    assert header == [*("'" + name for name in names[:4]), *names[4:], "y"]
    back = read_rows(write(table.render("csv"), "t.csv"), passing(*names).inputs)
    assert np.array_equal(back, np.asarray(table)[:, :-1])
    assert json.loads(table.render("json"))["inputs"] == names
    assert all(f"<th>{html.escape(name)}</th>" in table.render("html") for name in names)
    assert r"| \<b\>\& | \$x\_1\$ | a\|b |" in table.render("markdown")
    assert r"\textless{}b\textgreater{}\& & \$x\_1\$ & a\textbar{}b & 100\%s" in table.render(
        "latex"
    )


def test_narrowing():
    adder = network("adder:3")
    table = adder.table(fixed={"a": 5, "b[2]": 1}, buses=True)
    assert np.asarray(table).tolist() == [[5, b, 5 + b] for b in range(4, 8)]
    partial = adder.table(outputs=["sum[1:0]"], buses=True)
    assert [column.name for column in partial.columns] == ["a", "b", "sum[1]", "sum[0]"]
    between = adder.table(fixed={"a[0]": 0.9}, buses=True).render("csv")
    assert between.startswith("a[2],a[1],a[0],b,sum\n0,0,0.9,0,1\n")


@pytest.mark.parametrize("width", [3, 31, 32, 100])
def test_a_sample_is_distinct_rows_in_order(width):
    adder = network(f"adder:{width}")
    table = adder.table(sample=50, buses=True)
    pairs = list(zip(table["a"].tolist(), table["b"].tolist(), strict=True))
    assert pairs == sorted(set(pairs))
    assert len(pairs) == 50
    assert table["sum"].tolist() == [a + b for a, b in pairs]
    assert str(table) == str(adder.table(sample=50, buses=True))
    assert str(table) != str(adder.table(sample=50, buses=True, seed=1))


def test_argmax_tells_saturated_outputs_apart(write):
    assert network("decoder:2").run({"x": 2}, argmax=True)["argmax"].tolist() == ["y[2]"]
    saturated = write({"inputs": ["x"], "theta": [[[50, 0], [60, -20]]], "outputs": ["p", "q"]})
    assert network(saturated).table(argmax=True)["argmax"].tolist() == ["q", "p"]


def test_argmax_orders_outputs_that_are_inputs(write):
    direct = network(write({"inputs": ["p", "q"], "outputs": {"u": "p", "v": "q"}}))
    assert direct.run([[2, 5], [-1, -3], [0.2, 0.3]], argmax=True)["argmax"].tolist() == [
        "v",
        "u",
        "v",
    ]


def test_a_table_keeps_the_rows_that_it_was_given():
    table = network("NOT").run(rows := np.uint8([[0], [1]]))
    rows[:] = 0
    assert list(table) == [(0, 1), (1, 0)]


def test_values_that_are_not_bits_are_shown_as_given():
    assert passing("a").run(np.uint8([[200]])).render("csv") == "a,y\n200,1\n"
    assert passing("a").run(np.float32([[0.4]])).render("csv") == "a,y\n0.4,0\n"


CLEAN = [[1, 0, 0.5], [1, 1, 1]]


@pytest.mark.parametrize(
    "text",
    [
        "a,c\n2,0.5\n3,1\n",
        "\ufeffa,c\r\n2,0.5\r\n3,1",
        "a,c\r2,0.5\r3,1\r",
        "c,note,a[0],a[1]\n.5,x,0,1\nTRUE,y,t,1.0\n",
        "a;c\n2;0,5\n3;1,000\n",
        "sep=;\na;c;;\n2;0,5;;\n;;;\n3;1;;\n",
        'a\tc\n0b10\t"0,5"\n0x3\t1\n',
        'Week 3, inputs\n\n"A", C \n 2.0 , 5e-1\n\n3,1\n\n',
        '# a,c,note\n2,0.5,"two\nlines"\n3,1,\n',
        "a[1:0],c,y\n2,0.5\n3,1,0\n",
    ],
)
def test_rows_as_people_save_them(write, text):
    assert read_rows(write(text, "r.CSV"), passing("a[1:0]", "c").inputs).tolist() == CLEAN


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,c\n2,0\n\n4,1\n", "line 4, column 'a': 4 does not fit in 2 bits"),
        ("a,c\n-1,0\n", "line 2, column 'a': -1 does not fit"),
        ("a,c\n2,\n", "line 2, column 'c': the value is missing"),
        ("a,c\n2,yes\n", "line 2, column 'c': 'yes' is not a number"),
        ("a,c\n2,nan\n", "out of range"),
        ("a,c\n2\n", "line 2 has 1 cell and the header 2"),
        ("a,c\n2,0,5\n", "line 2 has 3 cells and the header 2"),
        ("a,c,y\n2,0,5,1\n", "line 2 has 4 cells and the header 3"),
        ('a,c\n2,"1,500"\n', "ambiguous"),
        ("a,c\n010,1\n", "may be binary or decimal"),
        ("a,c\n1.2E+15,1\n", "not a plain whole number"),
        ("a\n2\n", "line 1: no value for c"),
        ("a,c,a[0]\n2,1,1\n", "input 'a[0]' is given twice"),
        ('a,c,note\n2,1,"hi\n3,1,b\n', "line 2: a quote runs on into later rows"),
        ('a,c,note\n2,1,x\n3,1,"\n0,0,"\n', "line 3: a quote runs on"),
        ("u,v\n2,1\n", "no line names the inputs"),
        (b"a,c\n2,\xff\n", "line 2 is not UTF-8"),
    ],
)
def test_bad_rows(write, text, message):
    with pytest.raises(CircuitError) as caught:
        read_rows(write(text, "r.csv"), passing("a[1:0]", "c").inputs)
    assert str(caught.value).startswith("r.csv: ")
    assert message in str(caught.value)


@pytest.mark.parametrize("command", ["run xor", "simulate serial_adder"])
def test_rows_of_long_doubles(cli, command):
    np.save("long.npy", np.longdouble([[0.25, 1]]))
    np.save("usual.npy", [[0.25, 1]])
    found, expected = (cli(f"{command} --rows {n}.npy --format csv") for n in ("long", "usual"))
    assert found == expected


def test_npy_rows(write):
    inputs = passing("a[1:0]", "c").inputs
    np.save("good.npy", CLEAN)
    assert read_rows("good.npy", inputs).tolist() == CLEAN
    np.save("narrow.npy", [[0, 1]])
    np.save("pickled.npy", np.array([[None] * 3]))
    np.save("nan.npy", [[0, 1, np.nan]])
    write("", "empty.npy")
    messages = {"narrow": "shape", "pickled": "not a whole array", "nan": r"rows\[0, 2\]"}
    for name, message in (
        messages | {"empty": "not a whole array", "absent": "cannot read"}
    ).items():
        with pytest.raises(CircuitError, match=rf"{name}\.npy: .*{message}"):
            read_rows(f"{name}.npy", inputs)


@pytest.mark.slow
@pytest.mark.parametrize("shape", [(20, 9000), (9000, 20)])
def test_real_numbers_keep_their_places_in_a_large_table(shape):
    rng = np.random.default_rng(0)
    values = rng.normal(size=shape) * 10.0 ** rng.integers(-9, 12, shape)
    table = passing(*(f"x{k}" for k in range(shape[1]))).run(values)
    expected = [[format(x, ".8g") for x in row] for row in values.tolist()]
    lines = table.render().splitlines()[2:]
    assert [line.split()[: shape[1]] for line in lines] == expected
    assert len(set(map(len, lines))) == 1
    exact = np.loadtxt(io.StringIO(table.render("csv")), delimiter=",", skiprows=1)
    assert np.array_equal(exact[:, : shape[1]], values)
