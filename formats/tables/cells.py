"""Cut lines of text into cells, and tell what a cell holds."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from ...base import CircuitError
from ...logic.values import parse_real

Record = tuple[int, list[str]]  # a line's number, and its cells

_WORD = r'"[^"]*"|[^\s|]+|\|'
# Between spaces, a name may be words with single spaces, or a formula such as A xor B.
_NAMES = [_WORD, r"[^\s|]+(?: [^\s|]+)*|\|", r"(?i)[^\s|]+(?: (?:n?and|x?n?or|[^\w\s|]) \S+)*|\|"]
# A comment, or a rule such as ~~~~ or |---|:-:|
_NO_CELLS = re.compile(r"\s*#(\s.*|#.*)?|[-=~_─┼+:| ]{2,}")
_SPELLINGS = {"|": ["", "|", "||"], "-": ["-", "x", "?", "–", "—", "−", "×", "'-"]}
_MEANINGS = {spelling: cell for cell, spellings in _SPELLINGS.items() for spelling in spellings}
_BIT_OR_EITHER = bytes.maketrans(b"xX?", b"---")


def records(lines: list[str], separator: str, start: int = 0) -> Iterator[Record]:
    """Yield the records after the first `start` lines, but for blanks, comments and rules."""
    if separator in "| ":
        split = _between_bars if separator == "|" else _between_spaces
        found = enumerate(map(split, lines[start:]), start + 1)
    else:
        found = _csv_records(lines, separator, start)
    for line, cells in found:
        if any(map(str.strip, cells)) and not _NO_CELLS.fullmatch(lines[line - 1]):
            yield line, cells


def _csv_records(lines: list[str], separator: str, start: int) -> Iterator[Record]:
    ended = (line + "\n" for line in lines[start:])
    reader, done = csv.reader(ended, delimiter=separator, skipinitialspace=True), start
    try:
        for cells in reader:
            line, done = done + 1, start + reader.line_num
            if done > line:  # a cell may span lines, but one that swallows rows has a stray quote
                inner = (text.split(separator) for c in cells for text in c.split("\n")[1:])
                if any(len(row) >= len(cells) and any(map(is_number, row)) for row in inner):
                    raise CircuitError(f"line {line}: a quote runs on into later rows; close it")
            yield line, cells
    except csv.Error as error:
        raise CircuitError(f"line {done + 1}: {error}; check its quotes") from None


def lined_up(lines: list[str], separator: str) -> NDArray[np.uint8] | None:
    """Return the `meaning` of every cell at once, if the lines differ only in one-digit cells."""
    if len(set(map(len, lines))) != 1 or not (text := "".join(lines)).isascii():
        return None
    grid = np.frombuffer(text.encode().translate(_BIT_OR_EITHER), np.uint8).reshape(len(lines), -1)
    is_bit = grid | 1 == ord("1")
    is_digit = is_bit | (grid == ord("-"))
    alike = np.where(is_digit[0], is_digit, grid == grid[0]).all()
    if not (alike and is_bit.any(axis=1).all()) or re.search(r"[^-01xX?\t;,| ]", lines[0]):
        return None  # a line with no bit may be a rule
    cells = [cell.strip() for _, row in records(lines[:1], separator) for cell in row]
    digits = [k for k, cell in enumerate(cells) if meaning(cell) != "|"]
    if [cells[k] for k in digits] != list(compress(lines[0], is_digit[0])):
        return None
    meanings = np.full((len(cells), len(lines)), ord("|"), np.uint8)
    meanings[digits] = grid.T[is_digit[0]]
    return meanings.T


def spaced_names(line: str) -> Iterator[list[str]]:
    """Yield each way to read a header that is parted by spaces."""
    return (_between_spaces(line, way) for way in _NAMES)


def _between_spaces(line: str, cell: str = _WORD) -> list[str]:
    """An arrow is like a bar, and # starts a comment."""
    found = re.findall(cell, line.partition("#")[0])
    return ["|" if text in ("=>", "->", "→", "=", ":") else text.strip('"') for text in found]


def _between_bars(line: str) -> list[str]:
    """Read a row of Markdown, without its emphasis. Prose has no cells."""
    if "|" not in line and re.search(r"[^\d\s]{2}", line):
        return []
    cells = re.findall(r"((?:\\.|[^|])*)\|", line.strip().removeprefix("|") + "|")
    plain = (re.sub(r"^(\*\*?|__|`|\$)(.+)\1$", r"\2", cell.strip()) for cell in cells)
    return [re.sub(r"\\([\W_])", r"\1", cell) for cell in plain]


def number(text: str) -> float | None:
    with suppress(CircuitError):
        return parse_real(text, decimal_comma=True)
    return None


@lru_cache(maxsize=4096)
def meaning(text: str) -> str:
    """Return 0 or 1; m for minus one; - for either; | for nothing; n for another number; or w."""
    text = text.strip().lower()
    if text in _MEANINGS:
        return _MEANINGS[text]
    if re.fullmatch(r"0x[\da-f]+|0b[01x-]+|(?!-1$|x\d+$)[01x-]{2,}", text):  # x0 is a name
        return "n"
    value = number(text)
    return "w" if value is None else {0.0: "0", 1.0: "1", -1.0: "m"}.get(value, "n")


def is_value(text: str) -> bool:
    return meaning(text) not in "|w"


def is_number(text: str) -> bool:
    """T, F and x are values, but not numbers, since they may be names."""
    return meaning(text) not in "|w-" and text.strip().lower() not in ("t", "f")


def filled(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in cells if meaning(cell) != "|"]
