"""Bring a tile of rows into slots, which hold columns, and take it out again."""

from collections.abc import Callable
from typing import Any

from ...base.vectors.tracing import Variable, span, when
from ...base.vectors.values import (
    DOUBLE,
    Array,
    Value,
    bits_of,
    cast,
    floats_of,
    greatest,
    maximum,
    minimum,
    shuffle,
)
from .program import LINE, SLOT

Lines = Callable[[Any], Array]  # gives a row or a slot, from its number

_SQUARE = 32  # bytes: the side of what is transposed in the registers


def spaced(array: Array, gap: Any) -> Lines:
    return lambda number: array.after(number * gap)


def listed(array: Array, starts: Array) -> Lines:
    return lambda number: array.after(starts[number])


def largest_of(values: Array, count: Any) -> Value:
    """Return the largest magnitude, or NaN, as a float64. Magnitudes sort as their bits do."""
    step = values.fit(LINE)
    most, whole = Variable(bits_of(cast(0, values.element, step))), count & -step
    for index in span(0, whole, step):
        most.set(maximum(most, bits_of(abs(values.load(index, step)))))
    for index in span(whole, count):
        most.set(maximum(most, bits_of(abs(values[index]))))
    return cast(floats_of(greatest(most)), DOUBLE)


def fill_spare_lanes(row: Array, height: Value, slots: Array, width: Value) -> None:
    """In a short tile they repeat a row, since leftovers could overflow."""
    with when(height < (tile := slots.fit(SLOT))):
        for column in span(0, width):
            slots[column * tile] = cast(row[column], row.element, tile)


def transpose(source: Lines, height: Value, target: Lines, width: Value) -> None:
    """Set target(j)[i] to source(i)[j], for every i below the height and j below the width."""
    side = source(0).fit(_SQUARE)
    with when(minimum(height, width) < side):
        for i in span(0, height):
            line = source(i)
            for j in span(0, width):
                target(j)[i] = line[j]
    with when(minimum(height, width) >= side):
        for left in span(0, width, side):
            j = minimum(left, width - side)  # the last squares overlap
            targets = [target(j + k) for k in range(side)]
            for top in span(0, height, side):
                i = minimum(top, height - side)
                square = _transposed([source(i + k).load(j, side) for k in range(side)])
                for line, vector in zip(targets, square, strict=True):
                    line[i] = vector


def _transposed(lines: list[Value]) -> list[Value]:
    side = len(lines)
    for block in (block for block in (4, 2, 1) if block < side):
        picks = [side + lane - block if lane & block else lane for lane in range(side)]
        for upper in (number for number in range(side) if not number & block):
            a, b = lines[upper], lines[upper + block]
            lines[upper] = shuffle(picks, a, b)
            lines[upper + block] = shuffle((pick + block for pick in picks), a, b)
    return lines
