"""A drawing measured in points that keeps its proportions on axes of any size."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import Collection, LineCollection, PolyCollection
from matplotlib.patches import Rectangle
from matplotlib.ticker import NullLocator
from matplotlib.transforms import Bbox
from numpy.typing import ArrayLike, NDArray

from .text import Label


class Sheet(Artist):
    """Matplotlib sizes text and strokes in points, so they would collide as the axes shrink.

    The sheet is drawn before its contents, and scales them to the axes as they are at that moment.
    """

    def __init__(self, ax: Axes, bounds: Bbox) -> None:
        super().__init__()
        self._ax = ax
        self._scale = 1.0
        self._labels: list[tuple[Label, float]] = []
        self._strokes: list[tuple[Collection, NDArray]] = []
        self.set(zorder=-1, in_layout=False)
        ax.set(xlim=bounds.intervalx, ylim=bounds.intervaly, aspect="equal")
        ax.set_axis_off()
        for axis in (ax.xaxis, ax.yaxis):  # even hidden ticks take long to make
            axis.set_major_locator(NullLocator())
        ax.add_artist(self)
        paper = Rectangle((bounds.x0, bounds.y0), bounds.width, bounds.height, zorder=0)
        paper.set(facecolor="white", linewidth=0)  # dark text must read under a dark style too
        ax.add_artist(paper)

    def write(self, x: float, y: float, text: str, size: float, **style: Any) -> None:
        """Write one line, with its capitals and digits centred on `y`."""
        label = Label(x, y - 0.365 * size, text, size=size, **{"ha": "center", **style})
        label.set(in_layout=False, zorder=3)
        self._ax.add_artist(label)
        self._labels.append((label, size))

    def lines(self, paths: Sequence[ArrayLike], thickness: ArrayLike, **style: Any) -> None:
        self._add(LineCollection(paths, **style), thickness)

    def shapes(self, outlines: Sequence[ArrayLike], thickness: float = 0, **style: Any) -> None:
        self._add(PolyCollection(outlines, **style), thickness)

    def draw(self, renderer: RendererBase) -> None:
        scale = abs(self._ax.transData.get_matrix()[0, 0]) / renderer.points_to_pixels(1)
        if scale == self._scale:
            return
        self._scale = scale
        for label, size in self._labels:
            label.set_fontsize(size * scale)
        for collection, thickness in self._strokes:
            collection.set_linewidth(list(thickness * scale))

    def _add(self, collection: Collection, thickness: ArrayLike) -> None:
        collection.set(linewidth=thickness, zorder=2, snap=False)
        self._ax.add_collection(collection, autolim=False)
        self._strokes.append((collection, np.atleast_1d(thickness)))
