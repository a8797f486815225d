"""Whatever a port is called, its name stays text."""

import csv
import re
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from oracles import needs_yosys
from support import column

from thetagate.composer import Circuit
from thetagate.formats import load, read_rows, save
from thetagate.gates import AND, NOT
from thetagate.simulator import Network

pytestmark = pytest.mark.slow

PIECES = [*"=+-@'\",;|\\`*_~$%&#^<>[](){}!?/:. 01xTFé", "in", "out", "a[0]", "SUM(A1)", "&amp;"]
PIECES += ["\\input", "endmodule", "`include", "/*", "//", "<b>", "](u)", "--", "\xa0", "\ufeff"]
name = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join)
names = st.lists(name.map(lambda text: text.strip() or "a"), min_size=3, max_size=3, unique=True)
in_one_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def circuit_of(names):
    circuit = Circuit(names[0])
    a, b = circuit.add_inputs(*names[:2])
    circuit.add_output(names[2], circuit.add(AND, a, circuit.add(NOT, b)))
    return circuit


def rendered(names, format):
    return Network(circuit_of(names)).table().render(format)


@settings(in_one_folder, max_examples=400)
@given(names=names)
def test_csv(write, names):
    text = rendered(names, "csv")
    for separator in ",;":
        cells = next(csv.reader(text.splitlines(), delimiter=separator))
        assert not any(cell.strip().startswith(tuple("=+-@")) for cell in cells)
    circuit = circuit_of(names)
    assert read_rows(write(text, "t.csv"), circuit.inputs).tolist() == [
        [0, 0],
        [0, 1],
        [1, 0],
        [1, 1],
    ]
    save(circuit, "c.csv")
    again = load("c.csv")
    assert (again.inputs + again.outputs, column(again)) == (
        ["_" * (name in ("0", "1", "|", "||")) + name for name in names],  # these would be cells
        "0010",
    )


@settings(max_examples=300)
@given(names)
def test_markdown(names):
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(rendered(names, "markdown"))
    cells = [token.children for token in tokens if token.type == "inline"][:3]
    assert [[(part.type, part.content) for part in cell] for cell in cells] == [
        [("text", name)] for name in names
    ]


@settings(max_examples=300)
@given(names)
def test_latex(names):
    words = {"backslash": "\\", "asciicircum": "^", "asciitilde": "~", "less": "<", "greater": ">"}
    words["bar"] = "|"
    harmless = r"\\text(\w+)\{\}|\\([#$%&_{}])|\{([][*])\}|([^\\#$%&_{}^~<>|])"
    cells = rendered(names, "latex").split("\n")[1].removesuffix(" \\\\").split(" & ")
    for cell, name in zip(cells, names, strict=True):
        assert not re.sub(harmless, "", cell)
        assert re.sub(harmless, lambda m: words.get(m[1]) or m[m.lastindex], cell) == name


@needs_yosys
@settings(in_one_folder, max_examples=60)
@given(names=names)
def test_verilog_and_the_yosys_command(write, names):
    path = Path(f"{names[0].replace('/', '')}.v")
    path = path if path.suffix else Path("c.v")
    save(circuit_of(names), path)
    assert column(load(path)) == "0010"
