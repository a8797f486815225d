"""A network's output over its inputs, with the rows that it was to learn."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ..composer import Circuit
from ..gates import sigmoid
from ..simulator import Network
from ..training.comparison import Comparison
from ..training.examples import Examples
from .chart import BOUNDARY, ENTRY_FILLS, SHADES, heading, name_axes
from .colours import INK, POSITIVE
from .probe import subjects
from .slices import CORNERS, Slice, grid
from .surfaces import MARGIN, Surface, boundary
from .text import shown

MOST_DOTS = 400


def draw_surface(comparison: Comparison, circuit: Circuit, ax: Axes) -> None:
    """Every network of a comparison gets the same slice."""
    parts = [part for part in (comparison.examples, comparison.held_out) if part is not None]
    data = Examples(*map(np.vstack, zip(*parts, strict=True)))
    if not circuit.inputs:
        ax.set_axis_off()
    elif len(circuit.inputs) == 1:
        _draw_curve(circuit, data, ax)
    elif data.are_bits:
        _draw_square(comparison.circuit, circuit, data, ax)
    else:
        _draw_map(circuit, data, ax)


def _draw_square(hand_set: Circuit, circuit: Circuit, data: Examples, ax: Axes) -> None:
    """The corners show their targets, or a dash where there is none."""
    telling = Slice(hand_set, subjects(hand_set, None, None), None, None)
    picture = Surface(circuit, telling.axes, outputs=[telling.name], key=False)
    output, picture.entries = circuit.outputs.position[telling.name], []
    for row in telling.held.rows(telling.axes, CORNERS).astype(np.uint8):
        targets = data.targets[(data.rows == row).all(axis=1) & (data.care[:, output] == 1), output]
        picture.entries.append(str(targets[0]) if len(set(targets)) == 1 else "–")
    picture.wrong = np.where(picture.slice.z(CORNERS)[:, 0] >= 0, "0", "1") == picture.entries
    picture.title = picture.name
    picture.draw(ax)


def _draw_curve(circuit: Circuit, data: Examples, ax: Axes) -> None:
    low, high = _limits(data)[0]
    x = np.linspace(low, high, 201)
    ax.plot(x, Network(circuit).forward(x[:, None])[:, 0], color=POSITIVE, linewidth=2.4)
    ax.axhline(0.5, **BOUNDARY | {"linewidth": 1})
    _draw_dots(ax, np.c_[data.rows, data.targets[:, 0]], data)
    ax.set(ylim=(-MARGIN, 1 + MARGIN), yticks=[0, 0.5, 1])
    name_axes(ax, shown(circuit.inputs[0]), "")
    heading(ax, shown(circuit.outputs[0]))


def _draw_map(circuit: Circuit, data: Examples, ax: Axes) -> None:
    """Draw the first output over the first two inputs, with any others at their means."""
    limits = _limits(data)[:2]
    points = limits[:, 0] + grid(0, 1, 121) * (limits[:, 1] - limits[:, 0])
    rows = np.tile(data.rows.mean(axis=0, dtype=float), (points[..., 0].size, 1))
    rows[:, :2] = points.reshape(-1, 2)
    z = Network(circuit).z(rows)[:, 0].reshape(points.shape[:2])
    shading = {"cmap": SHADES, "vmin": 0, "vmax": 1, "interpolation": "bilinear"}
    ax.imshow(sigmoid(z), origin="lower", extent=tuple(limits.flat), aspect="auto", **shading)
    for line in boundary(points, z):
        ax.add_line(Line2D(*line.T, label="_boundary", zorder=4, **BOUNDARY))
    _draw_dots(ax, data.rows[:, :2], data)
    ax.grid(False)
    name_axes(ax, *map(shown, circuit.inputs[:2]))
    heading(ax, shown(circuit.outputs[0]), "others at their means" * (len(circuit.inputs) > 2))


def _limits(data: Examples) -> np.ndarray:
    """Return shape (inputs, 2): a little beyond each input's least and greatest values."""
    low, high = data.rows.min(axis=0).astype(float), data.rows.max(axis=0).astype(float)
    margin = MARGIN * np.where(high > low, high - low, 1 + abs(low))
    return np.c_[low - margin, high + margin]


def _draw_dots(ax: Axes, points: np.ndarray, data: Examples) -> None:
    chosen = np.flatnonzero(data.care[:, 0])[:: 1 + len(points) // MOST_DOTS]
    fills = [ENTRY_FILLS[str(bit)] for bit in data.targets[chosen, 0]]
    size = 70 if len(chosen) < 10 else 14
    x, y = points[chosen].T
    ax.scatter(x, y, s=size, c=fills, edgecolors=INK, linewidths=0.6, zorder=3)
