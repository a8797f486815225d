"""Read rows of inputs from a CSV or .npy file."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..logic import CircuitError, Ports
from ..logic.errors import counted, listing, located
from ..logic.rows import check_values, narrowed, to_bits
from ..logic.values import parse_real, parse_whole, positions
from .files import FilePath, reading
from .spreadsheet import SEPARATORS, read_lines, records, top_records, unguarded

_BLOCK_CELLS = 2**17


def read_rows(path: FilePath, inputs: Ports) -> NDArray:
    """Return shape (rows, inputs).

    A .npy file has that shape already. A CSV file has a column per input or bus, in any order;
    other columns are passed over.
    """
    with located(path), reading():
        if Path(path).suffix.lower() == ".npy":
            return _read_npy(Path(path), inputs)
        return _read_csv(read_lines(Path(path)), inputs)


def _read_npy(path: Path, inputs: Ports) -> NDArray:
    try:
        rows = np.atleast_2d(np.lib.format.open_memmap(path, mode="r"))
    except OSError:
        raise
    except Exception:  # NumPy has a dozen ways to fail on a damaged header
        raise CircuitError(
            "this is not a whole array of numbers; write it with numpy.save"
        ) from None
    if rows.dtype.kind not in "biuf" or rows.shape[1:] != (len(inputs),):
        raise CircuitError(
            f"it holds {rows.dtype} in shape {rows.shape}; give numbers in shape "
            f"(rows, {len(inputs)}), a column for each of {listing(inputs.ranges())}"
        )
    check_values(rows)
    return rows


def named_columns(cells: list[str], inputs: Ports) -> dict[int, str]:
    """Return the input, bus or range that each column names, for those that name one."""
    known = {*inputs, *inputs.buses, *inputs.ranges()}
    by_case = {name.casefold(): name for name in known}
    named: dict[int, str] = {}
    for column, cell in enumerate(cells):
        name = unguarded(cell)
        if name in known or (name := name.strip().removeprefix("# ")) in known:
            named[column] = name
    if len(by_case) == len(known):  # another letter case will do where the exact name is absent
        exact = set(named.values())
        for column, cell in enumerate(cells):
            if (name := by_case.get(cell.strip().casefold())) and name not in exact:
                named[column] = name
    return named


def _find_header(lines: list[str], inputs: Ports) -> tuple[str, int]:
    """Return the separator, and the number of the first record that names the most inputs."""
    best = (0, ",", 0)
    for separator in SEPARATORS:
        for number, (_, cells) in enumerate(top_records(lines, separator)):
            if (score := len(set(named_columns(cells, inputs).values()))) > best[0]:
                best = (score, separator, number)
    if not best[0]:
        raise CircuitError(
            f"no line names the inputs; start the file with {listing(inputs.ranges())}, "
            "between commas, and save it as CSV in UTF-8"
        )
    return best[1:]


def _read_csv(lines: list[str], inputs: Ports) -> NDArray:
    separator, skipped = _find_header(lines, inputs)
    remaining = islice(records(lines, separator), skipped, None)
    line, header = next(remaining)
    named = named_columns(header, inputs)
    if sorted(named.values()) == sorted(inputs):
        with suppress(ValueError):  # then the careful reader makes sense of it, or says why not
            columns = sorted(named, key=lambda column: inputs.position[named[column]])
            return _plain_numbers(lines[line:], separator, len(header), columns)
    return read_columns(remaining, separator, line, header, named, inputs)


def _plain_numbers(lines: list[str], separator: str, width: int, columns: list[int]) -> NDArray:
    """Read a file that has nothing but a number in each cell, several times as fast."""
    lines, step = list(filter(None, lines)), _BLOCK_CELLS // width + 1
    blocks = [np.empty((0, len(columns)), np.uint8)]
    for start in range(0, len(lines), step):
        block = np.loadtxt(lines[start : start + step], delimiter=separator, comments=None, ndmin=2)
        if block.shape[1] != width:
            raise ValueError
        check_values(block)
        blocks.append(narrowed(block[:, columns]))
    return np.concatenate(blocks)


def read_columns(
    remaining: Iterator[tuple[int, list[str]]],
    separator: str,
    line: int,
    header: list[str],
    named: dict[int, str],
    inputs: Ports,
) -> NDArray:
    """Read the `named` columns of the records that follow the `header` on `line`."""
    with located(f"line {line}"):
        places = positions(inputs, named.values(), complete=True)
    real = lru_cache(4096)(partial(parse_real, decimal_comma=separator == ";"))
    width = max(column for column, cell in enumerate(header) if cell.strip()) + 1

    blocks = [np.empty((0, len(inputs)), np.uint8)]
    while block := list(islice(remaining, max(256, _BLOCK_CELLS // width))):
        numbers, rows = zip(*block, strict=True)
        for line, cells in block:
            if len(cells) != width and (len(cells) <= max(named) or "".join(cells[width:]).strip()):
                raise CircuitError(
                    f"line {line} has {counted(len(cells), 'cell')} and the header {width}; give "
                    "each column one value, with a point and not a comma before any decimals"
                )
        columns = list(zip(*rows, strict=False))
        values = np.empty((len(inputs), len(rows)))
        for column, name in named.items():
            bits = len(places[name])
            parse = real if name in inputs.position else partial(parse_whole, width=bits)
            parsed = _parsed(columns[column], parse, numbers, name)
            values[places[name]] = parsed if parse is real else to_bits(parsed, bits).T
        blocks.append(narrowed(values.T))
    return np.concatenate(blocks)


def _parsed(cells: tuple[str, ...], parse: Callable, lines: tuple[int, ...], name: str) -> list:
    values = []
    try:
        values.extend(map(parse, cells))
    except CircuitError as error:
        raise CircuitError(f"line {lines[len(values)]}, column {name!r}: {error}") from None
    return values
