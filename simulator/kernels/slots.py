"""Give each signal a slot, which is reused once nothing needs it, to stay in the cache."""

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Indices, offsets
from ...base.loops import loop


def assign_slots(
    inputs: int, starts: Indices, sources: Indices, kept: Indices
) -> tuple[Indices, int]:
    """Return each signal's slot, and how many there are. The rest is as in Wiring."""
    slots = np.arange(inputs + len(starts) - 1)
    last_use = np.full(len(slots), -1)
    np.maximum.at(last_use, sources, np.arange(len(sources)))
    last_use[kept] = len(sources)
    is_last = last_use[sources] == np.arange(len(sources))
    ends, freed = offsets(is_last)[starts], sources[is_last]
    return slots, _assign(2 * len(slots), ends, freed, last_use, slots, slots.copy())


@loop
def _assign(
    starts: NDArray, freed: NDArray, last_use: NDArray, slots: NDArray, spare: NDArray
) -> int:
    """Reuse the most recently freed slot. Each neuron frees the signals that it is last to read."""
    inputs = len(slots) - (len(starts) - 1)
    unread, count, free = inputs, inputs + 1, 0  # neurons that nothing reads share one slot
    for neuron in range(len(starts) - 1):
        if last_use[inputs + neuron] < 0:
            slots[inputs + neuron] = unread
        elif free:
            free -= 1
            slots[inputs + neuron] = spare[free]
        else:
            slots[inputs + neuron] = count
            count += 1
        for at in range(starts[neuron], starts[neuron + 1]):
            spare[free] = slots[freed[at]]
            free += 1
    return count
