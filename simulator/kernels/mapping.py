"""Merge ANDs into steps of up to three inputs, which take far fewer loads and stores.

A cut of a node is up to three earlier nodes that decide it, in falling order and filled up with 0.
Its table has a bit for each of the eight rows of those three. The seven ANDs of a full adder
become two steps.
"""

import numpy as np
from numpy.typing import NDArray

from ...base.jit import inline, kernel
from ..ands import Ands, Literals

COLUMNS = 0b11110000, 0b11001100, 0b10101010  # the tables of a cut's own three nodes
_KEPT = 6  # cuts per node: the best few, and then the node itself
_TABLE = 3
_ROUNDS = 3


def steps(ands: Ands, wanted: Literals) -> tuple[NDArray[np.intp], NDArray[np.int32], Literals]:
    """Return the three sources and the table of each step, and the `wanted` literals.

    Steps are numbered as ANDs are: after false and the inputs.
    """
    first, pairs = 1 + ands.inputs, np.empty_like(ands.pairs)
    same = 2 * np.arange(first + len(pairs))
    pairs = pairs[: _share(ands.pairs, pairs, same, np.full(2 * len(pairs) + 1, -1))]
    wanted = same[wanted >> 1] ^ wanted & 1
    cuts = np.zeros((first + len(pairs), _KEPT, 4), np.int32)
    cuts[1:, :, 0], cuts[1:, :, _TABLE] = np.arange(1, len(cuts))[:, None], COLUMNS[0]
    uses = np.bincount(np.append(pairs, wanted) >> 1, minlength=len(cuts))
    likely = uses.astype(float)
    # Each round learns from the last how often a node is read.
    for rounds_left in reversed(range(_ROUNDS)):
        scratch = np.zeros(len(cuts)), np.zeros(_KEPT), np.zeros(4, np.int32)
        _choose_cuts(pairs, cuts, likely, scratch, not rounds_left)
        uses = np.bincount(wanted >> 1, minlength=len(cuts))
        _count_uses(first, cuts, uses)
        likely = (likely + 2 * uses) / 3
    needed = first + np.flatnonzero(uses[first:])
    number = np.arange(len(cuts))
    number[needed] = first + np.arange(len(needed))
    chosen = cuts[needed, 0]
    return number[chosen[:, :3]], chosen[:, _TABLE].copy(), 2 * number[wanted >> 1] + (wanted & 1)


@kernel
def _share(pairs: NDArray, kept: NDArray, same: NDArray, hashed: NDArray) -> int:
    """Count the ANDs that are neither trivial nor repeats, and note each node's new literal."""
    first, count = len(same) - len(pairs), 0
    for k in range(len(pairs)):
        a, b = same[pairs[k, 0] >> 1] ^ pairs[k, 0] & 1, same[pairs[k, 1] >> 1] ^ pairs[k, 1] & 1
        a, b = max(a, b), min(a, b)
        if b < 2 or a >> 1 == b >> 1:
            same[first + k] = a if b == 1 or b == a else 0
            continue
        at = (a * 0x9E3779B1 + b * 0x85EBCA6B >> 8) % len(hashed)
        while hashed[at] >= 0 and (kept[hashed[at], 0] != a or kept[hashed[at], 1] != b):
            at = (at + 1) % len(hashed)
        if hashed[at] < 0:
            kept[count, 0], kept[count, 1], hashed[at] = a, b, count
            count += 1
        same[first + k] = 2 * (first + hashed[at])
    return count


@kernel
def _choose_cuts(
    pairs: NDArray, cuts: NDArray, uses: NDArray, scratch: tuple[NDArray, ...], with_tables: bool
) -> None:
    """A cut costs one step, and a share of each node that it reads. Sort each node's by cost."""
    shares, costs, new = scratch
    for node in range(len(cuts) - len(pairs), len(cuts)):
        a, b = pairs[node - len(cuts), 0], pairs[node - len(cuts), 1]
        found = 0
        for i in range(_KEPT):
            for j in range(_KEPT):
                if _merge(cuts[a >> 1, i], cuts[b >> 1, j], new):
                    cost = 1 + shares[new[0]] + shares[new[1]] + shares[new[2]]
                    if with_tables:
                        new[_TABLE] = (_table_on(cuts[a >> 1, i], new) ^ -(a & 1)) & 255
                        new[_TABLE] &= _table_on(cuts[b >> 1, j], new) ^ -(b & 1)
                    found = _insert(new, cost, cuts[node], costs, found)
                if cuts[b >> 1, j, 0] == b >> 1:
                    break
            if cuts[a >> 1, i, 0] == a >> 1:
                break
        for place in range(found, _KEPT):
            cuts[node, place, 0], cuts[node, place, 1], cuts[node, place, 2] = node, 0, 0
            cuts[node, place, _TABLE] = COLUMNS[0]
        shares[node] = costs[0] / max(1, uses[node])


@inline
def _merge(ours: NDArray, theirs: NDArray, merged: NDArray) -> bool:
    """Join two cuts, if they fit in one."""
    i = j = 0
    for place in range(3):
        merged[place] = node = max(ours[i], theirs[j])
        i, j = i + (ours[i] == node), j + (theirs[j] == node)
    return (i == 3 or ours[i] == 0) and (j == 3 or theirs[j] == 0)


@inline
def _table_on(cut: NDArray, wider: NDArray) -> int:
    """Restate a cut's table on the nodes of a cut that holds it."""
    table = 0
    for row in range(8):
        rows = -(cut[_TABLE] >> row & 1)
        for place in range(3):
            column = COLUMNS[(wider[0] > cut[place]) + (wider[1] > cut[place])] if cut[place] else 0
            rows &= column if COLUMNS[place] >> row & 1 else ~column
        table |= rows
    return table


@inline
def _insert(cut: NDArray, cost: float, kept: NDArray, costs: NDArray, found: int) -> int:
    """Put a cut among the `found` that are kept, unless it is there or too dear."""
    for place in range(found):
        if kept[place, 0] == cut[0] and kept[place, 1] == cut[1] and kept[place, 2] == cut[2]:
            return found
    for place in range(min(found + 1, _KEPT - 1)):
        if place == found or cost < costs[place]:
            cost, costs[place] = costs[place], cost
            for k in range(4):
                cut[k], kept[place, k] = kept[place, k], cut[k]
    return min(found + 1, _KEPT - 1)


@kernel
def _count_uses(first: int, cuts: NDArray, uses: NDArray) -> None:
    for node in range(len(cuts) - 1, first - 1, -1):
        if uses[node]:
            for place in range(3):
                uses[cuts[node, 0, place]] += 1
