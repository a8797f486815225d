import re
from base64 import b64decode
from functools import cache
from pathlib import Path
from threading import Thread
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from matplotlib.text import Text

from thetagate.base.errors import notices, notices_about, notices_reworded
from thetagate.composer import Circuit
from thetagate.gates import AND, OR, Neuron
from thetagate.logic import CircuitError
from thetagate.training import retrain


@cache
def xnor():
    return retrain("xnor", runs=40, epochs=300)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def words(artist):
    return [text.get_text() for text in artist.findobj(Text) if text.get_visible()]


def svg_words(svg):
    return [node.text for node in ElementTree.fromstring(svg).findall(".//{*}text")]


def labelled(artists, label):
    return [artist for artist in artists if artist.get_label() == label]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "start"),
    [("r.png", b"\x89PNG"), ("r.PDF", b"%PDF"), ("r.svg", b"<?xml"), ("r.html", b"<!doctype")],
)
def test_the_command_writes_each_format(cli, name, start):
    assert "its own wiring" in cli(f"retrain xnor --runs 4 --epochs 50 --report {name}")
    assert Path(name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--report r.jpg", "end it in .html, .pdf, .svg or .png"),
        ("--report nowhere/r.png", "there is no folder"),
        ("--report r.html -o r.html", "also uses that file"),
        ("--report c.svg", "also uses that file"),
    ],
)
def test_a_bad_destination_is_refused_before_training(cli, write, options, message):
    write({"inputs": ["a"], "gates": {"y": "~a"}, "outputs": ["y"]}, "c.svg")
    assert message in cli(f"retrain c.svg --runs 0 {options}", 2)  # training would refuse 0 runs


def test_each_curve_ends_where_its_run_stopped():
    ax = Figure().add_subplot()
    assert xnor().plot(ax) is ax
    for result, lines in zip(xnor().results, labelled(ax.collections, "_runs"), strict=True):
        ends = [curve[-1] for curve in lines.get_segments()]
        np.testing.assert_allclose(ends, np.c_[result.each.epochs, result.each.losses])
        (median,) = labelled(ax.lines, result.title)
        assert median.get_xdata()[-1] == np.sort(result.each.epochs)[20]


def test_bars_show_the_shares_and_the_census():
    results, ax = xnor().results, xnor().plot(kind="success")
    assert [bar.get_width() for bar in ax.containers[1]] == [r.solved / 40 for r in results]
    intervals = [tuple(line.get_xdata()) for line in labelled(ax.lines, "_interval")]
    assert intervals == [result.interval for result in results]
    ax = xnor().plot(kind="census")
    assert sum(bar.get_width() for bar in ax.containers[1]) == pytest.approx(1)
    assert "hand-set: OR(AND(x1, x2), NOR(x1, x2))" in words(ax)
    with pytest.raises(CircuitError, match="did you mean 'loss'"):
        xnor().plot(kind="losses")


def test_a_weak_hand_set_network_has_its_wrong_rows_marked():
    _, surface, table, *_ = retrain("xnor", scale=0.1, runs=4, epochs=50).plot().axes
    assert [line.get_marker() for line in labelled(surface.lines, "_row")] == list("osso")
    assert [word for word in words(table) if "." in word][:4] == ["0.64", "0.52", "0.52", "0.64"]
    assert "2 of 4 rows wrong" in words(table)
    assert len(labelled(table.collections, "_wrong")[0].get_paths()) == 2


@pytest.mark.slow
def test_a_sampled_report_marks_the_targets_own_rows():
    figure = retrain("adder:8", sample=20, scale=0.01, runs=2, epochs=5).plot()
    for surface in figure.axes[1], figure.axes[4]:
        place = int(surface.get_title("left")[4])
        axes = [int(label[2]) for label in (surface.get_xlabel(), surface.get_ylabel())]
        sums = [(x << axes[0]) + (y << axes[1]) for x in (0, 1) for y in (0, 1)]
        assert [text.get_text() for text in surface.texts][:4] == [
            str(s >> place & 1) for s in sums
        ]


def points(write):
    rows = np.random.default_rng(0).normal(size=(30, 3))
    lines = [f"{a},{b},{c},{int(a > b)}" for a, b, c in rows]
    return write("\n".join(["x1,x2,x3,out", *lines]), "points.csv")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("circuit", "options", "expected"),
    [
        ("NOT", {"epochs": 200}, "A census takes hidden neurons"),
        ("xor", {"hidden": [0]}, "NOT solved after 20 epochs"),
        ("xor", {"init": "keep", "tolerance": 0, "epochs": 0}, "after 0 epochs"),
        ("xor", {"optimizer": "gd", "rate": [0.1, 1, 3, 10, 1e30]}, "wiring, rate 1e+30"),
        ("decoder:4", {"holdout": 0.25}, "of 12 rows wrong; 8 shown"),
        ("adder:12", {"sample": 20, "hidden": [60]}, "overview"),
        ("AND:3", {"target": points}, "others at their means"),
        ("AND:3", {"target": points, "epochs": 1, "holdout": 0.2}, "Accuracy"),
        ("NOT", {"target": ([[0.2], [0.2], [3]], [0, 1, 1])}, "accuracy 66.7%"),
    ],
)
def test_any_comparison_fits_its_figure(circuit, options, expected, write, caplog):
    options = {name: value(write) if callable(value) else value for name, value in options.items()}
    comparison = retrain(circuit, **{"runs": 2, "epochs": 20, **options})
    caplog.set_level("INFO", "thetagate")
    caplog.clear()
    figure = comparison.plot()
    assert not caplog.records
    assert expected in "\n".join(words(figure))
    drawn = figure.get_tightbbox()
    assert figure.bbox_inches.contains(*drawn.min) and figure.bbox_inches.contains(*drawn.max)


def test_notices_are_dropped_only_in_their_own_thread_and_block(caplog):
    caplog.set_level("INFO", "thetagate")
    with notices_about("a.json"):
        with notices_reworded(lambda notice: None):
            notices.info("dropped")
            (other := Thread(target=notices.info, args=["from elsewhere"])).start()
            other.join()
        notices.info("100%")
    notices.info("after")
    assert caplog.messages == ["from elsewhere", "a.json: 100%", "after"]


@pytest.mark.slow
def test_names_stay_text_and_no_setting_changes(tmp_path):
    circuit = Circuit("</title><script>$\\oops$")
    a, b = circuit.add_inputs("$x_1$", "d<0>")
    circuit.add_output("r&s", circuit.add(OR, circuit.add(AND, a, b, name="$\\no$"), a))
    before = dict(matplotlib.rcParams)
    retrain(circuit, runs=40, epochs=100).save_report(path := tmp_path / "r.html")
    assert dict(matplotlib.rcParams) == before and not pyplot.get_fignums()
    page = path.read_text("utf-8")
    assert "<script" not in page and "d<0>" not in page and "d&lt;0&gt;" in page
    assert all(link.startswith("data:") for link in re.findall(r'(?:src|href)="([^"]*)', page))
    *networks, runs = (svg_words(b64decode(text)) for text in re.findall('base64,([^"]*)', page))
    assert [{"$x_1$", "d<0>", "r&s", "$\\no$"} <= set(found) for found in networks] == [True] * 2
    assert any("$x_1$" in word for word in runs)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("inputs", "options", "cell"),
    [
        (2, {"activation": "tanh"}, "−0.9"),
        (1, {"activation": "relu,tanh", "hidden": 4}, "−0.9"),
        (2, {"activation": "step"}, "−1.00"),
        (1, {"activation": "linear", "target": ([[-1], [1]], [7, 9]), "tolerance": 0.001}, "7.00"),
        (2, {"activation": "linear", "target": ([[0.5, 1]], [7]), "tolerance": 0.001}, "7.00"),
    ],
)
def test_other_neurons_are_drawn_with_their_own_values(inputs, options, cell):
    circuit = Circuit(levels=(-1, 1))
    wires = circuit.add_inputs(*"ab"[:inputs])
    circuit.add_output("y", circuit.add(Neuron([2] * inputs, -1, activation="tanh"), *wires))
    texts = words(retrain(circuit, runs=2, **options).plot())
    assert any(text.startswith(cell) for text in texts)
    assert {text.split()[0] for text in texts if text.endswith(" wrong")} == {"0"}
