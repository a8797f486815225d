"""Give each signal a slot, which is reused once nothing needs it, to stay in the cache."""

import numpy as np

from ...base.arrays import Indices
from ...base.vectors.tracing import Variable, kernel, span, when
from ...base.vectors.values import Array, Value


def assign_slots(
    inputs: int, starts: Indices, sources: Indices, kept: Indices
) -> tuple[Indices, int]:
    """Return each signal's slot, and how many there are. The rest is as in Wiring."""
    slots = np.arange(inputs + len(starts) - 1)
    last_use = np.full(len(slots), -1, np.int64)
    np.maximum.at(last_use, sources, np.arange(len(sources)))
    last_use[kept] = len(sources)
    _assign(int(inputs), starts, sources, last_use, slots, slots.copy())
    return slots, int(slots.max(initial=inputs)) + 1


@kernel
def _assign(
    inputs: Value, starts: Array, sources: Array, last_use: Array, slots: Array, spare: Array
) -> None:
    """Reuse the most recently freed slot."""
    count, free = Variable(inputs + 1), Variable(0)
    for neuron in span(0, starts.size - 1):
        signal = inputs + neuron
        slots[signal] = inputs  # neurons that nothing reads share this one
        with when(last_use[signal] >= 0):
            with when(free == 0):
                spare[0] = count
                count.set(count + 1)
                free.set(1)
            free.set(free - 1)
            slots[signal] = spare[free]
        for wire in span(starts[neuron], starts[neuron + 1]):
            with when(last_use[sources[wire]] == wire):
                spare[free] = slots[sources[wire]]
                free.set(free + 1)
