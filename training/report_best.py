"""The part of the report that sets the best run beside the hand-set network."""

from itertools import islice, zip_longest
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..composer import Circuit
from ..composer.description import formula
from ..logic import Table
from ..logic.table_formats import Column
from .document import Part, rest

if TYPE_CHECKING:
    from .comparison import Comparison

_MOST_ROWS, _MOST_INPUTS, _MOST_OUTPUTS, _MOST_NEURONS = 16, 12, 8, 24
_LOSSES = {"bce": "cross-entropy", "mse": "half the squared error"}


def best_run(comparison: "Comparison") -> list[Part]:
    best = comparison.chosen.best
    return [
        "The best run, beside the hand-set network:",
        best.circuit.description,
        *_outputs(comparison),
        f"Loss ({_LOSSES[comparison.settings.loss]}; 0 is perfect): "
        f"hand-set {comparison.hand_set_loss:.6g}, learned {best.loss:.6g}",
        *_weights(comparison),
    ]


def row_label(row: NDArray) -> str:
    """Write a row of inputs in little space: `0110`, or `(0.9, 0.25)`."""
    if row.dtype == np.uint8:
        return "".join(map(str, row[:_MOST_INPUTS])) + "..." * (len(row) > _MOST_INPUTS)
    return f"({', '.join(f'{value:.3g}' for value in row[:3])}{', ...' * (len(row) > 3)})"


def _outputs(comparison: "Comparison") -> list[Part]:
    circuit, total = comparison.circuit, len(comparison.examples.rows)
    inputs, targets, care = (values[:_MOST_ROWS] for values in comparison.examples)
    hand, learned = (comparison.outputs(c, inputs) for c in (circuit, comparison.learned))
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


def _formulas(circuit: Circuit) -> list[tuple[str, str, str]]:
    neurons = islice(circuit.neurons(), _MOST_NEURONS)
    return [(wire, neuron.gate, formula(neuron, sources, 3)) for wire, neuron, sources in neurons]


def _weights(comparison: "Comparison") -> list[Part]:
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
    more = rest(max(circuit.neuron_count for circuit in circuits) - len(rows), "neuron")
    title = "Weights: each neuron outputs g(z) = 1 / (1 + e^-z)"
    return [title, Table.of(columns, rows), more]
