"""A comparison as a slide, or as a page: the hand-set network, the learned one, and the runs."""

from base64 import b64encode
from collections.abc import Sequence
from html import escape
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from ...base import CircuitError
from ...base.errors import counted, notices_reworded, printable, suggest
from ...base.files import FilePath, check_destination, replacing
from ...base.text.document import as_html
from ...composer import Circuit
from ...training.comparison import Comparison
from ...training.lineup import ROUGH, brief
from ...training.report.overall import headline, report
from ..charts.chart import legend
from ..colours import WRONG
from ..figures import diagram
from ..page import document
from ..saving import rendered, save_figure
from ..text import literal, number, shown, width
from . import run_charts
from .compared import Side, sides
from .sample import draw_table

CHARTS = {
    "loss": run_charts.loss_curves,
    "success": run_charts.success,
    "census": run_charts.census,
}
MOST_WEIGHT_LEVELS = 70  # weights × levels
MOST_NAMED = 40  # neurons
MOST_SHRINKING = 3  # of one network's diagram, to match the other's
WIDEST_GATE = 22  # characters

# In inches. Three columns under a headline make a slide of 16 by 9.
_WIDTH, _HEIGHT, _HEADLINE = 5.52, 8.775, 0.54
_BAR = 0.4
_LEAST_LOSS_HEIGHT = 2.2
# The frames of a network's surface and of its table: below its diagram, or in a column alone.
_BELOW = (0.85, 5.85, 2.1, 2.1), (3.1, 5.6, 2.0, 2.9)
_ALONE = (0.85, 0.85, 3.9, 3.9), (0.85, 5.6, 3.9, 2.9)
_TICKS = 1.5, 5.6, 3.0, 2.9  # a sequence has a table, and no surface


class _Column:
    """Places things by inches from its top left corner."""

    def __init__(self, figure: Figure, index: int = 0, top: float = 0) -> None:
        figure.set_layout_engine("none")
        self.figure, self.left, self.top = figure, index * _WIDTH, top
        self.width, self.height = figure.get_size_inches()

    def frame(self, left: float, top: float, width: float, height: float) -> Bbox:
        return Bbox([self._place(left, top + height), self._place(left + width, top)])

    def axes(self, left: float, top: float, width: float, height: float) -> Axes:
        return self.figure.add_axes(self.frame(left, top, width, height).bounds)

    def write(self, top: float, text: str, size: float, **style: str | None) -> None:
        self.figure.text(*self._place(0.25, top), text, size=size, **style, **literal(text))

    def _place(self, left: float, top: float) -> tuple[float, float]:
        return (self.left + left) / self.width, 1 - (self.top + top) / self.height


def plot_comparison(
    comparison: Comparison, ax: Axes | None = None, kind: str | None = None
) -> Axes | Figure:
    """Draw one chart and return its axes or, given neither, the whole report and its figure."""
    if kind not in (None, *CHARTS):
        raise CircuitError(f"there is no kind {kind!r}; {suggest(str(kind), CHARTS)}")
    if ax is None:
        from matplotlib import pyplot

        if kind is None:
            return _slide(pyplot.figure(), comparison)
        bars = {"success": comparison.results, "census": range(6)}.get(kind, range(8))
        size = 6.4, 1.2 + _BAR * len(bars)
        ax = pyplot.figure(figsize=size, layout="constrained").add_subplot()
    CHARTS[kind or "loss"](comparison, ax)
    return ax


def check_report(path: FilePath) -> None:
    if Path(path).suffix.lower() not in (".html", ".htm", ".pdf", ".svg", ".png"):
        fix = "end it in .html, .pdf, .svg or .png"
        raise CircuitError(f"{path}: cannot tell the kind of report; {fix}")


def save_report(comparison: Comparison, path: FilePath) -> None:
    check_report(path)
    check_destination(path, *comparison.files)
    if not Path(path).suffix.lower().startswith(".htm"):
        save_figure(_slide(Figure(), comparison), path)
        return
    figures = [Figure((_WIDTH, height)) for height in (_HEIGHT, _HEIGHT, _height(comparison))]
    _draw(comparison, [_Column(figure) for figure in figures])
    images = []
    for figure, description in zip(figures, _descriptions(comparison), strict=True):
        address = f"data:image/svg+xml;base64,{b64encode(rendered(figure, 'svg')).decode()}"
        images.append(f'<img alt="{description}" src="{address}">')
    title = escape(printable(f"Retraining {comparison.circuit.name}"))
    first, *parts = report(comparison, verbose=True)
    words = {"title": title, "headline": escape(printable(str(first))), "text": as_html(parts)}
    text = document("report", images="\n".join(images), **words)
    with replacing(path) as stream:
        stream.write(text.encode())


def _slide(figure: Figure, comparison: Comparison) -> Figure:
    figure.set_size_inches(3 * _WIDTH, _HEADLINE + _height(comparison))
    _draw(comparison, [_Column(figure, index, _HEADLINE) for index in range(3)])
    text = shown(headline(comparison), 300)
    _Column(figure).write(0.45, text, min(16, 68 * (3 * _WIDTH - 0.5) / width(text, 1)))
    return figure


def _descriptions(comparison: Comparison) -> list[str]:
    """Say what each column shows, for those who cannot see it."""
    networks = ["The learned network's diagram", "Its surface and table"]
    if comparison.has_hand_set:
        parts = f"network: its diagram{', surface' * (not comparison.fresh)} and table"
        networks = [f"The hand-set {parts}", f"The learned {parts}"]
    return [*networks, "Charts of the losses, and of how well the runs did"]


def _draw(comparison: Comparison, columns: Sequence[_Column]) -> None:
    left, middle, right = columns
    # The pictures' notices advise on options of `plot`, which a report does not have.
    with notices_reworded(lambda notice: None):
        *hand_set, learned = sides(comparison)
        gates = comparison.chosen.typical.gates
        if hand_set:
            left.write(0.5, "Hand-set", 20, weight="bold")
            left.write(0.8, counted(comparison.circuit.neuron_count, "neuron"), 11)
            left.write(1.02, f"Loss {number(comparison.hand_set_loss)}", 11)
            first = _diagram(comparison.circuit, left)
            _results(hand_set[0], left, _BELOW)
            _introduce(comparison, middle)
            _to_one_size(first, _diagram(comparison.learned, middle, gates))
            _results(learned, middle, _BELOW)
        else:  # the learned network spreads over two columns
            _introduce(comparison, left)
            _diagram(comparison.learned, left, gates, height=7.2)
            _results(learned, middle, _ALONE)
    _runs(comparison, right)


def _introduce(comparison: Comparison, column: _Column) -> None:
    result, run = comparison.chosen, comparison.chosen.typical
    which = "A typical run" if run.solved else f"Best of {result.runs:,}"
    if result.census and result.census.circuits:
        which = "The commonest circuit"
    which = "Steadiest" if run.stays_right else which
    column.write(0.5, "Learned" + " (interrupted)" * comparison.interrupted, 20, weight="bold")
    column.write(0.8, shown(f"{which} on {result.title}", 58), 11)
    style = {"color": WRONG, "weight": "bold"} if run.has_failed else {}
    lasting = {True: ", stays right", False: ", does NOT stay right" * run.solved, None: ""}
    column.write(
        1.02, f"Loss {number(run.loss)}, {run.outcome}{lasting[run.stays_right]}", 11, **style
    )


def _diagram(
    circuit: Circuit, column: _Column, gates: dict[str, str] | None = None, height: float = 3.9
) -> Axes:
    gates = gates and {
        wire: brief(gates[wire], sources, WIDEST_GATE).replace(ROUGH, "≈ ")
        for wire, _, sources in circuit.neurons()
    }
    frame = column.axes(0.15, 1.2, _WIDTH - 0.3, height)
    ax = diagram(circuit, frame, labels=_labels(circuit), gates=gates)
    if ax.axison:  # an overview, whose labels lie outside its frame and do not shrink by themselves
        ax.set_position(column.frame(0.85, 2.3, 3, 2.2))
        for text in ax.findobj(Text):
            text.set_fontsize(0.72 * float(text.get_fontsize()))
    return ax


def _to_one_size(*diagrams: Axes) -> None:
    """Draw at the scale of the larger diagram, unless that makes a speck of the other."""
    scales = []
    for ax in diagrams:
        frame = ax.get_position(original=True).transformed(ax.figure.transSubfigure)
        scales.append(np.divide(frame.size, ax.viewLim.size).min())
    if max(scales) <= MOST_SHRINKING * min(scales) and not any(ax.axison for ax in diagrams):
        for ax, ratio in zip(diagrams, np.divide(scales, min(scales)), strict=True):
            view = ax.viewLim.expanded(ratio, ratio)
            ax.set(xlim=view.intervalx, ylim=view.intervaly)


def _results(side: Side, column: _Column, frames: Sequence[Sequence[float]]) -> None:
    if side.picture:
        side.picture.draw(ax := column.axes(*frames[0]))
        if squares := [line for line in ax.lines if line.get_marker() == "s"]:
            key = Line2D([], [])
            key.update_from(squares[0])
            key.set(markersize=8, markerfacecolor="none")
            legend(ax, {"wrong, trained on or not": key}, below=34)
    draw_table(side, column.axes(*(_TICKS if side.ticks else frames[1])))


def _labels(circuit: Circuit) -> str | None:
    """Leave off what could not be read in a third of a slide."""
    if circuit.neuron_count > MOST_NAMED:
        return "none"
    weights = circuit.wire_count + circuit.neuron_count
    return None if weights * circuit.depth <= MOST_WEIGHT_LEVELS else "gates"


def _height(comparison: Comparison) -> float:
    """A sweep has many bars, which make the last column longer."""
    return max(_HEIGHT, sum(_bar_heights(comparison)) + _LEAST_LOSS_HEIGHT + 3.3)


def _bar_heights(comparison: Comparison) -> tuple[float, float]:
    found = run_charts.last_bars(comparison)
    return _BAR * len(comparison.results), _BAR * max(len(found), 0.1)


def _runs(comparison: Comparison, column: _Column) -> None:
    success, census = _bar_heights(comparison)
    most = 5 if comparison.by_accuracy else 3.4
    loss = min(column.height - column.top - success - census - 3.3, most)
    key = len(comparison.results) <= run_charts.MOST_IN_A_LEGEND
    run_charts.loss_curves(comparison, column.axes(0.95, 0.75, _WIDTH - 1.2, loss), key)
    run_charts.success(comparison, column.axes(0.3, loss + 2, _WIDTH - 1.7, success))
    if not comparison.by_accuracy:
        run_charts.census(comparison, column.axes(0.3, loss + success + 3.1, _WIDTH - 1.7, census))
