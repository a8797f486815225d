"""Put the steps of a network's logic in order, and give each a slot.

When rows count, one tile differs from another in only a few inputs. So steps are sorted into stages
by how often their sources change, the busiest last, and most tiles need only the last few stages.
"""

from itertools import permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...base.vectors.tracing import kernel, span
from ...base.vectors.values import Array, Value, where
from ..ands import Ands, Literals
from .mapping import COLUMNS, steps
from .slots import assign_slots

_FRESH = -(2**63)  # a digit in every mask, which changes only for the first tile
_FETCH = 3  # steps that take as long as reading what an earlier stage has left
_MOST_KEPT = 2**13  # signals that stages leave for each other
_LONGEST = 3000  # steps in a stage, since Ctrl-C has to wait while one is compiled

# A step's table is 0 on the row of zeros, and is the least that any order of its sources gives.
# That leaves 40 of the 256, for which the kernel that reads steps needs code.
_ORDERS = np.array(list(permutations(range(3))))
_ROWS = (4 >> _ORDERS) @ (np.arange(8) >> np.c_[2:-1:-1] & 1)
_REORDERED = (np.arange(256)[:, None, None] >> _ROWS & 1) @ (1 << np.arange(8))
TABLES = frozenset(_REORDERED[::2].min(axis=1).tolist())


class Code(NamedTuple):
    """The inputs have the slots from 1 on."""

    steps: NDArray[np.int32]  # five numbers each: three sources, the target and the table
    results: NDArray[np.intp]  # literals of slots
    slots: int
    digits: NDArray[np.intp]  # of a tile's number, from the one that should change most often
    starts: NDArray[np.intp]  # each stage's first step, and then the end
    masks: NDArray[np.int64]  # for each stage, the digits that make it run
    inputs: NDArray[np.intp]  # from the one that changes most often
    input_masks: NDArray[np.int64]  # the digits that change that input or a later one, and then 0
    stored: NDArray[np.bool_]  # for each step, whether it is read after its stage

    def widened(self, words: int) -> "Code":
        """Give each slot by its first word."""
        steps = self.steps.reshape(-1, 5) * np.array([words] * 4 + [1], np.int32)
        results = (self.results & ~1) * words + (self.results & 1)
        return self._replace(steps=steps.ravel(), results=results)


def lowered(ands: Ands, wanted: Literals, masks: NDArray[np.int64]) -> Code:
    """Compute the `wanted` literals. An input changes with the digits in its mask: -1 for all."""
    first, (sources, tables, wanted) = 1 + ands.inputs, steps(ands, wanted)
    inverted, changes = np.zeros((2, first + len(tables)), np.int64)
    changes[1:first] = masks
    _follow(first, sources, tables, inverted, changes)
    sources = np.take_along_axis(sources, _ORDERS[_REORDERED.argmin(axis=1)[tables]], axis=1)
    tables = _REORDERED.min(axis=1)[tables]
    digits, paces = _paces(changes[first:])
    crosses = (sources >= first) & (np.append(np.zeros(first), paces)[sources] != paces[:, None])
    work = 0.5 ** (paces - paces.min(initial=63)) @ (1 + _FETCH * crosses.sum(axis=1))
    if work > len(paces) + _FETCH * first or len(set(sources[crosses].tolist())) > _MOST_KEPT:
        paces[:], crosses[:] = 0, False
    kept = np.concatenate([np.flatnonzero(changes[:first] != -1), sources[crosses], wanted >> 1])

    order = np.argsort(-paces, kind="stable")
    number = np.append(np.arange(first), first + np.argsort(order))
    sources, kept, results = number[sources[order]], number[kept], number[wanted >> 1]
    slots, count = assign_slots(first, 3 * np.arange(len(order) + 1), sources.ravel(), kept)
    bounds = np.flatnonzero(np.diff(paces[order], prepend=-1, append=-2))
    starts = np.array(sorted({*bounds.tolist(), *range(0, len(order), _LONGEST)}), np.intp)
    stage = np.searchsorted(starts, np.arange(-first, len(order)), "right")
    stored = np.append(sources[stage[sources] != stage[first:, None]], results)
    ends = bounds[np.searchsorted(bounds, starts[1:])]  # stages of one pace must run together
    inputs = np.argsort((masks[:, None] >> digits & 1 == 0).cumprod(axis=1).sum(axis=1))
    return Code(
        np.c_[slots[sources], slots[first:], tables[order]].astype(np.int32).ravel(),
        2 * slots[results] + (wanted & 1 ^ inverted[wanted >> 1]),
        count,
        digits,
        starts,
        np.bitwise_or.accumulate(changes[first:][order])[ends - 1] | _FRESH,
        inputs,
        np.bitwise_or.accumulate(np.append(masks[inputs] | _FRESH, 0)[::-1])[::-1].copy(),
        np.bincount(stored, minlength=len(slots))[first:] > 0,
    )


def _paces(changes: NDArray[np.int64]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Sort the digits by how many steps they change. Give each step the place of its first."""
    masks, which, counts = np.unique(changes, return_inverse=True, return_counts=True)
    has = masks[:, None] >> np.arange(63) & 1
    digits = np.argsort(counts @ has, kind="stable")
    return digits, np.c_[has[:, digits], np.ones_like(masks)].argmax(axis=1)[which]


@kernel
def _follow(first: Value, sources: Array, tables: Array, inverted: Array, changes: Array) -> None:
    """Gather the digits that change each node. Keep the inverse of each that is 1 on the row of
    zeros, and mend its readers' tables."""
    for step in span(0, tables.size):
        table, node = tables[step], first + step
        for place, column in enumerate(COLUMNS):
            source, shift = sources[3 * step + place], 4 >> place
            changes[node] |= changes[source]
            mended = (table & column) >> shift | (table & ~column) << shift
            table = where(inverted[source] > 0, mended, table)
        inverted[node] = table & 1
        tables[step] = table ^ 255 * (table & 1)
