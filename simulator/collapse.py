"""Collapse a network's logic to two levels."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from ..base import limits
from ..composer import Circuit
from ..composer.order import needed_first
from ..logic.covers import irredundant_each, literals
from .extraction import flat_tables, true_logic

_Cube = tuple[int, int]  # the inputs that must be 1 and those that must be 0, as bits
_FIX = "a format with several levels, such as .blif, can hold this circuit"


def collapsed(circuit: Circuit, value: bool) -> Sequence[Sequence[str]]:
    """Return, for each output, cubes on which it is `value`."""
    if len(circuit.inputs) > limits.COVER_INPUTS:
        return _multiplied_out(circuit, value)
    tables = [table == value for table in flat_tables(circuit)]
    return irredundant_each(tables, [~table for table in tables])


def _multiplied_out(circuit: Circuit, value: bool) -> list[list[str]]:
    logic, width = true_logic(circuit), len(circuit.inputs)

    def conditions(signal: int, wanted: bool) -> list[list[tuple[int, bool]]]:
        """Per cube of a node: what makes the cube true if `wanted` is its value, else false."""
        (cubes, on_cubes), sources = logic.nodes[signal - width]
        return [
            [(s, high == (wanted == on_cubes)) for s, high in literals(cube, sources)]
            for cube in cubes
        ]

    def needs(goal: tuple[int, bool]) -> list[tuple[int, bool]]:
        return [] if goal[0] < width else [need for cube in conditions(*goal) for need in cube]

    found: dict[tuple[int, bool], list[_Cube]] = {}
    held = 0
    for goal in needed_first([(signal, value) for signal in logic.drivers], needs):
        signal, wanted = goal
        if signal < width:
            found[goal] = [(1 << signal, 0) if wanted else (0, 1 << signal)]
            continue
        parts = [[found[need] for need in cube] for cube in conditions(*goal)]
        if wanted == logic.nodes[signal - width].cover.value:
            found[goal] = _any([_all(cube) for cube in parts])
        else:
            found[goal] = _all([_any(cube) for cube in parts])
        limits.check(held := held + len(found[goal]), limits.CUBES, "cubes or more", _FIX)
    return [[_spelled(cube, width) for cube in found[signal, value]] for signal in logic.drivers]


def _any(covers: list[list[_Cube]]) -> list[_Cube]:
    return list(dict.fromkeys(cube for cover in covers for cube in cover))


def _all(covers: list[list[_Cube]]) -> list[_Cube]:
    result = [(0, 0)]
    for cover in covers:
        limits.check(len(result) * len(cover), limits.CUBES, "cubes or more", _FIX)
        joined = ((a | c, b | d) for (a, b), (c, d) in product(result, cover))
        result = list(dict.fromkeys(cube for cube in joined if not cube[0] & cube[1]))
    return result


def _spelled(cube: _Cube, width: int) -> str:
    ones, zeros = (np.frombuffer(f"{bits:0{width}b}".encode(), np.uint8)[::-1] & 1 for bits in cube)
    return (ord("-") + 4 * ones + 3 * zeros).tobytes().decode()
