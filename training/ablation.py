"""Do the outputs need a neuron? Hold it still, and see whether any of them changes.

To hold a neuron at c on a row where it is h, a probe adds c - h to all that reads it. Probes are
further inputs, so one network serves for many neurons, and each trial is just a row.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..gates import sigmoid
from ..logic.rows import Bits
from ..simulator import Network
from ..simulator.wiring import Wiring
from .population import evaluator, size

_BUDGET = 3e10  # rows × size: a few seconds in the kernel
_PROBES, _FIRST_ROWS = 128, 8
_AT_ONCE = 2**23  # inputs and outputs of trials


def needed(
    network: Network, rows: Bits, care: Bits, z: NDArray, signals: Sequence[int]
) -> dict[int, bool]:
    """Say, for as many of `signals` as the budget allows, if no constant can stand in for it.

    The constants tried are 0, 1 and its mean. `z` is every signal's, as shape (signals, rows).
    """
    wiring, outputs = network.wiring, network.output_signals
    is_output, reaches = np.isin(np.arange(len(z)), outputs), _reaches(wiring, outputs)
    verdicts = {k: bool(is_output[k]) for k in signals if is_output[k] or not reaches[k]}
    queue = np.array([k for k in signals if k not in verdicts], np.intp)
    order, spent = np.random.default_rng(0).permutation(len(rows)), 0
    work = 3 * len(queue) * size(wiring) * min(len(rows), 8 * _FIRST_ROWS)
    for first in range(0, len(queue), _PROBES):
        held = queue[first : first + _PROBES]
        run = evaluator(_probed(wiring, held), _moved(wiring, outputs, len(held)), work)
        values, count = sigmoid(z[held]), len(held)
        constants = np.concatenate([np.zeros(count), np.ones(count), values.mean(axis=1)])
        harmless, start = np.arange(3 * count), 0
        while start < len(rows) and len(harmless) and (spent < _BUDGET or len(queue) == 1):
            # Most trials change an output within a few rows, so start with few.
            room = _AT_ONCE // (len(harmless) * (wiring.inputs + count + len(outputs)))
            some = order[start : (start := start + max(1, min(room, start + _FIRST_ROWS)))]
            probes, trials = harmless % count, np.arange(len(harmless))
            given = np.zeros((len(trials), len(some), wiring.inputs + count))
            given[..., : wiring.inputs] = rows[some]
            given[trials, :, wiring.inputs + probes] = (
                constants[harmless, None] - values[np.ix_(probes, some)]
            )
            bits = run(np.concatenate(given)).reshape(len(trials), len(some), -1) >= 0
            changed = (bits != (z[np.ix_(outputs, some)].T >= 0)) & (care[some] == 1)
            harmless = harmless[~changed.any(axis=(1, 2))]
            spent += len(trials) * len(some) * size(wiring)
        spare = np.isin(np.arange(count), harmless % count)
        verdicts.update(dict.fromkeys(held[~spare].tolist(), True))
        if start < len(rows) and spare.any():
            break
        verdicts.update(dict.fromkeys(held[spare].tolist(), False))
    return verdicts


def _probed(wiring: Wiring, held: NDArray[np.intp]) -> Wiring:
    """Add an input for each of the signals `held`, with a copy of every wire that leaves it."""
    probe = np.full(wiring.inputs + len(wiring.biases), -1)
    probe[held] = wiring.inputs + np.arange(len(held))
    copied = np.flatnonzero(probe[wiring.sources] >= 0)
    return wiring._replace(
        inputs=wiring.inputs + len(held),
        starts=wiring.starts + np.searchsorted(copied, wiring.starts),
        sources=np.insert(
            _moved(wiring, wiring.sources, len(held)), copied, probe[wiring.sources[copied]]
        ),
        weights=np.insert(wiring.weights, copied, wiring.weights[copied]),
    )


def _moved(wiring: Wiring, signals: NDArray[np.intp], probes: int) -> NDArray[np.intp]:
    return signals + probes * (signals >= wiring.inputs)


def _reaches(wiring: Wiring, outputs: NDArray[np.intp]) -> NDArray[np.bool_]:
    """For each signal: is there a path from it to an output?"""
    reaches = np.zeros(wiring.inputs + len(wiring.biases), bool)
    reaches[outputs] = True
    for neurons, wires in reversed(list(wiring.groups())):
        reaches[wiring.sources[wires[reaches[wiring.inputs + neurons]]]] = True
    return reaches
