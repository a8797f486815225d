"""A neuron's activation, with its z on each row of the table marked on it."""

from itertools import compress

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from ...base import CircuitError
from ...base.errors import counted, listing, notices, option
from ...composer import Circuit
from ...gates.activations import SIGMOID
from ...logic.rows import Rows
from ..colours import GREY, INK, POSITIVE
from ..picture import Picture
from ..probe import Held, Names, Values, activation_of, probe, spelled, subjects
from ..text import Label, number, row_name, shown
from .chart import BOUNDARY, ENTRY_FILLS, HIGH, LOW, heading, moved, name_axes, readings, ticks

MOST_ROWS = 4096  # more are sampled
_MOST_CELLS = 2**24
_MOST_LABELS = 4  # on each side of the threshold


class Curve(Picture):
    """Rows run over the inputs that reach the neuron, apart from those that are `fixed`."""

    inches = 9.0, 5.2
    frame = 0.09, 0.12, 0.88, 0.74

    def __init__(
        self,
        circuit: Circuit,
        fixed: Values | None = None,
        outputs: Names | None = None,
        neuron: str | None = None,
    ) -> None:
        signals = subjects(circuit, outputs, neuron)
        name = next((name for name, wire in signals.items() if wire not in circuit.inputs), None)
        if name is None:
            fix = f"try {option('neuron', 'NAME')}, or {option('kind', 'network')}"
            raise CircuitError(f"no neuron drives {listing(signals)}, so there is no z; {fix}")
        if len(signals) > 1:
            notices.info(f"Showing {name}; choose with {option('outputs')} or {option('neuron')}.")
        cone = circuit.wiring.cone(circuit.wires.signals([signals[name]]))
        held, needed = Held(circuit, fixed), set(compress(circuit.inputs, cone))
        varying = [wire for wire in held.free if wire in needed]
        most = min(MOST_ROWS, 1 + _MOST_CELLS // (1 + len(circuit.inputs)))
        sampled = len(varying) > np.log2(most)
        rows = Rows(len(varying), {}, most if sampled else None, 0)
        network = probe(circuit, [signals[name]])
        self.rows, self.levels = network.levelled(rows[:]), circuit.input_levels
        self.z = network.z(held.rows(varying, self.rows))[:, 0]
        self.kind = kind = activation_of(circuit, signals[name])
        bend = 5 / kind.steepness if 0 < kind.steepness < np.inf else 1  # how far the curve turns
        self.width = max(abs(self.z).max(), abs(kind.threshold), bend)

        self.name = shown(name)
        self.title = f"{shown(circuit.name, 40)}: {self.name}"
        over = " ".join(map(shown, varying))
        over = over if 0 < len(over) <= 45 else counted(len(varying), "input")
        count = f"{most:,} random rows" if sampled else counted(rows.count, "row")
        self.subtitle = shown(", ".join([f"{count} of {over}", *spelled(held.fixed)]), 90)

    def draw(self, ax: Axes) -> None:
        reach = 1.5 * self.width  # the labels reach outwards
        kind = self.kind
        z = np.union1d(np.linspace(-reach, reach, 200), np.linspace(-7, 7, 141))
        if kind.is_ramp or kind.is_step:
            z = np.array([-reach, -1e-9 * reach, 1e-9 * reach, reach])
        low, high = (-reach, reach) if kind.is_ramp else (kind.low, kind.high)
        ax.set_facecolor(HIGH)
        ax.axvspan(-reach, kind.threshold, color=LOW, linewidth=0, zorder=0)
        ax.axvline(kind.threshold, **{**BOUNDARY, "linewidth": 1})
        ax.plot(z, kind(z), color=POSITIVE, linewidth=2.4, label="_sigmoid")
        for side, fill in (-1, ENTRY_FILLS["0"]), (1, ENTRY_FILLS["1"]):
            rows = np.flatnonzero(kind.reads(self.z) == (side > 0))
            marks = np.unique(self.z[rows])
            style = {"markerfacecolor": fill, "markeredgecolor": INK, "markersize": 10, "zorder": 4}
            ax.plot(marks, kind(marks), "o", label="_rows", **style)
            self._label(ax, rows, side, low, high)
        heights = (0.4, 0.55) if kind.is_ramp else (0.17, 0.8)
        places = zip((0.015, 0.985), heights, ("left", "right"), readings(self.levels), strict=True)
        for x, y, align, text in places:
            style = {"ha": align, "size": 11, "style": "italic", "transform": ax.transAxes}
            ax.add_artist(Label(x, y, text, **style))
        ax.set(xlim=(-reach, reach), ylim=(low - 0.1 * (high - low), high + 0.1 * (high - low)))
        if not kind.is_ramp:
            ax.set_yticks(*ticks(low, high))
        name_axes(ax, f"z of {self.name}", f"value, {'g' if kind == SIGMOID else kind.name}(z)")
        heading(ax, self.title, self.subtitle)

    def _label(self, ax: Axes, rows: NDArray, side: int, low: float, high: float) -> None:
        """Write in the quadrant that the curve leaves empty, on stairs, so that nothing crosses."""
        outermost = rows[np.argsort(-side * self.z[rows], kind="stable")]
        groups = _groups(outermost, self.z, 0.005 * self.width)
        for step, group in enumerate(groups):
            z = float(self.z[group[-1]])
            y = 0.5 - side * 0.15 * step - side * (0.06 if len(groups) > 2 else 0.12)
            y = low + y * (high - low)
            ax.plot([z, z], [float(self.kind(z)), y], color=GREY, linewidth=0.8)
            place = {"ha": "left" if side > 0 else "right", "va": "center", "linespacing": 1.1}
            beside = moved(ax, ax.transData, 4 * side, 0)
            ax.add_artist(Label(z, y, self._words(group), size=10.5, transform=beside, **place))

    def _words(self, rows: NDArray) -> str:
        which, width = counted(len(rows), "row"), self.rows.shape[1]
        names = [row_name(self.rows[row], self.levels) for row in sorted(rows)[:6]]
        if width and sum(len(name) + 2 for name in names) <= 12:
            which = f"{'rows' if len(rows) > 1 else 'row'} {', '.join(names)}"
        least, most = number(self.z[rows].min()), number(self.z[rows].max())
        return f"{which}\n" + (f"z = {least}" if least == most else f"{least} to {most}")


def _groups(rows: NDArray, z: NDArray, visible: float) -> list[NDArray]:
    """Split rows, which are in order of z, at the widest gaps that can be seen."""
    gaps = abs(np.diff(z[rows]))
    widest = np.argsort(-gaps, kind="stable")[: _MOST_LABELS - 1]
    cuts = np.sort(widest[gaps[widest] > visible]) + 1
    return np.split(rows, cuts) if len(rows) else []
