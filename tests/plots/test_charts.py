"""The surface, the fold and the sigmoid."""

import logging
import math
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from support import all_rows, by_hand
from test_diagram import dense, texts

from thetagate.circuits import BUNDLED
from thetagate.composer import Circuit, from_theta
from thetagate.formats import load
from thetagate.gates import XOR
from thetagate.logic import CircuitError
from thetagate.plots import save_plot, surface
from thetagate.plots.figures import figure_of

CHARTS = ["surface", "surface3d", "hidden", "sigmoid"]


def drawn(circuit, kind, **options):
    ax = Figure().add_subplot(projection="3d" if kind == "surface3d" else None)
    circuit = load(circuit) if isinstance(circuit, str) else circuit
    assert circuit.plot(ax, kind=kind, **options) is ax
    return ax


def lines(ax, label):
    return [line for line in ax.lines if line.get_label() == label]


def points(ax, label):
    return np.vstack([line.get_xydata() for line in lines(ax, label)])


def entries(ax):
    return "".join(texts(ax)[:4])


def z_by_hand(circuit, wire, row):
    values, neuron = by_hand(circuit, row), circuit.neuron(wire)
    return neuron.bias + np.dot(neuron.weights, [values[s] for s in circuit.graph.pred[wire]])


def test_a_surface_shows_the_slice_that_is_asked_for():
    circuit = dense(4, 3, 2).scaled(0.4)
    ax = drawn(circuit, "surface", axes="x[2],x[0]", fixed={"x[1]": 0.7}, outputs="y[1]")
    (image,) = ax.images
    left, right, bottom, top = image.get_extent()
    assert image.origin == "lower"
    pixels = image.get_array()
    for row, column in [(0, 0), (30, 170), (150, 20), (200, 200)]:
        across = left + (right - left) * (column + 0.5) / pixels.shape[1]
        up = bottom + (top - bottom) * (row + 0.5) / pixels.shape[0]
        assert pixels[row, column] == pytest.approx(by_hand(circuit, [up, 0.7, across, 0])["y[1]"])
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("x[2]", "x[0]")
    assert "x[1] = 0.7, x[3] = 0" in texts(ax)


@pytest.mark.parametrize("options", [{"circuit": "AND"}, {"circuit": "xnor", "neuron": "a1"}])
def test_the_boundary_of_and_is_its_line(options):
    ax = drawn(kind="surface", **options)
    assert points(ax, "_boundary").sum(axis=1) == pytest.approx(1.5)
    assert entries(ax) == "0001"
    assert points(ax, "_row").tolist() == [list(row) for row in all_rows(2)]


@pytest.mark.slow
def test_rows_are_the_networks_own_unless_there_is_a_target():
    assert entries(drawn("xnor", "surface", scale=0.1)) == "1111"
    ax = drawn("a & ~b", "surface", target=load("a | b", inputs="b,a"))
    assert entries(ax) == "0111"
    assert [line.get_marker() == "s" for line in lines(ax, "_row")] == [False, True, False, True]


def test_a_target_is_matched_by_name():
    target = load("a & ~b & ~c", inputs="b,c,a")
    assert entries(drawn("a | b | c", "surface", axes="a,b", target=target)) == "0010"


def clouds(count=60):
    """Rows that lie far from the unit square, labelled by AND but for the first three."""
    rows = np.random.default_rng(0).normal(size=(count, 2)) * [3, 1] + [2, 0]
    labels = rows.sum(axis=1) >= 1.5
    labels[:3] ^= True
    return rows, labels.astype(int)


def test_data_is_marked_on_a_surface_of_its_own_range():
    rows, labels = clouds()
    ax = drawn("AND", "surface", target=(rows, labels))
    assert sorted(points(ax, "_dots").tolist()) == sorted(rows.tolist())
    assert all(ax.viewLim.contains(*row) for row in rows)
    wrong = [line.get_xydata() for line in lines(ax, "_dots") if line.get_marker() == "s"]
    assert sorted(np.vstack(wrong).tolist()) == sorted(rows[:3].tolist())
    assert points(ax, "_boundary").sum(axis=1) == pytest.approx(1.5)


def test_the_fold_carries_data_to_the_hidden_activations():
    (rows, labels), circuit = clouds(), load("xnor").scaled(0.05)
    hidden = [[by_hand(circuit, row)[wire] for wire in ("a1", "a2")] for row in rows]
    ax = drawn(circuit, "hidden", target=(rows, labels))
    np.testing.assert_allclose(sorted(points(ax, "_dots").tolist()), sorted(hidden))


def test_rows_of_bits_mark_only_the_corners_that_they_have():
    ax = drawn("xor", "surface", target=([[0, 1], [1, 1], [1, 1]], [1, 0, 1]))
    assert points(ax, "_row").tolist() == [[0, 1], [1, 1]]
    assert texts(ax)[:2] == ["1", "–"]
    assert not lines(drawn("xor", "hidden", target=([[0, 1]], [1])), "_dots")


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["surface", "surface3d", "hidden"])
def test_the_command_takes_the_data_that_retrain_takes(kind, cli, write):
    write("\n".join(["u,v,label", *(f"{u},{v},{y}" for u, v, y in np.c_[clouds()])]), "pts.csv")
    cli(f"plot xor --kind {kind} --target pts.csv -o p.svg")
    assert "wrong" in "".join(ElementTree.parse("p.svg").getroot().itertext())
    assert "--kind surface" in cli("plot xor --target pts.csv -o p.html", status=2)


def test_neurons_that_do_not_reach_the_signal_change_nothing():
    circuit = load("adder:16").scaled(0.3)
    ax = drawn(circuit, "surface", axes="a[0],b[0]", outputs="sum[1]", fixed={"a[1]": 1})
    across, up = points(ax, "_boundary")[5]
    row = [{"a[0]": across, "b[0]": up, "a[1]": 1}.get(name, 0) for name in circuit.inputs]
    assert z_by_hand(circuit, circuit.drivers["sum[1]"], row) == pytest.approx(0, abs=0.01)


def test_a_row_that_does_not_matter_is_marked_so(write):
    table = write("a,b,y\n0,0,0\n0,1,1\n1,0,-\n1,1,1\n", "t.csv")
    assert entries(drawn(table, "surface")) == "01–1"


def test_the_default_slice_is_not_flat():
    ax = drawn("adder:4", "surface")
    assert (ax.get_xlabel(), ax.get_ylabel(), entries(ax)) == ("a[3]", "b[3]", "0110")


def test_a_flat_slice_gets_a_notice(caplog):
    caplog.set_level(logging.INFO, "thetagate")
    drawn("AND:3", "surface", axes="x1,x2", fixed={"x3": 1})
    assert not caplog.messages
    drawn("AND:3", "surface", axes="x1,x2")
    assert caplog.messages == ["out is the same on these four rows; try `fixed` on other inputs."]


def test_a_surface_adds_no_axes_to_the_figure():
    ax = Figure().add_subplot()
    assert surface(load("xor"), ax, key=False).figure.axes == [ax]
    assert not ax.child_axes
    assert ax.get_legend() is None


def test_the_rows_of_a_3d_surface_are_at_their_activations():
    marks = lines(drawn("xnor", "surface3d", scale=0.25), "_row")
    heights = [mark.get_data_3d()[2][0] for mark in marks]
    assert heights == pytest.approx([0.89316, 0.14913, 0.14913, 0.89316], abs=1e-5)


def test_xnor_folds_two_corners_together():
    ax = drawn("xnor", "hidden")
    assert points(ax, "_row") == pytest.approx(np.array([[0, 1], [0, 0], [0, 0], [1, 0]]), abs=1e-4)
    assert {"00", "01, 10", "11"} <= set(texts(ax))
    (cut,) = lines(ax, "_cut")
    assert [sum(cut.get_xy1()), sum(cut.get_xy2())] == pytest.approx([0.5, 0.5])


@pytest.mark.parametrize("width", [3, 8, 64])
def test_a_wide_fold_keeps_each_row_at_its_distance_from_the_cut(width):
    circuit = dense(2, width, 1)
    ax = drawn(circuit, "hidden")
    expected = [z_by_hand(circuit, "y[0]", row) for row in all_rows(2)]
    assert points(ax, "_row")[:, 1] == pytest.approx(expected)
    (cut,) = lines(ax, "_cut")
    assert cut.get_xy1()[1] == cut.get_xy2()[1] == 0


def test_the_sigmoid_marks_each_z():
    ax = drawn("AND", "sigmoid")
    expected = [[z, 1 / (1 + math.exp(-z))] for z in (-30, -10, 10)]
    assert points(ax, "_rows") == pytest.approx(np.array(expected))
    assert {"row 00\nz = −30", "rows 01, 10\nz = −10", "row 11\nz = 10"} <= set(texts(ax))


def test_the_sigmoid_runs_over_the_inputs_that_matter_or_a_sample():
    assert "2 rows of a[0], b[0] = 1" in texts(
        drawn("adder:40", "sigmoid", outputs="sum[0]", fixed={"b[0]": 1})
    )
    assert "4,096 random rows of 80 inputs" in texts(drawn("adder:40", "sigmoid"))


CROWDED = {
    **{name: load(name) for name in [*BUNDLED, "adder:4"]},
    **{f"2-{width}-1": dense(2, width, 1) for width in (2, 3, 8)},
    "5-8-1": dense(5, 8, 1),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", CHARTS)
@pytest.mark.parametrize("name", CROWDED)
def test_labels_are_clear_of_each_other_and_on_the_figure(name, kind, monkeypatch):
    figure, boxes, draw = figure_of(CROWDED[name], kind), [], Text.draw

    def record(text, renderer):
        draw(text, renderer)
        is_entry = text.get_text() in "01" and text.get_weight() == "bold"  # rows may coincide
        if text.get_visible() and text.get_text() and not is_entry:
            boxes.append((text.get_text(), text.get_window_extent(renderer)))

    monkeypatch.setattr(Text, "draw", record)
    FigureCanvasAgg(figure).draw()
    assert len(boxes) > 10
    for text, box in boxes:
        assert [other for other, its in boxes if its.overlaps(box)] == [text]
        assert all(figure.bbox.contains(*corner) for corner in box.corners()), text


@pytest.mark.slow
@pytest.mark.parametrize("kind", CHARTS)
def test_names_stay_text_and_settings_stay_as_they_were(kind, tmp_path):
    circuit = Circuit("$\\frac$")
    circuit.add_output("入<0>", circuit.add(XOR, *circuit.add_inputs("$x_1$", "r&s")))
    before = matplotlib.rcParams.copy()
    for name in "first.svg", "second.svg":
        save_plot(circuit, tmp_path / name, kind)
    assert matplotlib.rcParams.copy() == before
    assert (tmp_path / "first.svg").read_bytes() == (tmp_path / "second.svg").read_bytes()
    words = " ".join(e.text for e in ElementTree.parse(tmp_path / name).iterfind(".//{*}text"))
    assert all(name in words for name in ["$\\frac$", "入<0>", "$x_1$", "r&s"])


@pytest.mark.slow
@pytest.mark.parametrize("kind", CHARTS)
@pytest.mark.parametrize("scale", [0, 1e-200, -1, 1e90])
@pytest.mark.parametrize("width", [2, 3])
def test_extreme_weights_draw_without_a_warning(kind, scale, width):
    circuit = from_theta(None, [[[-1, 2, 1]] * width, [[-1] + [1] * width]], None)
    ax = drawn(circuit, kind, scale=scale)
    ax.figure.draw_without_rendering()
    assert np.isfinite(ax.viewLim.bounds).all()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("NOT --kind surface", "NOT has 1 input; try --kind sigmoid"),
        ("NOT --kind hidden", "try --kind sigmoid"),
        ("AND --kind hidden", "try --kind surface"),
        ("xnor --kind hidden --neuron a1", "try --neuron with one of h"),
        ("xnor --kind surface --set x1=1", "--set fewer"),
        ("xnor --kind surface --axes x1", "two different inputs, as in x1,x2"),
        ("xnor --kind surface --axes x1,x1", "two different inputs"),
        ("xnor --kind surface --axes x1,x22", "did you mean 'x2'"),
        ("full_adder --kind surface --axes a,b --set a=1", "a is in both"),
        ("adder:2 --kind surface --outputs sum", "choose one of sum[2], sum[1], sum[0]"),
        ("xnor --kind sigmoid --neuron a11", "did you mean 'a1'"),
        ("xnor --kind sigmoid --neuron a1 --outputs h", "not both"),
        ("xnor --kind surface --neuron a1 --target xor", "--target is for outputs"),
        ("xnor --kind surface --row x1=1,x2=0", "takes no --row; it is for network"),
        ("xnor --set x1=1", "takes no --set; it is for surface, surface3d, hidden, sigmoid"),
        ("multiplier:40 --row a=1,b=1", "run --neurons"),
    ],
)
def test_an_impossible_request_says_what_would_work(command, message, cli, tmp_path):
    assert message in cli(f"plot {command} -o picture.png", status=2)
    assert not list(tmp_path.iterdir())


def test_a_3d_surface_needs_3d_axes():
    with pytest.raises(CircuitError, match='projection="3d"'):
        load("xor").plot(Figure().add_subplot(), kind="surface3d")


def test_a_large_network_gets_a_coarser_surface_that_is_still_true(monkeypatch):
    monkeypatch.setattr("thetagate.plots.charts.slices._GRID_WORK", 1000)
    ax = drawn("AND", "surface")
    assert ax.images[0].get_array().shape == (41, 41)
    assert points(ax, "_boundary").sum(axis=1) == pytest.approx(1.5)
