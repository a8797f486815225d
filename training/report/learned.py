"""The part of the report that shows one run, beside the hand-set network if there is one."""

from collections.abc import Container
from itertools import chain, islice, zip_longest
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ...base.errors import counted, listing
from ...base.text.document import Part, rest
from ...base.text.styles import Column
from ...base.text.table import Table
from ...composer import Circuit, Wire
from ...composer.description import formula
from ...composer.registers import outer_outputs
from ...gates.activations import SIGMOID, Activation
from ...simulator.population import as_inputs
from ..census import Found
from ..lineup import brief
from ..result import Result, outputs_of

if TYPE_CHECKING:
    from ..comparison import Comparison

_MOST_ROWS, _MOST_INPUTS, _MOST_OUTPUTS, _MOST_NEURONS = 16, 12, 8, 24
_WIDEST_NAME, _WIDEST_GATE = 72, 32
_BRIEF_NEURONS, _BRIEF_WIDTH = 12, 100  # the most that a brief report's table of weights may have
LOSS_NAMES = {
    "bce": "cross-entropy",
    "mse": "half the squared error",
    "matched": "matched loss",
}


def run_in_brief(comparison: "Comparison") -> list[Part]:
    """Say how the run did, and give as much of its table of weights as fits a screen."""
    result, run = comparison.chosen, comparison.chosen.typical
    which = "a typical solved run" if run.solved else "the run with the lowest loss"
    which = "the steadiest run" if run.stays_right else which
    which = "the run" if result.runs == 1 else which
    verb = "had" if run.outcome.startswith("accuracy") else "was"
    outcome = f"{verb} {run.outcome}, with a loss of {run.loss:.3g}"
    if run.solved:
        outcome = f"took {counted(run.epochs, 'epoch')}"
    text = f"With {result.title}, {which} {outcome}. {_kind(result, verbose=False)}".rstrip()
    if max(one.neuron_count for one in _shown(comparison)) <= _BRIEF_NEURONS:
        for dropped in (), ["hand-set z"], ["hand-set z", "learned z"]:
            table = _weights(comparison, dropped)
            is_learned = table.columns[-1].name.startswith("learned")
            if is_learned and max(map(len, str(table).splitlines())) <= _BRIEF_WIDTH:
                return [text, table, _key(comparison), _registers(comparison)]
    return [text]


def run_in_full(comparison: "Comparison") -> list[Part]:
    run, compared = comparison.chosen.typical, comparison.has_hand_set
    which = "A typical solved run" if run.solved else "The run with the lowest loss"
    which = "The run that strays least on the fresh sequences" if run.stays_right else which
    unseen = max(one.neuron_count for one in _shown(comparison)) - _MOST_NEURONS
    hand_set = f"hand-set {comparison.hand_set_loss:.6g}, learned " * compared
    return [
        f"{which}{', beside the hand-set network' * compared}:",
        run.description,
        _kind(comparison.chosen, verbose=True),
        *_outputs(comparison),
        f"Loss ({LOSS_NAMES[comparison.settings.loss]}; 0 is perfect): {hand_set}{run.loss:.6g}",
        _key(comparison),
        _weights(comparison),
        rest(max(unseen, 0), "neuron"),
        _registers(comparison),
    ]


def activations(*circuits: Circuit) -> str:
    """Say what the neurons make of their z."""
    kinds = list(dict.fromkeys(kind for one in circuits for kind in one.wiring.activations))
    if len(kinds) == 1:
        return f"outputs g(z) = {_function(kinds[0])}"
    return "outputs g(z), which is " + ", or ".join(f"{_function(k)} for {k.name}" for k in kinds)


def _function(g: Activation) -> str:
    if g.is_ramp:
        return {0.0: "max(0, z)", 1.0: "z"}.get(g.leak, f"max({g.leak:g} z, z)")
    if g.is_step:
        return f"{g.high:g} if z {'≥' if g.tie else '>'} {g.threshold:g} and else {g.low:g}"
    if (g.steepness, g.low, g.high) == (2, -1, 1):
        return "tanh z"
    power = "z" if g.steepness == 1 else f"{g.steepness:g}z"
    return f"{g.low:g} + " * (g.low != 0) + f"{g.high - g.low:g} / (1 + e^-{power})"


def clean_bits(result: Result) -> str:
    return "0 or 1" if (result.network.wiring.bits().T == (0, 1)).all() else "a bit"


def unclean(result: Result) -> str:
    is_plain = result.network.wiring.activations == (SIGMOID,)
    return "values between 0 and 1" if is_plain else "values that are not bits"


def _kind(result: Result, verbose: bool) -> str:
    """Say where the typical run stands in the census."""
    if not result.solved or result.census is None:
        return ""
    if not result.census.circuits:
        return f'Like every solved run, it is "not gates": it relies on {unclean(result)}.'
    found = result.census.circuits[0]
    text = "It found a digital circuit"
    if found.count > 1:
        text = f"It found the commonest circuit ({found.count:,} of {result.solved:,} solved runs)"
    names = [short_name(found)] * verbose
    names += [f"{'not ' * (not found.hand_set)}the hand-set one"] * bool(result.hand_set)
    text += f", which is {': '.join(names)}." if names else "."
    if (others := len(result.census.not_gates)) > found.count:
        text += f' But {others:,} solved runs are "not gates": they rely on {unclean(result)}.'
    return text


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
    """Tabulate the first rows, or the first ticks of one sequence."""
    result, every = comparison.chosen, comparison.examples
    network, total = result.network, len(every.flat.rows)
    shown = every.take(
        np.r_[len(every.rows) // 2] if every.ticks else np.r_[: min(total, _MOST_ROWS)]
    )
    data = shown.flat.take(np.r_[: min(len(shown.flat.rows), _MOST_ROWS)])
    inputs, targets, care = as_inputs(network, data.rows), result.readout.aims(data), data.care
    circuits = {"hand-set": comparison.circuit} if comparison.has_hand_set else {}
    sides = {
        side: outputs_of(circuit, shown.rows).reshape(-1, care.shape[1])
        for side, circuit in (circuits | {"learned": result.typical.trained}).items()
    }
    outputs = network.outer_outputs[:_MOST_OUTPUTS]
    if len(names := network.outer_inputs) <= _MOST_INPUTS:
        columns, labels = [Column(name, "inputs") for name in names], inputs.tolist()
    else:
        columns = [Column("first inputs", "inputs")]
        labels = [[row_label(row)] for row in data.rows]
    if every.ticks:
        columns, labels = (
            [Column("tick", "tick"), *columns],
            [[t, *x] for t, x in enumerate(labels)],
        )
    columns += [Column("output", "targets")] * (len(outputs) > 1)
    columns += [Column("target", "targets"), *(Column(side, "") for side in sides)]
    rows = [
        (
            *labels[row],
            *[name] * (len(outputs) > 1),
            (f"{targets[row, k]:g}" if care[row, k] else "-").rjust(
                6 if data.has_bit_targets else 9
            ),
            *(f"{values[row, k]:.6f}" for values in sides.values()),
        )
        for row in range(len(inputs))
        for k, name in enumerate(outputs)
    ][: 2 * _MOST_ROWS]
    return [Table.of(columns, rows), rest(total * care.shape[1] - len(rows), "output")]


def _registers(comparison: "Comparison") -> str:
    circuit = comparison.chosen.template
    held = [f"{q} holds {circuit.drivers[d]}" for q, (d, _) in circuit.registers.items()]
    return f"Learned registers, from the tick before: {listing(held, 4)}." if held else ""


def _lines(
    circuit: Circuit, is_mixed: bool, gates: dict[str, str] | None = None
) -> dict[Wire, tuple[str, ...]]:
    """Return the name, gate and z of the first neurons. Learned `gates` stand in for labels."""
    lines = {}
    for wire, neuron, sources in islice(circuit.neurons(), _MOST_NEURONS):
        gate = brief(gates[wire], sources, _WIDEST_GATE) if gates else neuron.role.label
        kind = f"{neuron.activation.name}: " * is_mixed
        lines[wire] = wire, gate, kind + formula(neuron, sources, 3)
    return lines


def _shown(comparison: "Comparison") -> list[Circuit]:
    return [*[comparison.circuit] * comparison.has_hand_set, comparison.chosen.template]


def _key(comparison: "Comparison") -> str:
    """Say how to read the table of weights."""
    result, text = comparison.chosen, f"Each neuron {activations(*_shown(comparison))}."
    if result.typical.weights != result.run(result.typical.number).weights:
        text += (
            " The learned hidden neurons are reordered or negated to line up with the hand-set "
            "ones, which changes no output."
        )
    return text


def _weights(comparison: "Comparison", dropped: Container[str] = ()) -> Table:
    result, circuit = comparison.chosen, comparison.circuit
    is_mixed = len({kind for one in _shown(comparison) for kind in one.wiring.activations}) > 1
    learned = _lines(result.typical.trained, is_mixed, result.typical.gates)
    hand = _lines(circuit, is_mixed) if comparison.has_hand_set else {}
    groups = ["neuron"], ["hand-set gate", "hand-set z"], ["neuron"], ["learned gate", "learned z"]
    if hand.keys() == learned.keys():
        rows = [(*line, "", *learned[wire][1:]) for wire, line in hand.items()]
    else:  # hidden neurons stand side by side, and then so do those of the outputs
        drivers = (
            [one.drivers[y] for y in outer_outputs(one)] for one in (circuit, result.template)
        )
        sides = list(zip((hand, learned), drivers, strict=True))
        hidden = [[lines[w] for w in lines if w not in ends] for lines, ends in sides]
        outputs = [[lines[w] for w in dict.fromkeys(ends) if w in lines] for lines, ends in sides]
        pairs = (zip_longest(*part, fillvalue=("", "", "")) for part in (hidden, outputs))
        rows = [(*ours, *theirs) for ours, theirs in chain(*pairs)]
    columns = [Column(name, str(k)) for k, names in enumerate(groups) for name in names]
    filled = [k for k in range(len(columns)) if any(row[k] for row in rows)]
    kept = [k for k in filled if columns[k].name not in dropped]
    return Table.of([columns[k] for k in kept], [[row[k] for k in kept] for row in rows])
