"""Make a circuit's arrays by stamping out a copy of each part's, at an offset."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...base import CircuitError, limits
from ...base.arrays import Indices, offsets, runs, take
from ...base.errors import counted
from ...gates import Gate, Neuron
from ...gates.activations import BITS, SIGMOID, Activation, Levels
from ...gates.role import Role
from ..levels import converted
from ..wiring import Wiring, merged_kinds
from .body import Body
from .kinds import rebuilt


class Stamp(NamedTuple):
    """A part's arrays. Its neurons count from 0, so that its inputs are the sources below 0."""

    inputs: int
    fan_ins: Any
    sources: Any
    weights: Any
    biases: Any
    roles: Sequence[Role]
    activations: tuple[Activation, ...] = (SIGMOID,)
    kinds: Any = 0  # each neuron's place in those
    expects: Levels | None = None  # at its inputs; a user's neuron takes values as they come


class Typed(Neuron):
    """A neuron from a file. Its weights suit its sources already, even if it is a library gate."""


def stamp_of(part: Gate | Neuron | Body, inputs: int) -> Stamp:
    if isinstance(part, Gate):
        return _gate_stamp(part, inputs)
    if isinstance(part, Body):
        _, starts, sources, weights, biases, _, kinds, activations, levels = part.wiring
        arrays = np.diff(starts), sources - inputs, weights, biases
        return Stamp(inputs, *arrays, part.roles, activations, kinds, levels)
    if not isinstance(part, Neuron):
        raise CircuitError(f"{part!r} is not a gate; use one from thetagate.gates, such as AND")
    if inputs != len(part.weights):
        counts = f"{counted(len(part.weights), 'weight')} for {counted(inputs, 'input')}"
        fix = "give one weight for each input, and give the bias separately"
        raise CircuitError(f"the neuron has {counts}; {fix}")
    arrays = (inputs,), range(-inputs, 0), part.weights, (part.bias,)
    expects = BITS if part.role.library and not isinstance(part, Typed) else None
    return Stamp(inputs, *arrays, (part.role,), (part.activation,), 0, expects)


@lru_cache(maxsize=256)
def _gate_stamp(gate: Gate, inputs: int) -> Stamp:
    neurons, wires = zip(*gate.steps(inputs), strict=True)
    sources = _joined(wires, np.intp) - inputs
    weights = _joined([neuron.weights for neuron in neurons], np.float64)
    biases, roles = [neuron.bias for neuron in neurons], [neuron.role for neuron in neurons]
    stamp = Stamp(inputs, list(map(len, wires)), sources, weights, biases, roles, expects=BITS)
    if gate.activation == SIGMOID:
        return stamp
    body = stamped(inputs, [stamp], np.zeros(1, np.intp), np.arange(inputs), np.array([inputs]))
    return stamp_of(rebuilt(body, [gate.activation], np.zeros(len(roles), np.intp))[0], inputs)


def _joined(lists: Sequence[Any], dtype: type) -> Any:
    if len(lists) < 1000:  # NumPy is quick on a few long lists, and slow on many short ones
        return np.concatenate([(), *lists], dtype=dtype, casting="unsafe")
    return np.fromiter(chain.from_iterable(lists), dtype)


def stamped(
    inputs: int,
    stamps: Sequence[Stamp],
    kinds: NDArray,
    reads: Indices,
    ends: Indices,
    levels: Levels = BITS,
) -> Body:
    """Add copy k of stamps[kinds[k]], for each k. Its inputs are the last of reads[: ends[k]]."""
    # Join the stamps into one table. Then pick out its neurons and wires for each copy.
    _, *columns, roles, tables, _, expects = zip(*stamps, strict=True) if stamps else [()] * 9
    fan_ins, sources, weights, biases = map(_joined, columns, [np.intp] * 2 + [np.float64] * 2)
    firsts, starts = offsets(list(map(len, roles))), offsets(fan_ins)
    sizes, wire_counts = np.diff(firsts)[kinds], np.diff(starts[firsts])[kinds]
    limits.check_size(int(sizes.sum()), int(wire_counts.sum()))

    neurons, wires = runs(firsts[kinds], sizes), runs(starts[firsts][kinds], wire_counts)
    local = sources[wires]  # each wire comes from outside its copy, or from a neuron within it
    outer = np.append(reads, 0).take(np.repeat(ends, wire_counts) + local, mode="clip")
    if (sources >= 0).any():
        inner = np.repeat(inputs + offsets(sizes)[:-1], wire_counts) + local
        outer = np.where(local < 0, outer, inner)

    table = Wiring(0, starts, sources, weights, biases, firsts, *_kinds(stamps, tables), levels)
    in_use = {levels, *expects, *((kind.low, kind.high) for kind in table.activations)} - {None}

    def copied(numbers: Wiring) -> Wiring:
        own = numbers.weights[wires], numbers.biases[neurons]
        if len(in_use) > 1:  # convert at the ports
            given = table._replace(inputs=inputs, kinds=table.kinds[neurons]).bits()[:, outer]
            made_for = np.array([pair or (np.nan, np.nan) for pair in expects])[kinds]
            made_for = np.repeat(made_for, wire_counts, axis=0).T
            made_for = np.where(np.isnan(made_for) | (local >= 0), given, made_for)
            readers = np.repeat(np.arange(len(neurons)), fan_ins[neurons])
            own = converted(*own, readers, made_for, given)
        return Wiring.of(inputs, fan_ins[neurons], outer.copy(), *own).with_kinds_of(table, neurons)

    parts = Body(table, [*chain(*roles)])
    body = Body(copied(parts.wiring), take(parts.roles, neurons))
    if (meant := parts.meant()) is not parts.wiring:  # merging wires merges these weights too
        plain = [role._replace(meant=bool(role.meant)) for role in body.roles]
        body = Body(copied(meant), plain).edited(body.wiring)
    return body


def _kinds(
    stamps: Sequence[Stamp], tables: Sequence[tuple[Activation, ...]]
) -> tuple[NDArray[np.uint8], tuple[Activation, ...]]:
    """Return the kinds and the activations of all the stamps' neurons."""
    sizes = [len(stamp.roles) for stamp in stamps]
    kinds = np.repeat(offsets(list(map(len, tables)))[:-1], sizes)
    for stamp, start in zip(stamps, offsets(sizes).tolist(), strict=False):
        if len(stamp.activations) > 1:
            kinds[start : start + len(stamp.roles)] += stamp.kinds
    return merged_kinds(kinds, [*chain(*tables), SIGMOID])
