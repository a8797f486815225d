"""CSV as spreadsheets save it."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ..logic import CircuitError
from ..logic.table_formats import FORMULA_START
from .files import read_text

SEPARATORS = ",;\t"
_HEADER_WITHIN = 50  # records, which leaves room for a title


def read_lines(path: Path) -> list[str]:
    return read_text(path).split("\n")


def records(lines: list[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each record that is not blank, with its line number."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        done = 0
        for cells in reader:
            # A cell may span lines, but one that swallows rows began with a stray quote.
            for line in lines[done + 1 : reader.line_num]:
                if line.strip() and line.count(separator) >= len(cells) - 1:
                    raise CircuitError(
                        f"line {done + 1}: a quote runs on into later rows; close it"
                    )
            done = reader.line_num
            if any(map(str.strip, cells)):
                yield done, cells
    except csv.Error as error:
        raise CircuitError(f"line {reader.line_num}: {error}; check its quotes") from None


def top_records(lines: list[str], separator: str) -> list[tuple[int, list[str]]]:
    """Return the records among which to look for a header. The separator may be the wrong one."""
    found: list[tuple[int, list[str]]] = []
    with suppress(CircuitError):
        found.extend(islice(records(lines, separator), _HEADER_WITHIN))
    return found


def unguarded(cell: str) -> str:
    """Remove the apostrophe that keeps a name from being run as a formula."""
    return re.sub(FORMULA_START.pattern + "'", "", cell)
