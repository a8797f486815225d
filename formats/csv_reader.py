"""Read a truth table from CSV, as people type it."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..composer import Circuit
from ..composer.synthesis import WIDEST_COVER
from ..logic import limits
from ..logic.covers import as_cubes, as_matrix, covered
from ..logic.errors import counted, listing, located, notices
from ..logic.ports import check_name
from .csv_sides import count_inputs, is_role_row, marked_sides, named_sides
from .design import mistake
from .spreadsheet import SEPARATORS, read_lines, records, top_records, unguarded
from .two_level import Cubes, from_cubes

_Rows = list[tuple[int, list[str]]]  # each with its line

_SPELLINGS = {"0": ["f", "false"], "1": ["t", "true"], "|": ["", "|", "||"]}
_SPELLINGS["-"] = ["-", "x", "?", "–", "—", "×", "'-"]
_CELLS = {spelling: cell for cell, spellings in _SPELLINGS.items() for spelling in spellings}


def read(path: Path, inputs: Sequence[str] = (), outputs: Sequence[str] = ()) -> Circuit:
    """`inputs` and `outputs` name columns."""
    lines = read_lines(path)
    (line, header), roles, rows = _parts(lines)
    width = max(len(cells) for _, cells in [(line, header), *rows])
    limits.check(width * len(rows), limits.FILE_CELLS, "cells", "remove empty columns")
    cells = as_matrix(["".join(map(_cell, row)).ljust(width, "|") for _, row in rows], width)
    names = {k: unguarded(cell).strip() for k, cell in enumerate(header) if _cell(cell) != "|"}
    gaps = [column for column in range(width) if column not in names]
    notes = [k for k in range(width) if _is_aside(cells[:, k], rows, k)]
    if passed := [
        names.pop(k) for k in notes if k in names and names[k] not in (*inputs, *outputs)
    ]:
        notices.info("Passing over %s in %s, as no bits.", listing(passed), path)
    _check_cells(rows, cells, [k for k in gaps if k not in notes], "|", names)

    with located(f"line {line}"):
        for name in names.values():
            check_name(name)
        sides = marked_sides(list(names), roles, gaps) if names else None
        sides = named_sides(names, inputs, outputs, sides) if inputs or outputs else sides
    _check_cells(rows, cells, sides[0] + sides[1] if sides else list(names), "01-", names)
    if sides is None:
        count = count_inputs(cells[:, list(names)])
        sides = list(names)[:count], list(names)[count:]
        taken = listing(names[k] for k in sides[0]) or "none"
        notices.info("Taking %s as the inputs of %s.", taken, path)
    left, right = ([names[k] for k in side] for side in sides)
    for name in (name for name, count in Counter(left).items() if count > 1):
        raise mistake(line, f"two inputs are named {name!r}; rename one")
    return _circuit(path, left, right, cells[:, sides[0]], cells[:, sides[1]], rows)


def _circuit(
    path: Path, inputs: list[str], outputs: list[str], cubes: NDArray, values: NDArray, rows: _Rows
) -> Circuit:
    on, off, narrow = values == ord("1"), values == ord("0"), len(inputs) <= limits.COVER_INPUTS
    table = Cubes(cubes, [line for line, _ in rows], on, off, np.zeros_like(on), None)
    widest = limits.COVER_INPUTS if narrow and 16 * len(rows) >= 2 ** len(inputs) else WIDEST_COVER
    circuit = from_cubes(path.stem, inputs, outputs, table, widest)
    if not narrow:
        notices.info("Any rows that %s leaves out are don't-cares.", path)
    elif missing := int((~covered(as_cubes(cubes), len(inputs))).sum()):
        notices.info("%s leaves out %s, taken as don't-care.", path, counted(missing, "row"))
    return circuit


@lru_cache(maxsize=256)
def _cell(text: str) -> str:
    """Return 0, 1, - for either, | for none, or ! for anything else."""
    with suppress(ValueError):
        if text.strip() not in ("00", "01") and (number := float(text.replace(",", "."))) in (0, 1):
            return str(int(number))
    return _CELLS.get(text.strip().lower(), "!")


def _is_plain_bit(text: str) -> bool:
    """T, F and x are not, since they may be names."""
    return _cell(text) in "01" and text.strip().lower() not in ("t", "f")


def _parts(lines: list[str]) -> tuple[tuple[int, list[str]], list[str], _Rows]:
    """Return the names with their line, the roles if any, and the rows."""
    separator, start = _find_header(lines)
    found = list(records(lines, separator))
    before, here = ([c for c in found[k][1] if _cell(c) != "|"] for k in (start - 1, start))
    if start and len(before) == len(here) and not is_role_row(before):
        if is_role_row(here) and len(set(here)) > 1:
            return found[start - 1], found[start][1], found[start + 1 :]
        start -= len(set(here)) < len(here)  # with repeats, it is a faulty first row and not names
    return found[start], found[start - 1][1] if start else [], found[start + 1 :]


def _find_header(lines: list[str]) -> tuple[str, int]:
    """Return the separator that gives the most values, and the record before the first row."""
    best = (0, ",", 0)
    for separator in SEPARATORS:
        top = [cells for _, cells in top_records(lines, separator)]
        for number, (names, below) in enumerate(pairwise(top)):
            named, filled = ([c for c in cells if _cell(c) != "|"] for cells in (names, below))
            values, has_bit = sum(_cell(c) != "!" for c in filled), any(map(_is_plain_bit, filled))
            only_words = len(named) > 2 and all(_cell(c) in "01" for c in named)  # as in T,T,F
            if only_words or 2 * sum(map(_is_plain_bit, named)) > len(named):
                raise mistake(1, "the columns need names; add a first line such as a,b,y")
            # Under a title or a role row, names such as x and f are not the first row.
            fits = len(named) >= len(filled) and not is_role_row(names)
            if (has_bit and (fits or 2 * values > len(filled))) or (
                fits and 0 < values == len(filled)
            ):
                best = max(best, (values, separator, number), key=lambda found: found[0])
                break
    if not best[0]:
        raise mistake(1, "no table is found; it needs a line of names, then rows of 0 and 1")
    return best[1:]


def _is_aside(cells: NDArray, rows: _Rows, column: int) -> bool:
    """Is a column row numbers, or remarks? Two words in turn may be bits, and are an error."""
    if ord("!") not in cells:
        return False
    texts = ["".join(row[column : column + 1]).strip() for _, row in rows]
    counts = len(rows) > 2 and any(
        texts == [str(first + k) for k in range(len(rows))] for first in (0, 1)
    )
    has_bits = np.isin(cells, [ord("0"), ord("1")]).any()
    return counts or not (has_bits or ("" not in texts and len(set(texts)) == 2))


def _check_cells(
    rows: _Rows, cells: NDArray, columns: list[int], allowed: str, names: dict[int, str]
) -> None:
    for row, index in np.argwhere(~np.isin(cells[:, columns], list(allowed.encode())))[:1]:
        (line, texts), column = rows[row], columns[index]
        if column not in names:
            raise mistake(line, "there is a value in a column with no name; name it, or remove it")
        text = "".join(texts[column : column + 1]).strip()
        found = f"{text!r} is not a bit" if text else "the cell is empty"
        place = f"line {line}, column {names[column]!r}"
        raise mistake(place, f"{found}; write 0, 1, or x for either")
