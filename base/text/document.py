"""A report is a list of paragraphs and tables, shown as text or in a notebook."""

import html
import math
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

from ..errors import counted, option, printable
from .styles import Column
from .table import Table

Part = str | Table


class Report(ABC):
    """A result that prints its answer, and keeps its details for `text(verbose=True)`."""

    @abstractmethod
    def parts(self, verbose: bool) -> Iterable[Part]: ...

    def text(self, verbose: bool = False) -> str:
        return as_text(self.parts(verbose))

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return as_html(self.parts(verbose=False))


def as_text(parts: Iterable[Part]) -> str:
    return "\n\n".join(
        textwrap.fill(printable(part), 88, break_on_hyphens=False)
        if isinstance(part, str)
        else "\n".join(line.rstrip() for line in str(part).split("\n"))
        for part in parts
        if part != ""
    )


def as_html(parts: Iterable[Part]) -> str:
    body = "".join(
        f"<p>{html.escape(printable(part))}</p>\n" if isinstance(part, str) else part.render("html")
        for part in parts
        if part != ""
    )
    # Without these classes, a notebook would read a name such as $x_1$ as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">\n{body}</div>'


def grid(groups: Sequence[Sequence[str]], rows: Sequence[Sequence[str | int]]) -> Table:
    """Make a table with a rule between the groups of columns.

    A column whose heading starts with ">" is set to the right.
    """
    headings = [(name, str(group)) for group, names in enumerate(groups) for name in names]
    cells = [[f"{cell:,}" if isinstance(cell, int) else cell for cell in row] for row in rows]
    columns = []
    for index, (name, group) in enumerate(headings):
        if name.startswith(">"):
            width = max(len(name) - 1, 0, *(len(row[index]) for row in cells))
            name = name[1:].rjust(width)
            for row in cells:
                row[index] = row[index].rjust(width)
        columns.append(Column(name, group))
    return Table.of(columns, cells)


def percent(share: float) -> str:
    """Round to a tenth, but never to none or all."""
    return f"{min(max(share, 0.001), 0.999) if 0 < share < 1 else share:.1%}"


def percent_range(low: float, high: float) -> str:
    return f"{math.floor(1000 * low) / 10:.1f}-{math.ceil(1000 * high) / 10:.1f}%"


def rest(count: int, noun: str) -> str:
    return (
        f"... and {counted(count, 'more ' + noun)}; {option('to_dict()')} has all" if count else ""
    )
