"""A comparison, in words that a beginner can follow."""

import textwrap
from itertools import islice, zip_longest
from typing import TYPE_CHECKING

import numpy as np

from ..composer import Circuit
from ..composer.description import formula
from ..composer.synthesis import WIDEST_COVER
from ..gates.threshold import one_neuron
from ..logic import Table
from ..logic.covers import as_cubes, covered
from ..logic.errors import counted, printable
from ..logic.render import Column
from ..simulator import Network
from .settings import DIVERGED

if TYPE_CHECKING:
    from .comparison import Comparison

_MOST_ROWS, _MOST_INPUTS, _MOST_OUTPUTS, _MOST_NEURONS = 16, 12, 8, 24
_LOSSES = {"bce": "cross-entropy", "mse": "half the squared error"}


def report(comparison: "Comparison") -> str:
    chosen = comparison.chosen
    return "\n\n".join(
        [
            _introduction(comparison),
            _scores(comparison),
            *_verdict(comparison),
            f"The best run, beside the hand-set network\n{chosen.best.circuit.description}",
            _outputs(comparison),
            f"Loss ({_LOSSES[comparison.settings.loss]}; 0 is perfect): "
            f"hand-set {comparison.hand_set_loss:.6g}, learned {chosen.best.loss:.6g}",
            _weights(comparison),
        ]
    )


def _paragraph(text: str) -> str:
    return textwrap.fill(printable(text), 88, break_on_hyphens=False)


def _introduction(comparison: "Comparison") -> str:
    settings, rows = comparison.settings, len(comparison.examples.rows)
    start = "the circuit's own weights" if settings.init == "keep" else "random weights"
    left_out = rows < 2 ** len(comparison.circuit.inputs)
    table = f"{counted(rows, 'row')} of" if left_out else f"the {counted(rows, 'row')} of"
    note = " (the rest are don't-cares, or not in the sample)" if left_out else ""
    return _paragraph(
        f"Can a network learn {table} {comparison.target}{note}? Each run "
        f"starts from {start}. In each epoch it sees every row, and {settings.optimizer} adjusts "
        f"the weights. A run has solved the table once every output is within "
        f"{settings.tolerance:g} of its target. "
        f"It gives up after {counted(settings.epochs, 'epoch')}."
    )


def _scores(comparison: "Comparison") -> str:
    names = ["neurons", "runs", "solved", "share", "median epochs", "best loss"]
    rows = [
        (
            result.title,
            result.template.neuron_count,
            result.runs,
            result.solved,
            f"{100 * result.solved // result.runs}%".rjust(5),
            (f"{result.median_epochs:,.0f}" if result.solved else "-").rjust(13),
            f"{result.best.loss:.6g}".rjust(9),
        )
        for result in comparison.results
    ]
    return str(Table.of([Column("network", "name"), *(Column(n, "") for n in names)], rows))


def _verdict(comparison: "Comparison") -> list[str]:
    first, last = comparison.results[0], comparison.results[-1]
    if not comparison.chosen.solved:
        if comparison.settings.tolerance == 0:
            return ["With a tolerance of 0, every run trains to the end and none counts as solved."]
        return [_paragraph(f"No run solved the table. {_advice(comparison)}")]
    own_table = comparison.hand_set_loss < 0.1 and first.architecture == "same"
    wider = last.template.neuron_count > first.template.neuron_count
    if own_table and wider and last.solved > first.solved:
        return [
            _paragraph(
                "The circuit's own wiring can hold the answer, but training does not always find "
                "it. With neurons to spare, fewer runs get stuck."
            )
        ]
    return []


def _advice(comparison: "Comparison") -> str:
    result, (rows, targets, care) = comparison.chosen, comparison.examples
    if np.abs(result.each.parameters).max() >= DIVERGED:
        return "The weights grew without bound, so try a lower --rate."
    width = rows.shape[1]
    if max(result.template.levels().values()) == 1 and width <= WIDEST_COVER:
        for name, target, counts in zip(result.template.outputs, targets.T, care.T, strict=True):
            on, off = (
                covered(as_cubes(rows[(target == v) & (counts == 1)] + ord("0")), width)
                for v in (1, 0)
            )
            if one_neuron(on, off) is None:
                return (
                    f"None can: no straight line parts the 1s of {name} from its 0s, so one neuron "
                    "cannot compute it. It needs a hidden layer, such as --hidden 4."
                )
    return "More --epochs, more --runs or a wider --hidden may."


def _outputs(comparison: "Comparison") -> str:
    circuit, total = comparison.circuit, len(comparison.examples.rows)
    inputs, targets, care = (values[:_MOST_ROWS] for values in comparison.examples)
    hand, learned = (Network(c).forward(inputs) for c in (circuit, comparison.learned))
    outputs = circuit.outputs[:_MOST_OUTPUTS]
    if len(circuit.inputs) <= _MOST_INPUTS:
        columns, labels = [Column(name, "inputs") for name in circuit.inputs], inputs.tolist()
    else:
        columns = [Column("first inputs", "inputs")]
        labels = [["".join(map(str, row[:_MOST_INPUTS])) + "..."] for row in inputs.tolist()]
    columns += [Column("output", "targets")] * (len(outputs) > 1)
    columns += [Column("target", "targets"), Column("hand-set", ""), Column("learned", "")]
    rows = [
        (
            *labels[row],
            *[name] * (len(outputs) > 1),
            (str(targets[row, k]) if care[row, k] else "-").rjust(6),
            f"{hand[row, k]:.6f}",
            f"{learned[row, k]:.6f}",
        )
        for row in range(len(inputs))
        for k, name in enumerate(outputs)
    ][: 2 * _MOST_ROWS]
    return str(Table.of(columns, rows)) + _rest(total * len(circuit.outputs) - len(rows), "output")


def _formulas(circuit: Circuit) -> list[tuple[str, str, str]]:
    neurons = islice(circuit.neurons(), _MOST_NEURONS)
    return [(wire, neuron.gate, formula(neuron, sources, 3)) for wire, neuron, sources in neurons]


def _weights(comparison: "Comparison") -> str:
    circuits = comparison.circuit, comparison.learned
    hand, learned = map(_formulas, circuits)
    columns = [Column("neuron", "name"), Column("gate", "name"), Column("hand-set z", "hand")]
    if [row[0] for row in hand] == [row[0] for row in learned]:
        columns.append(Column("learned z", "learned"))
        rows = [(*ours, theirs[2]) for ours, theirs in zip(hand, learned, strict=True)]
    else:
        columns += [Column("neuron", "learned"), Column("learned z", "learned")]
        pairs = zip_longest(hand, learned, fillvalue=("", "", ""))
        rows = [(*ours, theirs[0], theirs[2]) for ours, theirs in pairs]
    rest = _rest(max(circuit.neuron_count for circuit in circuits) - len(rows), "neuron")
    title = "Weights: each neuron outputs g(z) = 1 / (1 + e^-z)"
    return f"{title}\n\n{Table.of(columns, rows)}{rest}"


def _rest(count: int, noun: str) -> str:
    return f"\n... and {counted(count, 'more ' + noun)}; --format json has all" if count else ""
