"""Check the request, run the search, and check what it found."""

import math
from collections.abc import Callable
from contextlib import suppress
from numbers import Integral, Real

import numpy as np

from ...base import CircuitError, limits
from ...base.errors import listing, notices, option, suggest
from ...composer import Circuit
from ...composer.circuit import check_circuit
from ...gates.activations import ACTIVATIONS, LINEAR, SIGMOID, Activation, Named
from ...simulator import Network
from .budget import Budget, OutOfTime
from .building import as_circuit
from .examples import Examples
from .net import Bounds
from .result import Interrupted, Minimized, Size
from .search import Search

_HEAVIEST = 2**32


def minimize(
    circuit: Circuit,
    *,
    depth: int | None = None,
    fan_in: int | None = None,
    max_weight: int | None = None,
    to: Named = "sigmoid",
    timeout: float | None = None,
    effort: float = 1,
    progress: Callable[[float], None] = lambda share: None,
) -> Minimized:
    """Find a network with fewer neurons, and the same outputs on every row that counts.

    `depth`, `fan_in` and `max_weight` bound it, and `to` names its activation. `effort` multiplies
    the work that the search may do, and `timeout` stops it after so many seconds.
    """
    check_circuit(circuit)
    given = {"depth": depth, "fan_in": fan_in, "max_weight": max_weight}
    given = {key: value for key, value in given.items() if value is not None}
    _check(given, effort=effort, timeout=1 if timeout is None else timeout)
    makers = [name for name in ACTIVATIONS if name != LINEAR.name]
    kind = to if isinstance(to, Activation) else ACTIVATIONS.get(str(to).strip().lower())
    if kind is None:
        raise CircuitError(f"there is no activation {to!r}; {suggest(str(to), makers)}")
    if kind.name == LINEAR.name:
        raise CircuitError(f"linear neurons make no gates; choose from {listing(makers)}")
    size = circuit.wire_count + len(circuit.inputs) + len(circuit.outputs)
    limits.check(size, limits.MINIMIZED_WIRES, "wires and ports", "minimize its parts")
    if not _holds_in_time(circuit):
        raise CircuitError(
            f"the registers of {circuit.name} may hold values between 0 and 1, and minimize works "
            "only on clean bits; convert the network to a .blif file, which rounds them, then "
            "check that file against the network, and if it holds, minimize the file"
        )

    bounds = Bounds(depth or math.inf, fan_in or math.inf, min(max_weight or _HEAVIEST, _HEAVIEST))
    if circuit.registers and kind == SIGMOID:  # a register takes its neuron's value as it is
        kind = kind.between(circuit.input_levels)
    if depth:
        bounds = bounds._replace(depth=_layers_of_gates(depth, kind, circuit))
    budget, examples = Budget(timeout or math.inf, progress), Examples.of(circuit)
    if depth == 1 and (clash := examples.clash(circuit)):
        raise CircuitError(f"{option('depth', 1)} cannot be met: {clash}")
    is_narrow = not max_weight and np.diff(circuit.wiring.starts).max(initial=0) <= bounds.fan_in
    may_stay = is_narrow and circuit.depth <= bounds.depth and kind.name == SIGMOID.name
    search, stopped, interrupted = Search(circuit, examples, bounds, effort, budget), True, False
    try:
        with suppress(OutOfTime):
            search.run(may_stay)
            stopped = False
    except KeyboardInterrupt:
        if not search.best:
            raise
        interrupted = True

    asked = listing(option(key, value) for key, value in given.items())
    before, net = Size.of(circuit), search.best
    if may_stay and (not net or len(net.forms) > before.neurons):
        notices.info("No network of as few gates was found, so these neurons stay as they are.")
        result = Minimized(circuit.copy(), before, before, search.floor, stopped, limits=asked)
    elif net:
        found = as_circuit(net, circuit, kind)
        is_proved = Network(found).is_proved(neurons=True) and _holds_in_time(found)
        if not (is_proved and examples.are_met_by(found)):
            raise AssertionError("minimize has made a wrong network; please report it")
        helpers = found.neuron_count - len(net.forms)
        if depth and found.depth > depth:
            more = option("depth", found.depth)
            raise CircuitError(
                f"these gates take {found.depth} layers as {kind.name}; allow {more}"
            )
        floor = search.outputs if depth and bounds.depth < depth else search.floor
        result = Minimized(found, before, Size.of(found), floor, stopped, helpers, asked)
    else:
        reason = "before time ran out" if stopped else "though there may be one"
        raise CircuitError(
            f"no network within {asked or 'the limits'} was found, {reason}; allow more"
        )
    if interrupted:
        raise Interrupted(result)
    return result


def _layers_of_gates(depth: int, kind: Activation, circuit: Circuit) -> int:
    """A gate may take two layers of ReLUs, and a register one more to reach its levels."""
    converts = (
        circuit.registers and not kind.is_step and (kind.low, kind.high) != circuit.input_levels
    )
    return max(1, (depth - bool(converts)) // (2 if kind.is_ramp else 1))


def _holds_in_time(circuit: Circuit) -> bool:
    """Is one tick from clean bits all that there is to know of it?"""
    is_timed = circuit.registers and not circuit.clock.fault
    return not is_timed or Network(circuit).proved_for_all_time


def _check(bounds: dict[str, int], **amounts: float) -> None:
    for key, value in bounds.items():
        if not isinstance(value, Integral) or value < 1:
            raise CircuitError(f"{option(key)} must be a whole number, 1 or more")
    for key, value in amounts.items():
        if not (isinstance(value, Real) and 0 < value < math.inf):
            raise CircuitError(f"{option(key)} must be a number above 0")
