"""Where a diagram's units and wires go. Lengths are in points, and y grows upwards.

Each column holds one level. A wire that skips a column crosses it in a *lane* of its own, so every
link joins neighbouring columns and stays in the gap between them, clear of all the neurons.
"""

from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise
from threading import Lock
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pygraphviz import AGraph

from ..composer import Circuit, Wire
from .text import number, shown, width

RADIUS = 21.0
SPACING = 8.0  # the least between neighbours in a column
WEIGHTED_SPACING = 26.0
NAME_SIZE = 12.0
GATE_SIZE = 8.5
WEIGHT_SIZE = 11.0
STEEPEST = 2.0  # a steeper line to a neuron's centre would graze the neuron beside it

_GRAPHVIZ = Lock()  # its parser and its layout keep their state in globals

Kind = Literal["input", "neuron", "bias", "lane", "output"]
Points = NDArray[np.float64]  # (points, 2)


@dataclass(eq=False)
class Unit:
    """A place in a column. Its outline is a circle, drawn out sideways by `stretch` each way."""

    kind: Kind
    name: str = ""
    gate: str = ""
    x: float = 0
    y: float = 0
    stretch: float = 0

    @property
    def is_round(self) -> bool:
        return self.kind not in ("lane", "output")

    @property
    def reach(self) -> float:
        """Half its width. A lane is as wide as its column."""
        return RADIUS + self.stretch


class Link(NamedTuple):
    """Part of a wire. Only the last part, which enters a neuron, has a weight."""

    source: Unit
    target: Unit
    weight: float | None = None

    def path(self) -> Points:
        """Return points along the link, from left to right."""
        source, target = self.source, self.target
        start = np.array([source.x + source.reach, source.y])
        end = np.array([target.x - target.reach, target.y])
        if self.weight is None:
            along = np.linspace(0, 1, 2 if source.y == target.y else 25)
            return start + (end - start) * np.c_[along, along**2 * (3 - 2 * along)]
        if abs(end[1] - start[1]) > STEEPEST * (end[0] - start[0]):
            return np.array([start, end])
        inset = np.array([[RADIUS * source.is_round], [-RADIUS]])
        centres = np.array([start, end]) - inset * [1, 0]
        direction = centres[1] - centres[0]
        return centres + inset * direction / np.hypot(*direction)


@dataclass
class Layout:
    """Columns of units, the outputs last. `gaps[i]` has the links from column i to the next."""

    columns: list[list[Unit]]
    gaps: list[list[Link]]

    @property
    def units(self) -> list[Unit]:
        return [unit for column in self.columns for unit in column]

    @property
    def links(self) -> list[Link]:
        return [link for gap in self.gaps for link in gap]


def lay_out(circuit: Circuit, weighted: bool) -> Layout:
    """Place a circuit. A weighted layout has bias units, and room to write on the wires."""
    layout = _connect(circuit)
    _place_vertically(layout, pitch=2 * RADIUS + (WEIGHTED_SPACING if weighted else SPACING))
    _order_twins(layout)
    if weighted:
        _add_biases(layout, circuit)
    _place_horizontally(layout, weighted)
    return layout


def _connect(circuit: Circuit) -> Layout:
    """Make the units and links. The wires from one source share a lane for as long as they can."""
    level = circuit.levels()
    last = max(level.values(), default=0) + 1
    layout = Layout([[] for _ in range(last + 1)], [[] for _ in range(last)])
    stops: dict[Wire, list[Unit]] = {}  # a wire's unit, and then its lane in each later column

    def join(wire: Wire, target: Unit, column: int, weight: float | None = None) -> None:
        route = stops[wire]
        for skipped in range(level[wire] + len(route), column):
            route.append(Unit("lane"))
            layout.columns[skipped].append(route[-1])
            layout.gaps[skipped - 1].append(Link(route[-2], route[-1]))
        layout.gaps[column - 1].append(Link(route[column - 1 - level[wire]], target, weight))

    for wire, column in level.items():
        unit = Unit(
            "neuron" if column else "input", wire, circuit.graph.nodes[wire].get("gate", "")
        )
        stops[wire] = [unit]
        layout.columns[column].append(unit)
        for source, edge in circuit.graph.pred[wire].items():
            join(source, unit, column, edge["weight"])
    for name in circuit.outputs:
        layout.columns[last].append(output := Unit("output", name))
        join(circuit.drivers[name], output, last)
    return layout


def _place_vertically(layout: Layout, pitch: float) -> None:
    """Have Graphviz order each column for few crossings, and space it for straight lanes."""
    ids = {unit: index for index, unit in enumerate(layout.units)}
    breadth = {"input": pitch, "neuron": pitch, "output": 3 * SPACING, "lane": SPACING + 2}
    # Graphviz's ranks are rows here, so its x is our -y. It measures sizes in inches.
    lines = [f"nodesep={SPACING / 72}; splines=none; nslimit=2"]
    lines.append('node [shape=box, fixedsize=true, label=""]')
    for column in layout.columns:
        nodes = (f"{ids[u]} [width={(breadth[u.kind] - SPACING) / 72:.4f}]" for u in column)
        lines.append(f"{{rank=same; {' '.join(nodes)}}}")
    # An edge within a rank fixes an order. Ordering the outputs' sources keeps their arrows apart.
    drivers = dict.fromkeys(link.source for link in layout.gaps[-1] if link.source.kind != "input")
    for ports in (layout.columns[0], drivers):
        lines += [f"{ids[upper]} -> {ids[lower]}" for upper, lower in pairwise(ports)]
    for source, target, weight in layout.links:
        pull = 1 if weight is not None else 2 if source.is_round and target.kind == "lane" else 8
        lines.append(f"{ids[source]} -> {ids[target]} [weight={pull}]")
    with _GRAPHVIZ, closing(AGraph(string="digraph {" + "\n".join(lines) + "}")) as graph:
        graph.layout("dot")
        for unit, index in ids.items():
            node: Any = graph.get_node(index)
            unit.y = -float(node.attr["pos"].split(",")[0])


def _order_twins(layout: Layout) -> None:
    """Put units that are wired alike, as in a dense layer, in the circuit's own order."""
    neighbours: defaultdict[Unit, set[Unit]] = defaultdict(set)
    for source, target, _ in layout.links:
        neighbours[source].add(target)
        neighbours[target].add(source)
    twins: defaultdict[tuple[int, frozenset[Unit]], list[Unit]] = defaultdict(list)
    for level, column in enumerate(layout.columns):
        for unit in column:
            if unit.kind in ("neuron", "output"):
                twins[level, frozenset(neighbours[unit])].append(unit)
    for units in twins.values():
        for unit, y in zip(units, sorted((u.y for u in units), reverse=True), strict=True):
            unit.y = y


def _add_biases(layout: Layout, circuit: Circuit) -> None:
    """Top each column with a +1 unit that feeds the neurons of the next."""
    top = max((unit.y + RADIUS * unit.is_round for unit in layout.units), default=0)
    for (column, following), gap in zip(pairwise(layout.columns), layout.gaps, strict=True):
        if neurons := [unit for unit in following if unit.kind == "neuron"]:
            y = max((unit.y + RADIUS * unit.is_round for unit in column), default=top)
            y = top if top - y < 3 * RADIUS else y  # line up those that are nearly level
            bias = Unit("bias", "+1", y=y + WEIGHTED_SPACING + RADIUS)
            column.append(bias)
            gap += [Link(bias, unit, circuit.graph.nodes[unit.name]["bias"]) for unit in neurons]


def _place_horizontally(layout: Layout, weighted: bool) -> None:
    """Make each column as wide as its names, and each gap wider the steeper or busier it is."""
    left = 0.0
    for column, gap in zip(layout.columns, [*layout.gaps, []], strict=True):
        stretch = max((_stretch(unit) for unit in column if unit.is_round), default=0)
        for unit in column:
            unit.stretch = 0 if unit.kind == "bias" else stretch
            unit.x = left + 2 * (RADIUS + stretch) - unit.reach
        left += 2 * (RADIUS + stretch) + _gap_width(gap, weighted)


def _gap_width(gap: list[Link], weighted: bool) -> float:
    rise = max((abs(link.source.y - link.target.y) for link in gap), default=0)
    weights = [link.weight for link in gap if link.weight is not None]
    if weighted and weights:
        widest = max(width(number(weight), WEIGHT_SIZE) for weight in weights)
        return max(65 + 1.3 * widest * len(weights) ** 0.6, rise / 2)
    sloping = sum(link.source.y != link.target.y for link in gap)
    return max(36, min(0.6 * rise, 40 + 6 * sloping))


def _stretch(unit: Unit) -> float:
    text = max(width(shown(unit.name), NAME_SIZE), width(shown(unit.gate), GATE_SIZE))
    return max(0, text / 2 + 6 - RADIUS)
