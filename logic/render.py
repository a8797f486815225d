"""The one table renderer: columns and blocks of rows in, text out."""

import html
import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .errors import CircuitError, suggest

# Some rows, as 2-D arrays that stand side by side. uint8 holds bits; objects are str or int.
Block = Sequence[NDArray]

DONT_CARE = (ord("-") - ord("0")) % 256  # among bits, this prints as a dash
CELL = "\0"  # a cell's place in the template of a row; no name can hold it
_STAMP_BYTES = 2**18
FORMULA_START = re.compile(r"'*\s*[=+\-@]")


class Column(NamedTuple):
    name: str
    group: str  # such as "inputs"; a rule is drawn between groups
    width: int = 1  # of the widest cell, where the first block may not show it


class Frame(NamedTuple):
    """What a format puts around the cells."""

    head: str
    row: str
    foot: str = ""
    between_rows: str = ""


def _join(columns: Sequence[Column], cells: Iterable[str], within: str, between: str) -> str:
    groups = groupby(zip(columns, cells, strict=True), key=lambda pair: pair[0].group)
    return between.join(within.join(cell for _, cell in group) for _, group in groups)


def _screen_width(text: str) -> int:
    if text.isascii():
        return len(text)
    shown = (c for c in text if not unicodedata.combining(c))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in shown)


def _pad(text: str, width: int, left: bool) -> str:
    padding = " " * (width - _screen_width(text))
    return text + padding if left else padding + text


def _text(columns: Sequence[Column], names: list[str]) -> Frame:
    head = _join(columns, names, "  ", " | ").rstrip()
    rule = _join(columns, ["-" * column.width for column in columns], "--", "-+-")
    return Frame(f"{head}\n{rule}\n", _join(columns, CELL * len(columns), "  ", " | ") + "\n")


def _csv(columns: Sequence[Column], names: list[str]) -> Frame:
    return Frame(",".join(names) + "\n", ",".join(CELL * len(names)) + "\n")


def _markdown(columns: Sequence[Column], names: list[str]) -> Frame:
    head, rule, row = (
        f"| {' | '.join(cells)} |\n" for cells in (names, ["--:"] * len(names), CELL * len(names))
    )
    return Frame(head + rule, row)


def _latex(columns: Sequence[Column], names: list[str]) -> Frame:
    head, row = (" & ".join(cells) + " \\\\\n" for cells in (names, CELL * len(names)))
    begin = "\\begin{tabular}{" + _join(columns, "r" * len(names), "", "|") + "}\n"
    return Frame(f"{begin}{head}\\hline\n", row, "\\end{tabular}\n")


def _html(columns: Sequence[Column], names: list[str]) -> Frame:
    head = "".join(f"<th>{name}</th>" for name in names)
    row = f"<td>{CELL}</td>" * len(names)
    return Frame(f"<table>\n<tr>{head}</tr>\n", f"<tr>{row}</tr>\n", "</table>\n")


def _json(columns: Sequence[Column], names: list[str]) -> Frame:
    groups: dict[str, list[str]] = {"inputs": [], "hidden": [], "outputs": []}
    for column, name in zip(columns, names, strict=True):
        groups.setdefault(column.group, []).append(name)
    head = "".join(f'  "{group}": [{", ".join(cells)}],\n' for group, cells in groups.items())
    row = f"\n    [{', '.join(CELL * len(names))}]"
    return Frame("{\n" + head + '  "rows": [', row, "\n  ]\n}\n", ",")


def _csv_text(text: str) -> str:
    """Quote text where needed, with an apostrophe before what a spreadsheet would run."""
    if FORMULA_START.match(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;]|^ | $', text) else text


def _markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_|<>&~$!]|(?<=\])[(\[]", r"\\\g<0>", text)


_LATEX = str.maketrans(
    {c: "\\" + c for c in "#$%&_{}"}
    | {c: "{" + c + "}" for c in "[]*"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


class Format(NamedTuple):
    frame: Callable[[Sequence[Column], list[str]], Frame]
    text: Callable[[str], str]  # keeps a name from being read as markup
    real: Callable[[float], str] = "{:.8g}".format


FORMATS = {
    "text": Format(_text, str),
    "csv": Format(_csv, _csv_text, repr),
    "markdown": Format(_markdown, _markdown_text),
    "latex": Format(_latex, lambda text: text.translate(_LATEX)),
    "html": Format(_html, html.escape),
    "json": Format(_json, lambda text: json.dumps(text, ensure_ascii=False), repr),
}


def _is_text(values: NDArray) -> bool:
    return len(values) > 0 and isinstance(values[0], str)


def _cells(values: NDArray, style: Format) -> list[str]:
    if values.dtype == np.float32:  # 0.9, and not 0.89999998
        return values.astype(str).tolist()
    real = values.dtype.kind == "f"
    write: Callable[..., str] = style.text if _is_text(values) else style.real if real else str
    return list(map(write, values.tolist()))


class _Stamps:
    """Copies of one row's text, into which digits are stamped, so that no Python runs per row.

    They are few enough to stay in the cache, and a column that is as it was is left alone.
    """

    def __init__(self, row: str, widths: list[int], most: int) -> None:
        padded = row.replace(CELL, "%s") % tuple(CELL.rjust(width) for width in widths)
        template = np.frombuffer(padded.encode(), np.uint8)
        height = min(most, 2 ** (_STAMP_BYTES // len(template)).bit_length() // 2 or 1)
        self._lines, self._places = np.tile(template, (height, 1)), np.flatnonzero(template == 0)
        self._digits = np.zeros((len(widths), height), np.uint8)

    def rows(self, block: Block) -> Iterator[bytes]:
        for start in range(0, len(block[0]), len(self._lines)):
            digits = np.vstack([part[start : start + len(self._lines)].T for part in block])
            digits += ord("0")
            count = digits.shape[1]
            changed = np.flatnonzero((digits != self._digits[:, :count]).any(axis=1))
            self._digits[:, :count] = digits
            if count < 512:
                self._lines[:count, self._places[changed]] = digits[changed].T
            else:
                for column in changed:
                    self._lines[:count, self._places[column]] = digits[column]
            yield self._lines[:count].tobytes()


def _any_rows(block: Block, row: str, widths: list[int], style: Format) -> str:
    columns = [values for part in block for values in part.T]
    cells = [_cells(values, style) for values in columns]
    for index, (values, width) in enumerate(zip(columns, widths, strict=True)):
        if width and _is_text(values):
            last = index == len(columns) - 1
            cells[index] = [cell if last else _pad(cell, width, True) for cell in cells[index]]
        elif width:
            cells[index] = [cell.rjust(width) for cell in cells[index]]
    return "".join(map(row.replace(CELL, "%s").__mod__, zip(*cells, strict=True)))


def _fitted(columns: Sequence[Column], first: Block) -> tuple[list[Column], list[str]]:
    """Return columns as wide as their names and first cells, and their names padded to match."""
    fitted, names = [], []
    for column, values in zip(columns, chain(*(part.T for part in first)), strict=True):
        cells = [] if values.dtype == np.uint8 else _cells(values, FORMATS["text"])
        width = max(column.width, *map(_screen_width, [column.name, *cells]))
        fitted.append(column._replace(width=width))
        names.append(_pad(column.name, width, left=_is_text(values)))
    return fitted, names


def render(columns: Sequence[Column], blocks: Iterator[Block], format: str) -> Iterator[bytes]:
    """Yield a table's text in pieces, as UTF-8. There is at least one block, which may be empty."""
    if format not in FORMATS:
        raise CircuitError(f"there is no table format {format!r}; {suggest(format, FORMATS)}")
    style, first = FORMATS[format], next(blocks)
    if format == "text":
        columns, names = _fitted(columns, first)
        widths = [column.width for column in columns]
    else:
        names, widths = [style.text(column.name) for column in columns], [0] * len(columns)
    frame = style.frame(columns, names)
    yield encoded(frame.head)
    row = frame.between_rows + frame.row
    if all(part.dtype == np.uint8 for part in first):
        stamps = _Stamps(row, widths, max(1, len(first[0])))
        pieces = chain.from_iterable(map(stamps.rows, chain([first], blocks)))
    else:
        pieces = (encoded(_any_rows(b, row, widths, style)) for b in chain([first], blocks))
    yield next(pieces, b"").removeprefix(frame.between_rows.encode())
    yield from pieces
    yield encoded(frame.foot)


def encoded(text: str | bytes) -> bytes:
    """A lone surrogate, as in a file's name, becomes an escape."""
    return text.encode(errors="backslashreplace") if isinstance(text, str) else text
