"""A state machine, as data and in words."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base import CircuitError
from ..base.arrays import Indices
from ..base.errors import counted, listing
from ..base.text.document import Part, grid, rest
from ..logic.covers import irredundant

_MOST_LINES, _MOST_COLUMNS, _MOST_CODES = 200, 8, 3


class NoMachine(CircuitError):
    """Says why none is given."""


class State(NamedTuple):
    name: str
    codes: list[str]  # what the registers read as there, commonest first
    least: list[float]  # each register's values there, on the sequences that were run
    most: list[float]


class Move(NamedTuple):
    """A `-` stands for either bit."""

    state: str
    inputs: str
    next: str | None  # None if that is left open
    outputs: str


@dataclass(frozen=True, eq=False)
class Machine:
    """It starts in its first state. A row is one of the inputs', numbered as in a truth table."""

    inputs: list[str]
    outputs: list[str]
    registers: list[str]
    states: list[State]
    nexts: Indices  # (states, rows), with -1 where it is left open
    gives: NDArray[np.str_]  # (states, rows): the outputs, as in "01-"
    proved: bool  # does the network act so on every sequence?
    runs: tuple[int, int] | None  # the sequences and ticks that it was found from; None for gates

    @cached_property
    def moves(self) -> list[Move]:
        """Its table, with the rows that do the same merged."""
        moves, names = [], [*(state.name for state in self.states), None]
        for state, nexts, gives in zip(self.states, self.nexts, self.gives, strict=True):
            found = []
            for after, given in set(zip(nexts.tolist(), gives.tolist(), strict=True)):
                if after >= 0 or given.strip("-"):
                    rows = (nexts == after) & (gives == given)
                    cubes = irredundant(rows, ~rows)
                    found += [Move(state.name, cube, names[after], given) for cube in cubes]
            moves += sorted(found, key=lambda move: (move.inputs.replace("-", "0"), move.inputs))
        return moves

    @cached_property
    def twins(self) -> list[list[str]]:
        """The groups of states that no sequence tells apart."""
        gives = np.unique(self.gives, return_inverse=True)[1].reshape(self.gives.shape)
        groups = np.zeros(len(self.states), np.intp)
        for _ in self.states:
            futures = np.c_[gives, np.append(groups, -1)[self.nexts]]
            groups = np.unique(futures, axis=0, return_inverse=True)[1].ravel()
        members = (np.flatnonzero(groups == group) for group in dict.fromkeys(groups.tolist()))
        return [[self.states[k].name for k in some] for some in members if len(some) > 1]

    @property
    def evidence(self) -> str:
        if self.proved or not self.runs:
            return "proved for every sequence, however long"
        return f"not proved, but seen on {self.runs[0]:,} sequences of {self.runs[1]:,} ticks"

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("inputs", "outputs", "registers")} | {
            "states": [state._asdict() for state in self.states],
            "moves": [move._asdict() for move in self.moves],
            "twins": self.twins,
            "proved": self.proved,
        }

    def report(self, verbose: bool) -> list[Part]:
        codes = {state.name: _cut(state.codes[0]) for state in self.states}
        headings = [["state", "code"], _columns(self.inputs), ["next"], _columns(self.outputs)]
        lines = [
            [state, codes[state], *_cells(inputs), after or "-", *_cells(outputs)]
            for state, inputs, after, outputs in self.moves[:_MOST_LINES]
        ]
        text = f"It has {counted(len(self.states), 'state')}, and starts in {self.states[0].name}. "
        text += f"That is {self.evidence}. "
        if self.twins:
            alike = "; ".join(listing(names, 8) for names in self.twins)
            fewest = len(self.states) - sum(len(names) - 1 for names in self.twins)
            text += f"Some states act alike ({alike}), so {counted(fewest, 'state')} would do."
        elif len(self.states) > 1 and self.nexts.min() >= 0 and "-" not in "".join(self.gives.flat):
            text += "No machine with fewer states does the same."
        often = " most often" * any(state.codes[1:] for state in self.states)
        legend = (
            "Each line gives a state and the inputs, and then the next state and the outputs. "
            f"A state's code is the bits that {listing(self.registers)}{often} "
            f"hold{'s' * (len(self.registers) == 1)} in that state."
        )
        legend += " A - stands for either bit." * any(
            "-" in m.inputs + m.outputs for m in self.moves
        )
        table = grid(headings, lines)
        return [
            text.strip(),
            table,
            rest(len(self.moves) - len(lines), "line"),
            legend,
            *(self._spread() if verbose else ()),
        ]

    def _spread(self) -> list[Part]:
        if not self.runs:
            return []
        names, lines = self.registers[:_MOST_COLUMNS], []
        for name, codes, least, most in self.states:
            spans = map(_span, least[: len(names)], most)
            lines.append([name, listing(map(_cut, codes), _MOST_CODES), *spans])
        return [
            "On the sequences that were run, the registers held these values:",
            grid([["state", "codes"], _columns(names)], lines),
            rest(len(self.registers) - len(names), "register"),
        ]


def _span(*ends: float) -> str:
    return " to ".join(dict.fromkeys(f"{round(end, 2) + 0.0:.2f}" for end in ends))


def _cut(code: str) -> str:
    return code if len(code) <= 24 else code[:21] + "..."


def _columns(names: list[str]) -> list[str]:
    """Many ports share one column. `grid` would take a leading ">" for its own."""
    names = names if len(names) <= _MOST_COLUMNS else [f"{names[0]} ... {names[-1]}"]
    return [" " * name.startswith(">") + name for name in names]


def _cells(bits: str) -> list[str]:
    return list(bits) if len(bits) <= _MOST_COLUMNS else [bits]
