"""Read what a network is to learn from CSV: a truth table, or any inputs with labels of 0 or 1."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..composer import Circuit
from ..composer.synthesis import WIDEST_COVER
from ..logic import CircuitError, Ports
from ..logic.errors import counted, listing, located, notices
from ..logic.rows import Bits
from ..logic.values import parse_real
from . import registry
from .files import reading
from .rows import named_columns, read_columns
from .spreadsheet import SEPARATORS, read_lines, records, top_records

_LABEL_WORDS = {"label", "class", "target"}


class _Sheet(NamedTuple):
    separator: str
    line: int  # of the header
    header: list[str]
    rows: list[tuple[int, list[str]]]  # each with its line

    def cells(self, column: int) -> list[str]:
        return [cells[column].strip() if column < len(cells) else "" for _, cells in self.rows]

    def values(self, column: int) -> set[float]:
        return {n for n in map(_number, set(self.cells(column))) if n is not None}

    def numeric(self) -> list[int]:
        """Return the named columns of numbers, but for any that just count the rows."""
        counts = [[str(first + k) for k in range(len(self.rows))] for first in (0, 1)]

        def is_data(cells: list[str]) -> bool:
            numbers = sum(_number(cell) is not None for cell in cells[:100])
            return 2 * numbers >= len(cells[:100]) and not (len(cells) > 2 and cells in counts)

        return [k for k, name in enumerate(self.header) if name.strip() and is_data(self.cells(k))]


def read_lesson(path: Path, inputs: Ports, outputs: Ports) -> Circuit | tuple[NDArray, Bits]:
    """Return a truth table as a circuit, or other data as shapes (rows, inputs), (rows, outputs).

    Each side's columns go by name or, where the file has none of that side's names, by position.
    """
    with located(path), reading():
        sheet = _sheet(read_lines(path), inputs)
        if sheet and _is_data(sheet, inputs, outputs):
            data = _read_data(sheet, inputs, outputs)
            if data[0].dtype != np.uint8:
                notices.info("%s has inputs other than 0 and 1, which are taken as they are.", path)
            return data
    names = _filled(sheet.header) if sheet else []
    if sheet and len(inputs) > WIDEST_COVER:
        with suppress(CircuitError):  # it lists few of its rows, which a sample of all would miss
            return _read_data(sheet, inputs, outputs)
    try:
        return _read_table(path, names, inputs, outputs)
    except CircuitError:
        if sheet:
            with suppress(CircuitError):  # as when noise has given a row two labels
                return _read_data(sheet, inputs, outputs)
        raise


def _read_table(path: Path, names: list[str], inputs: Ports, outputs: Ports) -> Circuit:
    sides = [list(ports) if set(ports) <= set(names) else [] for ports in (inputs, outputs)]
    try:
        return registry.read(path, *sides)
    except CircuitError:
        if any(sides) or len(names) != len(inputs) + len(outputs):
            raise
    return registry.read(path, names[: len(inputs)], [])


def _filled(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in cells if cell.strip()]


def _number(cell: str) -> float | None:
    with suppress(CircuitError):
        return parse_real(cell, decimal_comma=True)
    return None


def _digits(cells: list[str]) -> int:
    """Count the numbers. T and F are left out, since they may be names."""
    return sum(_number(c) is not None and c.strip().lower() not in ("t", "f") for c in cells)


def _sheet(lines: list[str], inputs: Ports) -> _Sheet | None:
    """Find the rows of numbers, and the header above them. Without one, number the columns."""
    tops = {separator: top_records(lines, separator) for separator in reversed(SEPARATORS)}
    counts = {separator: [_digits(cells) for _, cells in top] for separator, top in tops.items()}
    separator = max(counts, key=lambda separator: sum(counts[separator]))
    if not (most := max(counts[separator], default=0)):
        return None
    found = list(records(lines, separator))
    first = counts[separator].index(most)
    *above, row = (cells for _, cells in found[: first + 1])
    named = [len(named_columns(cells, inputs)) for cells in above]
    words = [
        k
        for k, cells in enumerate(above)  # a column of row numbers may have no name
        if len(cells) >= most and len(_filled(cells)) >= max(2, most - 1) and not _digits(cells)
    ]
    if any(named) or words:
        top = named.index(max(named)) if any(named) else words[-1]
        return _Sheet(separator, *found[top], found[top + 1 :])
    top = next(k for k, (_, cells) in enumerate(found) if _digits(cells) and len(cells) >= len(row))
    if len(named_columns(row, inputs)) == len(inputs) > 1 or (
        most > 2
        and _filled(row) == list(map(str, range(most)))  # as a data frame names its columns
    ):
        return _Sheet(separator, *found[first], found[first + 1 :])
    header = [f"column {k + 1}" if cell.strip() else "" for k, cell in enumerate(row)]
    return _Sheet(separator, found[top][0], header, found[top:])


def _is_data(sheet: _Sheet, inputs: Ports, outputs: Ports) -> bool:
    """Does the file hold buses, or numbers other than bits?"""
    left, right = (named_columns(sheet.header, ports) for ports in (inputs, outputs))
    if not {*left.values(), *right.values()} <= {*inputs, *outputs}:
        return True
    return any(sheet.values(k) - {0, 1} for k in [*(left or sheet.numeric()), *right])


def _read_data(sheet: _Sheet, inputs: Ports, outputs: Ports) -> tuple[NDArray, Bits]:
    with located(f"line {sheet.line}"):
        sides = _sides(sheet, inputs, outputs)
    rows, labels = (
        read_columns(iter(sheet.rows), sheet.separator, sheet.line, sheet.header, named, ports)
        for named, ports in zip(sides, (inputs, outputs), strict=True)
    )
    for row, output in np.argwhere((labels != 0) & (labels != 1))[:1]:
        raise CircuitError(
            f"line {sheet.rows[row][0]}: the label for {outputs[output]} is "
            f"{labels[row, output]:g}; write 0 or 1, with a column for each output"
        )
    return rows, labels


def _sides(sheet: _Sheet, inputs: Ports, outputs: Ports) -> list[dict[int, str]]:
    """Return the port that each column holds, for the inputs and for the labels."""
    left = named_columns(sheet.header, inputs)
    right = {k: name for k, name in named_columns(sheet.header, outputs).items() if k not in left}
    if left and right:
        return [left, right]
    spare = [k for k in sheet.numeric() if k not in left and k not in right]
    labels = [] if right else _labels(sheet, spare, len(outputs), among_others=bool(left))
    others = [k for k in spare if k not in labels]
    guesses = [(left, others, inputs), (right, labels, outputs)]
    unnamed = [(columns, ports) for named, columns, ports in guesses if not named]
    if any(len(columns) != len(ports) for columns, ports in unnamed):
        wanted = [name for _, ports in unnamed for name in ports.ranges()]
        raise CircuitError(
            f"the circuit has {counted(len(inputs), 'input')} and {counted(len(outputs), 'output')}"
            f", and there are numbers under {listing(sheet.header[k] for k in sheet.numeric())}; "
            f"name the right columns {listing(wanted)}, and write labels as 0 and 1"
        )
    pairs = (f"{p} = {sheet.header[k]}" for side in unnamed for k, p in zip(*side, strict=True))
    notices.info("Matching columns by position: %s.", listing(pairs))
    return [named or dict(zip(columns, ports, strict=True)) for named, columns, ports in guesses]


def _labels(sheet: _Sheet, spare: list[int], count: int, among_others: bool) -> list[int]:
    """Labels come last, unless the file shows that they do not."""
    called = [k for k in spare if sheet.header[k].strip().lower() in _LABEL_WORDS]
    bits = [k for k in spare if sheet.values(k) <= {0, 1}]
    if len(called) == count:
        return called
    if among_others and len(spare) > count:
        return bits
    ends_in_fractions = any(value % 1 for k in spare[-1:] for value in sheet.values(k))
    return bits if ends_in_fractions and bits == spare[:count] else spare[-count:]
