"""Find half and full adders in a graph of ANDs by what they compute, whatever their gates.

A node's *cut* is two or three nodes, its leaves, that settle its value. The node is then a function
of the leaves, whose truth table fits in a byte.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

from .ands import Pairs

Leaves = tuple[int, ...]  # in rising order

_COLUMNS, _ALL = (0xAA, 0xCC, 0xF0), 0xFF  # the truth table of each leaf itself
_ODD = {2: 0x66, 3: 0x96}  # of so many leaves
_MOST_CUTS = 16  # of one node


class Adder(NamedTuple):
    """Literals, of which the three inputs add up to total + 2·carry. The last may be constant."""

    inputs: tuple[int, ...]
    total: int
    carry: int | None  # None for a total that is taken alone

    def flipped(self) -> "Adder":
        carry = self.carry and self.carry ^ 1
        return Adder(tuple(literal ^ 1 for literal in self.inputs), self.total ^ 1, carry)


def adders_in(pairs: Pairs, tick: Callable[[], None]) -> Iterator[Adder]:
    """Yield the half adders, and then the full ones. `tick` is called at each node."""
    for leaves, tables in sorted(_cuts(pairs, tick).items(), key=lambda cut: len(cut[0])):
        odd, carries = _ODD[len(leaves)], _CARRIES[len(leaves)]
        for node in [node for node, table in tables.items() if table in (odd, odd ^ _ALL)]:
            total = 2 * node + (tables[node] != odd)
            for carry, table in tables.items():
                if flips := carries.get(table):
                    inputs = tuple(2 * n + f for n, f in zip((*leaves, 0), flips, strict=False))
                    yield Adder(inputs, total ^ sum(flips) % 2, 2 * carry)
            if len(leaves) == 2:
                yield Adder((2 * leaves[0], 2 * leaves[1], 0), total, None)


def _cuts(pairs: Pairs, tick: Callable[[], None]) -> dict[Leaves, dict[int, int]]:
    """For each cut, give the truth table of each node that it settles."""
    cuts: dict[int, list[frozenset[int]]] = {}
    tables: defaultdict[Leaves, dict[int, int]] = defaultdict(dict)

    def table(literal: int, known: dict[int, int]) -> int:
        if (node := literal >> 1) not in known:
            known[node] = table(pairs[node][0], known) & table(pairs[node][1], known)
        return known[node] ^ _ALL * (literal & 1)

    for node, pair in pairs.items():
        left, right = ([frozenset([x >> 1]), *cuts.get(x >> 1, ())] for x in pair)
        joined = dict.fromkeys(cut for a in left for b in right if len(cut := a | b) <= 3)
        cuts[node] = sorted(joined, key=len)[:_MOST_CUTS]
        for leaves in (tuple(sorted(cut)) for cut in cuts[node] if len(cut) > 1):
            tables[leaves] = tables[leaves] or dict(zip(leaves, _COLUMNS, strict=False))
            table(2 * node, tables[leaves])
        tick()
    return tables


def _carry(width: int, flips: tuple[int, ...]) -> int:
    """Return the truth table of a carry. A flip of 1 inverts that input of its adder."""
    a, b, c = (x ^ _ALL * f for x, f in zip((*_COLUMNS[:width], 0), flips, strict=False))
    return a & b | a & c | b & c


_CARRIES = {n: {_carry(n, flips): flips for flips in product((0, 1), repeat=3)} for n in _ODD}
