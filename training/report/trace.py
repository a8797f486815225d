"""The first steps of training, as a student would work them by hand."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ...base.errors import counted, listing, option
from ...base.text.document import Part, grid
from ...composer import Circuit
from ...composer.registers import outer_inputs, outer_outputs
from ..by_hand import Step
from ..result import Result
from ..settings import Settings
from .learned import LOSS_NAMES, activations

if TYPE_CHECKING:
    from ..comparison import Comparison


def traced(comparison: "Comparison") -> list[Part]:
    if not comparison.trace:
        return []
    result, parts = comparison.results[0], []
    for number, step in enumerate(comparison.trace, 1):
        parts += [f"Step {number}, in epoch {step.epoch}.", *_rows(result.template, step)]
        parts += [f"Loss: {_number(step.found.loss)}", _weights(result, step)]
    return [*_introduction(result, len(comparison.trace)), *parts, "Training as a whole:"]


def _introduction(result: Result, steps: int) -> list[str]:
    settings = result.settings
    hint = f" ({option('init', 'keep')} starts from the circuit's own)" * settings.is_random
    delta = "output - target"
    if settings.optimizer != "perceptron":
        delta = f"how fast the row's loss, {LOSS_NAMES[settings.loss]}, grows with its z"
    decay = f", plus {settings.weight_decay:g} × the weight" * (settings.weight_decay > 0)
    mean = "averaged over the step's rows"
    if result.fresh:
        delta = delta.replace("row's", "sequence's") + ", through this tick and every later one"
        mean = "summed over the ticks and averaged over the step's sequences"
    return [
        f"The first {counted(steps, 'step').removeprefix('1 ')} of run 0 on {result.title}, from "
        f"{settings.start}{hint}. "
        f"A neuron has z = bias + Σ weight × input, and {activations(result.template)}. "
        f"Its δ is {delta}. A weight's gradient is δ × input, {mean}"
        f"{decay}. A bias has an input of 1.",
        f"New weight = weight - {_rule(settings)}.",
    ]


def _rule(settings: Settings) -> str:
    rate, momentum = f"{settings.rate:g}", f"{settings.momentum:g}"
    if settings.optimizer == "rprop":
        return f"step × the gradient's sign, where each weight's step starts at {rate}"
    if settings.optimizer == "adam":
        return f"{rate} × the gradient's running mean / the root of its running mean square"
    if settings.momentum:
        return f"{rate} × v, where v = {momentum} × the last v + gradient"
    return f"{rate} × gradient"


def _number(value: float) -> str:
    """Eight decimals, as worked examples have them, unless that would leave too few digits."""
    if 1e-4 <= abs(value) < 1e7:
        return f"{value:.8f}".rstrip("0").rstrip(".")
    return f"{value + 0.0:.5g}"


def _rows(circuit: Circuit, step: Step) -> list[Part]:
    parts, found, places = [], step.found, step.rows.shape[:-1]
    each = [a.reshape(*places, -1) for a in (step.targets, found.z, found.values, found.deltas)]
    for at in np.ndindex(places):
        row, (targets, *numbers) = step.rows[at], (a[at] for a in each)
        aims: dict[str, list[str]] = {wire: [] for wire in circuit.wires}
        for output, target in zip(outer_outputs(circuit), targets, strict=True):
            aims[circuit.drivers[output]].append("-" if np.isnan(target) else _number(target))
        lines = [
            (wire, _number(z), _number(a), ", ".join(aims[wire]), _number(delta))
            for wire, z, a, delta in zip(circuit.wires.neurons, *numbers, strict=True)
        ]
        inputs = [
            f"{name} = {_number(x)}" for name, x in zip(outer_inputs(circuit), row, strict=True)
        ]
        place = "Sequence {}, tick {}".format(*at) if len(at) == 2 else "Row"
        parts.append(f"{place}: {listing(inputs, len(inputs))}")
        parts.append(grid([["neuron"], [">z", ">value", ">target"], [">δ"]], lines))
    return parts


def _weights(result: Result, step: Step) -> Part:
    numbers = step.before.parameters(), step.gradient, step.after.parameters()
    lines = [
        (wire, "bias" if source is None else source, *map(_number, values))
        for (wire, source), *values in zip(result.weight_names, *numbers, strict=True)
    ]
    neurons, wires = np.arange(len(step.before.biases)), step.before.readers()
    order = np.argsort(np.append(2 * wires + 1, 2 * neurons), kind="stable")  # each bias first
    headings = ["neuron", "from"], [">weight", ">gradient"], [">new weight"]
    return grid(headings, [lines[k] for k in order])


def step_record(step: Step) -> dict[str, Any]:
    arrays = {
        "rows": step.rows,
        "targets": np.where(np.isnan(step.targets), np.array(None), step.targets),
        "z": step.found.z,
        "activations": step.found.values,
        "deltas": step.found.deltas,
        "weights": step.before.parameters(),
        "gradient": step.gradient,
        "new_weights": step.after.parameters(),
    }
    return {"epoch": step.epoch, "loss": step.found.loss} | {
        k: a.tolist() for k, a in arrays.items()
    }
