"""Run one wiring with many sets of weights, laid side by side as one large network."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..simulator import Network, reference
from ..simulator.wiring import Wiring

_ROWS_AT_ONCE = 256


def weighted_sums(
    wiring: Wiring, parameters: NDArray, rows: NDArray, signals: NDArray[np.intp]
) -> Iterator[NDArray[np.float64]]:
    """Yield the z of `signals` as shape (sets, signals, rows), for a few sets of weights at a time.

    `parameters` has a row per set. An input stands as a z that reads as it does, at a half.
    """
    step = max(1, reference.CHUNK // (_size(wiring) * min(len(rows), _ROWS_AT_ONCE)))
    for start in range(0, max(1, len(parameters)), step):
        some = parameters[start : start + step]
        wanted = _copies(wiring, signals, len(some))
        z = np.empty((len(wanted), len(rows)))
        plan = reference.Plan(_side_by_side(wiring, some), wanted, z.dtype, sums=True)
        plan.run(rows, z.T)
        z[wanted < wiring.inputs] = 1e3 * (z[wanted < wiring.inputs] - 0.5)
        yield z.reshape(len(some), len(signals), len(rows))


def work(wiring: Wiring, rows: int) -> float:
    """Estimate the seconds that a set of weights takes. Budgets use this, and never the clock."""
    return 2e-9 * _size(wiring) * (rows + 8) * (1 + int(wiring.levels.max(initial=0)) / 100)


def hidden_signals(network: Network) -> NDArray[np.intp]:
    """Return the signal of each name in `network.hidden`."""
    wiring = network.wiring
    neurons = wiring.inputs + np.arange(len(wiring.biases))
    return neurons[~np.isin(neurons, network.output_signals)]


def _size(wiring: Wiring) -> int:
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
