"""A report's parts can be compared, and do not hide one another."""

import pytest
from matplotlib import pyplot
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

from thetagate.training import retrain

pytestmark = pytest.mark.slow


def drawn(comparison):
    FigureCanvasAgg(figure := comparison.plot()).draw()
    pyplot.close(figure)
    return figure


def test_both_networks_are_drawn_at_one_size():
    figure = drawn(retrain("xnor", hidden=[[5]], runs=4, epochs=200))
    diagrams = [ax for ax in figure.axes if any(c.get_label() == "_wires" for c in ax.collections)]
    first, second = (ax.transData.get_matrix()[0, 0] for ax in diagrams)
    assert first == pytest.approx(second, rel=0.01)


def test_a_sweep_keeps_its_labels_apart_and_explains_its_marks():
    sweep = {"rate": [0.05, 0.1, 2], "init_scale": [0.5, 2], "holdout": 0.25}
    figure = drawn(retrain("xnor", hidden=[[16, 8]], runs=2, epochs=100, **sweep))
    words = {text.get_text() for text in figure.findobj(Text)}
    assert {"held out", "wrong, trained on or not"} <= words
    (ax,) = (ax for ax in figure.axes if ax.get_title("left") == "Runs that solved")
    assert sum(text.get_text().endswith("% right") for text in ax.texts) == 6
    for text in ax.texts:
        box = text.get_window_extent()
        assert box.x1 < figure.bbox.x1
        others = [one for one in (*ax.texts, *ax.lines) if one is not text]
        assert not any(box.padded(-2).overlaps(one.get_window_extent()) for one in others)
