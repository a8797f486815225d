"""An output over two inputs: as a map, and as a landscape."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from ..colours import INK
from ..text import literal, number, shown
from .chart import BOUNDARY, SHADES, cut_of, extent, heading, legend, ticks
from .square import MARGIN, STEPS, SlicePicture, boundary

_ELEVATION = 30  # degrees
_HEIGHT = 0.65  # of the highest value, where the square is 1 wide


class Surface(SlicePicture):
    """The value as a shade, with the line from which it reads as 1, and the table's rows."""

    inches = 6.4, 6.0
    frame = 0.13, 0.17, 0.675, 0.72

    def draw(self, ax: Axes) -> None:
        points, z = self.slice.sample(MARGIN, STEPS)
        half = (points[1, 1] - points[0, 0]) / 2  # a pixel is centred on its point
        edges = tuple(np.c_[points[0, 0] - half, points[-1, -1] + half].flat)
        low, high = extent(self.slice.kind, values := self.slice.values(z))
        shading = {"cmap": SHADES, "vmin": low, "vmax": high, "interpolation": "bilinear"}
        image = ax.imshow(values, origin="lower", extent=edges, **shading)
        lines = self._draw_square(ax, points, z)
        heading(ax, self.title, self.slice.conditions)
        if self.key:
            bar = ax.figure.colorbar(image, cax=ax.inset_axes((1.04, 0, 0.045, 1)))
            places, labels = self._ticks(low, high)
            bar.set_ticks(places, labels=labels, size=11)
            bar.set_label(f"value of {self.name}", size=11, **literal(self.name))
            bar.ax.axhline(cut_of(self.slice.kind), color=INK)
            self._legend(ax, bool(lines), 42)

    def _ticks(self, low: float, high: float) -> tuple[list[float], list[str]]:
        """A ramp that strays from its bits has round numbers."""
        if (low, high) == (self.slice.kind.low, self.slice.kind.high):
            return ticks(low, high)
        places = [float(x) for x in MaxNLocator(6).tick_values(low, high) if low <= x <= high]
        return places, [number(round(x, 9)) for x in places]

    def _legend(self, ax: Axes, has_boundary: bool, below: float) -> None:
        line = {"decision boundary": Line2D([], [], **BOUNDARY)} if has_boundary else {}
        legend(ax, {**line, **self.marks.key()}, below)


class Surface3d(Surface):
    """The value as a height."""

    inches = 6.8, 6.0
    frame = 0.05, 0.1, 0.88, 0.79
    projection = "3d"

    def draw(self, ax: Any) -> None:
        points, z = self.slice.sample(0, 101)
        low, high = extent(self.slice.kind, values := self.slice.values(z))
        cut, heights = cut_of(self.slice.kind), self.slice.corner_values()
        azimuth = _viewpoint((heights - cut) / (high - low) + 0.5, z[len(z) // 2, len(z) // 2] >= 0)
        across, up = self.slice.placed(np.array([[-0.05], [1.05]])).T
        ax.computed_zorder = False  # or the surface, as one object, would hide all the marks
        ax.set(xlim=across, ylim=up, zlim=(low, high), proj_type="ortho")
        ax.set_box_aspect((1.1, 1.1, _HEIGHT))
        ax.view_init(_ELEVATION, azimuth)
        ax.locator_params(nbins=5)
        skin = {"rstride": 1, "cstride": 1, "linewidth": 0.3, "rasterized": True}
        ground = ax.plot_surface(*np.moveaxis(points, -1, 0), values, cmap=SHADES, **skin)
        ground.set(clim=(low, high), edgecolor="face")
        lines = boundary(points, z)
        for line in lines:  # faint where high ground is in front of it
            ax.plot(*line.T, np.full(len(line), cut), **BOUNDARY, alpha=0.2)
            level = np.where(self._is_behind(line, azimuth, high - low), np.nan, cut)
            ax.plot(*line.T, level, label="_boundary", **BOUNDARY)
        self.marks.draw(ax, np.c_[self.places, self.slice.values(self.marks.z).clip(low, high)])
        for axis, name in zip("xyz", [*map(shown, self.slice.axes), self.name], strict=True):
            if axis == "z" or self.slice.data is None:
                marked = (
                    self._ticks(low, high) if axis == "z" else ticks(*self.circuit.input_levels)
                )
                getattr(ax, f"set_{axis}ticks")(*marked, size=11)
            pad = 20 if len(name) > 2 and axis != "z" else 17  # a slanted name takes more room
            getattr(ax, f"set_{axis}label")(name, size=13, labelpad=pad, **literal(name))
            getattr(ax, f"{axis}axis").set_rotate_label(len(name) > 2)
        heading(ax, self.title, self.slice.conditions)
        if self.key:
            self._legend(ax, bool(lines), 18)

    def _is_behind(self, line: NDArray, azimuth: float, height: float) -> NDArray:
        """Follow a ray from each point of the boundary to the eye, and see if it meets ground."""
        turn, tilt = np.radians([azimuth, _ELEVATION])
        rise = np.linspace(0.1, 0.49, 14)
        run = rise * _HEIGHT / np.tan(tilt)
        starts = (line - self.slice.low) / self.slice.span
        rays = starts[:, None] + run[:, None] * [np.cos(turn), np.sin(turn)]
        ground = self.slice.values(self.slice.z(self.slice.placed(rays)))
        below = ground > cut_of(self.slice.kind) + rise * height
        return (below & (abs(rays - 0.5) <= 0.5).all(axis=-1)).any(axis=1)


def _viewpoint(heights: NDArray, high_middle: bool) -> float:
    """Look uphill from a low corner, or else along a ridge, so that no row is hidden."""
    corner = int((heights - 0.1 * heights[::-1]).round(2).argmin())
    if high_middle and heights[3 - corner] < 0.5:
        corner ^= 2
    return (-123, 147, -57, 33)[corner]
