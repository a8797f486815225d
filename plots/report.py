"""A comparison as a slide, or as a page: the hand-set network, the learned one, and the runs."""

from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from html import escape
from io import BytesIO
from pathlib import Path
from threading import get_ident
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from ..composer import Circuit
from ..formats.files import FilePath, check_destination, replacing
from ..logic import CircuitError
from ..logic.errors import counted, notices, printable, suggest
from ..training.comparison import Comparison
from . import report_runs
from .colours import WRONG
from .figures import diagram
from .page import document
from .report_sides import Side, sides
from .report_table import draw_table
from .saving import save_figure, write_figure
from .text import literal, number, shown

CHARTS = {
    "loss": report_runs.loss_curves,
    "success": report_runs.success,
    "census": report_runs.census,
}
MOST_WEIGHT_LEVELS = 70  # weights × levels
MOST_NAMED = 40  # neurons

# In inches. Three columns make a slide of 16 by 9.
_WIDTH, _HEIGHT = 5.2, 8.775
_BAR = 0.4
_LEAST_LOSS_HEIGHT = 2.2


class _Column:
    """Places things by inches from its top left corner."""

    def __init__(self, figure: Figure, index: int) -> None:
        self.figure, self.left = figure, index * _WIDTH
        self.width, self.height = figure.get_size_inches()

    def frame(self, left: float, top: float, width: float, height: float) -> Bbox:
        return Bbox([self._place(left, top + height), self._place(left + width, top)])

    def axes(self, left: float, top: float, width: float, height: float) -> Axes:
        return self.figure.add_axes(self.frame(left, top, width, height).bounds)

    def write(self, top: float, text: str, size: float, **style: str | None) -> None:
        self.figure.text(*self._place(0.25, top), text, size=size, **style, **literal(text))

    def _place(self, left: float, top: float) -> tuple[float, float]:
        return (self.left + left) / self.width, 1 - top / self.height


class _Content(NamedTuple):
    description: str
    draw: Callable[[_Column], None]
    height: float = _HEIGHT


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
    images = []
    for column in _columns(comparison):
        write_figure(_fill(Figure(), [column]), picture := BytesIO(), "svg")
        address = f"data:image/svg+xml;base64,{b64encode(picture.getvalue()).decode()}"
        images.append(f'<img alt="{column.description}" src="{address}">')
    title = escape(printable(f"Retraining {comparison.circuit.name}"))
    text = document("report", title=title, images="\n".join(images), text=comparison._repr_html_())
    with replacing(path) as stream:
        stream.write(text.encode())


def _slide(figure: Figure, comparison: Comparison) -> Figure:
    return _fill(figure, _columns(comparison))


def _columns(comparison: Comparison) -> list[_Content]:
    with _without_notices():
        hand_set, learned = sides(comparison)
    parts = "network: its diagram, surface and table"
    charts = "Charts of the losses, the runs that solved and what they found"
    needed = sum(_bar_heights(comparison)) + _LEAST_LOSS_HEIGHT + 3.3  # a sweep has many bars
    return [
        _Content(f"The hand-set {parts}", partial(_hand_set, comparison, hand_set)),
        _Content(f"The learned {parts}", partial(_learned, comparison, learned)),
        _Content(charts, partial(_runs, comparison), max(_HEIGHT, needed)),
    ]


def _fill(figure: Figure, columns: list[_Content]) -> Figure:
    figure.set_layout_engine("none")
    figure.set_size_inches(len(columns) * _WIDTH, max(column.height for column in columns))
    with _without_notices():
        for index, column in enumerate(columns):
            column.draw(_Column(figure, index))
    return figure


def _hand_set(comparison: Comparison, side: Side, column: _Column) -> None:
    column.write(0.5, "Hand-set", 20, weight="bold")
    column.write(0.8, counted(side.circuit.neuron_count, "neuron"), 11)
    column.write(1.02, f"Loss {number(comparison.hand_set_loss)}", 11)
    _network(comparison, side, column)


def _learned(comparison: Comparison, side: Side, column: _Column) -> None:
    result = comparison.chosen
    best, first = result.best, "Interrupted. " * comparison.interrupted
    column.write(0.5, "Learned", 20, weight="bold")
    column.write(0.8, shown(f"{first}Best of {result.runs:,} on {result.title}", 58), 11)
    outcome = f"{'' if best.solved else 'NOT '}solved after {counted(best.epochs, 'epoch')}"
    has_failed = not best.solved and comparison.settings.tolerance > 0
    outcome = outcome if best.solved or has_failed else outcome.removeprefix("NOT solved ")
    style = {"color": WRONG, "weight": "bold"} if has_failed else {}
    column.write(1.02, f"Loss {number(best.loss)}, {outcome}", 11, **style)
    _network(comparison, side, column)


def _network(comparison: Comparison, side: Side, column: _Column) -> None:
    frame = column.axes(0.15, 1.2, _WIDTH - 0.3, 3.9)
    ax = diagram(side.circuit, frame, labels=_labels(side.circuit))
    if ax.axison:  # an overview, whose labels lie outside its frame and do not shrink by themselves
        ax.set_position(column.frame(0.85, 2.3, 3, 2.2))
        for text in ax.findobj(Text):
            text.set_fontsize(0.72 * float(text.get_fontsize()))
    if side.picture:
        side.picture.draw(column.axes(0.85, 5.85, 2.1, 2.1))
    draw_table(comparison.examples, side, column.axes(3.1, 5.6, 2.0, 2.9))


def _labels(circuit: Circuit) -> str | None:
    """Leave off what could not be read in a third of a slide."""
    if circuit.neuron_count > MOST_NAMED:
        return "none"
    size, depth = circuit.wire_count + circuit.neuron_count, max(circuit.levels().values())
    return None if size * depth <= MOST_WEIGHT_LEVELS else "gates"


def _bar_heights(comparison: Comparison) -> tuple[float, float]:
    found = report_runs.census_bars(comparison.chosen)
    return _BAR * len(comparison.results), _BAR * max(len(found), 0.1)


def _runs(comparison: Comparison, column: _Column) -> None:
    success, census = _bar_heights(comparison)
    loss = min(column.height - success - census - 3.3, 3.4)
    key = len(comparison.results) <= report_runs.MOST_IN_A_LEGEND
    report_runs.loss_curves(comparison, column.axes(0.95, 0.75, _WIDTH - 1.2, loss), key)
    report_runs.success(comparison, column.axes(0.3, loss + 2, _WIDTH - 1.7, success))
    report_runs.census(comparison, column.axes(0.3, loss + success + 3.1, _WIDTH - 1.7, census))


@contextmanager
def _without_notices() -> Iterator[None]:
    """The pictures' notices advise on options of `plot`, which a report does not have."""
    thread = get_ident()
    notices.addFilter(others := lambda record: record.thread != thread)
    try:
        yield
    finally:
        notices.removeFilter(others)
