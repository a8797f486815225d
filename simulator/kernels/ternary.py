"""Two ways for a kernel to take steps, each of which is a Boolean function of three slots.

Straight-line code keeps signals in registers, and is up to three times as quick as reading the
steps one by one. But LLVM needs as long for a step as it takes to run it on ten thousand tiles.
"""

from collections.abc import Callable
from functools import cache
from itertools import product
from operator import and_, or_, xor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base.vectors.machine import cases, has_lookup, lookup
from ...base.vectors.tracing import span
from ...base.vectors.values import WHOLE, Array, Value, cast
from .bit_code import TABLES, Code
from .mapping import COLUMNS

_first_tables: list[frozenset[int]] = []


def tables_for(code: Code) -> frozenset[int]:
    """Many processes run only one circuit, so a kernel starts with code for just its few tables."""
    tables = frozenset(np.flatnonzero(np.bincount(code.steps[4::5])).tolist())
    _first_tables[:] = _first_tables or [tables]
    return _first_tables[0] if tables <= _first_tables[0] else TABLES


def one_by_one(
    slots: Array,
    steps: Array,
    start: Any,
    stop: Any,
    tables: frozenset[int],
    words: Any,
    strip: int,
) -> None:
    """Jump to a loop made for each step's table. It does so many `words`, a `strip` at a time."""
    for at in span(5 * start, 5 * stop, 5):
        *sources, target = (slots.after(steps[at + k]) for k in range(4))
        for table in cases(steps[at + 4], sorted(tables)):
            for word in span(0, words, strip):
                target[word] = _formula(table, [source.load(word, strip) for source in sources])


def straight(steps: NDArray, stored: NDArray, words: int, slots: Array) -> None:
    """Take a vector at a time through all the steps, and write only those to be `stored`."""
    lanes, values = 8 if has_lookup() else 4, dict[int, Value]()
    for word in span(0, words, lanes):
        here, values[0] = slots.after(word), cast(0, WHOLE, lanes)
        for (*sources, target, table), is_stored in zip(steps.tolist(), stored, strict=True):
            values |= {slot: here.load(slot, lanes) for slot in sources if slot not in values}
            given = [values[slot] for slot in sources]
            if lanes == 8 and all(sources):  # LLVM is slow to find this itself, and may miss it
                values[target] = lookup(table, *given)
            else:
                values[target] = _formula(table, given)
            if is_stored:
                here[target] = values[target]


def _formula(table: int, sources: list[Value]) -> Value:
    if formula := _formulas()[table]:
        return formula[0](*(_formula(part, sources) for part in formula[1:]))
    if table in COLUMNS:
        return sources[COLUMNS.index(table)]
    return cast(-(table & 1), WHOLE, sources[0].lanes)


@cache
def _formulas() -> dict[int, tuple[Callable[[Any, Any], Any], int, int] | None]:
    """Return a shortest formula for each table: an operator, and the two tables that it joins."""
    formulas: dict[int, Any] = dict.fromkeys([*COLUMNS, 255, 0])
    by_size = [[*COLUMNS, 255]]
    while not all(table in formulas for table in TABLES):
        found = []
        for ours, theirs in zip(by_size, reversed(by_size), strict=True):
            for a, b, operator in product(ours, theirs, (and_, or_, xor)):
                if (table := operator(a, b)) not in formulas:
                    formulas[table] = operator, a, b
                    found.append(table)
        by_size.append(found)
    return formulas
