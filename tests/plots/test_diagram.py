import logging
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from thetagate.circuits import BUNDLED
from thetagate.composer import Circuit, from_theta
from thetagate.formats import load
from thetagate.gates import AND, NOT, ONE, Neuron
from thetagate.logic import CircuitError
from thetagate.plots import diagram, save_diagram


def dense(*sizes):
    rng = np.random.default_rng(0)
    theta = [rng.normal(0, 5, (b, a + 1)) for a, b in pairwise(sizes)]
    return from_theta([f"x[0:{sizes[0] - 1}]"], theta, [f"y[0:{sizes[-1] - 1}]"])


def tangled(seed, neurons=14):
    """Make a circuit whose wires skip levels, with outputs taken from anywhere."""
    rng = random.Random(seed)
    circuit = Circuit()
    wires = circuit.add_inputs(*(f"x{i}" for i in range(rng.randint(3, 12))))
    for index in range(neurons):
        sources = rng.sample(wires, rng.randint(0, 3))
        neuron = Neuron([rng.gauss(0, 5) for _ in sources], rng.gauss(0, 5))
        wires.append(circuit.add(neuron, *sources, name="n" * rng.randint(1, 9) + str(index)))
    for index in range(4):
        circuit.add_output(f"y{index}", rng.choice(wires))
    return circuit


def chain(length, stem="not"):
    circuit = Circuit("chain")
    (wire,) = circuit.add_inputs("x")
    for index in range(length):
        wire = circuit.add(NOT, wire, name=f"{stem}{index}")
    circuit.add_output("y", wire)
    return circuit


def conjunction(*names):
    circuit = Circuit(names[0])
    circuit.add_output(names[-1], circuit.add(AND, *circuit.add_inputs(*names)))
    return circuit


def drawn(circuit, inches=(16, 12), **options):
    figure = Figure(figsize=inches)
    FigureCanvasAgg(figure)
    return diagram(circuit, figure.add_subplot(), **options)


def texts(ax):
    return [text.get_text() for text in ax.texts]


def places(ax, label):
    return [text.get_position() for text in ax.texts if text.get_text() == label]


def paths(ax, *labels):
    return [p for c in ax.collections if c.get_label() in labels for p in c.get_paths()]


def outlines(ax):
    return paths(ax, "_input", "_neuron", "_bias", "_box")


def svg_texts(circuit, folder):
    save_diagram(circuit, folder / "picture.svg")
    return [e.text for e in ElementTree.parse(folder / "picture.svg").iterfind(".//{*}text")]


SMALL = {
    **{name: load(name) for name in BUNDLED},
    "2-8-1": dense(2, 8, 1),
    **{f"tangled {seed}": tangled(seed) for seed in range(6)},
}
STEEP = {"adder:12": load("adder:12"), "MAJ:40": load("MAJ:40"), "tangled": tangled(9, 130)}


@pytest.mark.slow
@pytest.mark.parametrize("name", SMALL | STEEP)
@pytest.mark.parametrize("options", [{"labels": "all"}, {"collapse": True}], ids=str)
def test_no_wire_passes_through_a_neuron(name, options):
    circuit = (SMALL | STEEP)[name]
    ax = drawn(circuit, **options)
    wires = paths(ax, "_wires")
    if "labels" in options:
        assert len(wires) >= circuit.wire_count
        assert len(outlines(ax)) >= len(circuit.graph)
    # The ends are left out: they touch the wire's own neurons.
    along = np.linspace(0, 1, 300)[1:-1]
    corners = [wire.vertices for wire in wires]
    xs = [points[0, 0] + along * np.ptp(points[:, 0]) for points in corners]
    samples = np.vstack(
        [np.c_[x, np.interp(x, *points.T)] for x, points in zip(xs, corners, strict=True)]
    )
    for outline in outlines(ax):
        near = samples[abs(samples[:, 1] - outline.vertices[:, 1].mean()) < 30]
        assert not outline.contains_points(near).any()


@pytest.mark.slow
@pytest.mark.parametrize("name", SMALL)
@pytest.mark.parametrize("view", ["all", "lit", "lit boxes"])
def test_every_label_is_written_clear_of_the_others(name, view):
    circuit = SMALL[name]
    lit = {"row": dict.fromkeys(circuit.inputs, 1), "collapse": "boxes" in view}
    ax = drawn(circuit, **({"labels": "all"} if view == "all" else lit))
    ax.figure.draw_without_rendering()
    to_data = ax.transData.inverted()
    boxes = [text.get_window_extent().transformed(to_data) for text in ax.texts]
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)
    assert all(ax.viewLim.contains(*corner) for box in boxes for corner in box.corners())

    weights = [view == "all" and text[0] in "−0123456789" for text in texts(ax)]
    assert sum(weights) == (circuit.wire_count + circuit.neuron_count) * (view == "all")
    shapes = outlines(ax)
    for box, is_weight in zip(boxes, weights, strict=True):
        # A name may be inside an outline but not across it, and a weight may be neither.
        assert not any(shape.intersects_bbox(box, filled=is_weight) for shape in shapes)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["xnor", "full_adder", "tangled 0", "tangled 1"])
def test_following_the_wires_gives_back_the_circuit(name):
    circuit = SMALL[name]
    ax = drawn(circuit, labels="all")
    wires = [wire.vertices for wire in paths(ax, "_wires")]

    def unit_at(point):
        shape = min(outlines(ax), key=lambda s: np.hypot(*(s.vertices - point).T).min())
        return next(t.get_text() for t in ax.texts if shape.contains_point(t.get_position()))

    def origin(wire):
        feeders = [other for other in wires if np.allclose(other[-1], wire[0])]
        return origin(feeders[0]) if feeders else unit_at(wire[0])

    found = {}
    for text in ax.texts:
        if text.get_text()[0] in "−0123456789":
            x, y = text.get_position()
            y += 0.365 * text.get_fontsize()  # from its baseline to its middle
            wire = min(wires, key=lambda w: abs(np.interp(x, *w.T, np.inf, np.inf) - y))
            found[origin(wire), unit_at(wire[-1])] = float(text.get_text().replace("−", "-"))
    expected = {(a, b): weight for a, b, weight in circuit.graph.edges(data="weight")}
    expected |= {("+1", wire): neuron.bias for wire, neuron, _ in circuit.neurons()}
    assert found == pytest.approx(expected, rel=0.005)


def test_text_shrinks_with_the_axes():
    ax = drawn(load("xnor"), inches=(8, 6))
    widths = []
    for inches in [(8, 6), (4, 3)]:
        ax.figure.set_size_inches(inches)
        ax.figure.draw_without_rendering()
        widths.append(sum(text.get_window_extent().width for text in ax.texts))
    assert widths[1] == pytest.approx(widths[0] / 2, rel=0.1)


@pytest.mark.slow
def test_columns_follow_depth_when_gates_are_listed_last_first(tmp_path):
    (tmp_path / "c.json").write_text(
        '{"inputs": ["x"], "outputs": {"y": "p"},'
        ' "gates": {"p": "q & x", "q": "~r", "r": "~x", "s": "~x"}}'
    )
    ax = drawn(load(tmp_path / "c.json"))
    x, r, s, q, p, y = (places(ax, name)[0][0] for name in "xrsqpy")
    assert x < r == s < q < p < y


@pytest.mark.parametrize(
    "name", ["full_adder", "seven_segment", *(f"tangled {s}" for s in range(6))]
)
def test_inputs_are_in_port_order_from_the_top(name):
    ax = drawn(SMALL[name])
    heights = [min(places(ax, port))[1] for port in SMALL[name].inputs]
    assert heights == sorted(heights, reverse=True)


def test_a_dense_net_keeps_the_order_of_its_matrices():
    ax = drawn(dense(2, 8, 3))
    for names in [f"h1_{i + 1}" for i in range(8)], ["y[0]", "y[1]", "y[2]"]:
        heights = [places(ax, name)[0][1] for name in names]
        assert heights == sorted(heights, reverse=True)


def test_xnor_reads_as_in_the_textbook(tmp_path):
    words = "xnor x1 x2 +1 +1 a1 AND a2 NOR h OR h −30 20 20 10 −20 −20 −10 20 20"
    key = ["positive weight", "negative weight"]
    assert sorted(svg_texts(load("xnor"), tmp_path)) == sorted(words.split() + key)


def test_signs_differ_in_colour_and_in_dashes():
    ax = drawn(from_theta(["a", "b", "c", "d"], [[[-0.0, 0.012345, -7.31846, 1234.5, 2e9]]], ["y"]))
    assert {"−7.32", "0.0123", "0", "1234", "2e+09", "zero weight"} <= set(texts(ax))
    pens = {to_hex(c.get_color()[0]): c for c in ax.collections if c.get_label() == "_wires"}
    colour = {text.get_text(): to_hex(text.get_color()) for text in ax.texts}
    negative, zero, positive = (pens[colour[label]] for label in ("−7.32", "0", "1234"))
    assert [len(pen.get_paths()) for pen in (negative, zero, positive)] == [1, 1, 3]
    assert len({str(pen.get_linestyle()) for pen in (negative, zero, positive)}) == 3


@pytest.mark.parametrize("hidden", [[1, 5, 0], [1, 0, 0]])
def test_wires_of_weight_zero_are_left_out(hidden):
    ax = drawn(from_theta(["a", "b"], [[hidden, [2, 0, 0]], [[3, 0, 4]]], ["y"]))
    assert not {"0", "zero weight"} & set(texts(ax))
    wires = sum(len(c.get_paths()) for c in ax.collections if c.get_label() == "_wires")
    assert wires == 3 + 1 + bool(hidden[1]) + 1  # the biases, the other weights, and the output


def test_outputs_may_be_inputs_or_share_a_wire():
    circuit = Circuit()
    a, _ = circuit.add_inputs("a", "unused")
    circuit.add_output("p", a)
    circuit.add_output("q", a)
    ax = drawn(circuit)
    assert sorted(texts(ax)) == ["a", "circuit", "p", "q", "unused"]
    assert len(paths(ax, "_wires")) == 2


def test_a_constant_has_only_its_bias():
    circuit = Circuit("c")
    circuit.add_output("y", circuit.add(ONE, name="k"))
    assert sorted(texts(drawn(circuit))) == ["+1", "10", "ONE", "c", "k", "positive weight", "y"]


def test_an_empty_circuit_has_only_its_title():
    assert texts(drawn(Circuit("empty"))) == ["empty"]


def test_awkward_names_read_exactly(tmp_path):
    names = ["d<0>", "r&s", "$x_1$", 'a"b', "\\N", "}", "θ₁", "入力", "इनपुट", "$\\frac$"]
    assert set(names) <= set(svg_texts(conjunction(*names), tmp_path))


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".png", ".pdf"])
def test_a_missing_glyph_gives_one_notice_and_no_warning(suffix, tmp_path, caplog):
    caplog.set_level(logging.INFO, "thetagate")
    save_diagram(conjunction("入力", "𓀀𒀀𗀀", "🙂"), tmp_path / f"picture{suffix}")
    assert [record.getMessage()[:21] for record in caplog.records] == ["no installed font has"]


def test_long_names_are_cut_in_the_middle():
    ax = drawn(conjunction("start" + "x" * 5000 + "1", "start" + "x" * 5000 + "2"))
    assert {"startxxxxxxx…xxxxxxxxxx1", "startxxxxxxx…xxxxxxxxxx2"} <= set(texts(ax))
    assert ax.viewLim.width < 1000


@pytest.mark.parametrize("name", ["adder:16", "parity:12:count", "adder:4", "seven_segment"])
def test_too_many_weights_are_left_off_with_a_note(name, caplog):
    caplog.set_level(logging.INFO, "thetagate")
    circuit = load(name)
    labels = texts(drawn(circuit))
    assert set(circuit.graph) <= set(labels)
    assert "20" not in labels
    assert "left off" in caplog.messages[0]
    assert "weights and biases are left off" in labels


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: load("multiplier:40"), "400 neurons"),
        (lambda: load("majority:500"), "128 inputs"),
        (lambda: load("decoder:8"), "128 outputs"),
        (lambda: dense(2, 200, 1), "128 neurons in a level"),
        (lambda: load("AND:100"), "64 wires into one neuron"),
        (lambda: dense(40, 40, 1), "1,200 wires"),
        (lambda: chain(300), "50 levels"),
        (lambda: load("adder:46"), "3,000 skips"),
        (lambda: chain(45, "W" * 20), "110 inches"),
    ],
)
def test_large_circuits_get_an_overview(make, reason, caplog):
    caplog.set_level(logging.INFO, "thetagate")
    circuit = make()
    ax = drawn(circuit)
    (notice,) = caplog.messages
    assert "overview" in notice
    assert reason in notice
    assert notice in texts(ax)
    bars = [path.get_extents() for gate in ax.collections for path in gate.get_paths()]
    area = sum(bar.height * np.ceil(round(bar.width, 6)) for bar in bars)
    assert area == pytest.approx(circuit.neuron_count)


def test_an_overview_may_have_no_neurons(tmp_path):
    circuit = Circuit()
    circuit.add_output("y[199:0]", *circuit.add_inputs("x[199:0]"))
    assert "200 inputs, 200 outputs, 0 neurons, 0 wires, 0 levels" in svg_texts(circuit, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("suffix", "start"), [(".svg", b"<?xml"), (".PNG", b"\x89PNG"), (".Pdf", b"%PDF")]
)
def test_the_same_circuit_gives_the_same_bytes(suffix, start, tmp_path, monkeypatch):
    first, second = tmp_path / f"first{suffix}", tmp_path / f"second{suffix}"
    save_diagram(load("full_adder"), first)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    save_diagram(load("full_adder"), second)
    assert first.read_bytes().startswith(start)
    assert first.read_bytes() == second.read_bytes()


@pytest.mark.parametrize("name", ["picture.jpg", "picture"])
def test_other_suffixes_are_refused(name, tmp_path):
    with pytest.raises(CircuitError, match=r"\.svg, \.png or \.pdf"):
        save_diagram(load("xnor"), tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_failure_leaves_the_old_file(tmp_path, monkeypatch):
    def fail(self, stream, **options):
        stream.write(b"half")
        raise KeyboardInterrupt

    (path := tmp_path / "picture.svg").write_text("old")
    monkeypatch.setattr(Figure, "savefig", fail)
    with pytest.raises(KeyboardInterrupt):
        save_diagram(load("xnor"), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.slow
def test_threads_may_save_at_once(tmp_path):
    def save(number):
        save_diagram(load("full_adder"), path := tmp_path / f"{number}.svg")
        return path.read_bytes()

    before, alone = matplotlib.rcParams.copy(), save("alone")
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(save, range(12))) == {alone}
    assert matplotlib.rcParams.copy() == before


def test_global_settings_are_unchanged(tmp_path):
    with matplotlib.rc_context({"svg.hashsalt": "mine", "figure.constrained_layout.use": True}):
        before = matplotlib.rcParams.copy()
        drawn(load("xnor"))
        save_diagram(load("xnor"), tmp_path / "picture.svg")
        assert matplotlib.rcParams.copy() == before


@pytest.mark.slow
def test_only_a_diagram_without_axes_uses_pyplot(tmp_path):
    script = """
import sys
from thetagate.formats import load
from thetagate.plots import save_diagram
save_diagram(load("xnor"), "picture.png")
assert "matplotlib.pyplot" not in sys.modules
import matplotlib
matplotlib.use("agg")
ax = load("xnor").plot()
assert matplotlib.pyplot.get_fignums() == [ax.figure.number]
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
