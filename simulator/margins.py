"""How near to 0 a neuron's z comes on clean bits.

Many neurons of one fan-in go at once: `weights` has shape (neurons, fan-in), `biases` (neurons,).
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

CLEAN = 0.25  # a gate is always nearer than this to 0 or 1, and so nearer to a bit than to a half
MOST_ENUMERATED = 20  # inputs
_FEW = 6


class Grid(NamedTuple):
    """Weights as whole multiples of a step, and the most that this moves z."""

    multiples: NDArray[np.int64]  # (neurons, fan-in)
    step: Floats
    slack: Floats

    def margins(self, biases: Floats) -> Floats:
        """Every sum is a multiple of the step, so z is no nearer to 0 than the bias is to one."""
        above = biases % self.step
        found = np.array([self.step - above, above]) - self.slack
        return np.where((found >= 0).all(axis=0), found, 0)


def row_sums(weights: Sequence[float] | NDArray) -> Floats:
    """Return Σ weight·input on every row of bits. Shape (fan-in, ...) gives (rows, ...)."""
    sums = np.zeros((1, *np.shape(weights)[1:]))
    for weight in reversed(weights):
        sums = np.concatenate([sums, sums + weight])
    return sums


def rounding(fan_in: int | NDArray, total: float | Floats, dtype: type = np.float64) -> Floats:
    """Bound the error of a z as computed, in any order, where `total` is |bias| + Σ|weight|."""
    kind = np.finfo(dtype)
    error = (fan_in + 2) * (float(kind.eps) * total + float(kind.tiny))
    return np.where(total < float(kind.max) / 4, error, np.inf)


def margins(weights: Floats, biases: Floats) -> Floats:
    """Return shape (2, neurons): how far z stays below 0 on low rows, and above it on high ones.

    Each is a lower bound, up to rounding. It is infinite if there are no such rows.
    """
    if weights.shape[1] <= _FEW:
        return _nearest(biases + row_sums(weights.T))
    # Both sides come from one method, since rounding may put a tie on either side in each.
    ends = _at_ends(weights, biases)
    found = np.where(ends.any(axis=0), ends, common_step(weights, biases).margins(biases))
    if weights.shape[1] <= MOST_ENUMERATED:  # with weights of one size, that is already exact
        for loose in np.flatnonzero(np.abs(weights).max(axis=1) > _smallest(weights)):
            found[:, loose] = _by_halves(tuple(weights[loose].tolist()), biases[loose])
    return found


def common_step(weights: Floats, biases: Floats) -> Grid:
    """Find each neuron's greatest common divisor, though rounding has blurred it, as in 3 × 0.1."""
    largest = np.abs(weights).max(axis=1, initial=1e-200)
    decimal = _grid(weights, 10 ** (np.floor(np.log10(largest)) - 14))
    relative = _grid(weights, np.maximum(_smallest(weights) / 720720, largest / 2**60))
    better = relative.margins(biases).sum(axis=0) > decimal.margins(biases).sum(axis=0)
    return Grid(*(np.where(better, a.T, b.T).T for a, b in zip(relative, decimal, strict=True)))


def _grid(weights: Floats, unit: Floats) -> Grid:
    units = np.rint(weights / unit[:, None]).astype(np.int64)
    divisor = np.gcd.reduce(units, axis=1).clip(min=1)
    multiples, step = units // divisor[:, None], unit * divisor
    return Grid(multiples, step, np.abs(weights - multiples * step[:, None]).sum(axis=1))


def _smallest(weights: Floats) -> Floats:
    sizes = np.abs(weights)
    return np.where(sizes > 0, sizes, sizes.max(axis=1, keepdims=True)).min(axis=1)


def _nearest(z: Floats) -> Floats:
    high = z >= 0
    return np.array([np.where(high, np.inf, -z).min(0), np.where(high, z, np.inf).min(0)])


def _at_ends(weights: Floats, biases: Floats) -> Floats:
    """In a constant, an AND or an OR, 0 does not lie between the second z and the last but one."""
    lowest, highest = biases + weights.clip(max=0).sum(1), biases + weights.clip(min=0).sum(1)
    smallest = _smallest(weights)
    ends = np.array([lowest, lowest + smallest, highest - smallest, highest])
    return np.where((ends[1] >= 0) | (ends[2] < 0), _nearest(ends), 0)


@lru_cache(maxsize=4096)
def _by_halves(weights: tuple[float, ...], bias: float) -> Floats:
    """Pair each sum of half the weights with the sums of the rest that bring it nearest to 0."""
    halves = np.array([*weights, 0.0][: len(weights) + len(weights) % 2]).reshape(-1, 2)
    ours, theirs = np.sort(row_sums(halves).T)
    ours = ours[::-1] + bias
    places = np.searchsorted(theirs, -ours)
    return _nearest((ours + theirs.take([places - 1, places], mode="clip")).ravel())
