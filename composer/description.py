"""Describe a circuit, as data and as text."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import islice
from typing import Any

from ..base.errors import counted, listing, printable
from ..base.text.document import rest
from ..base.text.styles import Column
from ..base.text.table import Table
from ..gates import Neuron
from ..gates.activations import BITS, changes
from .circuit import Circuit
from .layers import layers
from .registers import Clock, outer_inputs, outer_outputs

_MOST_TERMS, _MOST_REGISTERS = 16, 8


def formula(neuron: Neuron, sources: Sequence[str], digits: int = 6) -> str:
    """Write a neuron's z, bias first: `-30 + 20 x1 + 20 x2`."""
    terms = [
        f" {'-' if weight < 0 else '+'} {abs(weight):.{digits}g} {source}"
        for weight, source in islice(zip(neuron.weights, sources, strict=True), _MOST_TERMS)
    ]
    more = f" + {len(sources) - len(terms):,} more" if len(sources) > len(terms) else ""
    return f"{neuron.bias:.{digits}g}{''.join(terms)}{more}"


def neuron_records(circuit: Circuit) -> dict[str, dict[str, Any]]:
    changed = cache(changes)
    return {
        wire: {
            "gate": n.role.label or None,
            "bias": n.bias,
            "weights": n.weights,
            "inputs": sources,
            "activation": n.activation.name,
            **changed(n.activation),
        }
        for wire, n, sources in circuit.neurons()
    }


def summary(circuit: Circuit, theta: bool = False) -> dict[str, Any]:
    """Return a circuit's ports, size and depth, with its neurons or else its Θ matrices."""
    facts: dict[str, Any] = {
        "name": circuit.name,
        "description": circuit.description,
        "inputs": list(circuit.inputs),
        "outputs": list(circuit.outputs),
        "drivers": dict(circuit.drivers),
        "neurons": circuit.neuron_count,
        "wires": circuit.wire_count,
        "dont_cares": circuit.care is not None,
        "depth": circuit.depth,
        "levels": circuit.input_levels,
        "registers": {
            state: {"next": circuit.drivers[output], "init": init}
            for state, (output, init) in circuit.registers.items()
        },
    }
    if not theta:
        return facts | {"gates": neuron_records(circuit)}
    view = layers(circuit)
    return facts | {
        "theta": [layer.theta.tolist() for layer in view],
        "layers": [
            {"units": units, "identity": identity, "activations": [k.name for k in kinds]}
            for units, _, identity, kinds in view
        ],
    }


def most_listed(verbose: bool) -> int:
    """Return how many neurons a text lists. The brief one fits a screen."""
    return 200 if verbose else 32


def describe(circuit: Circuit, theta: bool = False, verbose: bool = False) -> str:
    """Return the facts of `summary` as text, with long lists cut short."""
    kinds = Counter(role.label or "with own weights" for role in circuit.body.roles)
    size = f"{counted(circuit.neuron_count, 'neuron')}, {counted(circuit.wire_count, 'wire')}"
    outputs = [
        f"{name} (from {wire})" if (wire := circuit.drivers.get(name, name)) != name else name
        for name in outer_outputs(circuit).ranges()
    ]
    lines = [
        printable(circuit.name + (f": {circuit.description}" if circuit.description else "")),
        f"Inputs:  {listing(outer_inputs(circuit).ranges(), 64) or 'none'}",
        f"Outputs: {listing(outputs, 64) or 'none'}",
        f"Size:    {size}, depth {circuit.depth:,}",
        f"Gates:   {listing(f'{count:,} {kind}' for kind, count in kinds.most_common()) or 'none'}",
    ]
    if circuit.registers:
        states = [
            f"register {name} starts at {init}, and after each tick holds {circuit.drivers[output]}"
            for name, (output, init) in islice(circuit.registers.items(), _MOST_REGISTERS)
        ]
        states += filter(None, [rest(len(circuit.registers) - len(states), "register")])
        lines.insert(3, "State:   " + "\n         ".join(states))
    if (clock := circuit.clock) != Clock():
        facts = clock.wire, clock.edge and f"{clock.edge} edge", clock.fault
        lines.append(f"Clock:   {', '.join(filter(None, facts))}")
    if circuit.input_levels != BITS:
        lines.append("Levels:  {:g} is false, and {:g} is true".format(*circuit.input_levels))
    if circuit.care:
        lines.append("Some outputs are don't-cares on some rows.")
    if theta:
        return "\n\n".join(["\n".join(lines), *_matrices(circuit)])
    levels = circuit.wiring.levels[: most_listed(verbose)].tolist()
    other = not circuit.wiring.is_plain
    rows = [
        (
            wire,
            neuron.role.label,
            level,
            *[str(neuron.activation)] * other,
            formula(neuron, sources),
        )
        for (wire, neuron, sources), level in zip(circuit.neurons(), levels, strict=False)
    ]
    headings = "neuron", "gate", "level", *["activation"] * other
    columns = [
        *(Column(heading, "") for heading in headings),
        Column("z: bias + weights × inputs", "z"),
    ]
    lines += ["", str(Table.of(columns, rows))] if rows else []
    lines += filter(None, [rest(circuit.neuron_count - len(rows), "neuron")])
    return "\n".join(lines)


def _matrices(circuit: Circuit) -> list[str]:
    texts, before = [], list(circuit.inputs)
    for number, (units, theta, identity, kinds) in enumerate(layers(circuit), 1):
        columns = [Column(f"Θ{number}", "unit"), *(Column(name, "") for name in ["bias", *before])]
        notes = ["identity" if i else str(kind) for i, kind in zip(identity, kinds, strict=True)]
        labels = [u if n == "sigmoid" else f"{u} ({n})" for u, n in zip(units, notes, strict=True)]
        rows = [(label, *row) for label, row in zip(labels, theta.tolist(), strict=True)]
        texts.append(str(Table.of(columns, rows)))
        before = units
    if any("(identity)" in text for text in texts):
        texts.append(
            "A row marked (identity) is not a neuron. It only carries a wire past its layer."
        )
    return texts
