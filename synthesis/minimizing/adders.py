"""Choose, among the adders that overlap in a graph of ANDs, those that its outputs need."""

from collections import defaultdict
from collections.abc import Sequence

from ...simulator.adders import Adder, adders_in
from ...simulator.ands import Pairs
from .budget import Budget


def find_adders(
    pairs: Pairs, outputs: Sequence[int], budget: Budget
) -> tuple[list[Adder], set[int]]:
    """Return the adders that the outputs need, and the nodes that anything but those reads."""
    sums: defaultdict[int, list[Adder]] = defaultdict(list)
    reads: dict[int, tuple[int, ...]] = {node: (a >> 1, b >> 1) for node, (a, b) in pairs.items()}
    for adder in adders_in(pairs, lambda: budget.spend(50_000)):
        total, carry = adder.total >> 1, (adder.carry or adder.total) >> 1
        sums[total].insert(0 if adder.carry else len(sums[total]), adder)
        reads[total] = reads[carry] = tuple(x >> 1 for x in adder.inputs if x > 1)
    needed = {literal >> 1 for literal in outputs}
    for node in reversed(pairs):
        needed.update(reads[node] if node in needed else ())
    adders, made = list[Adder](), set[int]()
    for node in filter(needed.__contains__, sums):
        if node in made:  # as a carry
            continue
        for adder in sums[node]:
            carry = adder.carry and adder.carry >> 1
            fits = {literal >> 1 for literal in adder.inputs} - {0} == set(reads[node])
            if fits and (not carry or (carry in needed and carry not in made)):
                adders.append(adder)
                made.update([node, carry or node])
                break
        else:  # a sum of three, whose carry nothing reads
            adders += [adder._replace(carry=None) for adder in sums[node][:1]]
            made.add(node)
    others = (source for node in needed - made for source in reads.get(node, ()))
    return adders, {*others, *(literal >> 1 for literal in outputs)}
