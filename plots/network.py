"""The network diagram, as a textbook draws it."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox

from ..composer import Circuit
from .layout import GATE_SIZE, NAME_SIZE, RADIUS, WEIGHT_SIZE, Layout, Points, Unit, lay_out
from .picture import Picture
from .sheet import Sheet
from .text import INK, number, shown, width
from .weights import Tag, place_weights

MOST_WEIGHTS = 320  # biases included
MOST_WEIGHTS_IN_A_GAP = 100
MOST_WEIGHTED_WIDTH = 6500  # points

_MARGIN = 14.0
_TITLE_SIZE = 15.0
_KEY_SIZE = 9.5
_GREY = "#555555"
_FILLS = {"input": "#ededed", "neuron": "#fff3d1", "bias": "white"}


class Pen(NamedTuple):
    meaning: str
    colour: str
    dashes: str | tuple[int, tuple[float, float]] = "solid"


# Blue and vermilion stay apart under colour blindness, and the dashes do in greyscale.
POSITIVE = Pen("positive weight", "#0067a5")
NEGATIVE = Pen("negative weight", "#c44a00", (0, (4, 2)))
ZERO = Pen("zero weight", "#707070", (0, (1, 2)))
PLAIN = Pen("", _GREY)


def pen_for(weight: float | None) -> Pen:
    return PLAIN if weight is None else POSITIVE if weight > 0 else NEGATIVE if weight else ZERO


class NetworkDiagram(Picture):
    """A circuit laid out and ready to draw. `note` says what it leaves off, if anything."""

    frame = 0.0, 0.0, 1.0, 1.0

    def __init__(self, circuit: Circuit) -> None:
        self.title = shown(circuit.name, 60)
        self.layout, tags = _with_weights(circuit) or (lay_out(circuit, weighted=False), None)
        self.tags = tags or []
        self.note = "weights and biases are left off: too many to read" if tags is None else ""
        used = {pen_for(link.weight) for link in self.layout.links}
        self.pens = [pen for pen in (POSITIVE, NEGATIVE, ZERO) if pen in used]

        heights = [unit.y for unit in self.layout.units] or [0]
        self.bottom, self.top = min(heights) - RADIUS, max(heights) + RADIUS
        right = max(map(_right_edge, self.layout.units), default=0)
        # The title and the key grow with the picture, to be read when it is seen whole.
        self.zoom = zoom = max(1, right / 1100, (self.top - self.bottom) / 800)
        key = sum(map(_key_width, self.pens)) + width(self.note, _KEY_SIZE)
        right = max(right, zoom * key, zoom * 1.2 * width(self.title, _TITLE_SIZE))
        box = Bbox.from_extents(0, self.bottom - 28 * zoom, right, self.top + 30 * zoom)
        self.bounds = box.padded(_MARGIN * zoom)
        self.inches = self.bounds.width / 72, self.bounds.height / 72

    def draw(self, ax: Axes) -> None:
        sheet = Sheet(ax, self.bounds)
        _draw_wires(sheet, self.layout)
        _draw_weights(sheet, self.tags)
        _draw_units(sheet, self.layout.units)
        y = self.top + 22 * self.zoom
        sheet.write(0, y, self.title, _TITLE_SIZE * self.zoom, ha="left", weight="bold")
        self._draw_key(sheet)

    def _draw_key(self, sheet: Sheet) -> None:
        zoom, x, y = self.zoom, 0.0, self.bottom - 23 * self.zoom
        for pen in self.pens:
            sample = [(x, y), (x + 22 * zoom, y)]
            sheet.lines([sample], 1.3 * zoom, color=pen.colour, linestyle=pen.dashes)
            sheet.write(x + 27 * zoom, y, pen.meaning, _KEY_SIZE * zoom, ha="left", color=_GREY)
            x += _key_width(pen) * zoom
        if self.note:
            sheet.write(x, y, self.note, _KEY_SIZE * zoom, ha="left", style="italic")


def _with_weights(circuit: Circuit) -> tuple[Layout, list[Tag]] | None:
    if circuit.wire_count + circuit.neuron_count > MOST_WEIGHTS:
        return None
    layout = lay_out(circuit, weighted=True)
    busiest = max(sum(link.weight is not None for link in gap) for gap in layout.gaps)
    right = max(map(_right_edge, layout.units), default=0)
    if busiest > MOST_WEIGHTS_IN_A_GAP or right > MOST_WEIGHTED_WIDTH:
        return None
    tags = place_weights(layout)
    return None if tags is None else (layout, tags)


def _key_width(pen: Pen) -> float:
    return 27 + width(pen.meaning, _KEY_SIZE) + 16


def _right_edge(unit: Unit) -> float:
    if unit.kind == "output":
        return unit.x - unit.reach + 5 + width(shown(unit.name), NAME_SIZE)
    return unit.x + unit.reach


def _draw_wires(sheet: Sheet, layout: Layout) -> None:
    for pen in (PLAIN, ZERO, POSITIVE, NEGATIVE):
        paths, heads = [], []
        for link in (link for link in layout.links if pen_for(link.weight) == pen):
            path = link.path()
            if link.target.kind == "lane":
                path = np.vstack([path, path[-1] + (2 * link.target.reach, 0)])
            else:
                heads.append(head := _arrowhead(path))
                path[-1] = head[1:].mean(axis=0)  # a stroke to the very tip would blunt it
            paths.append(path)
        if paths:
            sheet.lines(paths, 1.3, color=pen.colour, linestyle=pen.dashes, label="_wires")
            sheet.shapes(heads, facecolor=pen.colour)
    taps = dict.fromkeys(link.source for link in layout.links if link.weight is not None)
    dots = [_outline(unit.x + unit.reach, unit.y, 2.4) for unit in taps if unit.kind == "lane"]
    sheet.shapes(dots, facecolor=_GREY)


def _arrowhead(path: Points) -> Points:
    """Return the tip, and then the two barbs."""
    step = path[-1] - path[-2]
    dx, dy = step / np.hypot(*step)
    return path[-1] + np.array([[0, 0], [-8, 2.8], [-8, -2.8]]) @ [[dx, dy], [-dy, dx]]


def _draw_weights(sheet: Sheet, tags: list[Tag]) -> None:
    corners = np.array([[-1, -1], [-1, 1], [1, 1], [1, -1]])
    boxes = [(tag.x, tag.y) + corners * (tag.half_width, tag.half_height) for tag in tags]
    sheet.shapes(boxes, facecolor="white")
    for tag in tags:
        sheet.write(tag.x, tag.y, number(tag.weight), WEIGHT_SIZE, color=pen_for(tag.weight).colour)


def _draw_units(sheet: Sheet, units: list[Unit]) -> None:
    for kind, fill in _FILLS.items():
        outlines = [_outline(u.x, u.y, RADIUS, u.stretch) for u in units if u.kind == kind]
        sheet.shapes(outlines, 1.2, facecolor=fill, edgecolor=INK, label=f"_{kind}")
    for unit in units:
        if unit.kind == "output":
            sheet.write(unit.x - unit.reach + 5, unit.y, shown(unit.name), NAME_SIZE, ha="left")
        elif unit.is_round:
            sheet.write(unit.x, unit.y + 5.5 * bool(unit.gate), shown(unit.name), NAME_SIZE)
        if unit.gate:
            sheet.write(unit.x, unit.y - 8, shown(unit.gate), GATE_SIZE, color=_GREY)


def _outline(x: float, y: float, radius: float, stretch: float = 0) -> Points:
    angles = np.linspace(-np.pi / 2, np.pi / 2, 33)
    right = np.c_[stretch + radius * np.cos(angles), radius * np.sin(angles)]
    return np.vstack([right, -right]) + np.array([x, y])
