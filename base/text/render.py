"""The one table renderer: columns and blocks of rows in, text out."""

from collections.abc import Iterator, Sequence
from itertools import chain

import msgspec
import numpy as np
from numpy.typing import NDArray

from ..errors import CircuitError, suggest
from .styles import CELL, FORMATS, Column, Format, pad, screen_width

# Some rows, as 2-D arrays that stand side by side. uint8 holds bits; objects are str or int,
# or None for a don't-care.
Block = Sequence[NDArray]

DONT_CARE = (ord("-") - ord("0")) % 256  # among bits, this prints as a dash

_STAMP_BYTES = 2**18
_CELLS_AT_ONCE = 2**16


def _is_text(values: NDArray) -> bool:
    return len(values) > 0 and isinstance(values[0], str)


def _cells(values: NDArray, style: Format) -> Sequence[str]:
    if values.dtype == np.uint8:
        digits = (values + ord("0")).tobytes().decode()
        return [d.replace("-", style.dont_care) for d in digits] if "-" in digits else digits
    if values.dtype == np.float32:  # 0.9, and not 0.89999998
        return values.astype(str).tolist()
    if values.dtype == object or not len(values):
        return [
            style.text(v) if isinstance(v, str) else style.dont_care if v is None else str(v)
            for v in values.tolist()
        ]
    if values.dtype.kind == "f" and not style.exact:
        return list(map("{:.8g}".format, values.tolist()))
    return msgspec.json.encode(values.tolist())[1:-1].decode().split(",")  # far faster than repr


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


def _any_rows(block: Block, row: str, widths: list[int], style: Format) -> Iterator[bytes]:
    """One % fills in many rows. It rounds real numbers itself, which spares a string for each."""

    def is_rounded(part: NDArray) -> bool:
        return part.dtype == np.float64 and not style.exact

    def filling(part: NDArray) -> NDArray:
        if is_rounded(part):
            return part.astype(object)
        return np.fromiter(_cells(part.ravel(), style), object, part.size).reshape(part.shape)

    if not len(block[0]):
        return
    texts = [isinstance(value, str) for part in block for value in part[0].tolist()]
    kinds = chain(*([".8g" if is_rounded(part) else "s"] * part.shape[1] for part in block))
    fields = zip(texts, widths, kinds, strict=True)
    template = row.replace(CELL, "%s") % tuple(
        f"%{'' if text else width or ''}{kind}" for text, width, kind in fields
    )
    step, padded = max(8, _CELLS_AT_ONCE // max(1, len(widths))), np.flatnonzero(texts[:-1])
    for start in range(0, len(block[0]), step):
        cells = np.hstack([filling(part[start : start + step]) for part in block])
        for index in padded:  # the last column needs no padding
            cells[:, index] = [pad(cell, widths[index], left=True) for cell in cells[:, index]]
        yield encoded(template * len(cells) % tuple(cells.ravel().tolist()))


def _fitted(columns: Sequence[Column], first: Block) -> tuple[list[Column], list[str]]:
    """Return columns as wide as their names and first cells, and their names padded to match."""
    fitted, names = [], []
    for column, values in zip(columns, chain(*(part.T for part in first)), strict=True):
        known = values.dtype == np.uint8 or (column.width > 1 and values.dtype != object)
        cells = [] if known else _cells(values, FORMATS["text"])
        width = max(column.width, *map(screen_width, [column.name, *cells]))
        fitted.append(column._replace(width=width))
        names.append(pad(column.name, width, left=_is_text(values)))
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
    row, blocks = frame.between_rows + frame.row, chain([first], blocks)
    if all(part.dtype == np.uint8 for part in first):
        stamps = _Stamps(row, widths, max(1, len(first[0])))
        pieces = chain.from_iterable(map(stamps.rows, blocks))
        if style.dont_care != "-":
            pieces = (piece.replace(b"-", style.dont_care.encode()) for piece in pieces)
    else:
        pieces = chain.from_iterable(_any_rows(block, row, widths, style) for block in blocks)
    yield next(pieces, b"").removeprefix(frame.between_rows.encode())
    yield from pieces
    yield encoded(frame.foot)


def encoded(text: str | bytes) -> bytes:
    """A lone surrogate, as in a file's name, becomes an escape."""
    return text.encode(errors="backslashreplace") if isinstance(text, str) else text
