"""Read a classifier's outputs as a 1 for the largest z, and a 0 for each of the others."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..gates.activations import NUDGE
from ..simulator import Network
from ..simulator.costs import Backend


class Strongest(Network):
    """An output's lead is over the best of the others. Bounds prove nothing about that."""

    proved_for_all_time = False  # pyright: ignore[reportAssignmentType]

    def leads(
        self, rows: ArrayLike, neurons: bool = False, backend: Backend | None = None
    ) -> NDArray[np.floating]:
        leads, count = super().leads(rows, neurons, backend), len(self.outputs)
        z = self.z(rows, backend=backend)[..., : len(self.outer_outputs)]
        found = z - best_of_others(z)  # unlike a z of 0, an exact tie here reads as no bit
        leads[..., -count:][..., : z.shape[-1]] = np.where(found == 0, NUDGE, found)
        return leads

    def is_proved(self, neurons: bool = False) -> bool:
        return False


def best_of_others(z: NDArray) -> NDArray:
    top = np.sort(z, axis=-1)[..., -2:]
    return np.where(z == top[..., 1:], top[..., :1], top[..., 1:])
