"""Merge ANDs into steps of up to three inputs, which take far fewer loads and stores.

A cut of a node is up to three earlier nodes that decide it, in falling order and filled up with 0.
Its table has a bit for each of the eight rows of those three. The seven ANDs of a full adder
become two steps.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base.vectors.tracing import Variable, kernel, repeat, span, when
from ...base.vectors.values import Array, Value, maximum, minimum, where
from ..ands import Ands, Literals

COLUMNS = 0b11110000, 0b11001100, 0b10101010  # the tables of a cut's own three nodes
_KEPT = 6  # cuts per node: the best few, and then the node itself
_TABLE = 3
_ROUNDS = 3


def steps(ands: Ands, wanted: Literals) -> tuple[NDArray[np.intp], NDArray[np.int32], Literals]:
    """Return the three sources and the table of each step, and the `wanted` literals.

    Steps are numbered as ANDs are: after false and the inputs.
    """
    first, pairs = 1 + ands.inputs, np.zeros((len(ands.pairs) + 1, 2), np.intp)
    same, hashed = (
        2 * np.arange(first + len(pairs) - 1),
        np.zeros(2 << len(pairs).bit_length(), int),
    )
    _share(ands.pairs, pairs, same, hashed)
    pairs, wanted = pairs[1 : 1 + np.count_nonzero(hashed)], same[wanted >> 1] ^ wanted & 1
    cuts = np.zeros((first + len(pairs), _KEPT, 4), np.int32)
    cuts[1:first, 0, 0], cuts[1:first, 0, _TABLE] = np.arange(1, first), COLUMNS[0]
    uses = np.bincount(np.append(pairs, wanted) >> 1, minlength=len(cuts))
    likely, scratch = uses.astype(float), (np.zeros(len(cuts)), np.zeros(_KEPT))
    for _ in range(_ROUNDS):  # each learns from the last how often a node is read
        uses = np.bincount(wanted >> 1, minlength=len(cuts))
        _choose_cuts(first, pairs, cuts, np.maximum(1, likely), uses, *scratch)
        likely = (likely + 2 * uses) / 3
    needed = first + np.flatnonzero(uses[first:])
    number = np.arange(len(cuts))
    number[needed] = first + np.arange(len(needed))
    chosen = cuts[needed, 0]
    return number[chosen[:, :3]], chosen[:, _TABLE].copy(), 2 * number[wanted >> 1] + (wanted & 1)


@kernel
def _share(pairs: Array, kept: Array, same: Array, hashed: Array) -> None:
    """Keep the ANDs that are neither trivial nor repeats, from row 1 on, and note each node's new
    literal."""
    first, count = same.size - (pairs.size >> 1), Variable(0)
    for node in span(first, same.size):
        a, b = (same[x >> 1] ^ x & 1 for x in _row(pairs, node - first, 2))
        a, b = maximum(a, b), minimum(a, b)
        same[node] = where((b == 1) | (b == a), a, 0)
        with when((b > 1) & (a >> 1 != b >> 1)):
            at = Variable((a * 0x9E3779B1 + b * 0x85EBCA6B >> 8) & hashed.size - 1)
            for _ in repeat(lambda at=at, a=a, b=b: _is_another(kept, hashed[at], a, b)):
                at.set(at + 1 & hashed.size - 1)
            with when(hashed[at] == 0):
                count.set(count + 1)
                kept[2 * count], kept[2 * count + 1], hashed[at] = a, b, count
            same[node] = 2 * (first + hashed[at] - 1)


def _is_another(kept: Array, row: Value, a: Value, b: Value) -> Value:
    return (row > 0) & ((kept[2 * row] != a) | (kept[2 * row + 1] != b))


@kernel
def _choose_cuts(
    first: Value, pairs: Array, cuts: Array, likely: Array, uses: Array, shares: Array, costs: Array
) -> None:
    """A cut costs one step, and a share of each node that it reads. Sort each node's by cost, and
    then count the `uses` that the cheapest make."""
    for node in span(first, uses.size):
        a, b = _row(pairs, node - first, 2)
        kept, found = cuts.after(node * (4 * _KEPT)), Variable(0)
        for ours in _cuts_of(cuts, a):
            for theirs in _cuts_of(cuts, b):
                nodes, fits = _merged(ours[:3], theirs[:3])
                with when(fits):
                    cost = sum((shares[source] for source in nodes), 1)
                    _insert([*nodes, _table(nodes, ours, theirs)], cost, kept, costs, found)
        _put(kept, found, [node, 0, 0, COLUMNS[0]])
        shares[node] = costs[0] / likely[node]
    for back in span(1, uses.size - first + 1):
        with when(uses[node := uses.size - back] > 0):
            for source in _row(cuts, node * _KEPT, 4)[:3]:
                uses[source] += 1


def _cuts_of(cuts: Array, literal: Value) -> Iterator[list[Value]]:
    node, last = literal >> 1, Variable(-1)
    row = Variable(node * _KEPT)
    for _ in repeat(lambda: last != node):
        *nodes, table = _row(cuts, row, 4)
        yield [*nodes, table ^ 255 * (literal & 1)]
        last.set(nodes[0])
        row.set(row + 1)


def _merged(ours: list[Any], theirs: list[Any]) -> tuple[list[Value], Value]:
    """Join two cuts' nodes, and say whether they fit in one."""
    nodes = []
    for left in 3, 2, 1:
        nodes.append(node := maximum(ours[0], theirs[0]))
        ours, theirs = (
            [where(is_taken, after, x) for x, after in pairwise([*cut, 0])][:left]
            for cut, is_taken in ((ours, ours[0] == node), (theirs, theirs[0] == node))
        )
    return nodes, ours[0] | theirs[0] == 0


def _table(nodes: list[Value], *cuts: list[Value]) -> Value:
    """Return the AND of some cuts, on `nodes` that hold all of theirs."""
    digits = [[where(nodes[0] > x, where(nodes[1] > x, 0, 1), 2) for x in cut[:3]] for cut in cuts]
    table = Variable(0)
    for row in span(0, 8):
        bit = 1
        for cut, (a, b, c) in zip(cuts, digits, strict=True):
            bit = cut[_TABLE] >> ((row >> a & 1) << 2 | (row >> b & 1) << 1 | row >> c & 1) & bit
        table.set(table | bit << row)
    return table.get()


def _insert(cut: list[Value], cost: Any, kept: Array, costs: Array, found: Variable) -> None:
    """Put a cut among the `found` that are kept, unless it is there. The dearest may drop out."""
    twins, place = Variable(0), Variable(0)
    for row in span(0, found):
        a, b, c, _ = _row(kept, row, 4)
        twins.set(twins + ((a == cut[0]) & (b == cut[1]) & (c == cut[2])))
        place.set(place + (costs[row] <= cost))
    with when(twins == 0):
        for back in span(0, found - place):
            row = found - back
            kept[4 * row], costs[row] = kept.load(4 * row - 4, 4), costs[row - 1]
        _put(kept, place, cut)
        costs[place] = cost
        found.set(minimum(found + 1, _KEPT - 1))


def _row(array: Array, row: Value, width: int) -> list[Value]:
    start = array.after(row * width)
    return [start[k] for k in range(width)]


def _put(array: Array, row: Value, values: list[Any]) -> None:
    start = array.after(row * len(values))
    for k, value in enumerate(values):
        start[k] = value
