"""The part of the report that sets the best run beside the hand-set network."""

from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..composer import Wire
from ..composer.description import formula
from ..gates import Neuron
from ..logic import Table
from ..logic.errors import listing
from ..logic.table_formats import Column
from .census import Found
from .document import Part, rest
from .result import Result

if TYPE_CHECKING:
    from .comparison import Comparison

_MOST_ROWS, _MOST_INPUTS, _MOST_OUTPUTS, _MOST_NEURONS = 16, 12, 8, 24
_WIDEST_NAME = 72
_LOSSES = {"bce": "cross-entropy", "mse": "half the squared error"}


def best_run(comparison: "Comparison") -> list[Part]:
    best = comparison.chosen.best
    return [
        "The best run, beside the hand-set network:",
        best.description,
        _kind(comparison.chosen),
        *_outputs(comparison),
        f"Loss ({_LOSSES[comparison.settings.loss]}; 0 is perfect): "
        f"hand-set {comparison.hand_set_loss:.6g}, learned {best.loss:.6g}",
        *_weights(comparison),
    ]


def _kind(result: Result) -> str:
    """Say where the best run stands in the census. The lowest loss need not come from gates."""
    if not result.best.solved or result.census is None:
        return ""
    for found in result.census.circuits:
        if result.best.number in found.runs:
            theirs = "the hand-set gates" if found.hand_set else "not the hand-set gates"
            return f"The circuit that it found is {short_name(found)}: {theirs}."
    return 'It is one of the runs that are "not gates": it relies on values between 0 and 1.'


def short_name(found: Found) -> str:
    if len(found.name) <= _WIDEST_NAME:
        return found.name
    fitting = sum(np.cumsum([len(gate) + 2 for gate in found.gates]) < _WIDEST_NAME - 10)
    return listing(found.gates, max(1, int(fitting)))


def row_label(row: NDArray) -> str:
    """Write a row of inputs in little space: `0110`, or `(0.9, 0.25)`."""
    if row.dtype == np.uint8:
        return "".join(map(str, row[:_MOST_INPUTS])) + "..." * (len(row) > _MOST_INPUTS)
    return f"({', '.join(f'{value:.3g}' for value in row[:3])}{', ...' * (len(row) > 3)})"


def _outputs(comparison: "Comparison") -> list[Part]:
    circuit, total = comparison.circuit, len(comparison.examples.rows)
    inputs, targets, care = (values[:_MOST_ROWS] for values in comparison.examples)
    hand, learned = comparison.outputs(circuit, inputs), comparison.chosen.best.outputs(inputs)
    outputs = circuit.outputs[:_MOST_OUTPUTS]
    if len(circuit.inputs) <= _MOST_INPUTS:
        columns, labels = [Column(name, "inputs") for name in circuit.inputs], inputs.tolist()
    else:
        columns = [Column("first inputs", "inputs")]
        labels = [[row_label(row)] for row in inputs]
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
    return [Table.of(columns, rows), rest(total * len(circuit.outputs) - len(rows), "output")]


def _learned(result: Result) -> Iterator[tuple[Wire, Neuron, list[Wire]]]:
    """Yield the best run's neurons, without building what may be a large circuit."""
    starts, numbers = result.network.wiring.starts, result.each.parameters[result.best.number]
    for k, (wire, _, sources) in enumerate(result.template.neurons()):
        yield wire, Neuron(numbers[starts[k] : starts[k + 1]], numbers[starts[-1] + k]), sources


def _weights(comparison: "Comparison") -> list[Part]:
    circuits = comparison.circuit, comparison.chosen.template
    hand, learned = (
        [(wire, n.gate, formula(n, sources, 3)) for wire, n, sources in islice(each, _MOST_NEURONS)]
        for each in (comparison.circuit.neurons(), _learned(comparison.chosen))
    )
    columns = [Column("neuron", "name"), Column("hand-set gate", ""), Column("hand-set z", "")]
    if [row[0] for row in hand] == [row[0] for row in learned]:
        columns.append(Column("learned z", "learned"))
        rows = [(*ours, theirs[2]) for ours, theirs in zip(hand, learned, strict=True)]
    else:
        columns += [Column("neuron", "learned"), Column("learned z", "learned")]
        pairs = zip_longest(hand, learned, fillvalue=("", "", ""))
        rows = [(*ours, theirs[0], theirs[2]) for ours, theirs in pairs]
    more = rest(max(circuit.neuron_count for circuit in circuits) - len(rows), "neuron")
    title = "Weights: each neuron outputs g(z) = 1 / (1 + e^-z)"
    return [title, Table.of(columns, rows), more]
