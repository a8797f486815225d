"""Sequences and states as people give them, checked and turned into arrays."""

import re
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..base import limits
from ..base.errors import CircuitError, counted, listing, option
from ..logic import Ports
from ..logic.rows import narrowed
from ..logic.values import Levels, assign, check_levels, positions

if TYPE_CHECKING:
    from .network import Network


def as_numbers(given: ArrayLike, what: str, ports: Ports, *axes: str) -> NDArray:
    """Check for the shape (*axes, ports), whose first axis may be left out."""
    fix = f"give numbers in shape ({', '.join(axes)}, {len(ports)})"
    fix += f", for {listing(ports.ranges())}" if ports else ""
    try:
        array = np.asarray(given)
    except ValueError:
        raise CircuitError(f"the rows of the {what} differ in length; {fix}") from None
    fits = array.ndim - len(axes) in (0, 1) and array.shape[-1] == len(ports)
    if array.dtype.kind not in "biuf" or not fits:
        raise CircuitError(f"{what}: found {array.dtype} in shape {array.shape}; {fix}")
    most = np.float64(limits.VALUE)
    if array.dtype.kind == "f" and not max(array.max(initial=0), -array.min(initial=0)) <= most:
        place = np.argwhere(~(np.abs(array) <= most))[0].tolist()
        raise CircuitError(f"{what}{place} is {array[*place]}; use a number within ±{most:g}")
    return array


def as_sequence(
    given: Mapping[str, ArrayLike] | ArrayLike, network: "Network", ticks: int | None
) -> NDArray:
    """Return shape (ticks, inputs), from an array or from each input's or bus's values."""
    inputs, levels = network.outer_inputs, network.wiring.input_levels
    if ticks is not None and not (isinstance(ticks, Integral) and ticks >= 0):
        raise CircuitError(f"{option('ticks')} takes a whole number, not {ticks!r}")
    limits.check(int(ticks or 0), limits.TABLE_ROWS, "ticks", "take fewer")
    if isinstance(given, Mapping):
        if not (inputs or given) and ticks is None:
            fix = f"say how long it runs with {option('ticks', 'N')}"
            raise CircuitError(f"the circuit has no inputs; {fix}")
        _check_outer(given, network)
        rows = _by_name(given, inputs, levels)
    elif (rows := as_numbers(given, "sequence", inputs, "batch", "ticks")).ndim != 2:
        raise CircuitError(f"a table shows one sequence; give shape (ticks, {len(inputs)})")
    check_levels(rows := narrowed(rows), levels)
    rows = rows.copy() if rows.flags.writeable else rows  # a table reads it later
    if ticks is None or ticks <= len(rows):
        return rows[:ticks]
    if len(rows) != 1:
        found = f"the inputs are given for {counted(len(rows), 'tick')}"
        raise CircuitError(f"{found}, not {ticks:,}; give more, or leave out {option('ticks')}")
    return np.broadcast_to(rows, (ticks, len(inputs)))


def _check_outer(names: Iterable[str], network: "Network") -> None:
    """`run` takes these too, so people try them."""
    states = Ports(network.registers)
    for name in names if states else ():
        if name == network.clock.wire:
            raise CircuitError(f"{name!r} is the clock, and each value is a tick; leave it out")
        if name in states.position or (
            name in states.buses and name not in network.outer_inputs.buses
        ):
            raise CircuitError(f"{name!r} is a register, with its own first value; leave it out")


def _by_name(given: Mapping[str, ArrayLike], inputs: Ports, levels: Levels) -> NDArray:
    """One value holds for all ticks."""
    places = positions(inputs, given, complete=True)
    lists = {name: _values(name, value, name in inputs.position) for name, value in given.items()}
    lengths = {len(values): name for name, values in lists.items() if len(values) != 1}
    if len(lengths) > 1:
        found = " and ".join(
            f"{name} has {counted(n, 'tick')}" for n, name in [*lengths.items()][:2]
        )
        raise CircuitError(f"{found}; give each input as many, or just one value")
    rows = np.empty((max(lengths, default=1), len(inputs)))
    for name, values in lists.items():
        read = {
            v: assign(inputs, {name: v}, complete=False, levels=levels)
            for v in dict.fromkeys(values)
        }
        found = [[read[value][place] for place in places[name]] for value in values]
        rows[:, places[name]] = np.reshape(found, (-1, len(places[name])))
    return rows


def _values(name: str, given: ArrayLike, is_bit: bool) -> list:
    """Split text at its commas or, as in `0110`, into bits."""
    if not isinstance(given, str):
        return np.ravel(np.array(given, object)).tolist()
    if is_bit and re.fullmatch(r"[01 _]*[01][01 _]*", given):
        return [("false", "true")[int(digit)] for digit in re.sub("[ _]", "", given)]
    if is_bit and re.fullmatch(r"\s*[0-9]{2,}\s*", given):
        raise CircuitError(
            f"{name}: {given!r} is not a sequence of bits; write a 0 or a 1 for each tick, as in "
            "0110, or put commas between real values, as in 0.9,0.1"
        )
    return given.split(",")
