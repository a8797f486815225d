import logging

import pytest
from support import column

from thetagate.formats import load
from thetagate.logic import CircuitError


def made(write, suffix, text):
    """A slash between spaces stands for a line break."""
    return write(text if isinstance(text, bytes) else text.replace(" / ", "\n"), f"c.{suffix}")


def columns(circuit):
    """Return each output's column, with a dash wherever it does not count."""
    result = []
    for k in range(len(circuit.outputs)):
        counts = column(circuit.care, k) if circuit.care else "1" * 2 ** len(circuit.inputs)
        result.append(
            "".join(b if c == "1" else "-" for b, c in zip(column(circuit, k), counts, strict=True))
        )
    return " ".join(result)


AB = "INPUT(a) / INPUT(b) / OUTPUT(y) / "
BLIF = ".model m / .inputs a b / .outputs y / "
PLA = ".i 2 / .o 1 / "
GOOD = [
    ("bench", AB + "y = nand(p, b) / p = BUFF(a)", "1110"),
    ("bench", AB + "y = LUT 0x2 ( a, b )", "0010"),
    ("bench", AB + "y = XOR(a, b, k) / k = vdd", "1001"),
    (
        "bench",
        AB + "y = NXOR(a, a) / OUTPUT(a) / OUTPUT(y) / OUTPUT(z) / z = gnd",
        "1111 0011 1111 0000",
    ),
    ("bench", AB + "INPUT(c) / y = MUX(a, b, c)", "00110101"),
    ("bench", "INPUT(a) / OUTPUT(q) / q = DFF(d) / d = XOR(a, q)", "0101 0110"),
    ("bench", "INPUT(1GAT(0)) / INPUT(a[1:0]) / OUTPUT(22) / 22 = OR(1GAT(0), a[1:0])", "0111"),
    ("bench", b"\xef\xbb\xbf# caf\xe9\r\ninput (a)\r\noutput(y)\r\n\ty=not(a) # \xff", "10"),
    ("blif", ".names a b y / 11 0", "1110"),
    ("blif", BLIF + ".names a b \\ # both / y / 1\\ / 0 1 / 01 1 / .end", "0110"),
    ("blif", ".outputs p q / .outputs r / .names p / .names q / 1 / .names r / 0", "0 1 0"),
    ("blif", BLIF + ".default_input_arrival 0 0 / .area 2 / .names a a y / 10 1", "0000"),
    (
        "blif",
        BLIF + ".names a b y / 11 1 / .exdc / .inputs a b / .outputs y / .names a b y / 01 1",
        "0-01",
    ),
    (
        "blif",
        ".inputs d / .outputs q / .latch d q re clk 3 / .latch q r",
        "00110011 00001111 00110011",
    ),
    (
        "blif",
        BLIF
        + ".subckt two o=t i=a j=t p=u / .subckt two i=u j=b o=v p=w / .names v w y / 01 1 / .end"
        " / .model two / .inputs i j / .outputs o p"
        " / .names i t / 0 1 / .conn t o / .names j p / 0 1",
        "0010",
    ),
    ("blif", BLIF + ".subckt inv i=a o=y / .model inv / .names i o / 0 1", "1100"),
    ("aag", "aag 1 1 0 2 0 / 2 / 0 / 1", "00 11"),
    ("aag", "aag 9 2 0 3 2 / 18 / 4 / 7 / 6 / 19 / 6 11 1 / 10 19 5", "1000 0111 1100"),
    ("aag", b"aag 2 1 1 1 0 0 0\r\n2\r\n4 3 4\r\n5\r\ni0 my input\r\nc\r\n\0\xff", "1010 1100"),
    ("aig", b"aig 7 2 0 1 5\n15\n\2\2\2\2\2\2\2\2\x0a\2", "1110"),
    ("pla", "A title / " + PLA + "1-|1 # one / 2 / 1 4 / .e / 00 1", "0111"),
    ("pla", PLA + ".p 9 / 11 1 / .e", "0001"),
    ("pla", PLA + ".type f / 1- 1 / 0- -", "0011"),
    ("pla", PLA + "1- 1 / -1 - / 00 0", "0-1-"),
    ("pla", PLA + ".type fr / 11 1 / 0- 0 / 10 ~", "00-1"),
    ("pla", PLA + ".type fdr / 11 1 / 0- 0 / 10 2", "00-1"),
    ("pla", PLA + ".type r / 11 0 / 00 1 / 01 -", "1110"),
    ("pla", PLA + ".type dr / .phase 0 / 11 0 / 00 -", "-110"),
    ("pla", PLA + "#.phase 0 / .p 2 / 00 1 / 11 1 / .e", "0110"),
    ("pla", "#.phase 01 / .i 2 / .o 2 / 11 11 / 00 -0", "-110 0001"),
    ("pla", PLA + ".type fr / #.phase 0 # by -epos / 11 1 / 0- 0", "11-0"),
    ("pla", PLA + ".type r / #.phase 0 / 11 0", "0001"),
    ("pla", PLA + ".phase 0 / # .phase 0 / #.phased / 11 1", "0001"),
    ("pla", PLA + "01 1 10 1", "0110"),
    ("pla", PLA + ".p 2 / 0111 / 01", "0110"),
    ("truth", "0010 / 1000", "0010 0001"),
    ("csv", "a,b,y / 1,1,T / 0,0,false / 1,0,F / 0,1,?", "0-01"),
    ("csv", "Week 3 /  / a;b;;y;z / 1;x;;1;0 / ;;;; / 0;0;;0;1", "0-11 1-00"),
    ("csv", "a\tb\t|\ty / 0\t-\t|\t1 / 0\t1\t|\tx / 1\t1\t|\t0", "11-0"),
    ("csv", "Output,Inputs, / y,a,b / 1,0,1 / 0,1,1", "-1-0"),
    ("csv", '\ufeffx,"f"\r\n0,1\r\n1,0\r\n', "10"),
    ("csv", "#,a,b,y,Remarks / 1,0,0,1.00,ok / 2,0,1,0E+00, / 3,1,0,0,see / 4,1,1,1,", "1001"),
    ("csv", ",a,b,y / 0,0,0,1, good / 1,0,1,x / 2,1,0,0 / 3,1,1,1", "1-01"),
    ("csv", "A,B,Y / in,in,out / 0,0,0 / 0,1,1", "01--"),
    ("bench", "INPUT(a) / OUTPUT(q) / q = DFFRSE( a, gnd, gnd, gnd, gnd )", "0101 0011"),
    ("csv", "in,out / x,f / 1,0", "-0"),
    ("csv", "in,out / 0,1 / 1,0", "10"),
]


@pytest.mark.parametrize(("suffix", "text", "expected"), GOOD)
def test_known_answers(write, suffix, text, expected):
    assert columns(load(made(write, suffix, text))) == expected


@pytest.mark.parametrize(
    ("suffix", "text", "message"),
    [
        ("bench", AB + "y = AND(a, c)", "line 4: wire 'c' is undriven"),
        ("bench", AB, "line 3: wire 'y' is undriven"),
        ("bench", AB + "y = AND(a, b", "line 4: 'y = AND(a, b' is not of the form"),
        ("bench", AB + "y = AND(a, )", "line 4: a name is missing"),
        ("bench", AB + "y = AND", "line 4: AND has no inputs"),
        ("bench", AB + "y = AOI21(a, b)", "line 4: there is no gate 'AOI21'"),
        ("bench", AB + "y = LUT 0x1f (a, b)", "line 4: this LUT needs a table of 4 bits"),
        ("bench", AB + "y = NOT(a) / y = NOT(b)", "line 5: 'y' is driven twice, first at line 4"),
        ("bench", AB + "y = NOT(p) / p = NOT(y)", "line 4: feedback loop y -> p -> y"),
        ("bench", "# nothing", "line 1: the file holds no circuit"),
        ("blif", BLIF + ".names a b y / 11 1 / 00 0", "line 6: rows of one .names must all"),
        ("blif", BLIF + ".names a b y / 11 1 / 0", "line 6: this row must be 2 of"),
        ("blif", BLIF + ".names a b \\", "line 4: the file ends in a continued line"),
        ("blif", BLIF + ".names a b \\\n", "line 4: the file ends in a continued line"),
        ("blif", BLIF + ".names a b y", "line 4: the file ends at a .names with no rows"),
        ("blif", BLIF + ".gate nand2 A=a B=b O=y", "line 4: .gate is a library-mapped gate"),
        (
            "blif",
            BLIF + ".start_kiss / .i 2 / 00 a b 1",
            "line 6: a state table starts with its sizes",
        ),
        ("blif", BLIF + ".subckt n a=a", "line 4: there is no model 'n'"),
        ("blif", BLIF + ".subckt m a=a b=b y=y", "line 1: these models use each other: m -> m"),
        ("blif", BLIF + ".subckt n z=y / .model n / .outputs o", "line 4: n has no port 'z'"),
        (
            "blif",
            BLIF + ".subckt n o=y / .model n / .inputs i / .outputs o / .conn i o",
            "undriven",
        ),
        ("blif", BLIF + ".search gone.blif", "line 4: there is no file 'gone.blif'"),
        (
            "blif",
            BLIF + ".names $undef / .names $undef y / 1 1",
            "line 5: wire '$undef' is undriven",
        ),
        ("blif", BLIF + ".names a / 1", "line 4: 'a' is driven twice, first at line 2"),
        ("blif", BLIF + ".nam", "line 4: .nam is not a BLIF command"),
        ("aag", "aag 1 1 0 1 0 / 2 / 8", "line 3: literal 8 is too high: none is above 3"),
        ("aag", "aag 3 1 0 1 1 / 2 / 6 / 6 2 4", "line 4: literal 4 is undriven"),
        ("aag", "aag 3 2 0 1 1 / 2 / 4 / 6", "line 5: the file ends"),
        ("aag", "aag 2 0 0 1 2 / 2 / 2 4 1 / 4 2 1", "line 3: feedback loop"),
        ("aag", "aag 1 2 0 0 0 / 2 / 2", "line 3: literal 2 is odd, constant or already defined"),
        ("aag", "aag 1 1 0 0 0 0 0 1 / 2", "line 1: justice properties"),
        ("aag", "aag 2 1 0 1 0 / 2 / 2 / 4 2 2", "line 4: '4 2 2' names no input"),
        ("aig", "aig 999999999 0 0 0 999999999", "line 1: this needs 999,999,999 neurons"),
        ("aig", b"aig 3 2 0 1 1\n6\n\2", "line 3 (binary): the file ends after 0 of its 1 ANDs"),
        ("aig", b"aig 3 2 0 1 1\n6\n\2\x09", "line 3 (binary): AND 1 reads no earlier literal"),
        ("pla", PLA + "11 1 / 0", "line 4: the last cube has only 1 of its 3"),
        ("pla", PLA + "1x 1", "line 3: a cube is 2 and then 1"),
        (
            "pla",
            PLA + ".type fr / 1- 1 / 00 0 / -1 0",
            "line 4 makes 'z0' 1 where line 6 makes it 0",
        ),
        (
            "pla",
            f".i 30 / .o 1 / .type fr / {'1' * 30} 0 / 1{'-' * 29} 1",
            "line 5 makes 'z0' 1 where",
        ),
        ("pla", PLA + ".ilb a", "line 3: .ilb has 1 names"),
        ("pla", ".mv 3 2 4", "line 1: .mv is for multi-valued"),
        ("pla", PLA + "#.phase 01 / 11 1", "line 3: #.phase takes a 1 for each output"),
        ("pla", PLA + "#.phase 0 / #.phase 1", "line 4: #.phase is given twice"),
        ("pla", PLA + ".invert 1 / 11 1", "line 3: .invert is not a PLA command"),
        ("pla", PLA + ".p 2 / 11 1", "line 3: .p gives 2 cubes, but there are 1; if the file is"),
        ("pla", ".i 5 / .o 1 / .p 2 / 01 1 / 10 1 / .e", "line 3: .p gives 2 cubes, but there"),
        ("pla", ".i 1 / .o 1 / 000 1 / 011 1", "line 3: this cube does not have the 2"),
        ("pla", ".i 3 / .o 1 / 00 1 / 01 1 / 10 1 / 11 1", "line 3: this cube does not have the 4"),
        ("pla", b".i 1\n.o 1 # caf\xe9\n.ob caf\xe9", "line 3: this is not UTF-8"),
        ("pla", "11 1", "line 1: give .i and .o"),
        ("truth", "0110 / 011", "line 2: the line has 3 digits"),
        ("truth", "0x6", "line 1: a .truth file holds only 0 and 1"),
        ("csv", "a,,y / 0,,1 / x,,0", "line 2 makes 'y' 1 where line 3 makes it 0"),
        ("csv", "a,b,y / 0,0,1 / 0,1,1 / 1,1,0", "as in --inputs A,B"),
        ("csv", "a,y / 0,1 / 1,2", "line 3, column 'y': '2' is not a bit"),
        ("csv", "a,y / 0,2 / 1,1", "line 2, column 'y': '2' is not a bit"),
        ("csv", "a,y / 0,1 / 1", "line 3, column 'y': the cell is empty"),
        ("csv", "a,y / 0,1 / 1,0,1", "line 3: there is a value in a column with no name"),
        ("csv", "a,y,z / 0,1,yes / 1,0,no", "line 2, column 'z': 'yes' is not a bit"),
        ("csv", "a,b,y / 0,0,1,1 / 0,1,x / 1,0,1", "line 2: there is a value in a column with no"),
        ("csv", "a,a,,y / 0,0,,1", "line 1: two inputs are named 'a'"),
        ("csv", "A,B,Y / O,O,O / 0,1,1 / 1,0,1 / 1,1,0", "line 2, column 'A': 'O' is not a bit"),
        ("pla", ".i 3 / .o 1 / 000 1 / 01 1 / 100 1 / .e", "line 4: this cube does not have the 4"),
        ("blif", BLIF + ".names y / .exdc / .names a yy / 1 1", "line 6: .exdc drives 'yy'"),
        ("blif", BLIF + ".latch a y banana clk 9", "line 4: a latch is"),
        ("aag", "aag 2 1 1 1 0 / 2 / 4 2 3 / 4", "line 3: a latch resets to 0, 1 or"),
        ("csv", "0,0,0 / 0,1,1", "as in --inputs A,B"),
        ("dot", "", "can be written, but not read"),
    ],
)
def test_a_mistake_names_the_file_and_the_line(cli, write, suffix, text, message):
    name = made(write, suffix, text)
    error = cli(f"table {name}", status=2)
    assert error.startswith(f"Error: {name}: ")
    assert message in error


def test_ports_and_notices(write, caplog):
    caplog.set_level(logging.INFO, "thetagate")
    text = "INPUT(a) / OUTPUT(y) / OUTPUT(y) / q[1] = DFF(y) / y = AND(a, q[1])"
    circuit = load(made(write, "bench", text))
    assert (circuit.inputs, circuit.outputs) == (["a", "q[1]"], ["y", "y_2", "q_next[1]"])
    load(made(write, "csv", "a,b,y / 0,0,0 / 0,1,1"), inputs="a,b")
    load(made(write, "csv", "a,y / 0,0 / 1,1"))
    for notice in "Renamed y to y_2", "leaves out 2 rows", "Taking a as the inputs":
        assert notice in caplog.text


def test_naming_a_tables_columns(cli, write):
    write("y,note,b,a\n1,x y,0,1\n0,z,1,1\n", "t.csv")
    assert columns(load("t.csv", inputs=["a", "b"], outputs=["y"])) == "--10"
    assert cli("table t.csv --inputs b --outputs y --format csv") == "b,y\n0,1\n1,0\n"
    write('A,"f(A,B)",B\n0,1,1\n', "t.csv")
    assert "Inputs:  A, B" in cli("show t.csv --outputs 'f(A,B)'")
    write("a,b,y\n0,0,1\n0,1,0\n", "t.csv")
    assert "Inputs:  a, b" in cli("show t.csv --outputs y")


def test_searched_files_nest_and_may_repeat(write):
    write(".model inv\n.inputs i\n.outputs o\n.names i o\n0 1\n.search buf.blif", "lib/inv.blif")
    write(
        ".model buf\n.inputs i\n.outputs o\n.subckt inv i=i o=t\n.subckt inv i=t o=o\n"
        ".search inv.blif",
        "lib/buf.blif",
    )
    assert (
        column(made(write, "blif", ".search lib/buf.blif / " + BLIF + ".subckt buf i=b o=y"))
        == "0101"
    )
    assert (
        column(
            write(
                {
                    "inputs": ["a"],
                    "gates": {"y": {"type": "lib/inv.blif", "inputs": ["a"]}},
                    "outputs": ["y"],
                }
            )
        )
        == "10"
    )


def test_subcircuits_are_counted_before_they_are_expanded(write):
    text = "".join(f".model m{k}\n.subckt m{k + 1}\n.subckt m{k + 1}\n" for k in range(60))
    with pytest.raises(CircuitError, match="the limit is"):
        load(write(text + ".model m60\n", "c.blif"))


@pytest.mark.parametrize(
    ("suffix", "text", "neurons"),
    [
        ("aag", "aag 4 2 0 1 2 / 2 / 4 / 9 / 6 3 4 / 8 7 5", 2),
        ("blif", ".names a b c y / 11- 1 / 1-1 1 / -11 1", 1),
        ("blif", ".names a b c y / 1-- 1 / -01 1", 1),
        ("blif", ".names a b y / 10 1 / 01 1", 3),
        ("bench", AB + "y = NOT(p) / p = AND(a, b)", 2),
        ("pla", PLA + "01 1 / 10 1 / 11 -", 1),
        ("pla", ".i 3 / .o 2 / 11- 11 / 00- 10 / 0-0 01", 5),
        ("pla", f".i 14 / .o 1 / {'1' * 14} 1 / {'1' * 13}0 1", 3),
    ],
)
def test_networks_are_small(write, suffix, text, neurons):
    assert load(made(write, suffix, text)).neuron_count == neurons


def test_the_phase_of_a_wide_cover(write):
    text = f".i 13 / .o 1 / #.phase 0 / {'1' * 13} 1 / {'0' * 13} 1"
    assert column(made(write, "pla", text)) == f"0{'1' * 8190}0"
