"""Any Boolean function of three tiles of bits, as one operation for kernels."""

from collections.abc import Callable
from functools import cache
from itertools import product
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from .mapping import COLUMNS
from .simd import _Call, _lanewise, _operation

_WORD = ir.IntType(64)
_OPERATORS = {"and_": int.__and__, "or_": int.__or__, "xor": int.__xor__}


@cache
def _formulas() -> dict[int, tuple[str, int, int] | None]:
    """Return a shortest formula for each table: an operator, and the two tables that it joins."""
    formulas: dict[int, tuple[str, int, int] | None] = dict.fromkeys([*COLUMNS, 255, 0])
    by_size = [[*COLUMNS, 255]]
    while len(formulas) < 256:
        found = []
        for ours, theirs in zip(by_size, reversed(by_size), strict=True):
            for a, b, name in product(ours, theirs, _OPERATORS):
                if (table := _OPERATORS[name](a, b)) not in formulas:
                    formulas[table] = name, a, b
                    found.append(table)
        by_size.append(found)
    return formulas


def emit(builder: Any, kind: Any, table: int, source: Callable[[int], Any]) -> Any:
    """Emit a table's formula, on vectors of some `kind`. `source` gives each of the three."""
    if formula := _formulas()[table]:
        parts = (emit(builder, kind, part, source) for part in formula[1:])
        return getattr(builder, formula[0])(*parts)
    return source(COLUMNS.index(table)) if table in COLUMNS else kind([-(table & 1)] * kind.count)


@_operation(lambda *_: types.none)
def ternary(call: _Call) -> None:
    """ternary(slots, a, slots, b, slots, c, slots, target, table, words, strip)

    It does so many `words`, a `strip` of bytes at a time. It jumps to a loop made for the table,
    which is one instruction a vector with AVX-512, and up to five without. A table must be 0 on the
    row of zeros, which halves the code.
    """
    builder, done = call.builder, call.builder.append_basic_block()
    strip = ir.VectorType(_WORD, call.signature.args[10].literal_value // 8)

    def source(place: int) -> Any:
        return builder.load(call.address(strip.count, 2 * place, offset), align=64)

    switch = builder.switch(call.values[8], done)
    for table in range(0, 256, 2):
        switch.add_case(call.values[8].type(table), case := builder.append_basic_block())
        builder.position_at_end(case)
        strips = _WORD(0), call.values[9], _WORD(strip.count)
        with cgutils.for_range_slice(builder, *strips) as (offset, _):
            value = emit(builder, strip, table, source)
            builder.store(value, call.address(strip.count, 6, offset), align=64)
        builder.branch(done)
    builder.position_at_end(done)


@_operation(_lanewise)
def flipped(call: _Call) -> Any:
    """flipped(vector, mask): each word's exclusive or with the mask."""
    return call.builder.xor(*call.vectors())


@_operation(lambda *_: types.none)
def stream(call: _Call) -> None:
    """stream(array, index, vector): store whole cache lines, without first reading them.

    Other threads see them once this one has taken a lock, as it does to return to Python.
    """
    done = call.builder.store(call.values[2], call.address(call.signature.args[2].lanes), align=64)
    done.set_metadata("nontemporal", call.builder.module.add_metadata([ir.IntType(32)(1)]))
