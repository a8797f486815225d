"""Charts of a comparison's runs: their losses, how many solved, and what those found."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import LogLocator, NullFormatter, PercentFormatter
from numpy.typing import NDArray

from ...base.errors import counted
from ...base.text.document import percent
from ...training.comparison import Comparison
from ...training.report.learned import unclean
from ...training.result import Result
from ...training.runs import Runs
from ..charts.chart import heading
from ..colours import SERIES
from ..text import literal, number, shown, width

MOST_CURVES = 80  # in all
MOST_IN_A_LEGEND = 4  # of a slide; with more, the bars are the key
MOST_CIRCUITS = 3

_DASHES = ["solid", "dashed", "dotted", "dashdot"]
_HELD_OUT: dict[str, Any] = {"linewidth": 1.2, "marker": "x", "markersize": 4, "markevery": 0.06}
_LABEL_WIDTH = 322  # points
_MUTED = "#b4b4b4"


class Bar(NamedTuple):
    label: str
    share: float
    text: str
    colour: str


def loss_curves(comparison: Comparison, ax: Axes, key: bool = True) -> None:
    """Draw the first runs of each architecture faintly, and the median run boldly.

    A line of crosses is that run's loss on any rows held out.
    """
    results = comparison.results
    for index, result in enumerate(results):
        each = result.each
        curves = _curves(each, each.curves, each.losses)
        faint = LineCollection(curves[: MOST_CURVES // len(results)], label="_runs")
        faint.set(color=_colour(index), linewidth=0.7, alpha=0.3)
        ax.add_collection(faint, autolim=False)
        ax.update_datalim(np.vstack(curves))
        order = np.lexsort((each.losses[: len(curves)], each.epochs[: len(curves)]))
        median = order[len(order) // 2]
        ax.plot(*curves[median].T, label=result.title, marker="o", markevery=[-1], **_pen(index))
        if each.held_out_curves is not None and each.held_out_losses is not None:
            held = _curves(each, each.held_out_curves, each.held_out_losses)[median]
            ax.plot(*held.T, label="_held_out", **_pen(index) | _HELD_OUT)
    if comparison.held_out is not None:
        ax.plot([], [], label="held out", color=ax.xaxis.label.get_color(), **_HELD_OUT)
    ax.set_xscale("symlog", linthresh=1, linscale=0.3)
    ax.set_yscale("log")
    ax.set_xlim(0, 1.3 * max(1, *(int(result.each.epochs.max()) for result in results)))
    start = max(float(result.each.curves[:, 0].max()) for result in results)
    if ax.get_ylim()[1] > 100 * start > 0:  # a run that blows up would flatten all the others
        ax.set_ylim(0.7 * ax.dataLim.y0, 10 * start)
    ax.xaxis.set_major_formatter(lambda value, _: f"{value:,.0f}")
    ax.yaxis.set_major_formatter(lambda value, _: number(value))
    if (limits := ax.get_ylim())[1] < 30 * limits[0]:  # powers of ten alone would be too few
        ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    ax.yaxis.set_minor_formatter(NullFormatter())
    ax.set_xlabel("epoch", size=11)
    ax.set_ylabel(f"loss ({comparison.settings.loss})", size=11)
    _plain(ax, "top", "right")
    lines = ax.get_legend_handles_labels()[0][0 if key else len(results) :]
    if lines and (len(results) > 1 or comparison.held_out is not None):
        ax.legend(handles=lines, loc="lower left", fontsize=9, frameon=False)
    bold = "Bold: the median run. " * (comparison.results[0].runs > 1)
    hand_set = f"Hand-set: {number(comparison.hand_set_loss)}" * comparison.has_hand_set
    heading(ax, "Loss in training", bold + hand_set)


def success(comparison: Comparison, ax: Axes) -> None:
    """Draw the share of each architecture's runs that solved or, on noisy data, its accuracy."""
    by_accuracy, bars = comparison.by_accuracy or not comparison.settings.tolerance, []
    for index, result in enumerate(comparison.results):
        share = float(result.accuracy.mean()) if by_accuracy else result.share
        text = percent(share) if by_accuracy else f"{result.solved:,} of {result.runs:,}"
        held = result.held_out_accuracy
        title = result.title + ("" if held is None else f"; held out: {percent(held.mean())} right")
        bars.append(Bar(title, share, text, _colour(index)))
    is_key = len(bars) > MOST_IN_A_LEGEND
    _draw_bars(ax, bars, indent=0.11 * is_key)
    has_intervals = comparison.settings.is_random and not by_accuracy
    for row, result in enumerate(comparison.results if has_intervals else []):
        ink = ax.xaxis.label.get_color()
        ax.plot(result.interval, [row, row], "|-", color=ink, clip_on=False, label="_interval")
    for row in range(len(bars) * is_key):
        ax.plot([0, 0.09], [row - 0.38] * 2, clip_on=False, **_pen(row))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    if by_accuracy:
        heading(ax, "Accuracy", "Training rows that the average run gets right")
    else:
        near = f"Every output within {comparison.settings.tolerance:g}"
        heading(ax, "Runs that solved", near + "; 95% intervals" * has_intervals)


def census(comparison: Comparison, ax: Axes) -> None:
    """Draw which circuits the chosen architecture's solved runs found, or how many stay right."""
    if fresh := comparison.fresh:
        _draw_bars(ax, last_bars(comparison))
        ax.xaxis.set_major_formatter(PercentFormatter(1))
        heading(ax, "Runs that stay right", f"On fresh sequences of {fresh.ticks:,} ticks")
        return
    if bars := census_bars(result := comparison.chosen):
        _draw_bars(ax, bars)
        ax.set_xticks([])
        _plain(ax, "bottom")
        subtitle = shown(result.title, 50)
    else:
        ax.set_axis_off()
        subtitle = "No run solved."
        if result.solved:
            subtitle = "A census takes hidden neurons, and rows of bits."
    heading(ax, "What the solved runs found", subtitle)


def last_bars(comparison: Comparison) -> list[Bar]:
    if not comparison.fresh:
        return census_bars(comparison.chosen)
    return [
        Bar(r.title, r.stayed_right / r.runs, f"{r.stayed_right:,} of {r.runs:,}", _colour(index))
        for index, r in enumerate(comparison.results)
    ]


def census_bars(result: Result) -> list[Bar]:
    if not result.solved or result.census is None:
        return []
    circuits, not_gates, _ = result.census
    named = [one for rank, one in enumerate(circuits) if rank < MOST_CIRCUITS or one.hand_set]
    lines = [
        (f"hand-set: {one.name}", one.count, SERIES[2])
        if one.hand_set
        else (one.name, one.count, "#777777")
        for one in named
    ]
    if others := len(circuits) - len(named):
        runs = sum(one.count for one in circuits) - sum(one.count for one in named)
        lines.append((counted(others, "other circuit"), runs, _MUTED))
    if not_gates:
        lines.append((f"not gates: they rely on {unclean(result)}", len(not_gates), _MUTED))
    return [Bar(name, runs / result.solved, f"{runs:,}", colour) for name, runs, colour in lines]


def _curves(each: Runs, kept: NDArray, finals: NDArray) -> list[NDArray[np.float64]]:
    """Return (epoch, loss) points for each run that kept them, up to where it stopped."""
    curves = []
    for losses, last, final in zip(kept, each.epochs, finals, strict=False):
        points = np.c_[each.curve_epochs, losses][each.curve_epochs < last]
        points = np.vstack([points, (last, final)])
        points[:, 1] = np.nan_to_num(points[:, 1], nan=1e30).clip(1e-30, 1e30)  # for a log scale
        curves.append(points)
    return curves


def _colour(index: int) -> str:
    return SERIES[index % len(SERIES)]


def _pen(index: int) -> dict[str, Any]:
    return {"color": _colour(index), "linestyle": _DASHES[index % len(_DASHES)], "linewidth": 2.4}


def _draw_bars(ax: Axes, bars: Sequence[Bar], indent: float = 0) -> None:
    """Each label stands over its bar, since names of circuits are too long to stand beside it."""
    rows = range(len(bars))
    ax.barh(rows, 1, 0.3, color="#88888822", label="_track")
    ax.barh(rows, [bar.share for bar in bars], 0.3, color=[bar.colour for bar in bars])
    for row, bar in enumerate(bars):
        label = shown(bar.label[:95] + "…" * (len(bar.label) > 95), 99)
        size = min(10.5, _LABEL_WIDTH / width(label, 1))
        ax.text(indent, row - 0.19, label, size=size, va="bottom", **literal(label))
        ax.text(1.025, row, bar.text, size=10.5, va="center")
    ax.set(xlim=(0, 1), ylim=(len(bars) - 0.65, -0.65), yticks=[])
    ax.grid(False)
    _plain(ax, "top", "right", "left")


def _plain(ax: Axes, *sides: str) -> None:
    ax.spines[list(sides)].set_visible(False)
    ax.tick_params(labelsize=10)
