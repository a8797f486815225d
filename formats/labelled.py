"""Read examples from CSV: inputs of any value, and labels of 0 or 1."""

from contextlib import suppress
from itertools import dropwhile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..logic import CircuitError, Ports
from ..logic.errors import counted, listing, located, notices
from ..logic.rows import Bits
from ..logic.values import parse_real
from .files import FilePath, reading
from .rows import named_columns, read_columns
from .spreadsheet import SEPARATORS, read_lines, records, top_records

_Records = list[tuple[int, list[str]]]  # each with its line


def read_labelled(path: FilePath, inputs: Ports, outputs: Ports) -> tuple[NDArray, Bits]:
    """Return shapes (rows, inputs) and (rows, outputs).

    Each side's columns go by name or, where the file has none of that side's names, by position.
    """
    with located(path), reading():
        separator, line, header, rows = _parts(read_lines(Path(path)), len(inputs), len(outputs))
        with located(f"line {line}"):
            left, right = _sides(header, rows, inputs, outputs)
        values, labels = (
            read_columns(iter(rows), separator, line, header, named, ports)
            for named, ports in ((left, inputs), (right, outputs))
        )
        for row, output in np.argwhere((labels != 0) & (labels != 1))[:1]:
            raise CircuitError(
                f"line {rows[row][0]}: the label for {outputs[output]} is {labels[row, output]:g}; "
                "write 0 or 1, with a column for each output"
            )
    return values, labels


def is_labelled(path: FilePath, inputs: Ports, outputs: Ports) -> bool:
    """Does a file hold more than bits, so that it is no truth table? Row numbers do not count."""
    with located(path), reading():
        try:
            _, _, header, rows = _parts(read_lines(Path(path)), 1, 0)
        except CircuitError:
            return False
    named = named_columns(header, inputs) | named_columns(header, outputs)
    columns = named if named_columns(header, inputs) else _numeric(header, rows)
    numbers = (_number(cell) for column in columns for cell in set(_column(rows, column)))
    return any(number not in (None, 0, 1) for number in numbers) or any(
        name not in inputs.position and name not in outputs.position for name in named.values()
    )


def header_names(path: FilePath, ports: Ports) -> list[str]:
    """Return `ports` if a line near the top of the file names them all, and otherwise nothing."""
    with located(path), reading():
        lines = read_lines(Path(path))
    top = (cells for separator in SEPARATORS for _, cells in top_records(lines, separator))
    return list(ports) if any(set(ports) <= set(map(str.strip, cells)) for cells in top) else []


def _number(cell: str) -> float | None:
    with suppress(CircuitError):
        return parse_real(cell, decimal_comma=True)
    return None


def _digits(cells: list[str]) -> int:
    """Count the numbers. T and F are left out, since they may be names."""
    return sum(_number(c) is not None and c.strip().lower() not in ("t", "f") for c in cells)


def _column(rows: _Records, column: int) -> list[str]:
    return [cells[column].strip() if column < len(cells) else "" for _, cells in rows]


def _parts(lines: list[str], inputs: int, outputs: int) -> tuple[str, int, list[str], _Records]:
    """Return the separator, the header with its line, and the rows.

    The rows start at the first record with half as many numbers as the fullest near it.
    """
    tops = {separator: top_records(lines, separator) for separator in reversed(SEPARATORS)}
    counts = {separator: [_digits(cells) for _, cells in top] for separator, top in tops.items()}
    separator = max(counts, key=lambda separator: sum(counts[separator]))
    found = list(records(lines, separator))
    if not (most := max(counts[separator], default=0)):
        raise CircuitError(
            "no rows of numbers are found; give a line of names, and then lines of "
            f"{counted(inputs, 'input')} and {counted(outputs, 'label')}"
        )
    rows = list(
        dropwhile(lambda record: 2 * _digits(record[1]) < max(most, 2 * (most > 1) + 1), found)
    )
    above = found[: len(found) - len(rows)]
    if above and sum(map(bool, map(str.strip, above[-1][1]))) >= min(most, 2):
        return separator, *above[-1], rows
    return separator, rows[0][0], [f"column {k + 1}" for k in range(len(rows[0][1]))], rows


def _numeric(header: list[str], rows: _Records) -> list[int]:
    """Return the named columns that hold mostly numbers, other than those of the rows."""
    numberings = [[str(first + k) for k in range(len(rows))] for first in (0, 1)]

    def is_data(cells: list[str]) -> bool:
        numbers = sum(_number(cell) is not None for cell in cells[:100])
        return 2 * numbers >= len(cells[:100]) and not (len(cells) > 2 and cells in numberings)

    return [k for k, name in enumerate(header) if name.strip() and is_data(_column(rows, k))]


def _sides(
    header: list[str], rows: _Records, inputs: Ports, outputs: Ports
) -> tuple[dict[int, str], dict[int, str]]:
    left = named_columns(header, inputs)
    right = {k: name for k, name in named_columns(header, outputs).items() if k not in left}
    spare = [k for k in _numeric(header, rows) if k not in left and k not in right]
    if not right:
        bits = [k for k in spare if {*map(_number, set(_column(rows, k)))} <= {0, 1}]
        exact = len(spare) == len(outputs) + (0 if left else len(inputs))
        last = spare[len(spare) - len(outputs) :]
        labels = last if exact and len(bits) != len(outputs) else bits
        right = _by_position(header, labels, outputs, "labels of 0 and 1")
    return left or _by_position(
        header, [k for k in spare if k not in right], inputs, "inputs"
    ), right


def _by_position(header: list[str], columns: list[int], ports: Ports, kind: str) -> dict[int, str]:
    names = [header[column].strip() for column in columns]
    if len(columns) != len(ports):
        raise CircuitError(
            f"the circuit needs {counted(len(ports), 'column')} of {kind}, and the file has "
            f"{listing(names) or 'none'}; name the right ones {listing(ports.ranges())}"
        )
    pairs = listing(f"{port} = {name}" for port, name in zip(ports, names, strict=True))
    notices.info("Matching %s by position: %s.", kind.split()[0], pairs)
    return dict(zip(columns, ports, strict=True))
