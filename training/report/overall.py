"""A comparison, in words that a beginner can follow."""

from typing import TYPE_CHECKING

import numpy as np

from ...base.errors import counted, option
from ...base.text.document import Part, grid, percent, percent_range
from ...logic.covers import as_cubes, covered
from ...synthesis.functions import WIDEST_COVER
from ...synthesis.threshold import one_neuron
from ..result import Result
from . import in_time
from .findings import accuracies, found, stuck
from .learned import run_in_brief, run_in_full
from .summary import summary

if TYPE_CHECKING:
    from ..comparison import Comparison

_LARGE_INPUT = 10  # from here, first weights saturate most neurons


def report(comparison: "Comparison", verbose: bool) -> list[Part]:
    parts = [headline(comparison), _interruption(comparison), _introduction(comparison, verbose)]
    verdict = _verdict(comparison, verbose)
    if not verbose:
        return [*parts, *summary(comparison), verdict, *run_in_brief(comparison)]
    if comparison.fresh:
        parts += [*_scores(comparison), verdict, *in_time.lasting(comparison)]
        parts += accuracies(comparison)
    elif comparison.by_accuracy:
        parts += [*accuracies(comparison), verdict]
    else:
        parts += [*_scores(comparison), verdict, *accuracies(comparison)]
        parts += [*found(comparison), *stuck(comparison)]
    return [*parts, *run_in_full(comparison)]


def headline(comparison: "Comparison") -> str:
    """One sentence: how the best architecture did, and how the one shown, or the next, did."""
    best, *others = comparison.ranking
    held = None if comparison.fresh else comparison.held_out  # fresh sequences are a harder test

    def score(result: Result) -> str:
        if held and result.held_out_accuracy is not None:
            return percent(result.held_out_accuracy.mean())
        if best.solved:
            lasting = f" ({result.stayed_right:,} stayed right)" if result.fresh else ""
            return f"{result.solved:,} of {counted(result.runs, 'run')}{lasting}"
        return percent(result.accuracy.mean())

    unit = "held-out row" if held else "tick" if comparison.fresh else "row"
    count = len((held or comparison.examples).flat.rows)
    rows, target = counted(count, unit), comparison.target
    part = f"the {rows} of {target}"
    if _is_sample(comparison) and not held:
        target = part = f"a sample of {rows} of {target}"
    elif _is_partial(comparison) or comparison.target_circuit is None:
        target = f"the {counted(count, 'training row')} of {target}"
    if best.solved and not held:
        feat = f"solved {target} in {score(best)}"
    elif best.best.has_failed and not held:
        feat = f"never solved {target}, and on average got {score(best)} of the {rows} right"
    else:
        feat = f"on average got {score(best)} of {part} right"
    if not others:
        return f"Training with {best.title} {feat}."
    rival = others[0] if comparison.chosen is best else comparison.chosen
    verb = "as did" if score(rival) == score(best) else f"against {score(rival)} with"
    if best.solved and not held and rival.median_epochs != best.median_epochs:
        verb = verb.replace("as did", "and sooner than")
    return f"Training did best with {best.title}, which {feat}, {verb} {rival.title}."


def _is_partial(comparison: "Comparison") -> bool:
    """Are these rows of a truth table, with some neither trained on nor held out?"""
    count = sum(len(part.rows) for part in (comparison.examples, comparison.held_out) if part)
    is_table = comparison.examples.are_bits and not comparison.fresh
    return is_table and count < 2 ** len(comparison.circuit.inputs)


def _is_sample(comparison: "Comparison") -> bool:
    """Are rows missing that cannot be don't-cares, since the target has none?"""
    target = comparison.target_circuit
    return target is not None and target.care is None and _is_partial(comparison)


def _introduction(comparison: "Comparison", verbose: bool) -> str:
    settings, rows = comparison.settings, len(comparison.examples.rows)
    held = 0 if comparison.held_out is None else len(comparison.held_out.rows)
    is_table = comparison.examples.are_bits and not comparison.fresh
    rest = "don't-cares, or " * (not _is_sample(comparison)) + "not in the sample"
    reasons = [f"{held:,} more held out"] * bool(held)
    reasons += [f"the rest are {rest}"] * _is_partial(comparison)
    table = ("" if reasons else "the " * is_table) + counted(rows, unit := comparison.examples.unit)
    note = f" ({'; '.join(reasons)})" if reasons else ""
    goal = "stops" if comparison.by_accuracy else f"has solved {_task(comparison)}"
    rule = "the perceptron rule" if settings.optimizer == "perceptron" else settings.optimizer
    when = {None: "", 1: " after each"}.get(settings.batch, f" after every {settings.batch}")
    method = f"In each epoch it sees every {unit}, and {rule} adjusts the weights{when}. "
    epochs = counted(settings.epochs, "epoch")
    end = f"It trains for {epochs}."
    if settings.tolerance:
        near = f"every output is within {settings.tolerance:g} of its target"
        end = f"A run {goal} once {near}. It gives up after {epochs}."
    return (
        f"Each run starts from {settings.start}, and learns {table} of {comparison.target}{note}. "
        f"{in_time.unrolling(comparison)}{method * verbose}{end}"
    )


def _task(comparison: "Comparison") -> str:
    return "the sequences" if comparison.fresh else "the table"


def _interruption(comparison: "Comparison") -> str:
    done = sum(result.runs for result in comparison.results)
    text = f"Interrupted: these are the first {done:,} of {comparison.planned:,} runs."
    return text if comparison.interrupted else ""


def _scores(comparison: "Comparison") -> list[Part]:
    counts = [">neurons", ">runs", ">solved", ">share", ">95% interval"]
    rows = [
        (
            result.title,
            result.template.neuron_count,
            result.runs,
            result.solved,
            percent(result.share),
            percent_range(*result.interval) if comparison.settings.is_random else "-",
            "{2:,.0f} ({1:,.0f}-{3:,.0f})".format(*result.spread) if result.spread else "-",
            f"{result.best.loss:.6g}",
        )
        for result in comparison.results
    ]
    key = "Epochs are those of the solved runs: the median, and the range of the middle half."
    table = grid([["network"], counts, [">epochs", ">best loss"]], rows)
    return [table, key if comparison.chosen.solved else ""]


def _verdict(comparison: "Comparison", verbose: bool) -> str:
    first, last = comparison.results[0], comparison.results[-1]
    if not comparison.chosen.solved:
        if comparison.settings.tolerance == 0:
            return "With a tolerance of 0, every run trains to the end and none counts as solved."
        miss = "fits every label" if comparison.by_accuracy else f"solved {_task(comparison)}"
        return f"No run {miss}. {_advice(comparison)}"
    own_table = comparison.hand_set_loss < 0.1 and first.architecture == "same"
    wider = last.template.neuron_count > first.template.neuron_count
    is_better = last.interval[0] > first.interval[1]
    if verbose and own_table and wider and is_better and not comparison.swept:
        return (
            "The circuit's own wiring can hold the answer, but training does not always find "
            "it. With neurons to spare, fewer runs get stuck."
        )
    return ""


def _advice(comparison: "Comparison") -> str:
    result, (rows, targets, care) = comparison.chosen, comparison.examples
    if comparison.fresh and not result.failures.diverged:
        return in_time.advice(comparison)
    if not comparison.fresh and comparison.examples.conflicts:
        return "None can: the same inputs come with different labels."
    if result.failures.diverged:
        return f"The weights grew without bound, so try a lower {option('rate')}."
    if (largest := np.abs(rows).max(initial=0)) > _LARGE_INPUT:
        harm = "saturate a sigmoid" if result.network.wiring.is_plain else "are hard to learn from"
        return f"Inputs as large as {largest:g} {harm}, so scale them to about ±1."
    wiring, width, is_flat = result.network.wiring, rows.shape[1], result.template.depth == 1
    if comparison.settings.init == "zero" and not is_flat:
        return f"From weights of 0, a layer's neurons all stay alike, so remove {option('init')}."
    is_linear = (wiring.each("leak")[wiring.sources[wiring.sources >= width] - width] == 1).all()
    is_table = comparison.examples.are_bits and comparison.examples.has_bit_targets
    if is_linear and is_table and width <= WIDEST_COVER:
        fix = f"It needs a hidden layer, such as {option('hidden', 4)}."
        if not is_flat:
            fix = f"Linear layers add up to one, so try {option('activation', 'tanh')}."
        for name, target, counts in zip(result.template.outputs, targets.T, care.T, strict=True):
            on, off = (
                covered(as_cubes(rows[(target == v) & (counts == 1)] + ord("0")), width)
                for v in (1, 0)
            )
            if not (on & off).any() and one_neuron(on, off) is None:
                return (
                    f"None can: no straight line parts the 1s of {name} from its 0s, so one neuron "
                    f"cannot compute it. {fix}"
                )
    epochs, runs, hidden = map(option, ("epochs", "runs", "hidden"))
    if comparison.by_accuracy:
        return f"With noisy labels, none should. Otherwise, try more {epochs} or a wider {hidden}."
    return f"Try more {epochs}, more {runs} or a wider {hidden}."
