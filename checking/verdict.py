"""What a check found, as data and in words."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from ..logic import Table
from ..logic.errors import listing, printable
from ..logic.table_formats import Column

Row = dict[str, int]  # a bit for each name

_METHODS = {
    "bounds": "bounds on each neuron's error, which cover every row",
    "rows": "trying rows",
    "sat": "reasoning on the proved logic of both sides",
}
_HEADINGS = ["file", "verdict", "neurons", "depth", "margin", "wrong row", "error", "note"]


@dataclass(frozen=True, repr=False)
class Verdict:
    """docs/checking.md explains each field. A verdict is true if it is "holds"."""

    circuit: str
    verdict: Literal["holds", "differs", "undecided", "invalid"]
    reason: str
    method: Literal["bounds", "rows", "sat"] | None = None
    neurons: int | None = None
    depth: int | None = None
    digital: bool | None = None
    margin: float | None = None
    weakest: str | None = None
    smallest_scale: float | None = None
    counterexample: Row | None = None
    outputs: Row | None = None
    expected: Row | None = None
    tie: Row | None = None
    note: str = ""

    def __bool__(self) -> bool:
        return self.verdict == "holds"

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __repr__(self) -> str:
        lines = [printable(f"{self.circuit}: {self.verdict}. {self.reason}")]
        return "\n".join(lines + [f"{label + ':':10}{text}" for label, text in self._details()])

    def _details(self) -> list[tuple[str, str]]:
        details = []
        if self.counterexample is not None and self.outputs and self.expected:
            wrong = [name for name, bit in self.outputs.items() if bit != self.expected[name]]
            shown = list(self.outputs) if len(self.outputs) <= 8 else wrong
            details.append(("Row", _spelled(self.counterexample)))
            for label, bits in ("Gives", self.outputs), ("Expected", self.expected):
                details.append((label, listing((f"{name}={bits[name]}" for name in shown), 8)))
        if self.tie is not None:
            details.append(("Tie", _spelled(self.tie)))
        if self.method:
            details.append(("Method", _METHODS[self.method]))
        if self.margin is not None:
            details.append(("Margin", f"{self.margin:.4g} in z, least at neuron {self.weakest}"))
        if self.digital is not None:
            acts = "yes, every neuron acts" if self.digital else "no, not every neuron acts"
            details.append(("Digital", f"{acts} as a gate"))
        if self.method:
            details.append(("Scale", self._scales()))
        return details

    def _scales(self) -> str:
        if self.smallest_scale is None:
            return "bounds prove it at no --scale, since some neuron has no known margin"
        start = (
            f"from --scale {self.smallest_scale:g} up" if self.smallest_scale else "at any scale"
        )
        return f"bounds prove every neuron a gate {start}"

    def _cells(self) -> list[str]:
        figures = self.neurons, self.depth, None if self.margin is None else f"{self.margin:.4g}"
        row = "" if self.counterexample is None else _spelled(self.counterexample)
        error = self.reason if self.verdict in ("invalid", "undecided") else ""
        cells = self.circuit, self.verdict, *figures, row, error, self.note
        return ["" if cell is None else printable(str(cell)) for cell in cells]


class Grades(list[Verdict]):
    """A verdict per circuit."""

    def table(self) -> Table:
        columns = [Column(name, "file" if name == "file" else "") for name in _HEADINGS]
        return Table.of(columns, [verdict._cells() for verdict in self])

    def __repr__(self) -> str:
        return "\n".join(line.rstrip() for line in str(self.table()).split("\n"))

    def _repr_html_(self) -> str:
        return self.table().render("html")


def _spelled(row: Row) -> str:
    """Write a row as `run` takes it."""
    return " ".join(f"{name}={bit}" for name, bit in row.items()) or "the only row"
