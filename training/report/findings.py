"""The parts of the report that tell what the runs found, or where they got stuck."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from ...base.errors import counted, listing
from ...base.text.document import Part, grid, percent
from ...simulator.margins import CLEAN
from ..readout import NEAR
from ..result import Result
from .learned import clean_bits, row_label, short_name, unclean
from .records import holdout_scores

if TYPE_CHECKING:
    from ..comparison import Comparison

_Line = tuple[str | int, ...]
_MOST_ROWS = 6


def _lines(
    comparison: "Comparison", lines: Callable[[Result, int], Iterator[_Line]]
) -> list[_Line]:
    """Gather each result's lines under its title. The more results, the fewer lines each gets."""
    most = max(1, min(4, 8 // len(comparison.results)))
    return [
        ("" if number else result.title, *line)
        for result in comparison.results
        for number, line in enumerate(lines(result, most))
    ]


def found(comparison: "Comparison") -> list[Part]:
    if not (lines := _lines(comparison, _circuits)):
        return []
    return [
        "What did the solved runs find? Here they are by the gates that their hidden neurons "
        "round to, whatever their order or sign. In a sharp run, every neuron stays within "
        f"{CLEAN:g} of {clean_bits(comparison.results[0])}.",
        grid([["network"], [">runs", ">sharp"], ["circuit"]], lines),
    ]


def _circuits(result: Result, most: int) -> Iterator[_Line]:
    if not result.solved or result.census is None:
        return
    circuits, not_gates, rediscovered = result.census
    shown = [
        one
        for rank, one in enumerate(circuits)
        if one.hand_set or len(circuits) <= most + 1 or (rank < most and one.count > 1)
    ]
    for one in shown:
        yield one.count, one.clean, short_name(one) + "  <- the hand-set gates" * one.hand_set
    if others := [one for one in circuits if one not in shown]:
        kinds = counted(len(others), "other circuit" if shown else "different circuit")
        yield sum(one.count for one in others), sum(one.clean for one in others), kinds
    if not_gates:
        yield len(not_gates), "-", f"not gates: they rely on {unclean(result)}"
    if extra := rediscovered - sum(one.count for one in shown if one.hand_set):
        yield "", "", f"(the hand-set gates are among others in {counted(extra, 'run')})"
    elif result.hand_set and len(result.hand_set.hidden_signals) and not rediscovered:
        yield "", "", "(no circuit has all the hand-set gates)"


def stuck(comparison: "Comparison") -> list[Part]:
    if not comparison.settings.tolerance or not (lines := _lines(comparison, _failures)):
        return []
    inputs = listing(comparison.circuit.inputs.ranges(), 6)
    return [
        f"Where did the other runs get stuck? These rows of {inputs} stayed wrong, by "
        f"{comparison.settings.tolerance:g} or more.",
        grid([["network"], [">runs"], ["wrong rows"]], lines),
    ]


def _failures(result: Result, most: int) -> Iterator[_Line]:
    groups, wrong, diverged = result.failures
    rows = result.examples.rows
    shown = [group for group in groups[:most] if len(groups) <= most or len(group.runs) > 1]
    for positions, runs in shown:
        labels = [row_label(rows[position]) for position in positions[:_MOST_ROWS]]
        more = f" and {len(positions) - len(labels):,} more" if len(positions) > len(labels) else ""
        every = len(positions) == len(rows) > 2
        yield len(runs), "all" if every else ", ".join(labels) + more or "none, by a hair"
    if others := groups[len(shown) :]:
        sizes = sorted({len(positions) for positions, _ in others})
        size = f"{sizes[0]:,} to " * (len(sizes) > 1) + counted(sizes[-1], "row")
        text = f"{counted(len(others), 'other set' if shown else 'different set')} of {size}"
        if not shown:
            text += f"; {row_label(rows[wrong.argmax()])} is in {wrong.max():,}"
        yield sum(len(runs) for _, runs in others), text
    if diverged:
        yield len(diverged), "diverged: the weights grew without bound"


def _guessing(comparison: "Comparison") -> float:
    """Return the share of rows that a network would get right if it took no notice of them."""
    trained, data = comparison.examples.flat, (comparison.held_out or comparison.examples).flat
    guess = (trained.care * (2.0 * trained.targets - 1)).sum(axis=0) >= 0
    if not trained.has_bit_targets:
        guess = np.median(trained.targets, axis=0)
    misses = np.abs(data.targets - guess.astype(float)) * data.care
    return float((misses < (comparison.settings.tolerance or NEAR)).all(axis=1).mean())


def right_rows(comparison: "Comparison") -> str:
    """Say what accuracy is, and what guessing would get, where solving is not the whole story."""
    trained, held = comparison.examples, comparison.held_out
    if held is None and trained.are_bits and comparison.chosen.solved:
        return ""
    rounds, answer = "rounds to", "commonest answer"
    if not trained.has_bit_targets:
        rounds, answer = f"is within {comparison.settings.tolerance or NEAR:g} of", "median target"
    rows, guessing = "ticks" if trained.ticks else "rows", percent(_guessing(comparison))
    text = f"Accuracy is the share of the {rows} on which every output {rounds} its target. "
    if held is None:
        return f"{text}Always giving the {answer} would get {guessing}."
    return (
        f"{text}Training never saw the {counted(len(held.rows), held.unit)} held out. "
        f"There, always giving the {answer} from training would get {guessing}."
    )


def accuracies(comparison: "Comparison") -> list[Part]:
    if not (text := right_rows(comparison)):
        return []
    lines: list[_Line] = []
    if comparison.held_out is None:
        for result in comparison.results:
            shares = map(percent, (result.accuracy.mean(), result.accuracy[result.best.number]))
            lines.append((result.title, result.template.neuron_count, result.runs, *shares))
        groups = [">neurons", ">runs"], [">average run", ">best run"]
        return [text, grid([["network"], *groups], lines)]
    some_solved = bool(comparison.chosen.solved)
    for result in comparison.results:
        score = holdout_scores(result) or {}
        shares = map(percent, (result.accuracy.mean(), score["accuracy"]))
        solved = percent(score["solved_accuracy"]) if result.solved else "-"
        lines.append((result.title, *shares, *[solved] * some_solved, score["perfect"]))
    headings = [">held out", *[">solved runs only"] * some_solved, ">runs with all right"]
    table = grid([["network"], [">trained on"], headings], lines)
    return [f"{text} The average run gets:", table]
