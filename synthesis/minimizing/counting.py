"""Replace adders, however many, by one neuron for each digit of what they add up.

Adders whose totals feed each other make a column, and columns whose carries feed each other make a
sum S. Its highest digit is S ≥ 2^k. Take that away, and the next is S - 2^k·digit ≥ 2^(k-1), and so
on down. That makes an adder, a counter, a multiplier's array and a tree of XORs.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ...simulator.adders import Adder
from .budget import Budget
from .net import Bounds, Form, Net, combined, extremes, negated, value_of

STRIDES = 32, 16, 8, 4, 3, 2, 1  # columns to add at once; the first that the bounds allow


class Column(NamedTuple):
    """Literals, of which the inputs add up to total + 2·Σ carries."""

    inputs: list[int]
    total: int
    carries: list[int | None]


def count(
    net: Net,
    adders: list[Adder],
    read: set[int],
    strides: Sequence[int],
    bounds: Bounds,
    budget: Budget,
) -> None:
    """`net` has a neuron for each AND. Something besides the adders reads the nodes in `read`."""
    uses = Counter(literal >> 1 for adder in adders for literal in adder.inputs)
    private = {node for node, times in uses.items() if times == 1} - read
    by_total = {adder.total >> 1: adder for adder in adders}

    def column(total: int, joined: set[int]) -> Column:
        found, pending = Column([], total, []), [total]
        for literal in pending:
            if literal == total or (literal >> 1 in joined and literal >> 1 in by_total):
                adder = by_total[literal >> 1]
                adder = adder if adder.total == literal else adder.flipped()
                pending += adder.inputs
                found.carries.append(adder.carry)
            else:
                found.inputs.append(literal)
        return found

    columns = [column(adder.total, private) for adder in adders if adder.total >> 1 not in private]
    home = {x >> 1: one.total >> 1 for one in columns for x in one.inputs if x >> 1 in private}
    done = set[int]()
    for first in sorted(columns, key=lambda one: max(one.inputs)):
        chain = [first]
        while first.total >> 1 not in done and all(carries := chain[-1].carries):
            homes = {home.get(carry >> 1) for carry in filter(None, carries)}
            if len(homes) > 1 or not (after := homes.pop()) or after in done:
                break
            both = (column(2 * after + flip, private) for flip in (0, 1))
            fitting = [one for one in both if set(carries) <= set(one.inputs)]
            if not fitting or any(one.total >> 1 == after for one in chain):
                break
            chain.append(fitting[0])
        while chain and len(chain[-1].carries) > 1 and any(chain[-1].carries):
            chain.pop()  # something needs each of its carries, and not just their number
        for stride in strides if chain and first.total >> 1 not in done else ():
            forms = _digits(net, chain, stride)
            # A high column's input must not wait for a low one's total, which now comes last.
            cone = net.cone(_sources(chain)) if min(stride, len(chain)) > 1 else []
            budget.spend(30_000 + 1000 * len(cone))
            if forms.keys().isdisjoint(cone) and all(map(bounds.allow, forms.values())):
                for neuron, form in forms.items():
                    net.put(neuron, form)
                done.update(one.total >> 1 for one in chain)
                break


def _sources(chain: list[Column]) -> list[int]:
    carries = {carry for column in chain[:-1] for carry in column.carries}
    return [x >> 1 for column in chain for x in column.inputs if x not in carries]


def _digits(net: Net, chain: list[Column], stride: int) -> dict[int, Form]:
    """Add `stride` columns at once, and carry the digits above them on to the next."""
    forms: dict[int, Form] = {}
    carried, before = {0: 0}, list[int | None]()
    for start in range(0, len(chain), stride):
        terms, digits = [(1, carried)], list[int]()
        for place, column in enumerate(chain[start : start + stride]):
            terms += [(2**place, value_of(x)) for x in column.inputs if x not in before]
            digits.append(column.total)
            before = column.carries
        total, places = combined(*terms), len(digits)
        if len(before) == 1 and before[0]:
            digits.append(before[0])
        else:
            above = min(extremes(total)[1] >> places, len(before)).bit_length()
            digits += [2 * net.add({0: 0}) for _ in range(above)]
        carried = combined(*((2**k, value_of(digit)) for k, digit in enumerate(digits[places:])))
        for place, digit in reversed(list(enumerate(digits))):
            form = combined((1, total), (-(2**place), {0: 1}))
            forms[digit >> 1] = negated(form) if digit & 1 else form
            total = combined((1, total), (-(2**place), value_of(digit)))
    return forms


def symmetric(net: Net, literals: list[int], values: list[int], bounds: Bounds) -> int:
    """Add neurons that give `values[k]` when k of the literals are 1, and return the last."""
    # Parity needs a neuron for each digit of the count. docs/proof.md shows why none has fewer.
    if len(literals) > 1 and all(a != b for a, b in pairwise(values)):
        net.floor = max(net.floor, depth := len(literals).bit_length())
        column = Column(literals, 2 * net.add({0: 0}) + values[0], [None] * len(literals))
        if depth <= bounds.depth:
            for neuron, form in _digits(net, [column], 1).items():
                net.put(neuron, form)
            return column.total >> 1
    # Two layers will do. The last neuron fires from the start of the first run of changed values.
    # At the end of each run, another takes away enough to keep it quiet until the next.
    total = combined(*((1, value_of(literal)) for literal in literals))
    steps = [k for k in range(1, len(values)) if values[k] != values[k - 1]]
    starts = [*steps[::2], len(values)]
    terms = [(1, total), (-starts[0], {0: 1})]
    for end, start, following in zip(steps[1::2], starts, starts[1:], strict=False):
        terms.append((start - following, {net.add(combined((1, total), (-end, {0: 1}))): 1}))
    return net.add(negated(combined(*terms)) if values[0] else combined(*terms))
