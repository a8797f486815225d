"""A neuron's Boolean function: what it computes on clean bits, and how clearly."""

import math
from collections import defaultdict, deque
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..logic.covers import Cover, smaller_cover
from .neuron import Neuron

_MOST_ENUMERATED = 20
_WIDEST_COVER = 8

_NOT, _AND, _OR = Cover(("0",)), Cover(("11",)), Cover(("00",), False)
_SUMS = {2: Cover(("01", "10")), 3: Cover(("001", "010", "100", "111"))}
_CARRIES = {2: _AND, 3: Cover(("11-", "1-1", "-11"))}


class Node(NamedTuple):
    """A step of plain logic. Signals are numbered: the inputs, then the nodes."""

    cover: Cover
    sources: tuple[int, ...]


def row_sums(weights: Sequence[float] | NDArray) -> NDArray[np.float64]:
    """Return Σ weight·input on every row of bits."""
    sums = np.zeros(1)
    for weight in reversed(weights):
        sums = np.concatenate([sums, sums + weight])
    return sums


def _in_steps(neuron: Neuron) -> tuple[list[int], Fraction, Fraction]:
    """Return the weights as multiples of their greatest common divisor, the bias likewise, and it.

    Floats are fractions, so this is exact.
    """
    exact = {weight: Fraction(weight) for weight in set(neuron.weights)}
    denominator = max((weight.denominator for weight in exact.values()), default=1)
    step = Fraction(math.gcd(*(int(w * denominator) for w in exact.values())) or 1, denominator)
    whole = {weight: int(fraction / step) for weight, fraction in exact.items()}
    return [whole[weight] for weight in neuron.weights], Fraction(neuron.bias) / step, step


@lru_cache(maxsize=4096)
def margin(neuron: Neuron) -> float:
    """Return a lower bound on |z| over all rows of bits."""
    if len(neuron.weights) > _WIDEST_COVER:
        _, bias, step = _in_steps(neuron)
        by_divisor = float(abs(bias - round(bias)) * step)
        if by_divisor >= 1 or len(neuron.weights) > _MOST_ENUMERATED:
            return by_divisor
    return float(np.abs(neuron.bias + row_sums(neuron.weights)).min())


@lru_cache(maxsize=4096)
def as_logic(neuron: Neuron) -> list[Node]:
    """Return logic that computes z ≥ 0 on bits. The last node is the result."""
    inputs = tuple(range(len(neuron.weights)))
    if len(inputs) <= _WIDEST_COVER:
        high = neuron.bias + row_sums(neuron.weights) >= 0
        return [Node(smaller_cover(high, ~high), inputs)]
    weights, bias, _ = _in_steps(neuron)
    # Invert each input with a negative weight, so that the question is: Σ |weight|·bit ≥ least?
    least, total = math.ceil(-bias) - sum(w for w in weights if w < 0), sum(map(abs, weights))
    smallest = min((abs(weight) for weight in weights if weight), default=0)
    if least <= 0 or least > total:
        return [Node(Cover((), least > 0), ())]
    if least > total - smallest or least <= smallest:  # an AND, or an OR
        needs_all = least > smallest
        cube = "".join("01"[(w > 0) == needs_all] if w else "-" for w in weights)
        return [Node(Cover((cube,), needs_all), inputs)]
    return _by_adding(weights, least)


def _by_adding(weights: list[int], least: int) -> list[Node]:
    """Add up the weights in binary, a column at a time, and compare the total with `least`."""
    nodes: list[Node] = []

    def add(cover: Cover, *sources: int) -> int:
        nodes.append(Node(cover, sources))
        return len(weights) + len(nodes) - 1

    columns: defaultdict[int, deque[int]] = defaultdict(deque)
    for position, weight in enumerate(weights):
        bit = add(_NOT, position) if weight < 0 else position
        for place in range(abs(weight).bit_length()):
            if abs(weight) >> place & 1:
                columns[place].append(bit)
    enough = add(Cover((), False))  # do the columns so far reach those of `least`?
    for place in range(sum(map(abs, weights)).bit_length()):
        column = columns[place]
        while len(column) > 1:
            bits = [column.popleft() for _ in range(min(3, len(column)))]
            column.append(add(_SUMS[len(bits)], *bits))
            columns[place + 1].append(add(_CARRIES[len(bits)], *bits))
        digit = column[0] if column else add(Cover(()))
        enough = add(_AND if least >> place & 1 else _OR, digit, enough)
    return nodes
