"""Read rows of inputs from a table or a .npy file."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...base import CircuitError
from ...base.errors import counted, listing, located, notices
from ...base.files import FilePath, note_use, reading
from ...logic import Ports
from ...logic.rows import check_values, narrowed, to_bits
from ...logic.values import Levels, parse_real, parse_whole, positions
from .sheet import Sheet, read_sheet
from .sides import named_columns

_BLOCK_CELLS = 2**17


def read_rows(
    path: FilePath,
    inputs: Ports,
    outputs: Sequence[str] = (),
    levels: Levels = (0, 1),
    clock: str = "",
) -> NDArray:
    """Return shape (rows, inputs).

    A .npy file has that shape already. A table names a column for each input or bus, in any order
    and among any others. One with no names has just those, or also a column for each of `outputs`.
    The bits of a bus, and words such as `true`, stand for the two `levels`. Where each row is a
    tick, a column for the `clock` must not go up and down.
    """
    with located(path), reading():
        if Path(path).suffix.lower() == ".npy":
            note_use(Path(path))
            return _read_npy(Path(path), inputs)
        sheet = read_sheet(Path(path), inputs)
        if clock and clock in (header := [name.strip() for name in sheet.header]):
            _check_clock(sheet, header.index(clock))
        named = named_columns(sheet.header, inputs) or _by_position(sheet, inputs, len(outputs))
        return read_columns(sheet, named, inputs, levels)


def _check_clock(sheet: Sheet, column: int) -> None:
    if {"".join(cells[column : column + 1]).strip() for _, cells in sheet.records()} == {"0", "1"}:
        raise CircuitError(
            f"{sheet.header[column].strip()!r} is the clock, and each row is a whole tick of it; "
            "keep one row for each edge, and remove that column"
        )


def _read_npy(path: Path, inputs: Ports) -> NDArray:
    try:
        rows = np.atleast_2d(np.lib.format.open_memmap(path, mode="r"))
    except OSError:
        raise
    except Exception:  # NumPy has a dozen ways to fail on a damaged header
        fix = "write it with numpy.save"
        raise CircuitError(f"this is not a whole array of numbers; {fix}") from None
    if rows.dtype.kind not in "biuf" or rows.shape[1:] != (len(inputs),):
        raise CircuitError(
            f"it holds {rows.dtype} in shape {rows.shape}; give numbers in shape "
            f"(rows, {len(inputs)}), a column for each of {listing(inputs.ranges())}"
        )
    check_values(rows)
    return rows.astype(float) if rows.itemsize > 8 else rows  # nothing else takes a long double


def _by_position(sheet: Sheet, inputs: Ports, outputs: int) -> dict[int, str]:
    columns = [] if sheet.has_names else sheet.data_columns(len(inputs))
    names = inputs if len(columns) in (len(inputs), len(inputs) + outputs) else inputs.ranges()
    if not columns or (names is not inputs and len(columns) != len(names)):
        fix = f"start the file with {listing(inputs.ranges())}, between commas"
        raise CircuitError(f"no line names the inputs; {fix}, and save it as CSV in UTF-8")
    named = dict(zip(columns, names, strict=False))
    note_positions(sheet, named)
    return named


def note_positions(sheet: Sheet, named: dict[int, str]) -> None:
    pairs = (f"{name} = {sheet.header[column]}" for column, name in named.items())
    notices.info("Matching columns by position: %s.", listing(pairs))


def read_columns(
    sheet: Sheet, named: dict[int, str], ports: Ports, levels: Levels = (0, 1)
) -> NDArray:
    """Return the numbers in the `named` columns, in shape (rows, ports)."""
    with located(f"line {sheet.line}"):
        places = positions(ports, named.values(), complete=True)
    rows = None
    if sorted(named.values()) == sorted(ports):
        with suppress(ValueError):  # then the careful reader makes sense of it, or says why not
            rows = _plain_numbers(sheet, sorted(named, key=lambda k: ports.position[named[k]]))
    rows = _any_numbers(sheet, named, ports, places, levels) if rows is None else rows
    if _ends_in_sums(rows, list(places.values())):
        line, fix = sheet.rows[-1][0], "remove it if it is totals, or else move it up"
        raise CircuitError(f"line {line} holds the sums of the rows above it; {fix}")
    return rows


def _ends_in_sums(rows: NDArray, places: list[list[int]]) -> bool:
    """Bits, and the first few numbers of a count, add up by chance."""
    if len(rows) < 3:
        return False
    most = last = 0.0
    for bits in places:
        values = rows[:, bits[:52]] @ 2.0 ** np.arange(len(bits[:52]))[::-1]
        if not np.isclose(values[-1], values[:-1].sum(), 1e-9, 0):
            return False
        most, last = max(most, abs(values[:-1]).max()), max(last, abs(values[-1]))
    return last > 1 and (len(rows) > 4 or most <= 1)


def _plain_numbers(sheet: Sheet, columns: list[int]) -> NDArray:
    """Read a file that has nothing but a number in each cell, several times as fast."""
    lines, width = list(filter(str.strip, sheet.lines[sheet.start :])), len(sheet.header)
    step, delimiter = _BLOCK_CELLS // width + 1, sheet.separator.strip(" ") or None
    blocks = [np.empty((0, len(columns)), np.uint8)]
    for start in range(0, len(lines), step):
        block = np.loadtxt(lines[start : start + step], delimiter=delimiter, comments=None, ndmin=2)
        if block.shape[1] != width:
            raise ValueError
        check_values(block)
        blocks.append(narrowed(block[:, columns]))
    return np.concatenate(blocks)


def _any_numbers(
    sheet: Sheet, named: dict[int, str], ports: Ports, places: dict[str, list[int]], levels: Levels
) -> NDArray:
    real = lru_cache(4096)(partial(parse_real, decimal_comma=sheet.separator == ";", levels=levels))
    width = max((k for k, name in enumerate(sheet.header) if name.strip()), default=0) + 1
    # Between spaces, a cell that is left out moves those after it.
    fewest = width if sheet.separator == " " else max(named, default=0) + 1
    remaining, blocks = sheet.records(), [np.empty((0, len(ports)), np.uint8)]
    while block := list(islice(remaining, max(256, _BLOCK_CELLS // width))):
        numbers, rows = zip(*block, strict=True)
        for line, cells in block:
            if len(cells) != width and (len(cells) < fewest or "".join(cells[width:]).strip()):
                raise CircuitError(
                    f"line {line} has {counted(len(cells), 'cell')} and "
                    f"{'the header' if sheet.has_names else 'the first row'} {width}; give "
                    "each column one value, with a point and not a comma before any decimals"
                )
        columns = list(zip(*rows, strict=False))
        values = np.empty((len(ports), len(rows)))
        for column, name in named.items():
            bits, cells = len(places[name]), columns[column]
            parse = real if name in ports.position else partial(parse_whole, width=bits)
            if parse is not real and all(re.fullmatch(rf"\s*[01]{{{bits}}}\s*", c) for c in cells):
                parse = partial(int, base=2)  # as decimals, they would not fit
            parsed = _parsed(cells, parse, numbers, name)
            values[places[name]] = (
                parsed if parse is real else np.take(levels, to_bits(parsed, bits).T)
            )
        blocks.append(narrowed(values.T))
    return np.concatenate(blocks)


def _parsed(cells: tuple[str, ...], parse: Callable, lines: tuple[int, ...], name: str) -> list:
    values = []
    try:
        values.extend(map(parse, cells))
    except CircuitError as error:
        raise CircuitError(f"line {lines[len(values)]}, column {name!r}: {error}") from None
    return values
