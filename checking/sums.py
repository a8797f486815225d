"""Turn wide neurons into ANDs, adding up their inputs in the same order as the other circuit does.

A sum is the same in any order, but a SAT solver cannot see that: two counters of 64 bits that pair
their bits differently share no inner signal. So each column of a sum is reduced first by any adder
that is already in the graph, and then in the groups in which the graph brings its inputs together.
The order is only a guess at what will be easy. Every step keeps the sum's value.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from itertools import islice

from ..simulator.adders import adders_in
from ..simulator.ands import AndGraph

Literals = tuple[int, ...]  # in rising order

_TOLD_APART = 4096  # inputs; further ones share their places in a support


class Sums:
    """`tick` is called often, and may raise an exception to stop the work."""

    def __init__(self, graph: AndGraph, tick: Callable[[], None]) -> None:
        self.graph, self.tick = graph, tick
        self._adders: dict[Literals, tuple[int, int]] = {}  # the sum and carry of two or three bits
        self.followed: defaultdict[int, dict[Literals, None]] = defaultdict(dict)  # by each bit
        self._supports = [0, *(1 << k % _TOLD_APART for k in range(len(graph.inputs)))]
        self._groups: list[int] = []

    def study(self) -> None:
        """Take what is in the graph now as the pattern to follow."""
        for adder in adders_in(self.graph.pairs(), self.tick):
            for inputs, total, carry in adder, adder.flipped():
                if carry and 1 not in inputs:
                    self._adders.setdefault(tuple(filter(None, inputs)), (total, carry))
        # A half adder is often just the start of a full one, unless its carry is added in turn.
        added = {bit for bits in self._adders if len(bits) == 3 for bit in bits}
        for bits, (_, carry) in self._adders.items():
            if len(bits) == 3 or carry in added:
                self.adder(bits)
        self._extend_supports()
        groups = (group for group in dict.fromkeys(self._supports) if group.bit_count() > 2)
        self._groups = sorted(groups, key=int.bit_count)

    def reaches(self, bits: Sequence[int], weights: Sequence[int], least: int) -> int:
        """Return a literal that is true when Σ weight·bit is `least` or more."""
        if 2 * sum(weight < 0 for weight in weights) > len(weights):  # count what others count
            return 1 ^ self.reaches(bits, [-weight for weight in weights], 1 - least)
        columns: defaultdict[int, list[int]] = defaultdict(list)
        for bit, weight in zip(bits, weights, strict=True):
            least -= min(weight, 0)  # -w·bit is w·(NOT bit) - w
            for place in range(abs(weight).bit_length()):
                if abs(weight) >> place & 1:
                    columns[place].append(bit ^ (weight < 0))
        enough, place = 1, 0  # do the digits so far reach those of `least`?
        while columns:
            column = _Column(self, columns.pop(place, []))
            digit = column.reduced(self._groups)
            if column.carries:
                columns[place + 1] += column.carries
            least -= column.ones << place
            spare = 1 ^ least >> place & 1  # if so, a high digit is enough: OR in place of AND
            enough = spare ^ self.graph.both(digit ^ spare, enough ^ spare)
            place += 1
        return int(least < 0) if least >> place else enough

    def adder(self, bits: Literals) -> tuple[int, int]:
        """Return a sum and a carry. From now on, these bits are added wherever they meet."""
        if bits not in self._adders:
            graph, (a, b, c) = self.graph, [*bits, 0][:3]
            odd = graph.differ(a, b)
            carry = 1 ^ graph.both(1 ^ graph.both(a, b), 1 ^ graph.both(odd, c))
            self._adders[bits] = graph.differ(odd, c), carry
        for bit in bits:
            self.followed[bit][bits] = None
        return self._adders[bits]

    def support(self, literal: int) -> int:
        """Return a mask of the inputs that a literal depends on."""
        if literal >> 1 >= len(self._supports):
            self._extend_supports()
        return self._supports[literal >> 1]

    def _extend_supports(self) -> None:
        supports, ands = self._supports, self.graph.ands
        missing = 1 + len(self.graph.inputs) + len(ands) - len(supports)
        for a, b in reversed([*islice(reversed(ands), missing)]):
            supports.append(supports[a >> 1] | supports[b >> 1])


class _Column:
    """Bits of one place value. Adders make of them one digit, some carries and a constant."""

    def __init__(self, sums: Sums, bits: list[int]) -> None:
        self._sums, self.carries, self.ones = sums, list[int](), 0
        self._held: dict[int, None] = {}
        self._ready: deque[Literals] = deque()  # known adders, whose bits have all been held
        for bit in bits:
            self._hold(bit)

    def reduced(self, groups: list[int]) -> int:
        """Add up the bits within each group of inputs in turn, and return the digit."""
        for group in groups:
            self._add_known()
            if len(self._held) <= 3:
                break
            self._sums.tick()
            self._add_all([bit for bit in self._held if not self._sums.support(bit) & ~group])
        self._add_known()
        while len(self._held) > 1:
            self._add_all([*self._held])
        return next(iter(self._held), 0)

    def _add_known(self) -> None:
        while self._ready:
            if all(bit in self._held for bit in self._ready[0]):
                self._add(self._ready[0])
            self._ready.popleft()

    def _add_all(self, bits: list[int]) -> None:
        waiting = deque(bits)
        while len(waiting) > 1:
            some = {waiting.popleft() for _ in range(min(3, len(waiting)))}
            some = sorted(bit for bit in some if bit in self._held)  # a sum may have met its twin
            waiting += [self._add(tuple(some))] if len(some) > 1 else some

    def _add(self, bits: Literals) -> int:
        self._sums.tick()
        total, carry = self._sums.adder(bits)
        for bit in bits:
            del self._held[bit]
        self.carries.append(carry)
        self._hold(total)
        return total

    def _hold(self, bit: int) -> None:
        if bit < 2:
            self.ones += bit
        elif bit in self._held:
            del self._held[bit]
            self.carries.append(bit)
        elif bit ^ 1 in self._held:
            del self._held[bit ^ 1]
            self.ones += 1
        else:
            self._held[bit] = None
            adders = self._sums.followed.get(bit, ())
            self._ready += [bits for bits in adders if all(b in self._held for b in bits)]
