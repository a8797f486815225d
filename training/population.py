"""Run one wiring with many sets of weights, laid side by side as one large network."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from ..simulator import Network
from ..simulator.wiring import Wiring

_HEAVY = 2**28  # rows × size, from which the kernel repays its start
_LEAST_ROWS = 64  # with fewer, it does not repay the making of each plan
_SIZE_AT_ONCE, _RESULTS_AT_ONCE = 2**15, 2**20


def weighted_sums(
    wiring: Wiring, parameters: NDArray, rows: NDArray, signals: NDArray[np.intp]
) -> Iterator[NDArray[np.float64]]:
    """Yield the z of `signals` as shape (sets, signals, rows), for a few sets of weights at a time.

    `parameters` has a row per set.
    """
    effort = len(rows) * (1 + int(wiring.levels.max(initial=0)) // 64)  # depth slows NumPy
    work = len(parameters) * size(wiring) * effort * (effort >= _LEAST_ROWS)
    results = max(1, len(signals)) * len(rows)
    step = max(1, min(_SIZE_AT_ONCE // size(wiring), _RESULTS_AT_ONCE // results))
    for start in range(0, len(parameters), step):
        some = parameters[start : start + step].astype(np.float64)
        run = evaluator(_side_by_side(wiring, some), _copies(wiring, signals, len(some)), work)
        yield np.ascontiguousarray(run(rows).T).reshape(len(some), len(signals), len(rows))


def evaluator(
    wiring: Wiring, wanted: NDArray[np.intp], work: int
) -> Callable[[NDArray], NDArray[np.float64]]:
    """Return a function from rows to z, as shape (rows, wanted). `work` is the whole job's.

    An input that is wanted stands as a z that changes sign where the input passes a half.
    """
    if work > _HEAVY:
        from ..simulator.kernel import Plan
    else:
        from ..simulator.reference import Plan
    plan, direct = Plan(wiring, wanted, np.dtype(np.float64), True), wanted < wiring.inputs

    def run(rows: NDArray) -> NDArray[np.float64]:
        z = np.empty((len(rows), len(wanted)))
        if len(wanted):
            plan.run(rows, z)
        z[:, direct] = 1e3 * (z[:, direct] - 0.5)
        return z

    return run


def hidden_bits(network: Network, rows: NDArray) -> NDArray[np.bool_]:
    """Return shape (hidden neurons, rows), with the network's own weights."""
    return network.z(rows, neurons=True).T[: len(network.hidden)] >= 0


def size(wiring: Wiring) -> int:
    """Measure the work of one row. Budgets go by this, and never by the clock."""
    return 1 + wiring.inputs + len(wiring.sources) + 2 * len(wiring.biases)


def _copies(wiring: Wiring, signals: NDArray[np.intp], count: int) -> NDArray[np.intp]:
    """Number some signals in each copy of a network. The copies share their inputs."""
    offsets = np.arange(count)[:, None] * len(wiring.biases)
    return (signals + offsets * (signals >= wiring.inputs)).ravel()


def _side_by_side(wiring: Wiring, parameters: NDArray) -> Wiring:
    count, wires = len(parameters), len(wiring.sources)
    return Wiring(
        wiring.inputs,
        np.append(0, np.tile(np.diff(wiring.starts), count).cumsum()),
        _copies(wiring, wiring.sources, count),
        parameters[:, :wires].ravel(),
        parameters[:, wires:].ravel(),
        np.tile(wiring.levels, count),
    )
