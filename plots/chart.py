"""The look that the surface, the fold and the sigmoid share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.lines import Line2D
from matplotlib.transforms import ScaledTranslation, Transform
from numpy.typing import NDArray

from .colours import INK, RAMP, WRONG
from .text import Label, literal

SHADES = LinearSegmentedColormap.from_list("activation", RAMP)
LOW, HIGH = "#fff4df", "#c4dcf1"  # tints for the two sides of a cut
BOUNDARY: dict[str, Any] = {"color": INK, "linewidth": 1.8, "linestyle": "dashed"}

ENTRY_FILLS = {"0": "white", "1": "#0b3c66", "–": "#d0d0d0"}


def heading(ax: Axes, title: str, subtitle: str = "") -> None:
    pad = 24 if subtitle else 10
    ax.set_title(title, loc="left", size=14, weight="bold", pad=pad, **literal(title))
    if subtitle:
        place = moved(ax, ax.transAxes, 0, 8)
        label = Label(0, 1, subtitle, size=11, color=ax.xaxis.label.get_color(), transform=place)
        ax.add_artist(label).set_clip_on(False)


def name_axes(ax: Axes, across: str, up: str) -> None:
    ax.set_xlabel(across, size=13, **literal(across))
    ax.set_ylabel(up, size=13, **literal(up))
    ax.tick_params(labelsize=11)


def moved(ax: Axes, transform: Transform, right: float, up: float) -> Transform:
    """Shift a transform by some points."""
    return transform + ScaledTranslation(right / 72, up / 72, ax.figure.dpi_scale_trans)


def mark_rows(ax: Axes, points: NDArray, entries: Sequence[str], wrong: NDArray[np.bool_]) -> None:
    """Put a disc with its entry in the table at each point, in two dimensions or in three."""
    for point, entry, is_wrong in zip(points, entries, wrong, strict=True):
        style = _disc(entry, is_wrong)
        ax.plot(*point[:, None], markersize=19, zorder=5, clip_on=False, label="_row", **style)
        ink = "white" if entry == "1" else INK
        place = {"ha": "center", "va": "center_baseline", "zorder": 5}
        ax.text(*point, s=entry, size=11, weight="bold", color=ink, **place, **literal(entry))


def row_key(entries: Sequence[str], wrong: NDArray[np.bool_]) -> dict[str, Artist]:
    meanings = {"1": "row: 1", "0": "row: 0", "–": "don't care"}
    discs = {meanings[entry]: _disc(entry, False) for entry in meanings if entry in entries}
    discs |= {"wrong": _disc("0", True)} if wrong.any() else {}
    return {name: Line2D([], [], markersize=9, **style) for name, style in discs.items()}


def legend(ax: Axes, handles: dict[str, Artist], below: float = 42, x: float = 0.5) -> None:
    """Put a legend on one line, some points `below` the axes."""
    ax.legend(
        list(handles.values()),
        list(handles),
        loc="upper center",
        bbox_to_anchor=(x, 0),
        bbox_transform=moved(ax, ax.transAxes, 0, -below),
        ncols=len(handles),
        frameon=False,
        fontsize=10,
        columnspacing=1.1,
        handletextpad=0.4,
    )


def _disc(entry: str, wrong: bool) -> dict[str, Any]:
    """A wrong row differs in shape, as well as in colour."""
    return {
        "marker": "s" if wrong else "o",
        "linestyle": "none",
        "markerfacecolor": ENTRY_FILLS[entry],
        "markeredgecolor": WRONG if wrong else INK,
        "markeredgewidth": 2.5 if wrong else 1.2,
    }
