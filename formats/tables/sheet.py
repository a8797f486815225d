"""Find the table in a file of text: its separator, its header and its rows."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...base import CircuitError, limits
from ...base.errors import counted, notices
from ...base.files import read_text
from ...base.text.styles import FORMULA_START
from ...logic import Ports
from ...logic.covers import as_matrix
from ...logic.ports import expand
from .cells import Record, filled, is_number, is_value, lined_up, meaning, records, spaced_names
from .sides import as_port, is_role_row, named_columns

_SEPARATORS = "\t;,| "  # where two read a file equally well, the earlier is right
_HEADER_WITHIN = 50  # records, which leaves room for a title
_TOTALS = re.compile(r"(?i)(grand |sub)?totals?\b.*|(sum|summe|gesamt|Σ|mean|average|count)\W*")


def read_sheet(path: Path, inputs: Ports) -> "Sheet":
    """Any `inputs` that the header should name help to find it."""
    lines = read_text(path).split("\n")
    tried = [s for s in _SEPARATORS if s == "," or any(s in line for line in lines[:1000])]
    sheet = max((Sheet(lines, separator, inputs) for separator in tried), key=lambda s: s.score)
    if sheet.fault:
        raise CircuitError(sheet.fault)
    sheet.cut_foot(path)
    return sheet


def _top(lines: list[str], separator: str) -> list[Record]:
    """Return the records among which to look for a header. The separator may be the wrong one."""
    top, cells = [], 0
    with suppress(CircuitError):
        for record in islice(records(lines, separator), _HEADER_WITHIN):
            top.append(record)
            if (cells := cells + len(filled(record[1]))) > 10_000 and len(top) > 5:
                break
    return top


def _is_count(cells: list[str], firsts: tuple[int, ...] = (0, 1)) -> bool:
    return len(cells) > 2 and any(
        all(cell == str(k) for k, cell in enumerate(cells, first)) for first in firsts
    )


class Sheet:
    """Lines of text, read with one separator. The `score` says how well that suits them."""

    def __init__(self, lines: list[str], separator: str, inputs: Ports) -> None:
        self.lines, self.separator, self.fault = lines, separator, ""
        top = _top(lines, separator)
        # The rows are the records that have values in the same columns as most do.
        shapes = Counter(tuple(k for k, c in enumerate(cells) if is_value(c)) for _, cells in top)
        self._columns = max(shapes, key=lambda shape: len(shape) * shapes[shape], default=())
        rows = [record for record in top if self._is_row(record[1])]
        self.start = rows[0][0] - 1 if rows else len(lines)  # the lines before the first row
        self._width = max((len(cells) for _, cells in rows), default=0)
        self._numbered = separator == " " and _is_count([cells[0] for _, cells in rows])

        self.roles: list[str] = []
        found = self._find_header(top, rows, inputs)
        self.line, self.header = found or (self.start + 1, [])
        if found:
            self._place_rows(top)
        self.has_names = bool(found) and not _is_count(filled(self.header), (0,))
        first, last = (rows[0][1], rows[-1][1]) if rows else ([], [])
        numbered = [f"column {k}" if filled([cell]) else "" for k, cell in enumerate(first, 1)]
        self.header = self._spread(self.header, last) or numbered
        fits = bool(rows) and self._fits(self.header)
        if rows and not fits and separator == " ":
            names, columns = len(filled(self.header)), len(filled(last))
            self.fault = f"line {self.line} " + (
                "and the rows have different bars; put each | in every line, or in none"
                if names == columns
                else f"has {counted(names, 'name')} for {counted(columns, 'column')}; "
                "put two spaces between names, or # before a title"
            )
        named = len(named_columns(self.header, inputs))
        self.score = fits, named, len(rows) * len(self._columns), len(self.header) > 1

    def _is_row(self, cells: list[str]) -> bool:
        held = [cells[k] for k in self._columns if k < len(cells)]
        whole = 0 < len(self._columns) == sum(map(is_value, held))
        return whole or 2 * sum(map(is_number, held)) > len(self._columns)

    def _fits(self, names: list[str]) -> bool:
        too_many = self.separator == " " and len(names) > self._width > 0
        return max(self._columns, default=0) < len(names) and not too_many

    def _names(self, line: int, cells: list[str]) -> list[str]:
        text = self.lines[line - 1].strip()
        if self.separator == " ":
            return next(filter(self._fits, map(self._indexed, spaced_names(text))), cells)
        if re.match(r"#\s*\w", text) and self.separator != "|":
            cells = [cells[0].strip("# "), *cells[1:]]
        # An apostrophe keeps a name from being run as a formula.
        return [re.sub(FORMULA_START.pattern + "'", "", c).replace("\n", " ") for c in cells]

    def _find_header(self, top: list[Record], rows: list[Record], inputs: Ports) -> Record | None:
        """Take the record that names the most inputs, or else the most columns."""

        def rank(record: Record) -> tuple[int, bool, int, int]:
            line, names = record
            over = [names[k] for k in self._columns if k < len(names)] if rows else names
            words = {name for name in filled(over) if not is_number(name)}
            named = len(set(named_columns(names, inputs).values()))
            return named, not is_role_row(names), len(words), -abs(line - self.start)

        others = [(line, self._names(line, c)) for line, c in top if not self._is_row(c)]
        above = [r for r in others if r[0] <= self.start or rank(r)[0] == len(inputs) > 0]
        titled = (r for r in above if len(filled(r[1])) > 1 or self._fits(r[1][:1]) or rank(r)[0])
        best = max(titled, key=rank if rows else lambda r: rank(r)[:3], default=None)
        if best and self._fits(best[1]) and (rank(best)[0] or not is_role_row(best[1])):
            return best
        if rows and self._may_be_names(rows, inputs):
            return rows[0][0], self._names(*rows[0])
        return self._loose_header(inputs) or best

    def _may_be_names(self, rows: list[Record], inputs: Ports) -> bool:
        """Is the first row names that look like values: x,F, or the numbers of wires or columns?"""
        first, below = filled(rows[0][1]), [filled(cells) for _, cells in rows[1:]]
        if 2 * len(set(named_columns(first, inputs).values())) > len(inputs.ranges()):
            return True
        if _is_count(first, (0,)):  # as a data frame names its columns
            return not any(row[-1].isdecimal() and meaning(row[-1]) == "n" for row in below)
        numbers = [meaning(cell) for cell in first if is_number(cell)]
        return (
            len(set(first)) == len(first) > 2 * sum(kind != "n" for kind in numbers)
            and not (inputs and numbers)
            and all(meaning(cell) in "01-" for row in below for cell in row)
            and any(is_number(cell) for row in below for cell in row)
        )

    def _loose_header(self, inputs: Ports) -> Record | None:
        """Find names in a comment, where numpy.savetxt puts them, or between other separators."""
        line = next((k for k in range(self.start, 0, -1) if re.search(r"\w", self.lines[k - 1])), 0)
        text = self.lines[line - 1].strip() if line and self.separator != "|" else ""
        between = r" *[,;\t] *" if re.search(r"[,;\t]", text) else " +"
        names = self._indexed(re.split(between, text.lstrip("# ")))
        is_title = not text.startswith("#") and max(map(len, names)) > 4
        fits = len(names) == self._width and not (is_title or any(map(is_number, names)))
        named = named_columns(names, inputs) and (not is_title or len(names) == self._width)
        return (line, names) if text and (fits or named) else None

    def _indexed(self, names: list[str]) -> list[str]:
        """Between spaces, a first column of row numbers with no name leaves no empty cell."""
        return ["", *names] if self._numbered and len(names) == self._width - 1 else names

    def _place_rows(self, top: list[Record]) -> None:
        """The rows follow the header, and any roles may be on either side of it."""
        before = [record for record in top if record[0] < self.line]
        after = [record for record in top if record[0] > self.line]
        if after and is_role_row(after[0][1]) and len(set(filled(after[0][1]))) > 1:
            before.append(after.pop(0))
        self.roles = before[-1][1] if before else []
        if self.separator == "|" and self.roles[-1:] == [""]:  # a closing bar opens no cell
            self.roles = self.roles[:-1]
        self.start = after[0][0] - 1 if after else self.line
        strays = [line for line, c in before if len(filled(c)) == sum(map(is_value, c)) > 1]
        threes = zip(after, after[1:], after[2:], strict=False)
        headers = [
            line
            for (_, last), (line, cells), (_, below) in threes
            if self._is_row(last) and len(set(filled(cells))) > 1 and not any(map(is_number, cells))
            if not self._is_row(cells) and any(map(is_value, below)) and not is_value(cells[0])
        ]
        if strays or headers:
            fix = "keep one table in the file, with no gaps"
            self.fault = f"line {self.line if strays else headers[0]} has words among rows; {fix}"

    def _spread(self, names: list[str], row: list[str]) -> list[str]:
        """In Logisim's CSV, a bus has a column for each bit, and its name over the first."""
        names = list(names)
        for k in (k for k, name in enumerate(names) if name != as_port(name)):
            span = slice(k, k + len(bits := expand(as_port(names[k]))))
            if len(filled(names[span])) == 1 and len(filled(row[span])) == len(bits):
                names[span] = bits
        return names

    def cut_foot(self, path: Path) -> None:
        """Remove the notes and the totals that follow the last row."""
        # A line with one quote ends a cell of several lines.
        while len(self.lines) > self.start + 1 and not (last := self.lines[-1]).count('"') % 2:
            if cells := next((filled(c) for _, c in records([last], self.separator)), []):
                words = re.findall(r"[^\s,;|]+", last)
                apart = len(cells) != len(filled(self.header)) and self.separator in "| "
                apart |= len(cells) == 1 < len(self._columns)
                is_note = apart and 2 * sum(map(is_value, words)) < len(words)
                if not (is_note or _TOTALS.fullmatch(cells[0])):
                    return
                kind = "a note" if is_note else "totals"
                notices.info("Passing over line %d of %s, as %s.", len(self.lines), path, kind)
            self.lines.pop()

    def records(self) -> Iterator[Record]:
        return records(self.lines, self.separator, self.start)

    @cached_property
    def rows(self) -> list[Record]:
        return list(self.records())

    def meanings(self) -> tuple[Sequence[int], NDArray[np.uint8]]:
        """Return each row's line, and the `meaning` of every cell in ASCII."""
        if (cells := lined_up(self.lines[self.start :], self.separator)) is not None:
            lines, width = range(self.start + 1, len(self.lines) + 1), cells.shape[1]
        else:
            lines = [line for line, _ in self.rows]
            width = max((len(row) for _, row in self.rows), default=0)
        most = max(width, len(self.header))
        limits.check(most * len(lines), limits.FILE_CELLS, "cells", "remove empty columns")
        if cells is None:
            spelled = ["".join(map(meaning, row)).ljust(width, "|") for _, row in self.rows]
            cells = as_matrix(spelled, width)
        return lines, np.pad(cells, [(0, 0), (0, most - width)], constant_values=ord("|"))

    def cells(self, column: int) -> list[str]:
        return [cells[column].strip() if column < len(cells) else "" for _, cells in self.rows]

    def data_columns(self, wanted: int) -> list[int]:
        """Return the columns that have a name, but for a spare first one that counts the rows."""
        columns = [k for k, name in enumerate(self.header) if filled([name])]
        return columns[1:] if len(columns) > wanted and self.counts_rows(columns[0]) else columns

    def counts_rows(self, column: int) -> bool:
        return _is_count(self.cells(column))
