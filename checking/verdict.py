"""What a check found, as data and in words."""

import math
import textwrap
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import chain
from typing import Any, Literal

from ..base.errors import listing, option, printable
from ..base.text.styles import Column, screen_width
from ..base.text.table import Table
from ..gates.activations import named
from ..simulator.margins import CLEAN

Row = dict[str, Any]  # a bit for each name or, in time, its ticks as in "0110"
Facts = dict[str, Any]  # fields of a Verdict

OWN_LOGIC = "its intended logic"
TIE = "an output is tied between 0 and 1, to within rounding"

_METHODS = {
    "bounds": "Bounds on the error in each neuron's value, which cover all the rows at once.",
    "rows": "Running the network on one row after another.",
    "sat": "A SAT solver, which reasons about the logic without trying each row.",
    "states": "Trying every row in each state that the registers reach.",
    "runs": "Running the network on random sequences.",
    "induction": "Induction: showing that if the two agree so far, they agree on the next tick.",
    "boxes": "Following the range of values that each register can hold.",
}
_HEADINGS = ["file", "verdict", "neurons", "depth", "margin", "wrong row", "error", "note", "share"]
_GATE_MARGIN = math.log(1 / CLEAN - 1)  # the z at which a neuron is CLEAN from its bit
_SHOWN_TICKS = 64
_WIDTH, _WIDEST_NAME, _LABEL = 80, 28, 11  # columns of text


def no_logic(rows: str) -> str:
    """Say what holds for a network whose own weights were compared with nothing."""
    return (
        f"Its outputs are never tied between 0 and 1, on {rows}. That does not make it right. "
        f"It has its own weights, so say what it should compute with {option('against')}."
    )


def no_answer(place: str) -> str:
    return f"It gives no answer, shown as x, on a {place} where one is expected."


@dataclass(frozen=True, repr=False)
class Verdict:
    """docs/checking.md explains each field. A verdict is true if it is "holds"."""

    circuit: str
    verdict: Literal["holds", "differs", "undecided", "invalid"]
    reason: str
    method: Literal["bounds", "rows", "sat", "states", "runs", "induction", "boxes"] | None = None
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
    share: float | None = None
    activations: list[str] | None = None
    ticks: int | None = None
    shortest: bool | None = None
    line: int | None = None

    def __bool__(self) -> bool:
        return self.verdict == "holds"

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def text(self, verbose: bool = False) -> str:
        """With `verbose`, also say how it was checked, and how firm the neurons are."""
        lines = [_filled(self.reason, printable(f"{self.circuit}: {self.verdict}. "))]
        lines += [f"{label + ':':{_LABEL}}{row}" for label, row in self._rows()]  # whole, to copy
        lines += filter(None, [_filled(self._extent())])
        facts = [("Note", self.note)] * bool(self.note) + [*(self._details() if verbose else ())]
        lines += [_filled(text, f"{label + ':':{_LABEL}}", " " * _LABEL) for label, text in facts]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return self.text()

    def _rows(self) -> Iterator[tuple[str, str]]:
        if self.counterexample is not None and self.outputs and self.expected:
            wrong = [name for name, bit in self.outputs.items() if bit != self.expected[name]]
            shown = list(self.outputs) if len(self.outputs) <= 8 else wrong
            if self.counterexample:
                yield "Inputs" if self.ticks else "Wrong row", self._wrong()
            for label, bits in ("It gives", self.outputs), ("Expected", self.expected):
                yield label, listing((f"{name}={_briefly(bits[name])}" for name in shown), 8)
        if self.tie is not None:
            yield "Tie on", _spelled(self.tie)

    def _extent(self) -> str:
        """Say how soon, or how often, it goes wrong."""
        if self.verdict == "differs" and self.ticks:
            text = f"Each digit is one tick, and the last of the {self.ticks:,} is wrong."
            shorter = "No shorter sequence goes" if self.shortest else "A shorter sequence may go"
            return f"{text} {shorter} wrong." if self.ticks > 1 else "That is on the first tick."
        if self.verdict == "differs" and self.share is not None:
            return f"It is right on {_percent(self.share)} of the rows that were compared."
        return ""

    def _details(self) -> Iterator[tuple[str, str]]:
        if self.method:
            yield "Method", _METHODS[self.method]
        if self.margin is not None:
            where = f", at neuron {self.weakest}" if self.weakest else " or more"
            whose = "any neuron's" if self.digital else "an output's"
            meaning = f"That is how close {whose} z comes to the point where its bit flips."
            yield "Margin", f"{self.margin:.4g}{where}. {meaning}"
        if self.digital is not None:
            yield "Digital", self._digital()
        if self.method and self._are_smooth():
            yield "Scale", self._scales()

    def _wrong(self) -> str:
        if self.ticks and self.counterexample == {}:
            return option("ticks", self.ticks)
        return "" if self.counterexample is None else _spelled(self.counterexample)

    def _are_smooth(self) -> bool:
        """Only sigmoids and their like grow sharper with their weights."""
        kinds = map(named, self.activations or ())
        return not any(kind.is_ramp or kind.is_step for kind in kinds)

    def _digital(self) -> str:
        """A gate is what `explain` calls one: it follows its logic, and is clean as well."""
        if not self.digital:
            return "No. On some row, a neuron does not follow its logic, or has a tie."
        text = "Yes. Every neuron follows its logic"
        if not self._are_smooth():
            return f"{text}."
        steepness = min((named(name).steepness for name in self.activations or ()), default=1)
        if self.margin is None or steepness * self.margin > _GATE_MARGIN:
            return f"{text}, and is sharp enough to be a gate."
        return f"{text}, but {self.weakest} may be too soft to be a gate."

    def _scales(self) -> str:
        if (least := self.smallest_scale) is None:
            cause = "some neuron has a tie, or a margin that is not known"
            return f"No {option('scale')} lets the bounds prove the network, since {cause}."
        factor = f"{least:g} or more" if least else "any number above 0"
        return (
            f"If {option('scale')} multiplies the weights by {factor}, the bounds prove that "
            "every neuron follows its logic."
        )

    def _cells(self) -> dict[str, str]:
        figures = self.neurons, self.depth, None if self.margin is None else f"{self.margin:.4g}"
        row, gives = self._wrong(), (self.outputs or {}).values()
        row = f"line {self.line}: {row}" if self.line else row
        unanswered = any("x" in _briefly(bits) for bits in gives)
        error = self.reason if self.verdict in ("invalid", "undecided") or unanswered else ""
        share = None if self.share is None else f"{self.share:.15g}"
        cells = self.circuit, self.verdict, *figures, row, error, self.note, share
        texts = ("" if cell is None else printable(str(cell)) for cell in cells)
        return dict(zip(_HEADINGS, texts, strict=True))


class Grades(list[Verdict]):
    """A verdict per circuit."""

    def table(self) -> Table:
        return _table(_HEADINGS, [verdict._cells() for verdict in self])

    def text(self, verbose: bool = False) -> str:
        """The figures are columns. What is longer goes on lines of its own, to fit a terminal."""
        rows, lines = [], []
        for verdict in self:
            cells = verdict._cells()
            cells["rows right"] = "" if verdict.share is None else _percent(verdict.share)
            label = "Wrong sequence" if verdict.ticks else "Wrong row"
            cells["wrong row"] = cells["wrong row"] and f"{label}: {cells['wrong row']}"
            above = _wrapped(cells["file"], "") * (screen_width(cells["file"]) > _WIDEST_NAME)
            below = [_wrapped(cells[name], "    ") for name in ("wrong row", "error", "note")]
            rows.append(cells | {"file": ""} if above else cells)
            lines.append((above, list(chain(*below))))
        headings = ["file", "verdict", "rows right", "neurons", "depth", *["margin"] * verbose]
        text = str(_table(headings, rows)).split("\n")
        text[2:] = chain(*([*a, row, *b] for row, (a, b) in zip(text[2:], lines, strict=True)))
        totals = Counter(verdict.verdict for verdict in self).most_common()
        total = listing(f"{count:,} {word.rstrip('s' * (count > 1))}" for word, count in totals)
        return "\n".join([*(line.rstrip() for line in text), "", f"In all: {total or 'none'}."])

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return self.table().render("html")


def _table(headings: list[str], rows: list[dict[str, str]]) -> Table:
    columns = [Column(name, "file" if name == "file" else "") for name in headings]
    return Table.of(columns, [[row[name] for name in headings] for row in rows])


def _filled(text: str, start: str = "", indent: str = "") -> str:
    """Fit sentences to a terminal. `start` stays in one piece, as does a long name."""
    wrapper = textwrap.TextWrapper(
        88, start, indent, break_long_words=False, break_on_hyphens=False
    )
    return wrapper.fill(printable(text)) or start.rstrip()


def _wrapped(text: str, indent: str) -> list[str]:
    width = _WIDTH if screen_width(text) <= len(text) else _WIDTH // 2  # wide letters take two
    lines = textwrap.wrap(text, width - len(indent), break_on_hyphens=False, max_lines=20)
    return [indent + line for line in lines]


def _percent(share: float) -> str:
    """Round down, so that only every row makes 100%."""
    return f"{math.floor(share * 1000 + 1e-10) / 10:g}%"


def _briefly(bits: int | str | None) -> str:
    """Write an output's bit, or its last ticks."""
    text = "x" if bits is None else str(bits)
    return text if len(text) <= _SHOWN_TICKS else f"…{text[-_SHOWN_TICKS:]}"


def _spelled(row: Row) -> str:
    """Write a row as `run` takes it, or a sequence as `simulate` does."""
    return " ".join(f"{name}={bit}" for name, bit in row.items()) or "the only row"
