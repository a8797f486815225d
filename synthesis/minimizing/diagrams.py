"""Recognise wide functions, however they are written, from their binary decision diagrams.

A diagram asks for one input at a time. Equal functions have the same diagram, so what is read from
it is proved. Counters, comparators and adders have small ones. The search does without any others.
"""

from collections.abc import Sequence
from itertools import pairwise, product
from math import inf

from ...simulator.ands import AndGraph, Pairs
from .net import Form, combined, value_of

_STEPS = 150_000
_INPUTS = 500  # `both` calls itself once for each

Level = tuple[int, dict[int, tuple[int, int]]]  # an input, and where its 0 and its 1 lead


class TooLarge(Exception):
    pass


def orders(pairs: Pairs, outputs: list[int]) -> list[list[int]]:
    """Guess at orders of the inputs that start from a number's lowest digit."""
    read = (literal >> 1 for pair in (*pairs.values(), outputs) for literal in pair)
    met = list(dict.fromkeys(node for node in read if node and node not in pairs))
    if len(met) > _INPUTS:
        raise TooLarge
    masks = {0: 0} | {node: 1 << node for node in met}
    for node, (a, b) in pairs.items():
        masks[node] = masks[a >> 1] | masks[b >> 1]
    needs = sorted({masks[literal >> 1] for literal in outputs}, key=int.bit_count)
    first = {x: next((m.bit_count() for m in needs if m & masks[x]), 0) for x in met}
    return [sorted(way, key=first.__getitem__) for way in (met, met[::-1])]


class Diagrams:
    """A function is a number, whose lowest bit inverts it. 0 is false, and 1 is true."""

    def __init__(self, pairs: Pairs, order: Sequence[int]) -> None:
        """The last input in `order` is asked for first."""
        self._order, self._nodes = order, [(-1, 0, 0)]
        self._numbers: dict[tuple[int, int, int], int] = {}
        self._done: dict[tuple[int, int], int] = {}
        self._of = {0: 0} | {node: self._node(height, 0, 1) for height, node in enumerate(order)}
        for node, (a, b) in pairs.items():
            self._of[node] = self.both(self.of(a), self.of(b))

    def of(self, literal: int) -> int:
        return self._of[literal >> 1] ^ literal & 1

    def height(self, function: int) -> int:
        return self._nodes[function >> 1][0]

    def both(self, f: int, g: int) -> int:
        f, g = (f, g) if f < g else (g, f)
        if f < 2 or f >> 1 == g >> 1:
            return g if f in (1, g) else 0
        if (f, g) not in self._done:
            if len(self._done) > _STEPS:
                raise TooLarge
            top = max(self.height(f), self.height(g))
            (f0, f1), (g0, g1) = self._split(f, top), self._split(g, top)
            self._done[f, g] = self._node(top, self.both(f0, g0), self.both(f1, g1))
        return self._done[f, g]

    def levels(self, function: int) -> list[Level]:
        found, left = list[Level](), [function]
        while (top := max(map(self.height, left))) >= 0:
            found.append((self._order[top], {f: self._split(f, top) for f in left}))
            left = list(dict.fromkeys(f for pair in found[-1][1].values() for f in pair))
            if len(left) > _INPUTS:
                return []
        return found

    def as_adders(self, functions: list[int], graph: AndGraph) -> list[int] | None:
        """Build these as plain full adders, if each is a total or a carry of two inputs."""
        built: dict[int, int | None] = {0: 0, 1: 1}

        def build(function: int) -> int | None:
            if function not in built:
                built[function] = found = adder(function)
                built[function ^ 1] = None if found is None else found ^ 1
            return built[function]

        def adder(function: int) -> int | None:
            sides = self._split(function, top := self.height(function))
            if max(sides) < 2:
                return 2 * self._order[top] + sides[0]
            x, y = 2 * self._order[top], 2 * self._order[below := max(map(self.height, sides))]
            for a, b in product((0, 1), repeat=2):
                none, one = self._split(sides[a], below)[:: 1 - 2 * b]
                other, both = self._split(sides[1 - a], below)[:: 1 - 2 * b]
                is_total = none == both == one ^ 1
                if one == other and (is_total or (none, both) == (0, 1)):
                    if (z := build(one)) is None:
                        break
                    if is_total:
                        return graph.differ(graph.differ(x ^ a, y ^ b), z ^ 1)
                    passed = graph.both(graph.both(x ^ a ^ 1, y ^ b ^ 1) ^ 1, z)
                    return graph.both(graph.both(x ^ a, y ^ b) ^ 1, passed ^ 1) ^ 1
            return None

        found = [literal for literal in map(build, functions) if literal is not None]
        return found if len(found) == len(functions) else None

    def _split(self, function: int, top: int) -> tuple[int, int]:
        height, low, high = self._nodes[function >> 1]
        return (low ^ function & 1, high ^ function & 1) if height == top else (function, function)

    def _node(self, height: int, low: int, high: int) -> int:
        if low == high:
            return low
        if (key := (height, low & ~1, high ^ low & 1)) not in self._numbers:
            self._numbers[key] = 2 * len(self._nodes)
            self._nodes.append(key)
        return self._numbers[key] ^ low & 1


def as_count(levels: list[Level]) -> tuple[list[int], list[int]] | None:
    """If only the number of 1s among some literals matters, return them and its values."""
    literals, by_count = list[int](), list(levels[0][1])
    for node, branches in levels:
        for flip in 0, 1:
            pairs = [branches[f][:: 1 - 2 * flip] for f in by_count]
            if all(fewer[1] == more[0] for fewer, more in pairwise(pairs)):
                break
        else:
            return None
        literals.append(2 * node + flip)
        by_count = [pairs[0][0], *(high for _, high in pairs)]
    return literals, by_count


def as_neuron(levels: list[Level]) -> Form | None:
    """Give each input, from the last up, the least weight that will do. That finds comparators.

    Each function on the way is a sum of the inputs so far, against any threshold in some range.
    """
    ranges: dict[int, tuple[float, float]] = {0: (1, inf), 1: (-inf, 0)}
    form: Form = {}
    for node, branches in reversed(levels):
        sides = {f: (ranges[low], ranges[high]) for f, (low, high) in branches.items()}
        least = max(low[0] - high[1] for low, high in sides.values())
        most = min(low[1] - high[0] for low, high in sides.values())
        if least > most:
            return None
        form[node] = w = int(min(max(least, 0), most))
        ranges = {f: (max(a[0], b[0] + w), min(a[1], b[1] + w)) for f, (a, b) in sides.items()}
    [(threshold, _)] = ranges.values()
    return combined((1, form), (-int(threshold), value_of(1)))
