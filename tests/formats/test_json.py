import json
from pathlib import Path

import jsonschema
import networkx as nx
import pytest
from hypothesis import given
from support import circuits, column, file, gate

from thetagate.circuits import BUNDLED
from thetagate.formats import load, save, schema
from thetagate.logic import CircuitError
from thetagate.simulator import Network

HERE = Path(__file__).parents[1]


def assert_same(a, b):
    assert (a.name, a.description, a.drivers) == (b.name, b.description, b.drivers)
    for ours, theirs in (a.inputs, b.inputs), (a.outputs, b.outputs):
        assert (ours, ours.buses) == (theirs, theirs.buses)
    assert list(a.neurons()) == list(b.neurons())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "columns"),
    [
        (file({"y": {"weights": [-20, -20], "bias": 30, "inputs": ["a", "b"]}}), ["1110"]),
        (file({"y": "a ^ b"}), ["0110"]),
        (file({"y": "a"}), ["0011"]),
        (file({"y": "XOR(x[1:0])"}, inputs=["x[1:0]"]), ["0110"]),
        (file({"y": "a'b + ab'"}), ["0110"]),
        (file({"y": "F = a.b"}), ["0001"]),
        (file({"y": "y = p' b;", "p": "a b"}), ["0100"]),
        (file({"y": "ab + b", "ab": "a'"}), ["1101"]),
        (file({"y": "a.b", "a.b": "a + b"}), ["0111"]),
        (file({"y": "Σm(1)"}, inputs=["b", "a"]), ["0100"]),
        (file({"y": "y(b, a) = ΠM(1)"}), ["1101"]),
        (file({"y": "a iff b", "iff": "a"}), ["1001"]),
        (file({"y": "x[1] x[0]'"}, inputs=["x[1:0]"]), ["0010"]),
        (
            file(
                {"y": "h.a b", "h": gate("d", "a")},
                define={"d": file({"n": "~a"}, {"a": "n"}, ["a"])},
            ),
            ["0100"],
        ),
        (file({"y": gate("nOr", "p", "b"), "p": {"type": "not", "inputs": "a"}}), ["0010"]),
        (file({"y": {"type": "ONE"}}), ["1111"]),
        (file({}, {"p": "a", "q": "a"}), ["0011", "0011"]),
        (file({"y": "~a"}, {"a": "y", "y": "a"}), ["1100", "0011"]),
        (file({"s": "~a", "p": "s & b", "q": "s | b", "y": "p ^ q"}), ["1001"]),
        (file({"h": gate("half_adder", "a", "b")}, ["h.carry", "h.sum"]), ["0001", "0110"]),
        (file({"y": gate("majority:3", "a", "a", "b")}), ["0011"]),
        (file({"y": gate("AND", "a", "b")}, define={"AND": file({"y": "a | b"})}), ["0111"]),
        (file({"y": {"type": "multiplexer", "inputs": {"b": "a", "s": "b", "a": "b"}}}), ["0001"]),
        (file({"h": gate("half_adder", "a", "b"), "h.sum": "~a"}, ["h.sum"]), ["1100"]),
        (file({"h.sum": "~a", "h": gate("half_adder", "a", "b")}, ["h.sum"]), ["1100"]),
        (file({"y": "a ^ b", "y.or1": "~y"}, ["y.or1"]), ["1001"]),
        (file({"q[1:0]": "~a", "y": gate("BUF", "q[1:0]")}, ["y", "q[1:0]"]), ["1100", "1100"]),
        (file({"$true": gate("AND", "22", "1GAT(0)")}, ["$true"], ["22", "1GAT(0)"]), ["0001"]),
        (file({"y": gate("NAND", "a", "a")}), ["1100"]),
        ({"inputs": ["a", "b"], "theta": [[[-30, 20, 20]]], "outputs": ["a"]}, ["0001"]),
    ],
)
def test_spellings(write, content, columns):
    circuit = load(write(content))
    assert [column(circuit, k) for k in range(len(circuit.outputs))] == columns
    save(circuit, "saved.json")
    assert_same(load("saved.json"), circuit)
    assert nx.utils.graphs_equal(load("saved.json").graph, circuit.graph)
    for name in "c.json", "saved.json":
        jsonschema.validate(json.loads(Path(name).read_bytes()), schema())


@pytest.mark.parametrize("minus", "−–")
def test_a_minus_sign_from_a_page_is_read_and_text_is_kept(write, minus):
    neuron = {"weights": [-20, -2e-7], "bias": 10, "inputs": ["a", "b"]}
    text = json.dumps(file({"y": neuron}, description='say "-20" \\')).replace("-", minus)
    circuit = load(write(text))
    assert circuit.neuron("y").weights == (-20, -2e-7)
    assert circuit.description == f'say "{minus}20" \\'


def test_a_bundled_circuit_is_named_without_its_folder(cli):
    assert "Error: xnor: gate 'a1'" in cli("table xnor --activation linear", status=2)


def test_an_activation_ignores_letter_case(write):
    inner = file({"y": {"weights": [1, 1], "bias": -2, "inputs": ["a", "b"]}}, activation="STEP")
    gates = {"y": gate("d", "a", "activation"), "activation": "B"}
    circuit = load(write(file(gates, inputs=["a", "B"], activation="Step", define={"d": inner})))
    assert column(circuit) == "0001"
    assert circuit.neuron("y.y").activation.name == "step"


def test_ports_keep_their_order(write):
    table = Network(load(write(file({"y": "z & ~m"}, inputs=["z", "a", "m"])))).truth_table()
    assert table.render("csv").startswith("z,a,m,y\n")
    assert table["y"].tolist() == [0, 0, 0, 0, 1, 0, 1, 0]


@pytest.mark.parametrize("declared", [["x[2:0]"], ["x[0:2]"], ["x[0]", "x[2]", "x[1]"], ["x[7:5]"]])
def test_a_bus_keeps_its_value(write, declared):
    gates = {"add": {"type": "adder:3", "inputs": {"a": "x", "b[2:0]": "x"}}}
    outputs = {"twice": "add.sum", "up[0:3]": "add.sum[3:0]"}
    save(load(write(file(gates, outputs, declared))), "saved.json")
    for name in "c.json", "saved.json":
        table = Network(load(name)).table(buses=True)
        assert table["twice"].tolist() == table["up"].tolist() == (2 * table["x"]).tolist()
    first = Network(load("saved.json")).run({"x": 1})[min(load("c.json").inputs)]
    assert first.tolist() == [declared != ["x[0:2]"]]


def test_files_are_found_beside_the_file_that_names_them(write):
    write(file({"y": "a nand b"}), "parts/nand.json")
    write(file({"n": gate("nand.json", "a", "b"), "y": "~n"}), "parts/and.json")
    assert column(write(file({"y": gate("parts/and.json", "a", "b")}))) == "0001"


@pytest.mark.slow
def test_depth_needs_no_recursion(write):
    chain = {f"g{i}": gate("NOT", f"g{i - 1}") for i in range(5000, 0, -1)}
    assert column(write(file(chain, ["g5000"], ["g0"]))) == "01"
    nested = {
        f"d{i}": file({"n": "~a", "y": gate(f"d{i + 1}", "n")}, inputs=["a"]) for i in range(3000)
    }
    nested["d3000"] = file({"y": "~a"}, inputs=["a"])
    assert column(write(file({"y": gate("d0", "a")}, inputs=["a"], define=nested))) == "10"


@pytest.mark.slow
@pytest.mark.parametrize("leaf", ["adder:50000", "wide.aig", "theta"])
def test_what_deep_nesting_would_copy_is_counted_first(write, leaf):
    write(b"aig 50001 1 0 1 50000\n2\n" + b"\2\0" * 50_000, "wide.aig")
    nested = {f"d{i}": file({"y": gate(f"d{i + 1}", "a", "b")}) for i in range(3000)}
    nested["d3000"] = file({"y": gate(leaf)})
    nested["theta"] = {"inputs": [], "theta": [[[0]] * 50_000], "outputs": ["y[49999:0]"]}
    with pytest.raises(CircuitError, match=r"define 'd\d+': this needs [\d,]+ copies of neurons"):
        load(write(file({"y": gate("d0", "a", "b")}, define=nested)))


@pytest.mark.parametrize("leaf", [{"y": "a ^ b"}, {}])
def test_size_is_counted_before_subcircuits_are_expanded(write, leaf):
    twice = {
        f"d{i}": file({"p": gate(f"d{i + 1}", "a", "b"), "y": gate(f"d{i + 1}", "p", "b")})
        for i in range(60)
    }
    twice["d60"] = file(leaf, list(leaf or "a"))
    with pytest.raises(CircuitError, match="the limit is"):
        load(write(file({"y": gate("d0", "a", "b")}, define=twice)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (file({"y": gate("AND", "a", "bb")}), "gate 'y': there is no wire 'bb'; did you mean 'b'?"),
        (file({"p": "~r", "q": "~p", "r": "~q"}, ["r"]), "feedback loop p -> q -> r -> p"),
        (file({"y": "a & y"}), "feedback loop y -> y"),
        (file({"y": gate("NAD", "a")}), "gate 'y': type 'NAD' is not a gate, a known circuit or a"),
        (file({"y": gate("NOT", "a", "b")}), "gate 'y': NOT takes 1 input, not 2"),
        (file({"y": gate("half_adder", "a", "b")}), "2 outputs; choose from y.sum, y.carry"),
        (file({"y": gate("adder:2", "a", "b")}, []), "takes 4 inputs (a[1:0], b[1:0]), not 2"),
        (file({"y": {"type": "half_adder", "inputs": {"a": "a"}}}), "no value for b"),
        (file({"y": {"type": "AND", "inputs": {"a": "a"}}}), "only a subcircuit has named ports"),
        (file({"y": {"type": "AND", "input": ["a"]}}), "'input'; did you mean 'inputs'?"),
        (file({"y": {"type": "AND", "inputs": [1]}}), "gate 'y': inputs[0]: expected text"),
        (file({"y": {"weights": [1], "inputs": ["a"]}}), '"bias" is missing'),
        (file({"y": {"weights": [1, 2], "bias": 0, "inputs": ["a"]}}), "2 weights for 1 input"),
        (file({"y": {"weights": [float("nan")], "bias": 0, "inputs": ["a"]}}), "gate 'y': nan"),
        (file({"y": {"weights": [10**400], "bias": 0, "inputs": ["a"]}}), "gate 'y': inf"),
        (file({"y": "a + bb"}), "there is no wire 'bb'"),
        (file({"y": "ac + b"}), "there is no wire 'ac'"),
        (file({"y": "Σm(1) + d(2)"}), 'give them under "care"'),
        (file({"y": "y = a; z = b"}), "a gate is one equation"),
        (file({"y": "a = b"}), "for equivalence write =="),
        (file({"y": "m(1) & m(0)"}, inputs=["m[1:0]"]), "for a bit of a bus write m[0]"),
        (file({"y": "q′"}, inputs=["q", "q′"]), "q′ is both a name and syntax"),
        (
            file({}, ["a"], author="me"),
            "'author'; remove it, or put it in the circuit's \"description\"",
        ),
        (file({}, ["a"], Title="x"), '"description"'),
        (file({"y": gate("AND", "a") | {"_comment": ""}}), '"description"'),
        (file({"y": "a &"}), "gate 'y': column 4"),
        (file({"y": "x & a"}, inputs=["x[1:0]", "a"]), "names single wires, or a range"),
        (file({"y": "q'"}, inputs=["q", "q'"]), "q' is both a name and syntax"),
        (file({"y": "0 | 1"}, inputs=["0", "1"]), "0 is both a name and syntax"),
        (file({}, {"y": "a & b"}), 'name an expression under "gates"'),
        (file({}, theta=[[-30, 20, 20]]), "write a list of matrices"),
        (file({"a": "~b"}), "'a' is both an input and a gate"),
        (file({}, ["z"]), "outputs: there is no wire 'z'"),
        (file({}, ["a", "a"]), "outputs: 'a' is declared twice"),
        (file({}, ["a"], ["a", "a"]), "inputs: 'a' is declared twice"),
        (file({}, [], ["x[999999999:0]"]), "the limit is"),
        (file({}, ["a"], version=3), '"version" is 3'),
        (file({}, ["a"], gate={}), "unknown key 'gate'; did you mean 'gates'?"),
        (file({}, ["a"], define={"d": {"inputs": []}}), "define 'd': \"outputs\" is missing"),
        (file({}, ["a"], care=file({}, ["b"])), "care: give it the same inputs and outputs"),
        (file({}, theta=[[[1, 2]]]), "matrix 1, row 1: it has 2 numbers; give 3"),
        (file({}, theta=[[[1, 2, 3], [1, 2, 3]]]), "2 rows for 1 output"),
        (file({"y": "a"}, theta=[[[1, 2, 3]]]), 'leave out "gates"'),
        ('{"gates": {"y": "a", "y": "b"}}', "gates: 'y' is given twice"),
        ('{"inputs": ["a",]\n}', "no comma before a closing bracket"),
        ("{\n// adder\n}", "line 2, column 1: JSON has no comments"),
        ("{“inputs”: []}", "straight double quotes"),
        ("```json\n{}\n```", "fence of a Markdown code block"),
        ('{"inputs": ["a"]', "ends early"),
        ("", "empty"),
        ("[]", "expected an {object}, got a [list]"),
        pytest.param("[" * 100_000, "nested too deeply", id="nested"),
        (b'{\n"name": "caf\xe9"}', "line 2 is not UTF-8"),
    ],
)
def test_a_mistake_names_the_file_the_place_and_the_cause(write, content, message):
    with pytest.raises(CircuitError) as caught:
        load(write(content))
    assert str(caught.value).startswith("c.json: ")
    assert message in str(caught.value)


def test_files_that_use_each_other(write):
    write(file({"y": gate("two.json", "a", "b")}), "one.json")
    write(file({"y": gate("./one.json", "a", "b")}), "two.json")
    with pytest.raises(CircuitError, match=r"one\.json -> two\.json -> one\.json"):
        load("one.json")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_editors_save_them(write, encoding):
    text = json.dumps(file({"y": "é & b"}, inputs=["é", "b"]), ensure_ascii=False, indent="\t")
    assert column(write(text.replace("\n", "\r\n").encode(encoding), "My Circuit.JSON")) == "0001"


def test_a_file_comes_first_and_a_mistyped_one_is_an_error(write):
    Path("xor").mkdir()
    assert column("xor") == "0110"
    assert column(write(file({"y": "a & b"}), "xnor")) == "0001"
    write(file({"y": "a & b"}), "this or that.json")
    for text in "this or tat.json", "thisorthat":
        with pytest.raises(CircuitError, match=r"did you mean 'this or that\.json'"):
            load(text)
    for text in "a", "(a)", "a+b.json", "copy (1).json", "no/such", "":
        with pytest.raises(CircuitError, match=r"no such file|is not a file"):
            load(text)


@given(circuits())
def test_weights_survive_saving_exactly(tmp_path_factory, circuit):
    save(circuit, path := tmp_path_factory.mktemp("saved") / "c.json")
    assert_same(load(path), circuit)


def test_every_part_of_a_version_2_file_opens():
    """The file stands for those that users have saved: it must never be edited."""
    circuit = load(HERE / "saved" / "version2.json")
    kinds = {wire: str(neuron.activation) for wire, neuron, _ in circuit.neurons()}
    assert (circuit.input_levels, circuit.neuron("over").weights) == ((-1, 1), (0.1, 0.7))
    assert kinds["over"] == "step, levels [-1.0, 1.0], tie 0"
    assert kinds["logit"] == "linear, threshold 0.0"
    assert kinds["bipolar"] == "sigmoid, levels [-1.0, 1.0]"
    found = ["".join(map(str, bits)) for bits in Network(circuit).truth_table().to_arrays()[1].T]
    assert found == ["0001", "0111", "0111", "0001", "1100", "0101"]
    assert list(Network(circuit.care).table()["over"]) == [-1, -1, 1, 1]


def test_every_part_of_a_version_1_file_opens(tmp_path):
    """The file stands for those that users have saved: it must never be edited."""
    circuit = load(HERE / "saved" / "version1.json")
    assert (circuit.name, circuit.description) == ("everything", "One of each thing that is saved")
    assert circuit.inputs.buses == {"a": ["a[0]", "a[1]"], "b": ["b[1]", "b[0]"]}
    assert circuit.neuron("own").weights == (0.1 + 0.2, -1e-300)
    table = Network(circuit).table(buses=True)
    assert table["sum"].tolist() == (table["a"] + table["b"]).tolist()
    assert table["twice"].tolist() == [1] * 8 + [0] * 8
    assert column(circuit.care, 0) == "0" * 8 + "1" * 8
    save(circuit, tmp_path / "again.json")
    assert_same(load(tmp_path / "again.json").care, circuit.care)


def test_the_schema():
    jsonschema.Draft202012Validator.check_schema(schema())
    for path in BUNDLED.values():
        jsonschema.validate(json.loads(path.read_bytes()), schema())
    for wrong in file({"y": 3}), file({}, extra=1), {"inputs": []}:
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(json.loads(json.dumps(wrong)), schema())
