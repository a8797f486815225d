"""Choose the picture that suits a circuit, and put it on a figure or in a file."""

from collections import Counter
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..composer import Circuit, Wire
from ..formats.files import FilePath, replacing
from ..logic import CircuitError
from ..logic.errors import listing, notices
from .network import NetworkDiagram
from .overview import Overview
from .text import family_with

Picture = NetworkDiagram | Overview

# Past any of these a diagram is a tangle, and its layout takes Graphviz too long.
MOST_NEURONS = 400
MOST_WIRES = 1200
MOST_LEVELS = 50
MOST_IN_A_COLUMN = 128
MOST_FAN_IN = 64
MOST_LANES = 3000
MOST_INCHES = 110  # a PNG of a longer diagram has too few pixels for its names

MOST_NOTEBOOK_INCHES = 40

# Without dates or a random salt, the same circuit gives the same bytes.
_FORMATS: dict[str, dict[str, Any]] = {
    ".svg": {"metadata": {"Date": None}},
    ".png": {"pil_kwargs": {"compress_level": 3}},
    ".pdf": {"metadata": {"CreationDate": None}},
}
_SETTINGS: dict[Any, str] = {
    "svg.fonttype": "none",  # text stays text
    "svg.hashsalt": "thetagate",
    "savefig.bbox": "standard",
}


def diagram(circuit: Circuit, ax: Axes | None = None) -> Axes:
    """Draw a circuit's network on `ax`, scaled to fit, or else on a new pyplot figure.

    A circuit too large to read neuron by neuron gets an overview by level.
    """
    picture = _picture(circuit)
    if ax is None:
        from matplotlib import pyplot

        width, height = picture.inches
        shrink = min(1, MOST_NOTEBOOK_INCHES / max(width, height))
        ax = _axes(pyplot.figure(figsize=(width * shrink, height * shrink)), picture)
    picture.draw(ax)
    return ax


def save_diagram(circuit: Circuit, path: FilePath) -> None:
    """Write a circuit's diagram as SVG, PNG or PDF, chosen by the suffix of `path`."""
    suffix = Path(path).suffix.lower()
    if suffix not in _FORMATS:
        raise CircuitError(f"{path}: cannot tell the kind of picture; end it in .svg, .png or .pdf")
    with replacing(path) as stream, rc_context(_SETTINGS):
        picture = _picture(circuit)
        figure = Figure(figsize=picture.inches)
        picture.draw(ax := _axes(figure, picture))
        figure.savefig(stream, format=suffix[1:], dpi=_dpi(picture.inches), **_FORMATS[suffix])
    letters = sorted({letter for text in ax.texts for letter in text.get_text()})
    if suffix != ".svg" and (missing := [letter for letter in letters if not family_with(letter)]):
        notices.info(f"no installed font has {listing(missing)}; install one, or save as .svg")


def _axes(figure: Figure, picture: Picture) -> Axes:
    figure.set_layout_engine("none")  # one chosen in rcParams would warn about these fixed axes
    return figure.add_axes(picture.frame)


def _dpi(inches: tuple[float, float]) -> float:
    """Aim for a slide's 2,000 pixels. Take more where text needs them, but never over 6,000."""
    longer = max(inches)
    return min(max(2000 // longer, 90), 240, 6000 // longer)


def _picture(circuit: Circuit) -> Picture:
    levels = circuit.levels()
    if reason := _too_large(circuit, levels):
        picture = Overview(circuit, levels, reason)
    elif max((picture := NetworkDiagram(circuit)).inches) > MOST_INCHES:
        picture = Overview(circuit, levels, f"over {MOST_INCHES} inches across")
    if picture.note:
        notices.info(picture.note)
    return picture


def _too_large(circuit: Circuit, levels: dict[Wire, int]) -> str | None:
    """Return the first limit that a circuit passes, in words."""
    if circuit.neuron_count > MOST_NEURONS:
        return f"over {MOST_NEURONS:,} neurons"
    graph, depth = circuit.graph, max(levels.values(), default=0)
    ends = {wire: max(map(levels.__getitem__, graph[wire]), default=0) for wire in graph}
    ends.update(dict.fromkeys(circuit.drivers.values(), depth + 1))
    sizes = [
        (len(circuit.inputs), MOST_IN_A_COLUMN, "inputs"),
        (len(circuit.outputs), MOST_IN_A_COLUMN, "outputs"),
        (max(Counter(levels.values()).values(), default=0), MOST_IN_A_COLUMN, "neurons in a level"),
        (max(map(len, graph.pred.values()), default=0), MOST_FAN_IN, "wires into one neuron"),
        (circuit.wire_count, MOST_WIRES, "wires"),
        (depth, MOST_LEVELS, "levels"),
        (sum(max(0, ends[w] - levels[w] - 1) for w in graph), MOST_LANES, "skips over a level"),
    ]
    return next((f"over {most:,} {things}" for size, most, things in sizes if size > most), None)
