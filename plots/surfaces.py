"""An output over two inputs: as a map, and as a landscape."""

from typing import Any

import numpy as np
from contourpy import contour_generator
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from ..composer import Circuit
from ..gates import sigmoid
from .chart import BOUNDARY, SHADES, heading, legend, mark_rows, name_axes, row_key
from .colours import INK
from .picture import Picture
from .probe import Names, Values, subjects
from .slices import CORNERS, Slice, grid
from .text import literal, shown

MARGIN = 0.12  # shown around the unit square, so that the rows are not on the frame
TICKS = [0, 0.5, 1], ["0", "0.5", "1"]

_ELEVATION = 30  # degrees
_HEIGHT = 0.65  # of an activation of 1, where the square is 1 wide


class Surface(Picture):
    """The activation as a shade, with the line on which z is 0, and the table's rows."""

    inches = 6.4, 6.0
    frame = 0.13, 0.17, 0.675, 0.72

    def __init__(
        self,
        circuit: Circuit,
        axes: Names | None = None,
        fixed: Values | None = None,
        outputs: Names | None = None,
        neuron: str | None = None,
        target: Circuit | None = None,
        key: bool = True,
    ) -> None:
        self.slice = Slice(circuit, subjects(circuit, outputs, neuron), axes, fixed)
        self.entries, self.wrong = self.slice.table(target)
        self.key = key
        self.name = shown(self.slice.name)
        self.title = f"{shown(circuit.name, 40 - len(self.name))}: {self.name}"

    def draw(self, ax: Axes) -> None:
        points = grid(-MARGIN, 1 + MARGIN, 201)
        z = self.slice.z(points)[..., 0]
        edge = MARGIN + (points[0, 1, 0] - points[0, 0, 0]) / 2  # a pixel is centred on its point
        extent = -edge, 1 + edge, -edge, 1 + edge
        shading = {"cmap": SHADES, "vmin": 0, "vmax": 1, "interpolation": "bilinear"}
        image = ax.imshow(sigmoid(z), origin="lower", extent=extent, **shading)
        lines = draw_square(ax, self.slice, points, z)
        mark_rows(ax, CORNERS, self.entries, self.wrong)
        heading(ax, self.title, self.slice.conditions)
        if self.key:
            bar = ax.figure.colorbar(image, cax=ax.inset_axes((1.04, 0, 0.045, 1)))
            bar.set_ticks(TICKS[0], labels=TICKS[1], size=11)
            bar.set_label(f"activation of {self.name}", size=11, **literal(self.name))
            bar.ax.axhline(0.5, color=INK)
            self._legend(ax, bool(lines), 42)

    def _legend(self, ax: Axes, has_boundary: bool, below: float) -> None:
        line = {"decision boundary": Line2D([], [], **BOUNDARY)} if has_boundary else {}
        legend(ax, {**line, **row_key(self.entries, self.wrong)}, below)


class Surface3d(Surface):
    """The activation as a height."""

    inches = 6.8, 6.0
    frame = 0.05, 0.1, 0.88, 0.79
    projection = "3d"

    def draw(self, ax: Any) -> None:
        points = grid(0, 1, 101)
        z = self.slice.z(points)[..., 0]
        heights = sigmoid(self.slice.z(CORNERS))
        azimuth = _viewpoint(heights[:, 0], z[50, 50] >= 0)
        ax.computed_zorder = False  # or the surface, as one object, would hide all the marks
        ax.set(xlim=(-0.05, 1.05), ylim=(-0.05, 1.05), zlim=(0, 1), proj_type="ortho")
        ax.set_box_aspect((1.1, 1.1, _HEIGHT))
        ax.view_init(_ELEVATION, azimuth)
        skin = {"rstride": 1, "cstride": 1, "linewidth": 0.3, "rasterized": True}
        ground = ax.plot_surface(*np.moveaxis(points, -1, 0), sigmoid(z), cmap=SHADES, **skin)
        ground.set(clim=(0, 1), edgecolor="face")
        lines = boundary(points, z)
        for line in lines:  # faint where high ground is in front of it
            ax.plot(*line.T, np.full(len(line), 0.5), **BOUNDARY, alpha=0.2)
            level = np.where(self._is_behind(line, azimuth), np.nan, 0.5)
            ax.plot(*line.T, level, label="_boundary", **BOUNDARY)
        mark_rows(ax, np.c_[CORNERS, heights], self.entries, self.wrong)
        for axis, name in zip("xyz", [*self.slice.labels, self.name], strict=True):
            getattr(ax, f"set_{axis}ticks")(*TICKS, size=11)
            getattr(ax, f"set_{axis}label")(name, size=13, labelpad=17, **literal(name))
            getattr(ax, f"{axis}axis").set_rotate_label(len(name) > 2)
        heading(ax, self.title, self.slice.conditions)
        if self.key:
            self._legend(ax, bool(lines), 18)

    def _is_behind(self, line: NDArray, azimuth: float) -> NDArray:
        """Follow a ray from each point of the boundary to the eye, and see if it meets ground."""
        turn, tilt = np.radians([azimuth, _ELEVATION])
        rise = np.linspace(0.1, 0.49, 14)
        run = rise * _HEIGHT / np.tan(tilt)
        rays = line[:, None] + run[:, None] * [np.cos(turn), np.sin(turn)]
        below = sigmoid(self.slice.z(rays)[..., 0]) > 0.5 + rise
        return (below & (abs(rays - 0.5) <= 0.5).all(axis=-1)).any(axis=1)


def boundary(points: NDArray, z: NDArray) -> list[Any]:
    """Return the lines, each of shape (points, 2), that part z < 0 from z ≥ 0 on a grid."""
    return list(
        contour_generator(points[..., 0], points[..., 1], -z, line_type="Separate").lines(0)
    )


def draw_square(ax: Axes, slice: Slice, points: NDArray, z: NDArray) -> list[Any]:
    """Set up axes for the two inputs, then draw the decision boundary and return its lines."""
    lines = boundary(points, z)
    for line in lines:
        ax.plot(*line.T, label="_boundary", zorder=4, **BOUNDARY)
    ax.set(xlim=(-MARGIN, 1 + MARGIN), ylim=(-MARGIN, 1 + MARGIN), aspect="equal")
    ax.set_xticks(*TICKS)
    ax.set_yticks(*TICKS)
    ax.grid(False)
    name_axes(ax, *slice.labels)
    return lines


def _viewpoint(heights: NDArray, high_middle: bool) -> float:
    """Look uphill from a low corner, or else along a ridge, so that no row is hidden."""
    corner = int((heights - 0.1 * heights[::-1]).round(2).argmin())
    if high_middle and heights[3 - corner] < 0.5:
        corner ^= 2
    return (-123, 147, -57, 33)[corner]
