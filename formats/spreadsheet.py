"""CSV as spreadsheets save it."""

import csv
from collections.abc import Iterator
from pathlib import Path

from ..logic import CircuitError
from ..logic.render import FORMULA_START

SEPARATORS = ",;\t"
HEADER_WITHIN = 50  # records, which leaves room for a title


def read_lines(path: Path) -> list[str]:
    return path.read_text("utf-8-sig").split("\n")


def records(lines: list[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each record that is not blank, with its line number."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        yield from ((reader.line_num, cells) for cells in reader if any(map(str.strip, cells)))
    except csv.Error as error:
        raise CircuitError(f"line {reader.line_num}: {error}; check its quotes") from None


def unguarded(cell: str) -> str:
    """Remove the apostrophe that keeps a name from being run as a formula."""
    return cell[1:] if cell[:1] == "'" and FORMULA_START.match(cell) else cell
