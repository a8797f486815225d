"""Pictures of other neurons than sigmoids, and of other levels."""

from itertools import product

import numpy as np
import pytest
from mixtures import fired, mixture, worked
from test_charts import drawn, lines, points
from test_diagram import texts
from test_diagram_options import units

from thetagate.composer import from_theta
from thetagate.formats import load
from thetagate.logic import CircuitError
from thetagate.plots.charts.surfaces import Surface

TRIANGLE = [[[-0.5, 1, 0], [-0.5, 0, 1], [4, -1, -1]], [[-3, 1, 1, 1]]]
RELU_XOR = [[[0, 1, 1], [-1, 1, 1]], [[0, 1, -2]]]
BIPOLAR = [[[1, 1, 1], [1, -1, -1]], [[-1, 1, 1]]]


def network(theta, activation, levels=(0, 1)):
    return from_theta(["a", "b"], theta, ["y"], activation=activation, levels=levels)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_each_neurons_surface_and_curve_against_plain_python(seed):
    circuit = mixture(seed)
    low, high = levels = circuit.input_levels
    for wire, neuron, _ in circuit.neurons():
        ax = drawn(circuit, "surface", neuron=wire, axes="a,c", key=False)
        (image,) = ax.images
        left, right, bottom, top = image.get_extent()
        for row, column in (30, 171), (150, 20), (200, 200):
            a, c = (
                left + (right - left) * (column + 0.5) / 201,
                bottom + (top - bottom) * (row + 0.5) / 201,
            )
            value, _ = worked(circuit, [a, low, c])[wire]
            assert image.get_array()[row, column] == pytest.approx(value)
            assert image.norm.vmin - 1e-9 <= value <= image.norm.vmax + 1e-9
        corners = list(product(levels, levels))
        assert points(ax, "_row").tolist() == list(map(list, corners))
        read = [levels[worked(circuit, [a, low, c])[wire][1]] for a, c in corners]
        assert [float(text.replace("−", "-")) for text in texts(ax)[:4]] == read

        ax = drawn(circuit, "activation", neuron=wire)
        for z, value in points(ax, "_sigmoid"):
            assert value == pytest.approx(fired(neuron.activation, z)[0], abs=1e-12)
        rows = [worked(circuit, row)[wire] for row in product((low, high), repeat=3)]
        for side, marks in enumerate(lines(ax, "_rows")):
            wanted = {round(value, 9) for value, bit in rows if bit == side}
            assert set(marks.get_ydata().round(9)) == wanted


def test_the_triangle_of_perceptrons():
    rows = np.array([[1, 1], [3, 0.7], [3, 3], [0.2, 1], [0, 0], [4, 4]])
    options = {"target": (rows, [1, 1, 0, 0, 0, 0])}
    circuit = network(TRIANGLE, "step")
    assert not Surface(circuit, **options).marks.wrong.any()
    a, b = points(drawn(circuit, "surface", **options), "_boundary").T
    assert abs(np.min([a - 0.5, b - 0.5, 4 - a - b], axis=0)).max() < 0.05
    assert len(points(drawn(circuit, "hidden", **options), "_spots")) <= 7


def test_a_ramp_is_cut_at_a_half():
    circuit = network(RELU_XOR, ["relu", "linear"])
    sums = points(drawn(circuit, "surface"), "_boundary").sum(axis=1)
    assert set(sums.round(6)) == {0.5, 1.5}
    ax = drawn(circuit, "hidden")
    assert points(ax, "_row").tolist() == [[0, 0], [1, 0], [1, 0], [2, 1]]
    (cut,) = lines(ax, "_cut")
    assert np.dot([cut.get_xy1(), cut.get_xy2()], [1, -2]) == pytest.approx([0.5, 0.5])
    ax = drawn(circuit, "surface3d", neuron="h1_1")
    assert [line.get_data_3d()[2][0] for line in lines(ax, "_row")] == [0, 1, 1, 2]
    assert ax.get_zlim() == (0, 2)


def test_targets_are_marked_at_the_circuits_levels():
    circuit, corners = network(BIPOLAR, "step", (-1, 1)), np.array([*product((0, 1), repeat=2)])
    for target in load("a | b"), (corners, [0, 1, 1, 1]), (2 * corners - 1, [0, 1, 1, 1]):
        marks = Surface(circuit, target=target).marks
        assert marks.rows.tolist() == (2 * corners - 1).tolist()
        assert (marks.wrong.tolist(), marks.are_dots) == ([False, False, False, True], False)


def test_a_diagram_names_activations_and_colours_any_value():
    ax = drawn(network(RELU_XOR, ["relu", "tanh"]), "network", row={"a": 1.5, "b": 1})
    lit = units(ax)
    assert set(lit) == {("h1_1", "relu", "2.50"), ("h1_2", "relu", "1.50"), ("y", "tanh", "−0.46")}
    assert len({tuple(fill) for fill in lit.values()}) == 3
    assert lit["y", "tanh", "−0.46"][:3].argmax() == 2  # blue
    assert ("a1", "AND · step") in units(drawn(load("xnor", activation="step"), "network"))
    circuit = network(BIPOLAR, "step", (-1, 1))
    assert "y = −1" in texts(drawn(circuit, "network", row={"a": "false", "b": -1}))
    with pytest.raises(CircuitError, match="takes -1 for false"):
        drawn(circuit, "network", row={"a": 0, "b": 1})
