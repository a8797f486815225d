"""What became of each run. Reading it needs no Numba."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .settings import DIVERGED

KEPT_CURVES = 256  # runs
_CURVE_POINTS = 64


class Runs(NamedTuple):
    """Arrays with an entry per run, in order of number, and the loss curves of the first runs."""

    numbers: NDArray[np.int64]
    solved: NDArray[np.bool_]
    epochs: NDArray[np.int64]
    losses: NDArray[np.float64]
    parameters: NDArray[np.floating]  # (runs, weights then biases)
    curve_epochs: NDArray[np.int64]  # (points,), from 0 to the last epoch
    curves: NDArray[np.float64]  # (up to KEPT_CURVES, points), and NaN after a run has stopped


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during training. `runs` are those before the first that had not finished.

    Later runs that had finished are left out: being the quick ones, they would flatter the result.
    """

    def __init__(self, runs: Runs) -> None:
        super().__init__(runs)
        self.runs = runs

    def __str__(self) -> str:
        return f"runs finished: {len(self.runs.numbers):,}"


def diverged(parameters: NDArray) -> NDArray[np.bool_]:
    return ~(np.abs(parameters).max(axis=-1, initial=0) < DIVERGED)


def curve_epochs(last: int) -> NDArray[np.int64]:
    """Return epoch 0, and then epochs up to `last` that are evenly spaced on a log scale."""
    spaced = (round(last ** (k / (_CURVE_POINTS - 2))) for k in range(_CURVE_POINTS - 2))
    return np.array(sorted({0, last, *(epoch for epoch in spaced if epoch < last)}), np.int64)
