"""Find neighbouring sums that read the same values, and so can share their loads."""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Indices


def bundles(sizes: Indices, items: Indices, wanted: NDArray[np.bool_], bundle: int) -> Indices:
    """Group the wanted lists: `bundle` neighbours that have the same items, or else one alone.

    Return a row for each group: its first list, and how many it has.
    """
    numbers, owners = np.arange(len(sizes)), np.repeat(np.arange(len(sizes)), sizes)
    differs = items != items[np.arange(len(items)) - sizes[owners]]
    is_new = np.diff(np.where(wanted, sizes, -1), prepend=-2) != 0
    is_new[owners[differs]] = True
    kinds, firsts = np.cumsum(is_new) - 1, np.flatnonzero(is_new)
    rank, alike = numbers - firsts[kinds], np.bincount(kinds)[kinds]
    counts = np.where(rank < alike - alike % bundle, bundle, 1)
    return np.column_stack([numbers, counts])[wanted & (rank % counts == 0)]
